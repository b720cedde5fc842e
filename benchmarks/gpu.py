"""Each in-process network on CUDA and on this computer's CPU: its time, and how far its output is from float32's.

python benchmarks/gpu.py [NAME ...] [--repeats N] [--set KEY=VALUE ...]

Every call gets a new 640x360 frame. The checkpoint policies have stand-in weights; the settings name the other models.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

import numpy as np
import parity_fill
import policy_builders
from builders import frame, observation

from preact_nav_core.devices import torch, transformers
from preact_nav_core.geometry import Floats, Image
from preact_nav_core.perception.networks import Networks
from preact_nav_core.policies import load_policy
from preact_nav_core.settings import Settings, load_settings
from preact_nav_core.vlm.local import LocalChat

Call = Callable[[int, Image], Floats]  # its result is on the CPU, so the GPU has finished when it returns

GOALS = {name.removesuffix("_small"): goal for name, goal in policy_builders.GOALS.items()}
RULES = "You guide a small robot along a pavement. Keep off the road, and keep clear of people. " * 10
DIGITS = {"type": "array", "items": {"enum": list(range(10))}, "minItems": 32, "maxItems": 32}


class Run(NamedTuple):
    first_ms: float
    median_ms: float  # of the later calls
    outputs: Floats


def siglip(settings: Settings) -> Call:
    embedder = Networks(settings).embedder()
    return lambda _, rgb: embedder.patches(rgb, 14, 40)


def dinov2(settings: Settings) -> Call:
    encoder = Networks(settings).encoder()
    return lambda _, rgb: encoder(rgb, 14, 36)


def detr(settings: Settings) -> Call:
    known = Networks(settings).known_things()

    def call(_: int, rgb: Image) -> Floats:
        known(rgb)
        return np.array([np.nan])  # a box near the threshold may come or go

    return call


def owl(settings: Settings) -> Call:
    network = Networks(settings).any_things()
    return lambda _, rgb: network(rgb).weights @ network.query("bench")


def message(index: int, rgb: Image) -> list[str | Image]:
    """As on a trip, the beginning stays the same and the length does not."""
    return [RULES, rgb, "The robot moved on. " * index + "Which way now?"]


def vlm_choice(settings: Settings) -> Call:
    chat = LocalChat(settings)

    def call(index: int, rgb: Image) -> Floats:
        reply = chat.choose(message(index, rgb), ("left", "right", "ahead"))
        return np.array(list(reply.probabilities.values()))

    return call


def vlm_reply(settings: Settings) -> Call:
    chat = LocalChat(settings)

    def call(index: int, rgb: Image) -> Floats:
        chat.complete(message(index, rgb), DIGITS, settings.reasoner.max_tokens)
        return np.array([np.nan])  # once one token differs, the rest cannot be compared

    return call


def policy(name: str, settings: Settings) -> Call:
    loaded = load_policy(settings)

    def call(index: int, rgb: Image) -> Floats:
        seen = observation(frame(index * loaded.frame_period_s, rgb=rgb))
        return loaded.propose(seen, GOALS[name]).action.waypoints_m

    return call


JOBS = {job.__name__: job for job in (siglip, dinov2, detr, owl, vlm_choice, vlm_reply)}
JOBS |= {name: partial(policy, name) for name in GOALS}


def run(call: Call, repeats: int) -> Run:
    times_ms, outputs = [], []
    for index, rgb in enumerate(parity_fill.frames(0, 1 + repeats)):
        started_s = time.perf_counter()
        outputs.append(call(index, rgb))
        times_ms.append(1000 * (time.perf_counter() - started_s))
    return Run(times_ms[0], float(np.median(times_ms[1:])), np.array(outputs))


def error(found: Run, exact: Run) -> str:
    share = np.linalg.norm(found.outputs - exact.outputs) / np.linalg.norm(exact.outputs)
    return f"{share:.1e}" if np.isfinite(exact.outputs).all() else ""


def row(name: str, settings: Settings, repeats: int) -> str:
    on_cpu = settings.changed({"device": "cpu"})
    with mock.patch("torch.cpu._is_avx512_bf16_supported", return_value=False):
        exact = run(JOBS[name](on_cpu.changed({"perception.runtime": "torch"})), repeats)
    cpu = run(JOBS[name](on_cpu), repeats)
    cuda = run(JOBS[name](settings), repeats)
    cells = [
        name,
        f"{exact.median_ms:.0f}",
        f"{cpu.median_ms:.0f}",
        f"{cuda.median_ms:.1f}",
        f"{cpu.median_ms / cuda.median_ms:.1f}",
        f"{cuda.first_ms:.0f}",
        error(cpu, exact),
        error(cuda, exact),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", choices=JOBS)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit(f"torch {torch.__version__} finds no CUDA device.")
    settings = load_settings("cpu", arguments.set)

    print(f"{torch.cuda.get_device_name()}, against {torch.get_num_threads()} CPU threads.")
    print(f"torch {torch.__version__}, transformers {transformers.__version__}. Times are in milliseconds.\n")
    print("| Network | CPU, float32 | CPU | CUDA | Ratio | First CUDA call | CPU's error | CUDA's error |")
    print("|---" * 8 + "|")
    for name in arguments.names or JOBS:
        with tempfile.TemporaryDirectory() as folder:
            values = policy_builders.StandIns(Path(folder)).values(name) if name in GOALS else {}
            print(row(name, settings.changed(values | {"device": settings.device}), arguments.repeats), flush=True)


if __name__ == "__main__":
    main()
