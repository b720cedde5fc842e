"""Settings of GPS, the geofence and named places. docs/maps-and-gps.md shows them in use."""

from typing import Literal

from pydantic import Field

from preact_nav_core.settings.section import Section


class GpsSettings(Section):
    max_error_m: float = Field(default=5.0, gt=0, le=100)
    """A fix with a larger error, at 95%, backs no arrival, fence or saved place."""
    unstated_error_m: float = Field(default=10.0, gt=0, le=100)
    """The error, at 95%, of a fix that has no covariance. Set it from the receiver's data sheet."""
    timeout_s: float = Field(default=3.0, gt=0, le=600)
    """The last good fix is carried on by odometry for this long."""
    heading: Literal["tf", "imu", "motion"] = "tf"
    """What tells where north is before the robot has moved. The track of the fixes is used in every case."""
    east_frame: str = ""
    """For `tf`: a frame with x east and y north. Empty takes `local_enu`, `utm` or `earth`, if there is one."""
    imu_yaw_offset_deg: float = Field(default=0.0, ge=-360, le=360)
    """For `imu`: added to its yaw, to give 0 for true east and 90 for north."""
    max_distance_m: float = Field(default=5000.0, gt=0, le=50_000)
    """A goal or a fence that is farther from the robot is taken for a mistake."""


class FenceSettings(Section):
    keep_in: str = ""
    """A GeoJSON file of polygons that the robot must stay inside."""
    keep_out: str = ""
    """A GeoJSON file of polygons that it must stay out of."""
    frame: str = Field(default="wgs84", min_length=1)
    """Of both files: `wgs84` for longitude and latitude, or a tf frame for x and y in metres."""


class PlacesSettings(Section):
    file: str = ""
    """Where named places are saved. Empty takes `places.json` under `$ROS_HOME/preact_nav/`."""
    frame: str = "map"
    """The tf frame that they are saved in, beside GPS. Make it empty if the map's origin differs at each start."""
