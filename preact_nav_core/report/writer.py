"""Writes a run folder as the run goes, so that a kill loses nothing that was recorded."""

import fcntl
import json
import os
import shutil
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from preact_nav_core.errors import PreactError
from preact_nav_core.files import replacing, writing
from preact_nav_core.report.page import write_report
from preact_nav_core.report.sinks import Sink, Sinks
from preact_nav_core.runs.folder import (
    BAG,
    DECISIONS,
    EPISODES,
    IMAGES,
    INFO,
    OPEN_LOOP,
    PAGE,
    Run,
    check_unused,
    decision_key,
    episode_key,
    file_name,
    settings_implied_by,
)
from preact_nav_core.runs.provenance import describe, model_versions
from preact_nav_core.runs.records import EpisodeRecord, Json, RunInfo
from preact_nav_core.runs.snapshots import DecisionSnapshot, EpisodeKey, EpisodeSnapshot, Snapshot
from preact_nav_core.settings import Settings
from preact_nav_core.settings.tree import flatten

if TYPE_CHECKING:
    from preact_nav_core.report.live import OnGoal


class RunWriter:
    """Open it before loading models, in a `with` block. Threads may share it. Closing builds the report page.

    The views go to run.mcap (`bag`), to Foxglove (`live`) and to `publish`. `on_goal` gets a live viewer's goals,
    if `viewer.accept_goals` is on.

    `about` is what else defines the run, such as a seed or a suite. With `resume`, a folder that holds the same
    run is continued: `finished` names its complete episodes, and the lines of the others are dropped, as are
    those of an episode whose line `drop` picks. Only the keys of settings and of `about` in `may_differ` may change.
    """

    def __init__(
        self,
        folder: Path,
        settings: Settings,
        command: str,
        about: Json | None = None,
        *,
        bag: bool = True,
        live: bool = False,
        publish: Sink | None = None,
        on_goal: "OnGoal | None" = None,
        resume: bool = False,
        may_differ: Collection[str] = (),
        drop: Callable[[EpisodeRecord], bool] = lambda _: False,
    ) -> None:
        self.folder, self.report_path = folder, folder / PAGE
        self.finished: set[EpisodeKey] = set()
        self._settings, self._info = settings, describe(settings, command, about or {})
        self._lock = threading.Lock()
        self._is_empty = not (resume and (folder / INFO).exists())
        if self._is_empty:
            check_unused(folder)
        with writing(folder), ExitStack() as stack:
            folder.mkdir(parents=True, exist_ok=True)
            self._claim(stack)
            if self._is_empty:
                self._replace(INFO, [self._info], indent=2)
            else:
                self._resume(may_differ, drop)
            stack.callback(self._finish)
            self._files = {name: stack.enter_context((folder / name).open("ab")) for name in (DECISIONS, EPISODES)}
            if bag:  # a killed run's has no index, so a resumed one is made again from the lines
                (folder / BAG).unlink(missing_ok=True)
            on_goal = on_goal if settings.viewer.accept_goals else None
            self._sinks = Sinks(folder / BAG if bag else None, live, publish, on_goal)
            stack.callback(self._sinks.close)
            if bag and self.finished:
                self._sinks.add_run(Run(folder))
            self._stack = stack.pop_all()

    def add_decision(self, decision: DecisionSnapshot) -> None:
        self._append(DECISIONS, decision, decision_key(decision.line), f"{decision.line['step']:05d}-")
        with self._lock, writing(self.folder / BAG):
            self._sinks.add_decision(decision)

    def add_episode(self, episode: EpisodeSnapshot) -> None:
        """Call it after the episode's last decision: it marks the episode as finished."""
        self._append(EPISODES, episode, episode_key(episode.line), "")
        with self._lock, writing(self.folder / BAG):
            self.finished.add(episode_key(episode.line))
            self._sinks.add_episode(episode)

    def add_status(self, why_standing: str) -> None:
        """Tell the viewers why the robot stands still, or with "" that it no longer does."""
        with self._lock, writing(self.folder / BAG):
            self._sinks.add_status(why_standing)

    def close(self) -> None:
        with self._lock, writing(self.folder):
            self._stack.close()

    def __enter__(self) -> "RunWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _append(self, name: str, snapshot: Snapshot[Any], key: EpisodeKey, prefix: str) -> None:
        # Images go first, so that no line names one that is missing.
        inside = Path(IMAGES, file_name(*key))
        paths = {image: inside / f"{prefix}{Path(image).name}" for image in snapshot.images}
        for image, path in paths.items():
            with writing(self.folder / path):
                (self.folder / inside).mkdir(parents=True, exist_ok=True)
                (self.folder / path).write_bytes(snapshot.images[image])
        line = snapshot.line | {"images": {image: path.as_posix() for image, path in paths.items()}}
        with self._lock, writing(self.folder / name):
            self._files[name].write(_encoded(line))
            self._files[name].flush()
            if self._is_empty:  # by now the models are downloaded
                self._is_empty = False
                self._replace(INFO, [self._info | {"models": model_versions(self._settings)}], indent=2)

    def _claim(self, stack: ExitStack) -> None:
        descriptor = os.open(self.folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise PreactError(f"Another run is writing to {self.folder}. Wait for it, or use a new folder.") from error

    def _resume(self, may_differ: Collection[str], drop: Callable[[EpisodeRecord], bool]) -> None:
        run = Run(self.folder)
        then = Settings().flat() | settings_implied_by(self.folder) | _definition(run.info)
        now = _definition(self._info)
        for key in then | now:
            if key not in may_differ and then.get(key) != now.get(key):
                raise PreactError(
                    f"{self.folder} holds a run made with {key}={then.get(key)!r:.80}, not {now.get(key)!r:.80}. "
                    "Resume it with the same settings, or give --out a new folder."
                )
        self.finished = {episode_key(line) for line in run.episodes() if not drop(line)}
        self._is_empty = not (self.finished or run.offsets)
        unfinished = run.offsets.keys() - self.finished
        self._replace(EPISODES, (line for line in run.episodes() if not drop(line)))
        self._replace(DECISIONS, (line for line in run.decisions() if decision_key(line) in self.finished))
        for episode in unfinished:
            shutil.rmtree(self.folder / IMAGES / file_name(*episode), ignore_errors=True)

    def _replace(self, name: str, lines: Iterable[Mapping[str, object]], indent: int | None = None) -> None:
        with replacing(self.folder / name) as partial, partial.open("wb") as file:
            file.writelines(_encoded(line, indent) for line in lines)

    def _finish(self) -> None:
        if self._is_empty:  # a start that failed must not use up the folder
            for name in (INFO, DECISIONS, EPISODES, BAG, OPEN_LOOP):
                (self.folder / name).unlink(missing_ok=True)
            shutil.rmtree(self.folder / IMAGES, ignore_errors=True)
        else:
            write_report(Run(self.folder))


def _definition(info: RunInfo) -> Json:
    return {"command": info["command"]} | info["settings"] | flatten(info["about"])


def _encoded(line: Mapping[str, object], indent: int | None = None) -> bytes:
    return f"{json.dumps(line, indent=indent, separators=None if indent else (',', ':'))}\n".encode()
