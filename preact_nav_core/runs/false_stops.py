"""Why a stop was no arrival, in the same words in the terminal and in the report."""

from typing import NamedTuple

from preact_nav_core.harness.episode import BELIEVED, SUCCESS_RADIUS_M


class FalseStop(NamedTuple):
    label: str
    detail: str


def false_stop(away_m: float, *, is_absent: bool) -> FalseStop:
    """`away_m` is from the end of the reference route."""
    if is_absent:
        return FalseStop("Wrong stop", f"{BELIEVED} But there is no such place.")
    if away_m <= SUCCESS_RADIUS_M:
        return FalseStop("Left out a stop", f"{BELIEVED} It is at the last place, but missed an earlier one.")
    return FalseStop("Wrong stop", f"{BELIEVED} But the goal is {away_m:.1f} m away.")
