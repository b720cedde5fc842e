"""`preact-nav look`."""

import json
import math
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.cli.options import Pairs, Profile
from preact_nav_core.errors import PreactError

if TYPE_CHECKING:
    from preact_nav_core.geometry.free_space import FreeSpace
    from preact_nav_core.look.findings import Finding


def look(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Photographs, each a trip's first frame.")],
    goals: Annotated[list[str] | None, typer.Option("--goal", metavar="TEXT", help="A goal. Repeatable.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each image and goal.")] = False,
    out: Annotated[Path | None, typer.Option("--out", metavar="DIR", help="Folder for the overlays.")] = None,
    profile: Profile = "cpu",
    pairs: Pairs = None,
) -> None:
    """Show what the robot would make of photographs."""
    from preact_nav_core.assembly import load_reader, reads_by_vlm
    from preact_nav_core.look.files import check_outputs, read_photograph, write_outputs
    from preact_nav_core.look.findings import look_at
    from preact_nav_core.look.overlay import overlay
    from preact_nav_core.observation import Goal
    from preact_nav_core.perception.perceiver import Perceiver
    from preact_nav_core.planning.abilities import as_followed
    from preact_nav_core.settings import load_settings
    from preact_nav_core.vlm import load_chat

    # With this policy, perception is never skipped as unread.
    settings, goals = load_settings(profile, pairs or ()).changed({"policy.name": "zero_shot"}), goals or []
    read = cache(load_reader(settings, load_chat(settings) if goals and reads_by_vlm(settings) else None))
    for text in goals:
        as_followed(read(Goal(text).text))
    paths = [Path(image) for image in images]
    if missing := next((path for path in paths if not path.is_file()), None):
        raise PreactError(f"There is no file {missing}. Give PNG or JPEG files.")
    if out:
        check_outputs(paths, out)

    perceiver = Perceiver(settings)
    for image, path in zip(images, paths, strict=True):
        frame, scale = read_photograph(path, settings.camera)
        space, findings = look_at(frame, goals, settings, read, perceiver)
        if out:
            write_outputs(path, out, overlay(frame, space, findings), space)
        lines = _as_json(image, findings, scale) if as_json else _in_words(image, findings, space)
        print("\n".join(lines), flush=True)


def _as_json(image: str, findings: list["Finding"], scale: float) -> list[str]:
    lines = [
        {
            "image": image,
            "goal": each.goal,
            "found": each.found,
            "probability": round(each.probability, 4),
            "box": [round(scale * side_px) for side_px in each.detection.box_px] if each.detection else None,
        }
        for each in findings
    ]
    without_a_goal = {"image": image, "goal": None, "found": False, "probability": 0.0, "box": None}
    return [json.dumps(line) for line in lines] or [json.dumps(without_a_goal)]


def _in_words(image: str, findings: list["Finding"], space: "FreeSpace") -> list[str]:
    from preact_nav_core.geometry.free_space import CELL_M, Cell

    free_m2, road_m2 = ((space.cells == kind).sum() * CELL_M**2 for kind in (Cell.FREE, Cell.DROP))
    return [f"{image}: {free_m2:.0f} m2 of free ground, and {road_m2:.0f} m2 of road.", *map(_sentence, findings)]


def _sentence(finding: "Finding") -> str:
    seen = finding.detection
    if seen is None:
        return f"  Not found: {finding.goal}"
    degrees = math.degrees(finding.bearing_rad)
    details = [
        f"probability {finding.probability:.2f}",
        f"{abs(degrees):.0f} degrees {'left' if degrees < 0 else 'right'}",
    ]
    details += [f"reads {seen.text!r}"] if seen.text else []
    details += [finding.doubt] if finding.doubt else []
    return f"  {'Found' if finding.found else 'Not found'}: {finding.goal} ({', '.join(details)})"
