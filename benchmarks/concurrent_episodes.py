"""Times `preact-nav bench` on 32 episodes at once and one at a time, against a server that takes 1 s a reply.

Usage: python benchmarks/concurrent_episodes.py [--method full] [--depth]
The times are the whole command's: loading the models, `blind` and the report included.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from http.server import ThreadingHTTPServer
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

import datasets
from bench_parts import guessing_server, on_server, walk_with_depth

from preact_nav_core.recordings.convert import convert
from preact_nav_core.recordings.sources.clip import Options
from preact_nav_core.runs import Run

EPISODES = 32
ThreadingHTTPServer.request_queue_size = 4 * EPISODES  # with the default of 5, connections would wait their turn


def cpu_s() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="full")
    parser.add_argument("--reply-s", type=float, default=1.0)
    parser.add_argument("--window-m", type=int, default=20)
    parser.add_argument("--depth", action="store_true", help="record depth too")
    parser.add_argument("--jobs", type=int, nargs="+", default=[EPISODES, 1])
    arguments = parser.parse_args()
    seconds = []
    with tempfile.TemporaryDirectory() as name, guessing_server(lambda: time.sleep(arguments.reply_s)) as address:
        folder = Path(name)
        # Windows share no frame, so that no episode finds its replies in the cache.
        stride_m = arguments.window_m + 1
        if arguments.depth:
            walk_with_depth(bag := folder / "walk", EPISODES * stride_m, turn_deg=0)
        else:
            images = datasets.walk(folder / "images", EPISODES * stride_m, turn_deg=0)
            convert(images, bag := folder / "walk.mcap", Options())
        pairs = ["harness.mode=paper", "policy.name=straight", *on_server(address)]
        pairs += [f"replay.window_m={arguments.window_m}", f"replay.window_stride_m={stride_m}"]
        for jobs in arguments.jobs:
            out = folder / str(jobs)
            command = [Path(sys.executable).with_name("preact-nav"), "bench", bag, "--out", out]
            command += [f"--methods={arguments.method}", f"--jobs={jobs}", *(f"--set={pair}" for pair in pairs)]
            start_s, start_cpu_s = time.perf_counter(), cpu_s()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            seconds.append(time.perf_counter() - start_s)
            calls = [call for line in Run(out).decisions() for call in line["calls"]]
            print(
                f"{jobs} at once: {seconds[-1]:.1f} s, {cpu_s() - start_cpu_s:.1f} s of CPU, "
                f"{Run(out).info['about']['episodes']} episodes, {len(calls)} calls, "
                f"{sum('cached' in call for call in calls)} of them cached"
            )
    print(f"Ratio: {seconds[-1] / seconds[0]:.1f}")


if __name__ == "__main__":
    main()
