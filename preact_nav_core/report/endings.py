"""How an episode ended. It has "arrived" only where ground truth says so, whatever its line gives as the reason."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from preact_nav_core.benchmark.metrics import score
from preact_nav_core.geometry import Floats
from preact_nav_core.harness.episode import Outcome
from preact_nav_core.runs.false_stops import false_stop
from preact_nav_core.runs.folder import Run
from preact_nav_core.runs.records import EpisodeRecord

_LABELS: dict[Outcome, str] = {
    "stopped": "Believes that it arrived",
    "not_found": "Did not find the goal",
    "ambiguous": "Ambiguous goal",
    "out_of_decisions": "Out of decisions",
    "off_route": "Left the route",
    "collided": "Collided",
    "blocked": "Blocked",
    "cancelled": "Cancelled",
    "error": "Error",
}


class Told(NamedTuple):
    kind: Literal["right", "wrong", "unchecked"]
    label: str
    detail: str

    def __str__(self) -> str:
        return f"{self.label}. {self.detail}"


class Stop(NamedTuple):
    """A decision of a replay that would have ended the trip."""

    step: int
    after_s: float  # the first decision


class _Trip(NamedTuple):
    outcome: str
    reference_m: Floats
    path_m: Floats
    stops_m: list[list[float]]
    is_absent: bool


def has_failed(line: EpisodeRecord) -> bool:
    success = _success(line)
    return line["outcome"] != "stopped" if success is None else not success


def ending_of(line: EpisodeRecord) -> Told:
    outcome, success = line["outcome"], _success(line)
    label, reason = _LABELS.get(outcome, outcome), line.get("reason", "")
    if outcome != "stopped":
        if success:
            return Told("right", label, "That is right: there is no such place.")
        return Told("wrong", label, reason)
    if success is None:
        return Told("unchecked", label, "This run has no ground truth to check that by.")
    away_m = math.dist(line["path_m"][-1], line["reference_m"][-1])
    if success:
        return Told("right", "Arrived", f"It stopped {away_m:.1f} m from the goal.")
    return Told("wrong", *false_stop(away_m, is_absent=line.get("is_absent", False)))


def ending_without_a_line(run: Run, stops: Sequence[Stop]) -> Told:
    """A replay has none, as the recording goes on whatever is decided. Any other run was cut off, or still runs."""
    unfinished = "No ending was recorded: the run was killed, or is still going."
    if run.info["command"] != "replay":
        return Told("unchecked", "Unfinished", unfinished)
    label, detail = "Would not have stopped", "No decision of this replay took a place for the goal."
    if stops:
        label = "Would have stopped"
        detail = f"First at decision {stops[0].step + 1}, {stops[0].after_s:.0f} s into this replay."
    if run.open_loop:
        return Told("unchecked", label, detail)
    return Told("unchecked", "Unfinished", f"{unfinished} {label}{' so far' * (not stops)}. {detail}")


def _success(line: EpisodeRecord) -> bool | None:
    """None without ground truth. Older lines of the simulator have the truth, but not its verdict."""
    if not (line.get("reference_m") and line.get("path_m")):
        return None
    if "success" in line:
        return line["success"]
    trip = _Trip(
        line["outcome"],
        np.array(line["reference_m"]),
        np.array(line["path_m"]),
        line.get("stops_m", []),
        line.get("is_absent", False),
    )
    return score([trip])[0].sr > 0
