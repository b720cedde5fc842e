"""Settings of replayed recordings."""

from pydantic import Field

from preact_nav_core.settings.section import Section


class ReplaySettings(Section):
    camera_topic: str = ""
    """Colour topic of a bag that has several."""
    pose_topic: str = ""
    """Pose topic of a bag that has several, or a transform on /tf as `parent:child`."""
    depth_topic: str = ""
    """Depth topic of a bag that has several; `none` leaves depth out."""
    scan_topic: str = ""
    """Laser topic of a bag that has several; `none` leaves the scan out."""
    cloud_topic: str = ""
    """Point cloud topic of a bag that has several. It is read when `guard.range_source` is `cloud`."""
    imu_topic: str = ""
    """IMU topic of a bag, in place of the first that gives the base's tilt; `none` leaves it out."""
    max_skew_s: float = Field(default=0.15, gt=0, le=5)
    """How far in time range data may be from its colour image, and a tilt from its range data. On a robot too."""
    spacing_m: float = Field(default=0.5, ge=0, le=100)
    """Open loop: distance travelled between decisions. 0 decides on every frame."""
    walking_speed_mps: float = Field(default=1.2, gt=0, le=10)
    """Assumed mean speed of a walk whose poses have no scale, as UrbanNav's; also the closed-loop agent's speed."""
    split: str = ""
    """Closed loop: use only recordings of this split, such as `test_unseen`."""
    max_stray_m: float = Field(default=3.0, gt=0, le=50)
    """Closed loop: an agent farther than this from the recorded route has failed."""
    window_m: float = Field(default=20.0, ge=5, le=200)
    """Closed loop: route length of an episode with a position goal."""
    window_stride_m: float = Field(default=10.0, ge=0.5, le=1000)
    """Closed loop: distance between the starts of those episodes."""
    goals_per_clip: int = Field(default=1, ge=1, le=1000)
    """Closed loop: labelled goals drawn from each recording."""
    max_lead_s: float = Field(default=30.0, ge=5, le=600)
    """Closed loop: an episode starts between 5 s and this long before its labelled goal."""
