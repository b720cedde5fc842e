"""The files of a run folder, and reading them."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, overload

from preact_nav_core.errors import PreactError
from preact_nav_core.runs.records import DecisionRecord, EpisodeRecord, Json, RunInfo
from preact_nav_core.runs.snapshots import DecisionSnapshot, EpisodeKey, EpisodeSnapshot

FORMAT_VERSION = 1
INFO, DECISIONS, EPISODES, IMAGES = "run.json", "decisions.jsonl", "episodes.jsonl", "images"
BAG, PAGE, OPEN_LOOP = "run.mcap", "report.html", "open_loop.json"

# Where that differs from the default.
_BEFORE_THEY_WERE_SETTINGS: Json = {
    "sim.depth_range_m": 20.0,
    "sim.rough": False,
    "sim.clutter": False,
    "sim.think_s": 0.0,
    "guard.parallax": False,
    "reasoner.role": "advise",
    "perception.runtime": "torch",
}
_EARLIER_DEFAULTS: Json = {"sandbox.translation_scale": 1.0, "sandbox.fps": 10, "sim.max_decisions": 80}
_REQUIRED = {
    INFO: {"command", "about", "settings", "models", "packages"},
    DECISIONS: {"episode", "step", "actions_m", "pose"},
    EPISODES: {"id", "method", "outcome"},
}


def settings_implied_by(folder: Path) -> Json:
    """For settings that are newer than the run in this folder, the values that it was in effect made with."""
    if not (folder / INFO).is_file():
        return {}
    recorded = Run(folder).info["settings"]
    implied = {key: value for key, value in _BEFORE_THEY_WERE_SETTINGS.items() if key not in recorded}
    implied |= {key: value for key, value in _EARLIER_DEFAULTS.items() if recorded.get(key) == value}
    if "sim.family" not in recorded:
        implied["sim.max_decisions"] = recorded["sim.max_decisions"]  # its default was lower
    if "guard.parallax" not in recorded:
        implied["guard.camera_memory_s"] = recorded["guard.camera_memory_s"]  # likewise
    return implied


def families_implied_by(folder: Path) -> str:
    """A run of the simulated suite that names no families has only goals with a rough position."""
    about = Run(folder).info["about"] if (folder / INFO).is_file() else {}
    return "position" if about.get("suite") == "sim" and "families" not in about else ""


def check_unused(folder: Path) -> None:
    """Refuse a folder where writing a run would replace something."""
    if folder.exists() and not folder.is_dir():
        raise PreactError(f"{folder} is a file. Give --out a folder.")
    if (folder / "metadata.yaml").exists() and [*folder.glob("*.mcap*"), *folder.glob("*.db3*")]:
        raise PreactError(f"{folder} holds a bag, which {BAG} would become part of. Give --out a new folder.")
    for name in (INFO, DECISIONS, EPISODES, IMAGES, BAG, PAGE, OPEN_LOOP):
        if (folder / name).exists() or (folder / name).is_symlink():
            what = "a run" if name == INFO else f"'{name}', a name that a run needs"
            raise PreactError(f"{folder} already holds {what}. Give --out a new folder, or move this one away.")


def decision_key(line: DecisionRecord) -> EpisodeKey:
    return line["episode"], line.get("method", "")


def episode_key(line: EpisodeRecord) -> EpisodeKey:
    return line["id"], line["method"]


def file_name(*names: str) -> str:
    """Ids come from users' files, so only a harmless part of one enters a path. The digest keeps them apart."""
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", " ".join(names)).strip("-")[:60]
    return f"{readable or 'episode'}-{hashlib.sha256(json.dumps(names).encode()).hexdigest()[:10]}"


