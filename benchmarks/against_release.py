"""This checkout against the released commit, through the commands that users run.

python benchmarks/against_release.py [JOB ...] [--decisions N] [--commit HASH]

The jobs are rgb, depth, start and bench. Both sides replay the same bags, with the same four goals of different kinds.
For start and bench, each side draws its own towns. `rgb` needs PREACT_NAV_TEST_DATA. Run it on an idle machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from release import RELEASED, ROOT, checked_out
from walks import convert_real_walk, simulated_walk, write_with_depth

from preact_nav_core.runs import Run
from preact_nav_core.settings import load_settings

JOBS = ("rgb", "depth", "start", "bench")
REAL_GOALS = ("a row of parked bicycles", "the red post box", "the library", "the black car")
TOWNS = ((7000, "plain"), (7001, "name"), (7002, "relation"), (7003, "plain"))


class Ran(NamedTuple):
    wall_s: float
    peak_gb: float
    act_s: list[float]


def run(tree: Path, *arguments: object) -> Ran:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        command = [sys.executable, "-c", "from preact_nav_core.cli import main; main()", *map(str, arguments)]
        started_s = time.perf_counter()
        with Path(scratch, "log").open("w") as log:
            environment = os.environ | {"PYTHONPATH": str(tree)}
            child = subprocess.Popen([*command, "--out", out], cwd=tree, env=environment, stdout=log, stderr=log)
            *_, usage = os.wait4(child.pid, 0)
        wall_s = time.perf_counter() - started_s
        lines = list(Run(out).decisions()) if out.exists() else []
        if not lines:
            sys.exit(f"{tree} made no decision:\n{Path(scratch, 'log').read_text()}")
        return Ran(wall_s, usage.ru_maxrss / 1e6, [line["time_to_act_s"] for line in lines])


def row(measure: str, released: float, now: float, *, is_a_rate: bool = False) -> None:
    times_better = now / released if is_a_rate else released / now
    print(f"| {measure} | {released:.2f} | {now:.2f} | {times_better:.1f} |", flush=True)


def replays(name: str, trees: list[Path], cases: list[tuple[Path, str]], decisions: int) -> None:
    each = ["--max-decisions", decisions // len(cases), "--set", "replay.spacing_m=1"]
    by_case = [[run(tree, "replay", bag, "--goal", goal, *each) for tree in trees] for bag, goal in cases]
    sides = list(zip(*by_case, strict=True))
    act_s = [np.concatenate([ran.act_s for ran in side]) for side in sides]
    for label, percent in (("median", 50), ("P90", 90)):
        row(f"{name}: time to act, {label} of {len(act_s[1])}, s", *(np.percentile(some, percent) for some in act_s))
    for (_, goal), both in zip(cases, by_case, strict=True):
        row(f"{name}: median for '{goal}', s", *(np.median(ran.act_s) for ran in both))
    row(f"{name}: peak memory, GB", *(max(ran.peak_gb for ran in side) for side in sides))


def town_bags(folder: Path, count: int) -> list[tuple[Path, str]]:
    cases = []
    for seed, family in TOWNS:
        walk = simulated_walk(load_settings("cpu", [f"sim.family={family}"]), seed, count, 1.2)
        write_with_depth(walk.frames, folder / f"{seed}.mcap")
        cases.append((folder / f"{seed}.mcap", walk.goal.text))
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", choices=JOBS)
    parser.add_argument("--decisions", type=int, default=60, help="of each job, on each side")
    parser.add_argument("--commit", default=RELEASED)
    options = parser.parse_args()
    jobs, data = options.jobs or JOBS, os.environ.get("PREACT_NAV_TEST_DATA")
    first_move = ["sim", "--seed", 0, "--set", "sim.max_decisions=1", "--set", "sim.step_m=0.3"]

    with checked_out(options.commit) as released, tempfile.TemporaryDirectory() as scratch:
        trees, folder = [released, ROOT], Path(scratch)
        for tree in trees:
            run(tree, *first_move)  # to warm the caches
        print("| Measure | Released | Now | Times better |\n" + "|---" * 4 + "|")
        if "rgb" in jobs and data:
            convert_real_walk(Path(data), folder / "walk.mcap")
            replays("Real walk, RGB", trees, [(folder / "walk.mcap", goal) for goal in REAL_GOALS], options.decisions)
        if "depth" in jobs:
            replays("Towns, depth", trees, town_bags(folder, options.decisions // len(TOWNS)), options.decisions)
        if "start" in jobs:
            walls_s = [[run(tree, *first_move).wall_s for tree in trees] for _ in range(3)]
            row("`sim` from start to the end of its first move, s", *np.median(walls_s, axis=0))
        if "bench" in jobs:
            towns = [
                "--seeds",
                "7010:7014",
                "--methods",
                "full",
                "--set",
                f"sim.max_decisions={options.decisions // 4}",
            ]
            both = [run(tree, "bench", "sim", *towns) for tree in trees]
            rates = (60 * len(ran.act_s) / ran.wall_s for ran in both)
            row("`bench sim`: decisions a minute, with `blind`'s", *rates, is_a_rate=True)


if __name__ == "__main__":
    main()
