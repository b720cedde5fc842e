"""Settings of the simulator."""

from pydantic import Field

from preact_nav_core.settings.section import Section


class SimSettings(Section):
    max_decisions: int = Field(default=50, ge=1, le=10_000)
    """Decisions allowed in a simulated episode."""
    step_m: float = Field(default=2.0, ge=0.3, le=20)
    """Most that is driven of an action before the next decision, without ROS."""
    depth: bool = True
    """Give the camera depth. Without it, `guard.range_source=depth` is taken as `camera`."""
    depth_range_m: float = Field(default=8.0, ge=1, le=100)
    """Farthest depth that the camera reports. Stereo cameras for robots reach 6 to 10 m outdoors."""
    width: int = Field(default=640, ge=160, le=1920)
    """Image width in pixels. The height is 9/16 of it."""
    noise: float = Field(default=1.0, ge=0, le=10)
    """Scale of the noise in depth, scans and odometry."""
    people: bool = True
    """Put people on the pavements."""
    end_on_collision: bool = True
    """End the episode at the first collision that the robot causes. Leaving a kerb is one."""
