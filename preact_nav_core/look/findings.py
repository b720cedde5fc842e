"""Puts goals to one frame, through the perception, the map and the conditions that a trip uses."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.errand import Errand
from preact_nav_core.language import Instruction
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Frame, Goal
from preact_nav_core.perception.measurement import Detection
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.settings import Settings


class Finding(NamedTuple):
    goal: str
    found: bool  # the robot would go there and stop
    probability: float = 0.0
    bearing_rad: float = 0.0  # of the likeliest place, positive to the right
    detection: Detection | None = None  # its best view
    doubt: str = ""  # why a likely place is not found


def look_at(
    frame: Frame, goals: Sequence[str], settings: Settings, read: Callable[[str], Instruction], perceiver: Perceiver
) -> tuple[FreeSpace, list[Finding]]:
    perceiver.reset()
    measurement, findings = perceiver.measure(frame), []
    for text in goals:
        known = Map(settings)
        errand = Errand(settings.harness, Goal(text), read, known)
        is_one_step, places = errand.is_at_last_step, known.places
        measurement = perceiver.search(frame, measurement, errand.search(frame.pose))
        known.update(measurement, None)
        errand.update(frame.pose)

        best = next((each for each in places.sightings if not each.rejected), None)
        if best is None:
            findings.append(Finding(text, found=False))
            continue
        is_likely = best.probability >= settings.harness.stop_threshold
        doubt = "one picture cannot show that it stands where the words say" if best.unverified else ""
        doubt = doubt if is_one_step else "that is only the first step"
        bearing_rad, view = frame.pose.bearing_to(best.position_m), places.best_view_of(best)
        findings.append(Finding(text, is_likely and not doubt, best.probability, bearing_rad, view, doubt))
    return measurement.free_space, findings
