"""What the current step of an Instruction asks of the planner."""

import math
from typing import NamedTuple

from preact_nav_core.geometry import Pose
from preact_nav_core.language.steps import Side


class Lane(NamedTuple):
    """The pavement to search along."""

    pose: Pose  # on its middle line, facing the way to go
    kerb_m: float | None  # to the right of that
    watches_far_side: bool = False  # the words tell of something over the road
    watches_wall: bool = False  # no door on this side may be missed

    def kerbward_m(self, pose: Pose) -> float:
        """How far from the middle line it stands, towards the road. The kerb must be known."""
        assert self.kerb_m is not None
        return math.copysign(1, self.kerb_m) * float(self.pose.to_local(pose.position_m)[0])


class Guidance(NamedTuple):
    step: str = ""  # in words
    finished: str = ""  # the step before, if this decision has ended it
    aim_m: tuple[float, float] | None = None  # where the step ends, if that is a known point
    lane: Lane | None = None
    is_passing: bool = False  # its thing need only be seen
    steers_the_camera: bool = True  # not on a recording, nor while somebody else drives
    pointed_m: tuple[float, float] | None = None  # where a leading VLM sends the robot
    look_yaw_rad: float | None = None  # which way it wants to see first
    policy_reads: bool = False  # it was given the words, and the robot is getting on
    turn: Side | None = None  # that the words ask for about here
