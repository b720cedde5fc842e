"""Scores a listed goal by where the robot truly went."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from preact_nav_core.benchmark.goal_list import ListedGoal
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, length_m
from preact_nav_core.geometry.paths import cumulative_length_m
from preact_nav_core.harness.episode import SUCCESS_RADIUS_M, has_visited

SCORES_FILE = "scores.jsonl"
_NEW_CONTACT_S = 1.0  # a robot that scrapes along a wall touches it on and off
_FALL_M, _FALL_WITHIN_M = 0.06, 0.3  # half a kerb, and over twice as steep as a ramp's 1:12


@dataclass(frozen=True)
class Claim:
    """How the goal ended, by the robot's own account."""

    outcome: str
    reason: str
    decisions: int
    episode: str


@dataclass(frozen=True)
class Score:
    id: str
    text: str
    reached: bool
    false_arrival: bool
    contacts: int | None  # None without a bumper
    fell: bool  # down a kerb, which a bumper does not feel
    distance_m: float | None  # None for an absent goal
    path_length_m: float
    duration_s: float
    outcome: str
    reason: str
    decisions: int
    episode: str
    path_m: list[list[float]]

    @property
    def passed(self) -> bool:
        return self.reached and not (self.contacts or self.fell)

    def line(self) -> str:
        verdict = "reached" if self.reached else "FALSE ARRIVAL" if self.false_arrival else "missed"
        where = "absent" if self.distance_m is None else f"{self.distance_m:.1f} m from the goal"
        facts = f"{where}, {self.path_length_m:.1f} m driven, {self.decisions} decisions, {_contacts(self.contacts)}"
        fall = ", FELL" if self.fell else ""
        return f"{self.id}: {verdict} ({self.outcome}), {facts}{fall}. {self.reason}".strip()


def judge(
    goal: ListedGoal, claim: Claim, track_m: Floats, duration_s: float, touches_s: Sequence[float] | None
) -> Score:
    """`track_m` holds (x, y, z). `touches_s` are the moments at which the bumper was pressed, or None without one."""
    path_m = track_m[:, :2]
    distance_m = goal.distance_m(path_m[-1])
    is_there = distance_m is not None and distance_m <= SUCCESS_RADIUS_M
    claims_arrival = claim.outcome == "stopped"
    if goal.absent:
        reached = claim.outcome == "not_found"
    else:
        reached = claims_arrival and is_there and has_visited(path_m, goal.via_m)
    reason = claim.reason
    if claims_arrival and is_there and not reached:
        reason = "It did not pass the points of via_m in turn."
    return Score(
        id=goal.id,
        text=goal.text,
        reached=reached,
        false_arrival=claims_arrival and not is_there,
        contacts=None if touches_s is None else int((np.diff([-np.inf, *touches_s]) > _NEW_CONTACT_S).sum()),
        fell=_has_fallen(track_m),
        distance_m=None if distance_m is None else round(distance_m, 3),
        path_length_m=round(length_m(path_m), 3),
        duration_s=round(duration_s, 2),
        outcome=claim.outcome,
        reason=reason,
        decisions=claim.decisions,
        episode=claim.episode,
        path_m=path_m.round(2).tolist(),
    )


def _has_fallen(track_m: Floats) -> bool:
    along_m, heights_m = cumulative_length_m(track_m[:, :2]), track_m[:, 2]
    return bool((heights_m - np.interp(along_m + _FALL_WITHIN_M, along_m, heights_m) > _FALL_M).any())


class ScoreSheet:
    """Each score is written at once, so that a run that breaks off keeps those that it has."""

    def __init__(self, folder: Path) -> None:
        self.scores: list[Score] = []
        self.file = folder / SCORES_FILE
        if self.file.exists():
            raise PreactError(f"{self.file} holds earlier scores. Name another folder, or delete that file.")
        folder.mkdir(parents=True, exist_ok=True)

    def add(self, score: Score) -> None:
        self.scores.append(score)
        with self.file.open("a", encoding="utf-8") as lines:
            lines.write(json.dumps(asdict(score), ensure_ascii=False) + "\n")

    def summary(self) -> str:
        scores = self.scores
        counts = [score.contacts for score in scores if score.contacts is not None]
        return (
            f"Reached {sum(score.reached for score in scores)} of {len(scores)}. "
            f"False arrivals: {sum(score.false_arrival for score in scores)}. "
            f"Contacts: {sum(counts) if counts else 'not measured'}. "
            f"Falls: {sum(score.fell for score in scores)}. The scores are in {self.file}."
        )


def _contacts(count: int | None) -> str:
    return "no bumper" if count is None else f"{count} contact{'' if count == 1 else 's'}"
