"""One goal after another through all five nodes: does any node's memory grow, and is anything left behind?

python benchmarks/soak.py [--minutes 30] [--set KEY=VALUE ...]

Memory is what no file backs: the kernel drops mapped libraries at will, which would hide a leak.
The default profile runs unless --set says otherwise. Every third goal is words, cancelled after some seconds.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from ros_rig import Rig, memory_mb, on_private_network

from preact_nav_ros.graphs import ROBOT_NODES
from preact_nav_ros.processes import shared_memory_files


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--set", action="append", default=[], dest="pairs")
    options = parser.parse_args()
    shared_before, outcomes, samples = shared_memory_files(), Counter(), []
    with (
        tempfile.TemporaryDirectory() as out,
        on_private_network(),
        Rig(Path(out), options.pairs, ROBOT_NODES, size=(640, 360), log_level="error") as rig,
    ):
        rig.client.wait_until_ready(600)
        started_s = time.monotonic()
        while (minutes := (time.monotonic() - started_s) / 60) < options.minutes:
            in_words = outcomes.total() % 3 == 2
            rig.client.start(*(["the red door"] if in_words else ["", (4.0, 1.0), "base_link"]))
            rig.client.result(8 if in_words else 60)
            rig.client.cancel()
            outcomes[rig.result().outcome] += 1
            samples.append([minutes, *(memory_mb(each.pid, "Anonymous") for each in rig.graph.processes.values())])
        processes = dict(rig.graph.processes)

    print(f"Goals: {dict(outcomes)}\n\n| Node | MB at a third | MB at the end | MB per hour since |\n|---|---|---|---|")
    minutes, *columns = np.array(samples[len(samples) // 3 :]).T  # the first third is warm-up
    for name, megabytes in zip(processes, columns, strict=True):
        print(
            f"| {name} | {megabytes[0]:.0f} | {megabytes[-1]:.0f} | {60 * np.polyfit(minutes, megabytes, 1)[0]:+.1f} |"
        )
    print(f"\nProcesses left: {sum(Path(f'/proc/{each.pid}').exists() for each in processes.values())}")
    print(f"Files left in /dev/shm: {len(shared_memory_files() - shared_before)}")


if __name__ == "__main__":
    main()
