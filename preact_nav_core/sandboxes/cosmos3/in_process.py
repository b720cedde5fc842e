"""Cosmos3 in this process, through diffusers."""

import threading
from pathlib import Path
from typing import Any

import PIL.Image

from preact_nav_core.devices import placement, pretrained
from preact_nav_core.errors import PreactError, needs_extra
from preact_nav_core.geometry import Floats
from preact_nav_core.harness.records import PREVIEW_FRAMES
from preact_nav_core.harness.seams import Progress
from preact_nav_core.sandboxes.cosmos3 import request
from preact_nav_core.settings import Settings

with needs_extra("cosmos3"):
    import accelerate  # noqa: F401 - diffusers cannot load this model without it
    import diffusers
    import torch
    from diffusers.pipelines.cosmos.pipeline_cosmos3_omni import Cosmos3OmniPipeline, CosmosActionCondition
    from diffusers.schedulers.scheduling_unipc_multistep import UniPCMultistepScheduler
    from diffusers.utils.import_utils import is_cosmos_guardrail_available


class InProcess:
    def __init__(self, settings: Settings) -> None:
        self._settings = chosen = settings.sandbox
        if chosen.guardrail and not is_cosmos_guardrail_available():
            raise PreactError(
                "Cosmos3's guardrail is not installed. Run `pip install cosmos_guardrail` and accept the terms of "
                "nvidia/Cosmos-1.0-Guardrail and nvidia/Cosmos-Guardrail1 on the hub; or, if your use allows it, "
                "set sandbox.guardrail=false."
            )
        device, dtype = placement(settings)
        diffusers.utils.logging.disable_progress_bar()
        name = str(Path(chosen.model).expanduser())
        self.pipeline = pretrained(Cosmos3OmniPipeline, name, dtype=dtype, enable_safety_checker=chosen.guardrail)
        # With Karras sigmas the scheduler ignores the shift.
        self.pipeline.scheduler = UniPCMultistepScheduler.from_config(
            self.pipeline.scheduler.config, flow_shift=chosen.flow_shift, use_karras_sigmas=False
        )
        self.pipeline.set_progress_bar_config(disable=True)
        try:
            self.pipeline.to(device)
        except torch.OutOfMemoryError as error:
            raise _out_of_memory() from error
        self._busy = threading.Lock()  # the scheduler's state lives on the pipeline

    def generate(self, image: PIL.Image.Image, steps: Floats, progress: Progress) -> list[PIL.Image.Image]:
        chosen, done = self._settings, 0.0
        condition = CosmosActionCondition(
            mode=request.MODE,
            domain_name=request.DOMAIN,
            view_point=request.VIEW_POINT,
            resolution_tier=chosen.resolution,
            chunk_size=len(steps),
            raw_actions=torch.tensor(steps, dtype=torch.float32),
            image=image,
        )

        # A cancel raises in here. The pipeline's own interrupt flag would still decode, and return half a video.
        def after_step(_pipeline: object, index: int, _time: object, _tensors: object) -> dict[str, Any]:
            nonlocal done
            done = (index + 1) / (chosen.steps + 1)
            progress(done)
            return {}

        def still_wanted(*_: object) -> None:
            progress(done)

        with self._busy:
            # These run once for every four frames, which lets a cancel through before and after the diffusion.
            coders = self.pipeline.vae.encoder, self.pipeline.vae.decoder
            hooks = [coder.register_forward_pre_hook(still_wanted) for coder in coders]
            try:
                video = self.pipeline(
                    prompt=request.PROMPT,
                    negative_prompt="",
                    action=condition,
                    num_inference_steps=chosen.steps,
                    guidance_scale=chosen.guidance,
                    fps=chosen.fps,
                    use_system_prompt=False,
                    generator=torch.Generator().manual_seed(chosen.seed),
                    callback_on_step_end=after_step,
                ).video
            except torch.OutOfMemoryError as error:
                raise _out_of_memory() from error
            except ValueError as error:  # how the pipeline refuses a request, the guardrail included
                raise PreactError(f"Cosmos3 gave no video: {error}") from error
            finally:
                for hook in hooks:
                    hook.remove()
        return [video[index] for index in PREVIEW_FRAMES]


def _out_of_memory() -> PreactError:
    return PreactError(
        "Cosmos3 ran out of GPU memory; Nano needs about 34 GiB, and its guardrail about 7 GiB more. "
        "Free some, or serve it from another GPU and set sandbox.url."
    )
