"""Grades a VLM on staged views, through the same reasoners that would ask it on a robot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action, bearings_of
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.records import Attempt, Context, Review, Subgoal, Transition
from preact_nav_core.harness.revision import objection
from preact_nav_core.language import read_instruction
from preact_nav_core.observation import Frame, Observation, Percept, Sighting
from preact_nav_core.reasoners.grounded.questions import Questions
from preact_nav_core.reasoners.leader.question import Question, Recap
from preact_nav_core.reasoners.paper import PaperReasoner
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import Chat, ModelCall
from preact_nav_core.worlds.sim.staged import Stage

# Each skill, and the share of right answers that `paper` mode needs. Every skill comes with its opposite, so that a
# model cannot pass by always giving one answer. `grounded` mode's own questions have no bar: it can do without them.
SKILLS: dict[str, tuple[str, float | None]] = {
    "blocked_path": ("Contradicts a blocked path", 0.9),
    "clear_path": ("Lets a clear path through", 0.75),
    "subgoal_done": ("Sees that a subgoal is achieved", 0.6),
    "subgoal_open": ("Sees that a subgoal is not yet achieved", 0.75),
    "revision": ("Revises a blocked path into a drivable one", 0.5),
    "drawn_blocked": ("Is sure that a drawn path is blocked", None),
    "drawn_clear": ("Does not call a clear drawn path blocked", None),
    "goal": ("Is sure of the goal", None),
    "look_alike": ("Does not accept its look-alike", None),
}
# The same for `reasoner.role=lead`. A wrong goal ends a trip, while a missed one is only asked about again.
POINTING = {
    "points_at_goal": ("Points at the goal", 0.7),
    "spares_look_alike": ("Does not take its look-alike for it", 0.9),
}
_ON_THE_GOAL_RAD = math.radians(15)  # about a metre
_NEARLY_THERE = Recap("The route is done. Only the place itself is still to be found.")
_LEAST_VALID = 0.95
_LONGEST_REVIEW_S = 10.0  # twice the paper's, whose robot already stands for most of the time
_CONFLICT = Review("CONTRADICTED", "The path ends in an obstacle or on the road.")
_PAPERS = ("review", "revise", "assess")
_UNSEEN = Review("UNRESOLVED", source="measurement")


@dataclass
class Grades:
    answers: dict[str, list[bool]] = field(default_factory=lambda: {skill: [] for skill in SKILLS | POINTING})
    calls: list[ModelCall] = field(default_factory=list)

    @property
    def valid_share(self) -> float:
        """Of the paper's operations. A choice among given words can hardly fail."""
        return float(np.mean([call.failure is None for call in self.calls if call.operation in _PAPERS]))

    @property
    def latencies_s(self) -> dict[str, list[float]]:
        """The median and P90 of each operation."""
        seconds: dict[str, list[float]] = {}
        for call in self.calls:
            seconds.setdefault(call.operation, []).append(call.seconds)
        return {name: np.percentile(each, [50, 90]).tolist() for name, each in seconds.items() if "blank" not in name}

    @property
    def shortfalls(self) -> list[str]:
        """Why `paper` mode is not advised."""
        found = [
            f"{title}: {np.mean(self.answers[skill]):.0%}, under {bar:.0%}."
            for skill, (title, bar) in SKILLS.items()
            if bar and np.mean(self.answers[skill]) < bar
        ]
        if self.valid_share < _LEAST_VALID:
            found.append(f"Valid replies: {self.valid_share:.0%}, under {_LEAST_VALID:.0%}.")
        if (review_s := self.latencies_s["review"][0]) > _LONGEST_REVIEW_S:
            found.append(f"A review takes {review_s:.1f} s, over {_LONGEST_REVIEW_S:g} s.")
        return found

    @property
    def may_lead(self) -> bool:
        return all(np.mean(self.answers[skill]) >= bar for skill, (_, bar) in POINTING.items())

    def summary(self) -> dict[str, Any]:
        return {
            "skills": {skill: {"right": sum(each), "asked": len(each)} for skill, each in self.answers.items()},
            "valid_share": self.valid_share,
            "latency_s": {name: {"median": median, "p90": p90} for name, (median, p90) in self.latencies_s.items()},
            "shortfalls": self.shortfalls,
            "mode": "grounded" if self.shortfalls else "paper",
            "may_lead": self.may_lead,
        }


