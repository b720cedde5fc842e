"""Settings of the simulator."""

from typing import Literal

from pydantic import Field

from preact_nav_core.settings.section import Section

Family = Literal["plain", "name", "relation", "ordinal", "negation", "route", "stops", "absent", "position"]


class SimSettings(Section):
    family: Family = "position"
    """What kind of goal a seed gives. `bench sim` takes `--families` instead."""
    exact_goal: bool = False
    """Give the goal as its exact position, without words, so that no network has to look for it."""
    held_out: bool = False
    """Make goals from the kinds, names and phrasings that were kept out of development."""
    max_decisions: int = Field(default=160, ge=1, le=10_000)
    """Decisions allowed in a simulated episode."""
    step_m: float = Field(default=2.0, ge=0.3, le=20)
    """Most that is driven of an action before the next decision, without ROS."""
    think_s: float = Field(default=0.4, ge=0, le=30)
    """Simulated time that each decision takes, without ROS. The robot goes on along its last path meanwhile."""
    answer_s: float = Field(default=3.0, ge=0, le=600)
    """Simulated time that a leading VLM takes to answer, without ROS."""
    depth: bool = True
    """Give the camera depth. Without it, `guard.range_source=depth` is taken as `camera`."""
    depth_range_m: float = Field(default=8.0, ge=1, le=100)
    """Farthest depth that the camera reports. Stereo cameras for robots reach 6 to 10 m outdoors."""
    width: int = Field(default=640, ge=160, le=1920)
    """Image width in pixels. The height is 9/16 of it."""
    noise: float = Field(default=1.0, ge=0, le=10)
    """Scale of the errors in depth, scans and odometry, wheel slip included."""
    rough: bool = True
    """Give the ground ramps and humps, and let the body bounce and the wheels slip."""
    clutter: bool = True
    """Put parcels, small animals and things that give no depth by the route."""
    people: bool = True
    """Put people on the pavements. Without them there are no animals either."""
    crowd: int = Field(default=1, ge=1, le=10)
    """How many times the usual number of people there are."""
    end_on_collision: bool = True
    """End the episode at the first collision that the robot causes. Leaving a kerb is one."""
