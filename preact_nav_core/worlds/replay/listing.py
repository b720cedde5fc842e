"""Chooses the episodes of recordings."""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import cumulative_length_m
from preact_nav_core.recordings.storage import find_bags
from preact_nav_core.recordings.streams import read_notes
from preact_nav_core.recordings.tables import read_table
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.replay.episodes import Episode, ReplayProtocol, Route

_MIN_LEAD_S = 5.0
_SUITE_SUFFIXES = (".csv", ".tsv", ".txt")
_SUITE_COLUMNS = ("recording", "start_s", "end_s", "goal", "id", "source")


def list_episodes(path: Path, settings: Settings, warn: Callable[[str], None] = lambda _: None) -> list[Episode]:
    """Of a suite file, a bag or a folder of bags. A bag gives its labelled goals, or else windows."""
    if path.suffix.lower() in _SUITE_SUFFIXES:
        return _listed(path, settings, warn)
    episodes: list[Episode] = []
    splits, wanted = set(), settings.replay.split
    for bag in find_bags(path) or [path]:
        notes = read_notes(bag)
        splits.add(notes.split)
        if wanted in ("", notes.split):
            name = bag.resolve().name if bag == path else bag.relative_to(path).as_posix()
            found = (_labelled if notes.route else _windows)(Route(bag, name, notes, settings, warn))
            if not found:
                warn(
                    f"{name} gives no episode: no goal lies beyond the success radius of a start, with no jump between."
                )
            episodes += found
    if wanted and wanted not in splits:
        raise PreactError(
            f"No recording in {path} is of the split '{wanted}'. "
            f"Leave replay.split empty, or choose among: {', '.join(sorted(splits - {''})) or 'none'}."
        )
    if not episodes:
        raise PreactError(f"{path} gives no episode. A route must end over {ReplayProtocol.success_radius_m:g} m away.")
    return episodes


def _labelled(route: Route) -> list[Episode]:
    """Drawn from the clip's own labels, so a clip gives the same episodes whatever it is called or listed with."""
    replay, labels = route.settings.replay, route.notes.labels
    draw = random.Random(" ".join(label.text for label in labels))
    texts: dict[tuple[int, int], str] = {}
    # `random()` alone is promised to give the same numbers in every Python.
    for label in sorted(labels, key=lambda _: draw.random()):
        lead_s = _MIN_LEAD_S + draw.random() * (replay.max_lead_s - _MIN_LEAD_S)
        start_s = label.stamp_s - lead_s if label.start_s is None else label.start_s
        span = route.index_at(start_s), route.index_at(label.stamp_s)
        if route.is_unbroken(*span) and route.is_worth_going(*span):
            texts[span] = label.text
        if len(texts) == replay.goals_per_clip:
            break
    choice = (
        f"{replay.goals_per_clip} label(s) a clip; a drawn start is {_MIN_LEAD_S:g} to {replay.max_lead_s:g} s before"
    )
    return [route.episode(*span, text, choice) for span, text in texts.items()]


def _windows(route: Route) -> list[Episode]:
    """A stretch shorter than a window is one episode."""
    window_m, stride_m = route.settings.replay.window_m, route.settings.replay.window_stride_m
    spans = set()
    for stretch in route.stretches:
        along_m = cumulative_length_m(route.positions_m[stretch.start : stretch.stop])
        for start_m in np.arange(0, max(along_m[-1] - window_m, 0) + 1e-6, stride_m):
            first = int(np.searchsorted(along_m, start_m - 1e-6))
            last = min(int(np.searchsorted(along_m, along_m[first] + window_m - 1e-6)), len(stretch) - 1)
            spans.add((stretch[first], stretch[last]))
    choice = f"{window_m:g} m windows, one every {stride_m:g} m"
    return [route.episode(*span, "", choice) for span in sorted(spans) if route.is_worth_going(*span)]


def _listed(path: Path, settings: Settings, warn: Callable[[str], None]) -> list[Episode]:
    """A suite file: a row an episode, with times in seconds from the recording's first frame."""
    table = read_table(path, {name: name for name in _SUITE_COLUMNS}, frozenset(_SUITE_COLUMNS[:3]), strict=True)
    if table.unread and "goal" not in table.columns:
        warn(f"{path} has no column 'goal', so its goals are positions. Not read: {', '.join(table.unread)}.")
    routes: dict[str, Route] = {}
    episodes: dict[str, Episode] = {}
    for line, cells in table.rows:
        row = dict.fromkeys(_SUITE_COLUMNS, "") | {key: cells[i] for key, i in table.columns.items() if i < len(cells)}
        start_s, end_s = (table.number(row[key], line, key) for key in ("start_s", "end_s"))
        try:
            if not (name := row["recording"]):
                raise PreactError("No recording is named.")
            if name not in routes:
                bag = path.parent / Path(name).expanduser()
                routes[name] = Route(bag, name, read_notes(bag), settings, warn)
            episode = routes[name].episode(*_span(routes[name], start_s, end_s), row["goal"], "listed in a suite file")
            episode = replace(episode, id=row["id"] or episode.id, source=row["source"] or episode.source)
            if episodes.setdefault(episode.id, episode) is not episode:
                raise PreactError(f"The episode '{episode.id}' is listed twice. Give each row its own id.")
        except PreactError as error:
            raise PreactError(f"{path}, line {line}: {error}") from error
    return list(episodes.values())


def _span(route: Route, start_s: float, end_s: float) -> tuple[int, int]:
    first_s, last_s = route.stamps_s[[0, -1]]
    if not 0 <= start_s < end_s <= last_s - first_s + 1:
        raise PreactError(f"{start_s:g} to {end_s:g} s is no span of a recording of {last_s - first_s:.1f} s.")
    start, end = route.index_at(first_s + start_s), route.index_at(first_s + end_s)
    if not route.is_unbroken(start, end):
        raise PreactError(f"The odometry jumps between {start_s:g} and {end_s:g} s. Choose a span on one side.")
    if not route.is_worth_going(start, end):
        raise PreactError(f"The goal is within {ReplayProtocol.success_radius_m:g} m of the start. Lengthen the span.")
    return start, end
