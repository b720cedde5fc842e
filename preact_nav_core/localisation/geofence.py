"""The fence as the user drew it, and where it lies now."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.fence import Fence, Region
from preact_nav_core.geometry.geodesy import WGS84, LatLon
from preact_nav_core.localisation.geojson import read_polygons
from preact_nav_core.localisation.locator import Locator
from preact_nav_core.observation import Goal
from preact_nav_core.settings import Settings

_SMALLEST_M2 = 0.01  # in square degrees, a town
_STRAIGHT_DEG = 0.002  # GeoJSON's edges are straight in degrees. Over 200 m that is within millimetres of the ground.
_WIDEST_DEG = 2.0
_HEADING_SIGMA_RAD = 0.25  # with more, what seems to run along the fence may head well into it


class Geofence:
    def __init__(self, settings: Settings) -> None:
        """Raises if a file cannot be used."""
        self._settings, self.frame = settings, settings.fence.frame.lstrip("/")
        self.is_on_earth = self.frame.lower() == WGS84
        self._centre: LatLon | None = None  # of the plane on which degrees become metres
        self._drawn: dict[Path, Any] = {}
        keep_in, keep_out = (self._read(name) for name in (settings.fence.keep_in, settings.fence.keep_out))
        allowed = keep_in or shapely.box(*np.multiply([-2, -2, 2, 2], Goal.MAX_COORDINATE_M))
        allowed = allowed.difference(keep_out) if keep_out else allowed
        if allowed.is_empty:
            raise PreactError("fence.keep_out covers all of fence.keep_in, so the robot may be nowhere. Check both.")
        self._region = Region(allowed)
        self._margin_m = settings.robot.outline.radius_m + settings.guard.margin_m

    def place(self, locator: Locator) -> Fence:
        try:
            return self._by_gps(locator, self._centre) if self._centre else self._by_transforms(locator)
        except PreactError as error:
            raise PreactError(f"The geofence cannot be placed, so the robot stands. {error}") from error

    def _by_transforms(self, locator: Locator) -> Fence:
        if locator.tree.is_on_the_robot(self.frame):
            raise PreactError(f"Its frame '{self.frame}' moves with the robot. Set fence.frame to the map's.")
        is_odometry = self.frame == locator.tree.odometer.frame and self.frame != self._settings.places.frame
        if is_odometry and locator.jumps:
            raise PreactError(f"Its frame '{self.frame}' has jumped. Check where it now lies, and restart the nodes.")
        return Fence(self._region, locator.origin_of(self.frame), self._margin_m)

    def _by_gps(self, locator: Locator, centre: LatLon) -> Fence:
        found = locator.georeference(self._settings.gps.max_error_m)
        # A keep-out zone with its numbers swapped would lie far away, and protect nothing.
        for path, drawn in self._drawn.items():
            away_m = shapely.distance(drawn, shapely.Point(centre.offset_m(found.place)))
            if away_m > self._settings.gps.max_distance_m:
                raise PreactError(
                    f"{path} lies {away_m / 1000:.0f} km from the robot, which is at {found.place}. "
                    "GeoJSON has the longitude first. If the file is in metres, set fence.frame."
                )
        if found.east.sigma_rad > _HEADING_SIGMA_RAD:
            raise PreactError(
                "It is not yet known where north is. Drive the robot straight on by hand until it is, "
                "or give it a heading: see gps.heading."
            )
        return Fence(self._region, found.origin_of(centre), self._margin_m, found.error_m)

    def _read(self, name: str) -> Any | None:
        """In metres."""
        if not name:
            return None
        path = Path(name).expanduser()
        polygons = read_polygons(path, in_degrees=self.is_on_earth)
        if self.is_on_earth:
            polygons = [self._in_metres(each, path) for each in polygons]
        elif min(each.area for each in polygons) < _SMALLEST_M2:
            raise PreactError(
                f"The fence {path} has a polygon under {_SMALLEST_M2:g} m² in the frame '{self.frame}'. "
                f"If it is in degrees, set fence.frame={WGS84}."
            )
        self._drawn[path] = shapely.union_all(polygons)
        return self._drawn[path]

    def _in_metres(self, polygon: Any, path: Path) -> Any:
        west, south, east, north = polygon.bounds
        if max(-west, east) > 180 or max(-south, north) > 90 or max(east - west, north - south) > _WIDEST_DEG:
            raise PreactError(
                f"The fence {path} has a polygon from ({west:g}, {south:g}) to ({east:g}, {north:g}), which is no "
                "site in degrees. GeoJSON has the longitude first. If the file is in metres, set fence.frame."
            )
        centre = self._centre = self._centre or LatLon((south + north) / 2, (west + east) / 2)
        flat = shapely.transform(
            polygon.segmentize(_STRAIGHT_DEG),
            lambda corners: np.array([centre.offset_m(LatLon(latitude, longitude)) for longitude, latitude in corners]),
        )
        return shapely.make_valid(flat, method="structure", keep_collapsed=False)  # rings that touched may now cross
