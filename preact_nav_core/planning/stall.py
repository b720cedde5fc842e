"""Whether the robot is getting anywhere."""

from preact_nav_core.geometry import Pose

_PROGRESS_M = 0.25  # less than the shortest action that is worth driving


class Stall:
    """Counts decisions made on one spot since the last pause."""

    def __init__(self) -> None:
        self._spot: Pose | None = None
        self._decisions = self._resumes = 0

    def count(self, pose: Pose, resumes: int = 0) -> int:
        if self._spot is None or self._spot.distance_to(pose.position_m) > _PROGRESS_M or resumes != self._resumes:
            self._spot, self._decisions, self._resumes = pose, 0, resumes
        self._decisions += 1
        return self._decisions
