"""What to tell the user about estimated poses: how rough they are, where they are missing, or why there are none."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.recordings.video.route import Route
from preact_nav_core.recordings.video.tracking import BLANK, DARK, SUDDEN

NO_GROUND = "without ground that could be measured"
ROUGH = (
    "poses: estimated from the video, and rough. Unless the height and the field of view were measured, expect "
    "distances to be off by 10% or more, and the heading by 5 to 10 degrees within 30 m"
)

_REMEDIES = {
    DARK: "Film in better light.",
    BLANK: "Keep the lens clear and the street in view.",
    SUDDEN: "Film one unbroken walk at 10 frames a second or more, and turn slowly.",
    NO_GROUND: "Keep the ground ahead in the lower third of the picture, and check the field of view (--fov).",
}
_LEAST_TRACKED = 0.5
_LONGEST_GAP_S = 1.1  # beyond it, two frames share so little ground that a wrong length fits it
_SHORTEST_LOSS_S = 0.5  # at the start or the end, where a finger on the button shakes the phone
_MOST_LISTED = 10
_WELL_MEASURED = 0.8

Faults = list[tuple[float, str]]


def require_tracked(path: Path, routes: list[Route], faults: Faults, times_s: Floats) -> None:
    if len(times_s) > 1 and (gap_s := np.median(np.diff(times_s))) > _LONGEST_GAP_S:
        raise PreactError(
            f"{path} could not be tracked: its frames are {gap_s:.1f} s apart. Film at 10 frames a second or more."
        )
    tracked = sum(len(route.shots) for route in routes) / len(times_s)
    if tracked >= _LEAST_TRACKED:
        return
    if not faults:
        raise PreactError(f"{path} is too short to track: {times_s[-1] - times_s[0]:.1f} s. Give a longer video.")
    cause = _usual_cause(faults)
    raise PreactError(
        f"{path} could not be tracked: {1 - tracked:.0%} of it is lost, and is mostly {cause}. {_REMEDIES[cause]}"
    )


def doubts(routes: list[Route], faults: Faults, times_s: Floats) -> list[str]:
    """As assumptions, so that the bag keeps them."""
    spans_s = [(before.shots[-1].time_s, after.shots[0].time_s) for before, after in pairwise(routes)]
    ends_s = (times_s[0], routes[0].shots[0].time_s), (routes[-1].shots[-1].time_s, times_s[-1])
    spans_s += [(start_s, end_s) for start_s, end_s in ends_s if end_s - start_s > _SHORTEST_LOSS_S]
    lines = [
        f"no motion from {start_s:.1f} to {end_s:.1f} s, where tracking was lost: the video is "
        + _usual_cause([fault for fault in faults if start_s <= fault[0] <= end_s])
        for start_s, end_s in sorted(spans_s)[:_MOST_LISTED]
    ]
    if len(spans_s) > _MOST_LISTED:
        lines.append(f"no motion in {len(spans_s) - _MOST_LISTED} later places where tracking was lost")
    moves, measured = sum(route.moves for route in routes), sum(route.measured for route in routes)
    if measured < _WELL_MEASURED * moves:
        lines.append(f"the pace nearby for {1 - measured / moves:.0%} of the steps, where the ground gave no length")
    return lines


def _usual_cause(faults: Faults) -> str:
    return Counter(cause for _, cause in faults).most_common(1)[0][0] if faults else SUDDEN
