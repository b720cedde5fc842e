"""Several runs side by side. Each run's methods are renamed `RUN: METHOD`, and then scored like any others."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from preact_nav_core.benchmark.analysis import Analysis, default_baseline
from preact_nav_core.benchmark.methods import in_order
from preact_nav_core.benchmark.results import Result, read_results
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.runs.folder import EPISODES, Run
from preact_nav_core.runs.records import Json

_SAME_ROUTE_M = 0.01


@dataclass(frozen=True)
class NamedRun:
    name: str
    results: list[Result]
    folder: Run | None  # None for a bare file of episodes

    @property
    def methods(self) -> list[str]:
        return in_order({result.method for result in self.results})

    @property
    def settings(self) -> Json:
        return self.folder.info["settings"] if self.folder else {}

    def label(self, method: str) -> str:
        return f"{self.name}: {method}"


def read_runs(paths: Sequence[Path], names: Sequence[str] = ()) -> list[NamedRun]:
    """Each path is a run folder or a file of episodes."""
    if names and len(names) != len(paths):
        raise PreactError(f"There are {len(paths)} runs and {len(names)} of --name. Give one for each run, or none.")
    files = [path / EPISODES if path.is_dir() else path for path in paths]
    if not names:
        names = [file.absolute().parent.resolve().name if file.name == EPISODES else file.stem for file in files]
        names = [name if names.count(name) == 1 else str(path) for name, path in zip(names, paths, strict=True)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise PreactError(f"Two runs are called '{twice[0]}'. Leave one out, or give each its own --name.")
    return [NamedRun(name, read_results(file), _folder_of(file)) for name, file in zip(names, files, strict=True)]


def compare(runs: Sequence[NamedRun], baseline: str = "", *, by_group: bool = True) -> Analysis:
    """`baseline` is a method, or `RUN: METHOD` to measure everything from that one."""
    methods = {run.label(method): method for run in runs for method in run.methods}
    baseline = baseline or default_baseline(list(methods.values()))
    first: dict[str, str] = {}
    for label, method in methods.items():
        first.setdefault(method, label)
    if baseline in methods:
        pairs = [(label, baseline) for label in methods]
    elif baseline in first:
        pairs = [(label, first[method]) for label, method in methods.items() if method != "blind"]
        for run in runs:
            versus = run.label(baseline) if baseline in run.methods else first[baseline]
            pairs += [(run.label(method), versus) for method in run.methods if method != "blind"]
    else:
        raise PreactError(f"No run has the method '{baseline}'. Choose one of: {', '.join([*first, *methods])}.")
    return Analysis(_merged(runs), first.get(baseline, baseline), by_group=by_group, methods=methods, pairs=pairs)


def differing(records: Sequence[Json]) -> list[str]:
    """The keys on which the records disagree. One that a record lacks is no disagreement: it may be newer."""
    keys = dict.fromkeys(key for record in records for key in record)
    values = {key: [record[key] for record in records if key in record] for key in keys}
    return [key for key, each in values.items() if any(value != each[0] for value in each)]


def swept_setting(runs: Sequence[NamedRun]) -> str:
    """The number in which alone the runs' settings differ, or ""."""
    keys = differing([run.settings for run in runs])
    is_swept = len(keys) == 1 and all(type(run.settings.get(keys[0])) in (int, float) for run in runs)
    return keys[0] if is_swept else ""


def _folder_of(file: Path) -> Run | None:
    """Other programs write episodes too, and they are scored whatever lies beside them."""
    with suppress(PreactError):
        return Run(file.parent) if file.name == EPISODES else None
    return None


def _merged(runs: Sequence[NamedRun]) -> list[Result]:
    """Other settings can give one id another route. That is another episode, which must not be paired with it."""
    routes_m: dict[str, list[Floats]] = {}
    merged = []
    for run in runs:
        for result in run.results:
            variant = _variant(result.reference_m, routes_m.setdefault(result.id, []))
            merged.append(
                result.model_copy(update={"method": run.label(result.method), "id": f"{result.id} {variant}"})
            )
    return merged


def _variant(route_m: Floats, known_m: list[Floats]) -> int:
    """The route's place among the known ones, to which it is added if it is new."""
    if not len(route_m):
        return 0  # its world could not be built
    for index, other_m in enumerate(known_m):
        if route_m.shape == other_m.shape and np.allclose(route_m, other_m, rtol=0, atol=_SAME_ROUTE_M):
            return index
    known_m.append(route_m)
    return len(known_m) - 1
