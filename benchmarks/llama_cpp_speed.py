"""`paper` mode through llama.cpp against the in-process decoder, with the same model and the same frames.

python benchmarks/llama_cpp_speed.py [--llama-server PROGRAM] [--decisions N]
"""

import argparse
import os
import secrets
import time

from llama_cpp_check import Unmeasured, server
from walks import simulated_walk

from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.policies import load_policy
from preact_nav_core.reasoners.paper import PaperReasoner
from preact_nav_core.settings import load_settings
from preact_nav_core.vlm import load_chat
from preact_nav_core.vlm.faults import KEY_VARIABLE

IMAGE_PX = 512  # SmolVLM2's own


def time_calls(name, settings, walk):
    parts = Parts(Unmeasured(), load_policy(settings), PaperReasoner(settings, load_chat(settings)), None)
    harness, started_s = Harness(parts, settings.harness, walk.goal, "offline"), time.perf_counter()
    calls = [call for frame in walk.frames for call in harness.decide(frame).context.calls]
    each = ", ".join(f"{call.operation} {call.seconds:.1f} s ({call.reply_tokens} tokens)" for call in calls)
    print(f"{name}: {time.perf_counter() - started_s:.1f} s in all. {each}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama-server", default="llama-server")
    parser.add_argument("--decisions", type=int, default=3)
    options = parser.parse_args()
    settings = load_settings("cpu", ["harness.mode=paper", "policy.name=straight", "reasoner.deadline_s=900"])
    walk = simulated_walk(settings, 7000, options.decisions, 2.0)
    time_calls("In process", settings, walk)
    os.environ[KEY_VARIABLE] = secrets.token_hex(16)
    with server(options.llama_server, len(os.sched_getaffinity(0)), settings.reasoner.model, IMAGE_PX) as url:
        served = {"reasoner.backend": "openai", "reasoner.server": "llamacpp", "reasoner.url": url}
        time_calls("llama.cpp", settings.changed(served | {"reasoner.max_image_px": IMAGE_PX}), walk)


if __name__ == "__main__":
    main()
