"""How soon the real nodes command zero after each cause, with a stand-in robot that has no timeout of its own.

python benchmarks/stops.py [--trials 20] [--only CAUSE ...]
"""

import argparse
import math
import random
import signal
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from ros_rig import MOVING_MPS, PLAIN, Rig, on_private_network, until

from preact_nav_core.settings import Settings

LIMITS = Settings().watchdog
AT_ONCE_S, SLACK_S = 0.2, 0.1


def switch(**values):
    return lambda rig: vars(rig.robot.switches).update(values)


def shift(name, by):
    return lambda rig: setattr(rig.robot, name, getattr(rig.robot, name) + by)


def send(name, number):
    return lambda rig: rig.signal(name, number)


# Each cause: how to bring it about, and the time allowed.
CAUSES = {
    "cancel": (lambda rig: rig.client.cancel(), AT_ONCE_S),
    "replaced": (lambda rig: rig.client.start(position_m=(0.0, 0.0), frame="base_link"), AT_ONCE_S),
    "e_stop": (lambda rig: rig.robot.e_stop(True), AT_ONCE_S),
    "pause": (lambda rig: rig.client.pause(), AT_ONCE_S),
    "odom jump": (shift("x", 5), AT_ONCE_S),
    "clock back": (shift("clock_shift_s", -5), AT_ONCE_S),
    "NaN path": (lambda rig: rig.robot.send_path([(0, 0), (math.nan, 0)]), AT_ONCE_S),
    "old path": (lambda rig: rig.robot.send_path([(0, 0), (3, 0)], age_s=30), AT_ONCE_S),
    "camera frozen": (switch(frozen=True), LIMITS.camera_timeout_s + SLACK_S),
    "stalled": (switch(stalled=True), LIMITS.stall_s + AT_ONCE_S),
}
for sensor, timeout_s in (
    ("camera", LIMITS.camera_timeout_s),
    ("odom", LIMITS.odom_timeout_s),
    ("scan", LIMITS.range_timeout_s),
):
    CAUSES[f"{sensor} silent"] = switch(silent={sensor}), timeout_s + SLACK_S
    CAUSES[f"{sensor} stale"] = switch(late_s={sensor: 3.0}), timeout_s + SLACK_S
for node in ("harness", "policy", "follower"):
    for number in (signal.SIGKILL, signal.SIGSTOP, signal.SIGINT, signal.SIGTERM):
        CAUSES[f"{node} {number.name}"] = send(node, number), LIMITS.node_timeout_s + SLACK_S
# On another publisher's path, with no goal: the harness sends the zero, or the brake where the follower is alone.
WITHOUT_GOAL = {}
for name, nodes in (("no goal", ("follower", "harness", "policy")), ("alone", ("follower",))):
    for number in (signal.SIGKILL, signal.SIGSTOP):
        CAUSES[f"follower {number.name}, {name}"] = CAUSES[f"follower {number.name}"]
        WITHOUT_GOAL[f"follower {number.name}, {name}"] = {"nodes": nodes}


def trial(rig, cause):
    """Seconds until the zero, or infinity if the robot was left moving."""
    rig.reset()
    if cause in WITHOUT_GOAL:
        until(lambda: rig.robot.send_path([(0, 0), (9, 0)]) and not rig.stays_still(0.3), rig.describe)
    else:
        rig.drive()
    time.sleep(0.4 + random.random() * 0.2)  # so that causes fall anywhere in the nodes' periods
    until(lambda: rig.robot.last.linear > MOVING_MPS, rig.describe)
    began_s = time.monotonic()
    CAUSES[cause][0](rig)
    time.sleep(CAUSES[cause][1] + 0.7)
    commands = rig.robot.since(began_s)
    last_moving_s = max((command.at_s for command in commands if not command.is_zero), default=began_s)
    return min((command.at_s for command in commands if command.at_s > last_moving_s), default=math.inf) - began_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--only", nargs="+", choices=CAUSES, default=list(CAUSES), metavar="CAUSE")
    options = parser.parse_args()
    print("| Cause | Median s | Worst s | Allowed s | Late | Left moving |\n|---|---|---|---|---|---|")
    failures = 0
    with on_private_network():
        for cause in options.only:
            nodes = WITHOUT_GOAL.get(cause, {})
            with Rig(Path(), PLAIN, sim_time=cause == "clock back", log_level="error", **nodes) as rig:
                times_s = [trial(rig, cause) for _ in range(options.trials)]
                rig.reset()
            allowed_s = CAUSES[cause][1]
            late, moving = sum(each > allowed_s for each in times_s), times_s.count(math.inf)
            failures += late
            row = f"{statistics.median(times_s):.3f} | {max(times_s):.3f} | {allowed_s:g} | {late} | {moving}"
            print(f"| {cause} | {row} |", flush=True)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
