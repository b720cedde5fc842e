"""Cosmos3 on a vLLM-Omni server. It uses the job interface, because only a job can be aborted."""

import contextlib
import io
import json
import tempfile
import time
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import cv2
import PIL.Image
from pydantic import BaseModel, Field

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats
from preact_nav_core.harness.records import PREVIEW_FRAMES
from preact_nav_core.harness.seams import Progress
from preact_nav_core.sandboxes.cosmos3 import request
from preact_nav_core.sandboxes.cosmos3.caption import caption
from preact_nav_core.settings.sandbox import SandboxSettings
from preact_nav_core.web import Server

_POLL_S = 0.1
_ABORT_S = 5.0  # the server waits up to 4 s for its engine


class _VideoJob(BaseModel):
    id: str
    status: Literal["queued", "in_progress", "completed", "failed"]
    progress: float = Field(default=0, ge=0, le=100)
    error: object = None


class Served:
    def __init__(self, settings: SandboxSettings) -> None:
        self._settings = settings
        self._server = Server("sandbox", settings.url, settings.deadline_s)

    def generate(self, image: PIL.Image.Image, steps: Floats, progress: Progress) -> list[PIL.Image.Image]:
        deadline = time.monotonic() + self._settings.deadline_s
        png = io.BytesIO()
        image.save(png, "PNG", compress_level=1)
        files = {"input_reference": ("view.png", png.getvalue(), "image/png")}
        job = self._server.ask(_VideoJob, "POST", "/videos", data=self._form(image, steps), files=files)
        path = f"/videos/{quote(job.id, safe='')}"
        try:
            while job.status != "completed":
                if job.status == "failed":
                    raise PreactError(f"{self._server.name} could not make the video: {job.error}")
                progress(job.progress / 100)
                if time.monotonic() > deadline:
                    raise self._server.late()
                time.sleep(_POLL_S)
                job = self._server.ask(_VideoJob, "GET", path)
            return self._previews(self._server.request("GET", f"{path}/content"))
        finally:
            # Aborts a running job, and removes a finished one's video from the server's disk.
            with contextlib.suppress(PreactError):
                self._server.request("DELETE", path, timeout=_ABORT_S)

    def _form(self, image: PIL.Image.Image, steps: Floats) -> dict[str, object]:
        chosen = self._settings
        extra = {
            "action_mode": request.MODE,
            "domain_name": request.DOMAIN,
            "image_size": chosen.resolution,
            "action_chunk_size": len(steps),
            "raw_action_dim": steps.shape[1],
            "action": steps.tolist(),
        }
        return {
            "prompt": caption(request.PROMPT, image.size, len(steps) + 1, chosen.fps),
            "size": f"{image.width}x{image.height}",
            "num_frames": len(steps) + 1,
            "fps": chosen.fps,
            "num_inference_steps": chosen.steps,
            "guidance_scale": chosen.guidance,
            "flow_shift": chosen.flow_shift,
            "seed": chosen.seed,
            "extra_params": json.dumps(extra),
        }

    def _previews(self, mp4: bytes) -> list[PIL.Image.Image]:
        previews = []
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "rollout.mp4")
            path.write_bytes(mp4)
            video = cv2.VideoCapture(str(path))
            for index in range(PREVIEW_FRAMES[-1] + 1):
                if not video.grab():
                    raise PreactError(
                        f"{self._server.name} sent a video with {index} readable frames instead of "
                        f"{PREVIEW_FRAMES[-1] + 1}. Check that it serves Cosmos3."
                    )
                if index in PREVIEW_FRAMES:
                    previews.append(PIL.Image.fromarray(cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)))
        return previews
