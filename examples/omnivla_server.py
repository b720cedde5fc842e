"""Serves OmniVLA 7B to preact_nav's `http` policy. Run it in OmniVLA's own environment:

    python omnivla_server.py --checkout ~/OmniVLA --weights ~/OmniVLA/omnivla-original --step 120000

The weights are NHirose/omnivla-original. The stock transformers would load them and compute something else.
This file imports nothing from preact_nav. To serve another policy, keep `make_server` and replace `OmniVla`.
"""

import argparse
import base64
import importlib
import io
import json
import math
import sys
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
from PIL import Image

MAX_REQUEST_BYTES = 64_000_000
FARTHEST_GOAL_M = 30.0


class OmniVla:
    """Calls the checkout's own inference/run_omnivla.py, as of its commit ada71e9."""

    def __init__(self, checkout, weights, step, step_m):
        self.info = {"protocol": 1, "goal_kinds": ["text", "position", "image"], "fov_deg": [90, 200]}
        self.step_m = step_m
        sys.path[:0] = [str(checkout), str(checkout / "inference")]
        self.script = importlib.import_module("run_omnivla")
        config = self.script.InferenceConfig()
        config.vla_path, config.resume_step = str(weights), step
        vla, head, projector, device, patches, tokenizer, self.processor = self.script.define_model(config)
        self.runner = self.script.Inference(None, None, None, None, None, tokenizer, self.processor)
        self.parts = {
            "vla": vla.eval(),
            "action_head": head.eval(),
            "pose_projector": projector.eval(),
            "noisy_action_projector": None,
            "action_tokenizer": tokenizer,
            "device_id": device,
            "num_patches": patches,
            "use_l1_regression": True,
            "use_diffusion": False,
            "use_film": False,
        }

    def propose(self, request):
        goal, view = request["goal"], decode(request["frames"][-1]["image"])
        text, position_m, image = goal["text"], goal["position_m"], goal["image"]
        if bool(text) == bool(image) and (text or not position_m):
            raise ValueError("OmniVLA takes a text or a goal image, not both, or a position")
        # The script reads which goals are present from its globals, and masks the others.
        script = self.script
        script.satellite, script.lan_prompt = False, bool(text)
        script.pose_goal, script.image_goal = bool(position_m), bool(image)
        batch = self.runner.data_transformer_omnivla(
            view,
            f"move toward {text}" if text else "xxxx",
            decode(image) if image else view,
            self.goal_pose(*(position_m or (0.0, 0.0))),
            script.PurePromptBuilder,
            self.parts["action_tokenizer"],
            self.processor,
        )
        actions, _ = self.runner.run_forward_pass(batch=batch, **self.parts)
        waypoints_m = [[-left * self.step_m, forward * self.step_m] for forward, left, *_ in actions[0].tolist()]
        return {"waypoints_m": waypoints_m, "stop_score": None}

    def goal_pose(self, right_m, forward_m):
        """Forward and left in steps, then the cosine and sine of a heading: that of the way there."""
        steps = min(math.hypot(right_m, forward_m), FARTHEST_GOAL_M) / self.step_m
        to_left = math.atan2(-right_m, forward_m)
        return np.array([steps * math.cos(to_left), steps * math.sin(to_left), math.cos(to_left), math.sin(to_left)])


def decode(image):
    return Image.open(io.BytesIO(base64.b64decode(image)), formats=["JPEG"]).convert("RGB")


def make_server(policy, host, port):
    """`policy` has an `info` dictionary and a `propose` method. Requests are answered one at a time."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 30

        def do_GET(self):
            if self.path != "/info":
                return self.answer(404, {"error": "the paths are GET /info and POST /propose"})
            return self.answer(200, policy.info)

        def do_POST(self):
            if self.path != "/propose":
                return self.answer(404, {"error": "the paths are GET /info and POST /propose"})
            try:
                size = int(self.headers["Content-Length"])
                if not 0 < size <= MAX_REQUEST_BYTES:
                    return self.answer(413, {"error": f"send 1 to {MAX_REQUEST_BYTES} bytes, not {size}"})
                return self.answer(200, policy.propose(json.loads(self.rfile.read(size))))
            except (LookupError, OSError, TypeError, ValueError) as error:
                return self.answer(400, {"error": f"{type(error).__name__}: {error}"})
            except RuntimeError:
                traceback.print_exc()
                return self.answer(500, {"error": "the model failed; the server's log says why"})

        def answer(self, status, content):
            body = json.dumps(content).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    return HTTPServer((host, port), Handler)


def main():
    parser = argparse.ArgumentParser(description="Serve OmniVLA 7B to preact_nav.")
    parser.add_argument("--checkout", type=Path, required=True, help="a clone of github.com/NHirose/OmniVLA")
    parser.add_argument("--weights", type=Path, required=True, help="a folder such as omnivla-original")
    parser.add_argument("--step", type=int, default=120_000, help="the number in the weights' file names")
    parser.add_argument("--step-m", type=float, default=0.1, help="metres in one unit of the waypoints")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8100)
    options = parser.parse_args()
    if not (options.checkout / "inference/run_omnivla.py").is_file():
        parser.error(f"{options.checkout} has no inference/run_omnivla.py: give the root of an OmniVLA clone")
    policy = OmniVla(options.checkout, options.weights, options.step, options.step_m)
    with make_server(policy, options.host, options.port) as server:
        print(f"Serving on http://{options.host}:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
