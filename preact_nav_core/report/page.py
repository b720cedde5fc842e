"""report.html: one file, in which each decision is a block of JSON that is parsed only when it is shown."""

import base64
import hashlib
import io
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import PIL.Image
from jinja2.utils import htmlsafe_json_dumps

from preact_nav_core.files import replacing, writing
from preact_nav_core.geometry import Pose
from preact_nav_core.harness.records import PREVIEW_FRAMES, ROLLOUT_FRAMES
from preact_nav_core.pictures import decode, jpeg, shrink
from preact_nav_core.report.episodes import EpisodeEntry, find_episodes
from preact_nav_core.report.overlay import CELL_COLOURS, PALETTE
from preact_nav_core.report.sketch import PADDING_EM, ROW_EM, Sketch
from preact_nav_core.report.sketches import camera_sketch, plan_sketch, window_of
from preact_nav_core.report.story import (
    COLOURS,
    STANDINGS,
    candidates_of,
    colour_of,
    goal_text,
    headline,
    tags,
    turn_text,
    verdicts,
)
from preact_nav_core.runs.folder import PAGE, Run, file_name
from preact_nav_core.runs.jumps import stretches_of
from preact_nav_core.runs.records import CandidateRecord, GoalRecord, Json
from preact_nav_core.runs.snapshots import PATH_SPACING_M, VIEW_PX, DecisionSnapshot, plain, predicted_names

MAX_PAGE_BYTES = 30_000_000  # no further episode is added to a page of this size
MAX_PAGE_EPISODES = 300

_TEMPLATES = Path(__file__).parent / "templates"
_FULL_SIZE_DECISIONS = 200  # pictures shrink on a page with more
_SMALLEST_VIEW_PX = 320
_SEEN_PX, _PLAN_PX, _FONT_PX = 520, 420, 13  # sketches are scaled to fit, and their labels must be legible on a phone
_NOT_ON_THE_PAGE = ("images", "camera", "goal", "understood", "released_m", "actions_m", "sightings", "route", "movers")


