"""Places on the earth, and positions that keep the frame in which they were given."""

import math
import re
from dataclasses import dataclass

import numpy as np
from geographiclib.geodesic import Geodesic

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.arrays import Floats

WGS84 = "wgs84"  # as a frame, in Mapviz's way: x is the longitude and y the latitude, in degrees
_DEGREES = re.compile(r"([+-]?\d+(?:\.\d*)?)\s*°?\s*([NSEW]?),?", re.IGNORECASE)


@dataclass(frozen=True)
class LatLon:
    latitude_deg: float
    longitude_deg: float

    def __post_init__(self) -> None:
        if not (abs(self.latitude_deg) <= 90 and abs(self.longitude_deg) <= 180):
            raise PreactError(
                f"Latitude {self.latitude_deg:g} and longitude {self.longitude_deg:g} are no place on the earth. "
                "Give decimal degrees: a latitude from -90 to 90, and a longitude from -180 to 180."
            )

    def __str__(self) -> str:
        return f"latitude {self.latitude_deg:.6f}, longitude {self.longitude_deg:.6f}"

    def offset_m(self, other: "LatLon") -> Floats:
        """East and north. The distance and the direction from here are exact, across the date line too."""
        line = Geodesic.WGS84.Inverse(self.latitude_deg, self.longitude_deg, other.latitude_deg, other.longitude_deg)
        azimuth_rad = math.radians(line["azi1"])
        return np.array([line["s12"] * math.sin(azimuth_rad), line["s12"] * math.cos(azimuth_rad)])

    def distance_m(self, other: "LatLon") -> float:
        return math.hypot(*self.offset_m(other))

    def moved(self, east_m: float, north_m: float) -> "LatLon":
        azimuth_deg, distance_m = math.degrees(math.atan2(east_m, north_m)), math.hypot(east_m, north_m)
        line = Geodesic.WGS84.Direct(self.latitude_deg, self.longitude_deg, azimuth_deg, distance_m)
        return LatLon(line["lat2"], line["lon2"])


@dataclass(frozen=True)
class InFrame:
    frame: str
    x_m: float
    y_m: float

    def __str__(self) -> str:
        return f"({self.x_m:.1f}, {self.y_m:.1f}) in {self.frame}"


Anchor = LatLon | InFrame


def read_lat_lon(latitude: str, longitude: str) -> LatLon:
    """As they are copied from a map: with a comma between them, or with a letter for the sign."""
    return LatLon(_degrees(latitude, "latitude", "NS"), _degrees(longitude, "longitude", "EW"))


def _degrees(text: str, what: str, letters: str) -> float:
    found = _DEGREES.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    if not found or found[2].upper() not in letters or (found[2] and found[1].startswith("-")):
        raise PreactError(f"'{text}' is no {what}. Give decimal degrees, the latitude first: 48.8584 2.2945.")
    return -float(found[1]) if found[2].upper() == letters[1] else float(found[1])
