"""Completes decisions through the `openai` back end against a real llama.cpp server on loopback.

It checks the protocol, not the navigation: the model is SmolVLM2-256M with its vision input cut to 128 pixels.

micromamba create -y -p LLAMA -c conda-forge 'llama.cpp=*=cpu*' && pip install gguf
python benchmarks/llama_cpp_check.py --llama-server LLAMA/bin/llama-server
"""

import argparse
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from smolvlm_gguf import convert

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Mount, Pose
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.observation import Frame, Goal
from preact_nav_core.perception.measurement import Measurement
from preact_nav_core.policies import load_policy
from preact_nav_core.reasoners.paper import PaperReasoner
from preact_nav_core.reasoners.preflight import preflight
from preact_nav_core.settings import Settings
from preact_nav_core.vlm import load_chat
from preact_nav_core.vlm.faults import KEY_VARIABLE

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
IMAGE_PX = 128
CAMERA = Camera.from_fov(160, 90, 90, Mount())


class Unmeasured:
    """Paper mode reads nothing from perception, so no model is loaded for it."""

    def reset(self) -> None:
        pass

    def measure(self, frame: Frame, search: object = None) -> Measurement:
        return Measurement(FreeSpace.unknown(4.0, frame.pose, frame.stamp_s))


@contextmanager
def server(program: str, threads: int, model: str = MODEL, image_px: int = IMAGE_PX) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        language, vision = convert(model, Path(folder), image_px)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --flash-attn off --threads {threads}"
        log = Path(folder, "server.log")
        with log.open("wb") as output:
            process = subprocess.Popen(
                [program, "--model", language, "--mmproj", vision, *options.split()],
                env=os.environ | {"LLAMA_API_KEY": os.environ[KEY_VARIABLE]},
                stdout=output,
                stderr=output,
            )
        try:
            wait_until_ready(process, f"http://127.0.0.1:{port}/health", log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
            process.wait()


def wait_until_ready(process: subprocess.Popen, health_url: str, log: Path) -> None:
    direct, end_s = urllib.request.build_opener(urllib.request.ProxyHandler({})), time.monotonic() + 300
    while process.poll() is None and time.monotonic() < end_s:
        with suppress(OSError), direct.open(health_url, timeout=5):
            return
        time.sleep(0.5)
    raise PreactError(f"llama-server did not start. Its log ends:\n{log.read_text(errors='replace')[-2000:]}")


def check(settings: Settings, decisions: int) -> None:
    chat, random = load_chat(settings), np.random.default_rng(0)
    parts = Parts(Unmeasured(), load_policy(settings), PaperReasoner(settings, chat), None)
    harness = Harness(parts, settings.harness, Goal("a red door beside a tree"), "offline")
    for step in range(decisions):
        rgb = random.integers(0, 256, (CAMERA.height, CAMERA.width, 3), np.uint8)
        decision = harness.decide(Frame(step, Pose(2.0 * step, 0.0, 0.0), rgb, CAMERA))
        for call in decision.context.calls:
            size = f"{call.images} images, {call.prompt_tokens} + {call.reply_tokens} tokens"
            print(f"decision {step}, {call.operation} ({size}):", " ".join(call.reply.split()), flush=True)
            # Under the schema a small model can still write a path that is out of bounds.
            if call.failure and (call.operation, call.failure) != ("revise", "unreadable"):
                raise PreactError(call.error)

    choice = chat.choose([rgb, "Is this picture a street?"], ("yes", "no"))
    print(f"choice: {choice.text}, with probabilities {choice.probabilities}", flush=True)
    if choice.probabilities is None:
        raise PreactError("The server's log-probabilities were not read.")
    print("preflight:", preflight(settings, chat), flush=True)

    os.environ[KEY_VARIABLE] = "not-the-key"
    try:
        preflight(settings, load_chat(settings))
    except PreactError as error:
        if KEY_VARIABLE not in str(error):
            raise
        print("wrong key:", error)
    else:
        raise PreactError("The server took a wrong key.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--llama-server", default="llama-server", help="the program, if it is not on PATH")
    parser.add_argument("--decisions", type=int, choices=range(1, 11), default=2)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    program = shutil.which(arguments.llama_server)
    if not program:
        raise PreactError(f"'{arguments.llama_server}' was not found. --help says how to install it.")
    os.environ[KEY_VARIABLE] = secrets.token_hex(16)
    with server(program, arguments.threads) as url:
        reasoner = {"backend": "openai", "server": "llamacpp", "url": url, "model": MODEL, "deadline_s": 900}
        changes = {"harness.mode": "paper", "policy.name": "straight", "reasoner.max_image_px": IMAGE_PX}
        check(Settings().changed(changes | {f"reasoner.{k}": v for k, v in reasoner.items()}), arguments.decisions)
    print("passed")


if __name__ == "__main__":
    try:
        main()
    except PreactError as error:
        sys.exit(str(error))