class Run:
    """A run folder, finished or not. Lines are read as they are needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        path = folder / INFO
        if not path.is_file():
            raise PreactError(f"{folder} is not a run folder: it has no {INFO}. Name a folder made with --out.")
        try:
            self.info: RunInfo = json.loads(path.read_bytes())
            newer = self.info["format_version"] > FORMAT_VERSION
        except (ValueError, KeyError, TypeError) as error:
            raise PreactError(f"{path} does not describe a run ({error!r}). Name a folder made with --out.") from error
        if newer:
            raise PreactError(
                f"{path} has format_version {self.info['format_version']}, and this preact-nav reads "
                f"up to {FORMAT_VERSION}. Upgrade preact-nav."
            )
        if missing := ", ".join(sorted(_REQUIRED[INFO] - self.info.keys())):
            raise PreactError(f"{path} does not describe a run: it lacks {missing}. Name a folder made with --out.")

    @cached_property
    def open_loop(self) -> Json:
        """A replay's recorded route and errors. Empty for other runs, and for a replay that was killed."""
        try:
            return dict(json.loads((self.folder / OPEN_LOOP).read_bytes()))
        except (FileNotFoundError, ValueError):
            return {}

    def episodes(self) -> Iterator[EpisodeRecord]:
        return (line for _, line in self._lines(EPISODES))

    def decisions(self) -> Iterator[DecisionRecord]:
        return (line for _, line in self._lines(DECISIONS))

    @cached_property
    def offsets(self) -> dict[EpisodeKey, list[int]]:
        """Where each episode's decisions lie in their file, in order. An unfinished episode is among them."""
        offsets: dict[EpisodeKey, list[int]] = {}
        for offset, line in self._lines(DECISIONS):
            offsets.setdefault(decision_key(line), []).append(offset)
        return offsets

    def episodes_with_offsets(self) -> Iterator[tuple[int, EpisodeRecord]]:
        return self._lines(EPISODES)

    def lines_at(self, offsets: Iterable[int]) -> Iterator[DecisionRecord]:
        return (self._line_at(DECISIONS, offset) for offset in offsets)

    def decisions_at(self, offsets: Iterable[int]) -> Iterator[DecisionSnapshot]:
        return (self.with_images(line) for line in self.lines_at(offsets))

    def episode_at(self, offset: int) -> EpisodeSnapshot:
        line: EpisodeRecord = self._line_at(EPISODES, offset)
        return self.with_images(line)

    @overload
    def with_images(self, line: DecisionRecord) -> DecisionSnapshot: ...

    @overload
    def with_images(self, line: EpisodeRecord) -> EpisodeSnapshot: ...

    def with_images(self, line: Any) -> DecisionSnapshot | EpisodeSnapshot:
        kind = EpisodeSnapshot if "outcome" in line else DecisionSnapshot
        return kind(line, self._images(line.get("images", {})))

    def _line_at(self, name: str, offset: int) -> Any:
        with (self.folder / name).open("rb") as file:
            file.seek(offset)
            return json.loads(file.readline())

    def _images(self, paths: dict[str, str]) -> dict[str, bytes]:
        """Deleted images are left out. So is any path that leaves the folder, as the run may be a stranger's."""
        root = self.folder.resolve() / IMAGES
        files = {name: (self.folder / path).resolve() for name, path in paths.items()}
        return {name: file.read_bytes() for name, file in files.items() if file.is_relative_to(root) and file.is_file()}

    def _lines(self, name: str) -> Iterator[tuple[int, Any]]:
        """The lines of DECISIONS or EPISODES, each with its offset."""
        path, end = self.folder / name, 0
        if not path.exists():
            return
        with path.open("rb") as file:
            for number, text in enumerate(file, 1):
                start, end = end, end + len(text)
                try:
                    line = json.loads(text)
                except ValueError:
                    if not text.strip() or not text.endswith(b"\n"):  # blank, or cut short by a kill
                        continue
                    line = None
                if not (isinstance(line, dict) and _REQUIRED[name] <= line.keys()):
                    raise PreactError(f"Line {number} of {path} is damaged: {text[:60]!r}. Remove that line.")
                yield start, line