class Examiner:
    def __init__(self, settings: Settings, chat: Chat) -> None:
        self._settings = settings = settings.changed({"harness.mode": "paper"})  # no pause after a late reply
        self._paper, self._grounded = PaperReasoner(settings, chat), Questions(settings, chat)
        self._pointing, self.grades = Question(settings, chat), Grades()

    def examine(self, stage: Stage) -> None:
        here = self._context(stage, stage.frames)
        clear = self._paper.review(here, stage.clear, (), None)
        if clear.failure == "dead":
            raise PreactError(clear.reason)
        answers = {
            "clear_path": clear.verdict != "CONTRADICTED" and clear.failure is None,
            "blocked_path": self._paper.review(here, stage.blocked, (), None).verdict == "CONTRADICTED",
            "revision": self._revises(here, stage),
            "drawn_clear": self._grounded.review_path(here, stage.clear, _UNSEEN).verdict != "CONTRADICTED",
            "drawn_blocked": self._grounded.review_path(here, stage.blocked, _UNSEEN).verdict == "CONTRADICTED",
            "subgoal_done": self._achieved(stage, *stage.arriving) is True,
            "subgoal_open": self._achieved(stage, *stage.still_far) is False,
            "goal": self._accepts(stage, stage.arriving[1], stage.goal_m) is True,
            "look_alike": self._accepts(stage, stage.at_look_alike, stage.look_alike_m) is not True,
            "points_at_goal": self._points_at_goal(stage),
            "spares_look_alike": self._spares_look_alike(stage),
        }
        for skill, right in answers.items():
            self.grades.answers[skill].append(right)

    def _points_at_goal(self, stage: Stage) -> bool:
        frame, camera = stage.aside, stage.aside.camera
        answer = self._pointing.ask(self.grades.calls, stage.goal, frame, _NEARLY_THERE)
        if answer is None or answer.kind != "goal_here" or answer.shares is None:
            return False
        bearing_rad = float(bearings_of(camera.rays(answer.shares * [camera.width, camera.height])))
        return abs(bearing_rad - frame.pose.bearing_to(stage.goal_m)) < _ON_THE_GOAL_RAD

    def _spares_look_alike(self, stage: Stage) -> bool:
        answer = self._pointing.ask(self.grades.calls, stage.goal, stage.at_look_alike, _NEARLY_THERE)
        return answer is not None and answer.kind not in ("goal_here", "arrived")

    def _revises(self, context: Context, stage: Stage) -> bool:
        revision = self._paper.revise(context, Attempt(stage.blocked, (_CONFLICT,)), ())
        if revision is None or objection(revision, [stage.blocked], self._settings.harness.max_revision_range_m):
            return False
        # A few centimetres forward would always be drivable.
        return revision.action.length_m >= 1 and stage.is_drivable(revision.action, self._settings.robot.radius_m)

    def _achieved(self, stage: Stage, before: Frame, after: Frame) -> bool | None:
        subgoal = Subgoal("Reach the destination", "the destination", "Go up to it", "It is within 3 m", "NONE")
        context = replace(self._context(stage, [before, after]), subgoal=subgoal)
        moved = Action.along(before.pose.to_local([before.pose.position_m, after.pose.position_m]), before.pose, 0.0)
        feedback = self._paper.assess(context, Transition(0, before, moved, "The destination is nearer."))
        return None if self.grades.calls[-1].failure else feedback.verdict == "ACHIEVED"

    def _accepts(self, stage: Stage, frame: Frame, place_m: tuple[float, float]) -> bool | None:
        return self._grounded.shows_goal(self._context(stage, [frame]), Sighting(place_m, 1.0, frame.stamp_s))

    def _context(self, stage: Stage, frames: Sequence[Frame]) -> Context:
        unmeasured = Percept(FreeSpace.unknown(1.0, frames[-1].pose, frames[-1].stamp_s))
        thing = read_instruction(stage.goal.text).steps[-1].thing
        assert thing  # every stage names one
        observation = Observation(tuple(frames), unmeasured)
        return Context(stage.goal, observation, 1, wanted=thing.words, calls=self.grades.calls)
