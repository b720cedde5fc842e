"""Mean speed in `paper` mode on the real nodes, against stop-and-think, with a server as slow as the paper's.

python benchmarks/mean_speed.py [--decisions N]

Every decision is plain: an assessment and a review that supports 2 m, which the follower drives at up to 0.5 m/s. The
robot is the tests' stand-in, on open ground, and the server is scripted. The paper's table 13 has whole latencies only,
so the first token is taken to come after 0.3 s and the rest evenly. For stop-and-think the same reply comes in one
piece at its end, and `ros.think_while_driving` is off.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from ros_rig import Rig, on_private_network, until
from scripted_vlm import streaming

FIRST_TOKEN_S, TOKEN_CHARACTERS = 0.3, 4
LATENCIES_S = {"establish": 5.76, "review": 5.06, "assess": 2.57, "revise": 0.5}  # only the start-up check revises


def token_by_token(operation, text):
    start_s = time.monotonic()
    tokens = [text[at : at + TOKEN_CHARACTERS] for at in range(0, len(text), TOKEN_CHARACTERS)]
    for token, due_s in zip(tokens, np.linspace(FIRST_TOKEN_S, LATENCIES_S[operation], len(tokens)), strict=True):
        time.sleep(max(0, start_s + due_s - time.monotonic()))
        yield token


def all_at_once(operation, text):
    time.sleep(LATENCIES_S[operation])
    yield text


def mean_speed_mps(pieces, think_while_driving, decisions):
    """Between pictures, from the second decision's on: the first also establishes the subgoal."""
    own = ("policy.name=straight", "harness.subgoal_lifetime=100", f"ros.think_while_driving={think_while_driving}")
    with (
        tempfile.TemporaryDirectory() as out,
        streaming(pieces) as served,
        Rig(Path(out), (*served, *own), log_level="error") as rig,
    ):
        rig.client.wait_until_ready()
        rig.client.start(position_m=(1000.0, 0.0))
        until(lambda: len(rig.decisions) >= decisions + 2, rig.describe, timeout_s=30 * (decisions + 2))
        first, last = (json.loads(rig.decisions[step].record.json) for step in (1, decisions + 1))
    return (last["pose"]["x_m"] - first["pose"]["x_m"]) / (last["stamp_s"] - first["stamp_s"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--decisions", type=int, default=8)
    decisions = parser.parse_args().decisions
    with on_private_network():
        waiting = mean_speed_mps(all_at_once, False, decisions)
        moving = mean_speed_mps(token_by_token, True, decisions)
    print(f"Stop-and-think: {waiting:.3f} m/s. Paper mode: {moving:.3f} m/s, {moving / waiting:.2f} times as fast.")


if __name__ == "__main__":
    main()
