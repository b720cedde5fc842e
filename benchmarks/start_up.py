"""From a new process to the first simulated decision: where the time goes, and the peak memory so far.

python benchmarks/start_up.py [KEY=VALUE ...]
"""

import resource
import sys
import time
from contextlib import contextmanager


@contextmanager
def step(name):
    start_s, cpu_s = time.perf_counter(), time.process_time()
    yield
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"| {name} | {time.perf_counter() - start_s:.2f} | {time.process_time() - cpu_s:.2f} | {peak_gb:.2f} |")


def main():
    print("| Step | Wall s | CPU s | Peak GB |\n" + "|---" * 4 + "|")
    with step("In all"):
        with step("Import the package"):
            from preact_nav_core.assembly import load_parts
            from preact_nav_core.settings import load_settings
            from preact_nav_core.worlds.sim.episode import run_episode
        with step("Load the models"):
            settings = load_settings("cpu", [*sys.argv[1:], "sim.max_decisions=1", "sim.step_m=0.3"])
            parts = load_parts(settings)
        with step("Build the town, decide and move"):
            decisions = []
            run_episode(settings, parts, 0, decisions.append)
    print(f"\nThe first decision took {decisions[0].time_to_act_s:.2f} s.")


if __name__ == "__main__":
    main()