def write_report(run: Run, only: str | None = None) -> Path:
    """The page of the run, or of the episodes with one id."""
    episodes = find_episodes(run, only)
    decisions = sum(len(episode.offsets) for episode in episodes)
    view_px = max(_SMALLEST_VIEW_PX, round(VIEW_PX * math.sqrt(_FULL_SIZE_DECISIONS / max(decisions, 1))))
    shown: dict[int, Json] = {}
    blocks: dict[str, str] = {}
    for number in _by_priority(episodes)[:MAX_PAGE_EPISODES]:
        shown[number] = _add_episode(run, episodes[number], f"e{number}", view_px, blocks)
        if sum(map(len, blocks.values())) > MAX_PAGE_BYTES:
            break

    summary = ""
    if run.info.get("command") == "bench" and only is None:
        from preact_nav_core.report import benchmark

        with writing(run.folder):  # its tables and figures are files too
            summary = benchmark.summary(run, {episodes[number].key: episodes[number].link for number in shown})
    script = "".join((_TEMPLATES / name).read_text("utf-8") for name in ("draw.js", "panels.js", "viewer.js"))
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(_TEMPLATES), autoescape=True)
    page = environment.get_template("page.html").generate(
        info=run.info,
        name=run.folder.resolve().name,
        summary=summary,
        errors={name: each for name, each in (run.open_loop.get("errors") or {}).items() if each},
        episodes=[shown[number] for number in sorted(shown)],
        left_out=len(episodes) - len(shown),
        blocks=blocks,
        colours=COLOURS | {cell.name: colour for cell, colour in CELL_COLOURS.items()},
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path = run.folder / (PAGE if only is None else f"report-{file_name(only)}.html")
    with writing(path), replacing(path) as partial, partial.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(page)
    return path


def _by_priority(episodes: list[EpisodeEntry]) -> list[int]:
    """Failed ones first. Methods take turns, or a baseline's many failures would fill the page."""
    turns: defaultdict[tuple[str, bool], Iterator[int]] = defaultdict(itertools.count)
    ranks = [(not episode.failed, next(turns[episode.key[1], episode.failed])) for episode in episodes]
    return sorted(range(len(episodes)), key=ranks.__getitem__)


def _add_episode(run: Run, episode: EpisodeEntry, block: str, view_px: int, blocks: dict[str, str]) -> Json:
    """Add the episode's blocks, and give its entry in the list of episodes."""
    record = episode.record(run)
    ending: Json = dict(record.line) if record else {}
    goal: GoalRecord | None = ending.get("goal")
    goal_picture, understood = None, ""
    steps: list[Json] = []
    for index, decision in enumerate(run.decisions_at(episode.offsets)):
        line = decision.line
        goal, goal_picture = goal or line["goal"], goal_picture or decision.images.get("goal.jpg")
        understood = line.get("understood", "")
        blocks[f"{block}-{index}"] = _json(_decision(decision, view_px))
        steps.append(
            {
                "step": line["step"],
                "pose": astuple(decision.pose),
                "seconds": line["time_to_act_s"],
                "verdict": verdicts(line)[0],
                "held": line["held"],
                "tags": tags(line),
            }
        )
    if episode.failed and steps and "failed" not in steps[-1]["tags"]:
        steps[-1]["tags"].append("failed")
    blocks[block] = _json(
        {
            "line": ending,
            "steps": steps,
            "recorded_m": _recorded_m(run, steps),
            "origin": astuple(Pose(**ending.get("odometry_origin") or {})),
            "goal_m": goal and goal["position_m"],
            "understood": understood,
            "goal_picture": _uri(goal_picture),
            "map": record and _uri(record.images.get("map.jpg")),
        }
    )
    return {
        "block": block,
        "id": episode.key[0],
        "method": episode.key[1],
        "goal": goal_text(goal),
        "ending": episode.told(run)._asdict(),
    }


def _recorded_m(run: Run, steps: list[Json]) -> Any:
    """The stretch of a replay's route that these steps lie on. The map would be too small to read with a jump in it."""
    route_m = np.array(run.open_loop.get("route_m", []))
    if not (len(route_m) and steps):
        return []
    ends_m = np.array([steps[0]["pose"][:2], steps[-1]["pose"][:2]])
    stretches_m = [route_m[each] for each in stretches_of(route_m, 2 * PATH_SPACING_M)]
    misses_m = [np.linalg.norm(each[:, None] - ends_m, axis=2).min(axis=0).sum() for each in stretches_m]
    return stretches_m[int(np.argmin(misses_m))].tolist()


def _decision(decision: DecisionSnapshot, view_px: int) -> Json:
    line, costmap = decision.line, decision.costmap
    ground = costmap or decision.free_space

    def picture(name: str, longest_px: int) -> str | None:
        data = decision.images.get(name)
        if data and view_px < VIEW_PX and (rgb := decode(data)) is not None:
            data = jpeg(shrink(rgb, longest_px), 65)
        return _uri(data)

    window, cells = window_of(line, _PLAN_PX), io.BytesIO()
    if ground:
        grid = PIL.Image.fromarray(np.ascontiguousarray(ground.cells))
        grid.putpalette(PALETTE.tobytes())
        grid.save(cells, "PNG")
    return {key: value for key, value in line.items() if key not in _NOT_ON_THE_PAGE} | {
        "headline": headline(line),
        "verdicts": verdicts(line),
        "candidates": [_candidate(each, decision.pose) for each in candidates_of(line)],
        "fov_rad": decision.camera.horizontal_fov_rad,
        "view": picture("view.jpg", view_px),
        "taken": picture("taken.jpg", view_px // 2),
        "ground": ground and {"picture": _uri(cells.getvalue(), "png"), "reach_m": ground.reach_m},
        "is_costmap": costmap is not None,
        "window": plain(window._asdict()),
        "seen": _sketch(camera_sketch(decision, _SEEN_PX, _FONT_PX)),
        "plan": _sketch(plan_sketch(decision, window, _PLAN_PX, _FONT_PX)),
        "previews": [
            [
                {"picture": picture(name, view_px // 2), "fraction": frame / ROLLOUT_FRAMES}
                for name, frame in zip(predicted_names(index), PREVIEW_FRAMES, strict=True)
                if name in decision.images
            ]
            for index in range(len(line["actions_m"]))
        ],
    }


def _candidate(candidate: CandidateRecord, pose: Pose) -> Json:
    place_m = candidate["position_m"]
    where = f"{pose.distance_to(place_m):.1f} m away, {turn_text(pose.bearing_to(place_m))}"
    return {**candidate, "colour": colour_of(candidate), "where": where, "note": STANDINGS[candidate["standing"]]}


def _sketch(sketch: Sketch) -> Json:
    return {
        "size_px": [sketch.width_px, sketch.height_px],
        "em": {"font_px": sketch.font_px, "row": ROW_EM, "padding": PADDING_EM},
        "shapes": [[style, colour, points_px.round(1).tolist()] for style, colour, points_px in sketch.shapes],
        "labels": [[rows, colour, np.round(box_px, 1).tolist()] for rows, colour, box_px in sketch.labels],
    }


def _uri(data: bytes | None, kind: str = "jpeg") -> str | None:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}" if data else None


def _json(value: Json) -> str:
    return htmlsafe_json_dumps(value, separators=(",", ":"))
