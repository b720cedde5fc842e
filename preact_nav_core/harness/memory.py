"""Navigation memory (section 3.2). Only real transitions enter it: it has no place for a predicted frame."""

import copy
from collections import deque
from dataclasses import replace

import numpy as np

from preact_nav_core.geometry import Pose, resample, wrap_angle
from preact_nav_core.geometry.paths import length_m
from preact_nav_core.harness.records import Context, Experience, Feedback, Subgoal, SubgoalStatus, Transition
from preact_nav_core.harness.remarks import turn_between, whereabouts
from preact_nav_core.settings.navigation import HarnessSettings

_STEP_M = 0.05
_AS_GOOD_AS_DRIVEN_M = 0.25


def as_driven(transition: Transition, reached: Pose) -> Transition:
    """A robot that thinks while it drives, or that the guard stopped, has made only the start of its action."""
    action = transition.action
    if action.length_m <= _AS_GOOD_AS_DRIVEN_M:
        return transition
    path_m = resample(action.world_path_m, _STEP_M)
    driven_m = length_m(path_m[: np.linalg.norm(path_m - reached.position_m, axis=1).argmin() + 1])
    if action.length_m - driven_m <= _AS_GOOD_AS_DRIVEN_M:
        return transition
    return replace(transition, action=action.cut(driven_m))


class Memory:
    def __init__(self, settings: HarnessSettings) -> None:
        self._lifetime = settings.subgoal_lifetime
        self.experience: deque[Experience] = deque(maxlen=settings.experience_records)
        self.subgoal: Subgoal | None = None

    @property
    def needs_subgoal(self) -> bool:
        return self.subgoal is None or self.subgoal.status != "ACTIVE"

    def put_in(self, context: Context) -> Context:
        """A subgoal that has a place says where that lies from here, which is soon not where it was set."""
        subgoal = self.subgoal
        if subgoal and subgoal.place_m:
            local_m = context.observation.frame.pose.to_local(subgoal.place_m)
            subgoal = replace(subgoal, objective=f"{subgoal.objective}, {whereabouts(local_m)}")
        return replace(context, experience=tuple(self.experience), subgoal=subgoal)

    def guesses(self, context: Context, transition: Transition) -> list[tuple[Context, Context, Transition]]:
        """The next context if the move goes as planned, and if it is not made at all."""
        action = transition.action
        return [
            self._guess(context, transition, Feedback("SUPPORTED"), action.end_pose),
            self._guess(context, transition, Feedback("UNRESOLVED"), action.pose),
        ]

    def _guess(
        self, context: Context, transition: Transition, feedback: Feedback, reached: Pose
    ) -> tuple[Context, Context, Transition]:
        """The next context, before and after an update that is not kept."""
        frames = (replace(transition.before, pose=reached),)
        context = replace(context, observation=replace(context.observation, frames=frames), calls=[])
        twin = copy.copy(self)
        twin.experience = self.experience.copy()
        twin.update(transition, feedback, reached)
        return self.put_in(context), twin.put_in(context), transition

    def adopt(self, subgoal: Subgoal | None, step: int) -> None:
        self.subgoal = subgoal and replace(subgoal, status="ACTIVE", created_step=step, progress_m=0.0, turned_rad=0.0)

    def update(self, transition: Transition, feedback: Feedback, reached: Pose) -> None:
        """Equation 4 and table 6."""
        progress_m = transition.before.pose.distance_to(reached.position_m)
        step, action = transition.source_step, transition.action
        self.experience.append(Experience(step, action, progress_m, transition.expected, feedback, transition.remark))
        if self.subgoal is None:
            return
        status: SubgoalStatus = "ACTIVE"
        if feedback.verdict == "ACHIEVED" or feedback.verdict == "CONTRADICTED":
            status = feedback.verdict
        elif transition.source_step + 1 - self.subgoal.created_step >= self._lifetime:
            status = "EXPIRED"
        self.subgoal = replace(
            self.subgoal,
            status=status,
            progress_m=self.subgoal.progress_m + progress_m,
            latest_feedback=feedback,
            turned_rad=wrap_angle(self.subgoal.turned_rad + turn_between(transition.before.pose, reached)),
        )
