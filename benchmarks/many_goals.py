"""Whether a decision costs more as goals go by and the map fills: python benchmarks/many_goals.py [GOALS]

One simulated walk's pictures are shown again and again along a line that never repeats, for two decisions to a goal.
The first of the two also searches the views that the map has kept. Times are CPU seconds.
"""

import itertools
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from walks import simulated_walk

from preact_nav_core.assembly import load_parts
from preact_nav_core.geometry import Pose
from preact_nav_core.harness.loop import Harness
from preact_nav_core.observation import Goal
from preact_nav_core.settings import load_settings

GOALS = ("the bench", "the post box", "the bicycle", "the phone booth", "the black car")
STEP_M, STEP_S = 2.0, 4.0


def resident_mb():
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmRSS")) / 1000


def main(goals):
    settings = load_settings("cpu")
    pictures = itertools.cycle(simulated_walk(settings, 7000, 2 * len(GOALS), STEP_M).frames)
    frames = (replace(each, pose=Pose(STEP_M * n), stamp_s=STEP_S * n) for n, each in enumerate(pictures))
    parts, rows = load_parts(settings), []
    for text in itertools.islice(itertools.cycle(GOALS), goals):
        harness, row = Harness(parts, settings.harness, Goal(text), "driving", keep_map=True), []
        for frame in itertools.islice(frames, 2):
            started_s = time.process_time()
            harness.decide(frame)
            row.append(time.process_time() - started_s)
        rows.append([*row, resident_mb()])

    # The first round loads the networks and embeds the words.
    early, late = np.mean(rows[len(GOALS) : 2 * len(GOALS)], axis=0), np.mean(rows[-len(GOALS) :], axis=0)
    print("| | The second round of goals | The last round | Ratio |\n" + "|---" * 4 + "|")
    for name, first, last in zip(("A goal's first decision, s", "Its second, s", "MB"), early, late, strict=True):
        print(f"| {name} | {first:.2f} | {last:.2f} | {last / first:.2f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
