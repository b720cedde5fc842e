"""From a message to a model's inputs."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import PIL.Image
import torch
import transformers

from preact_nav_core.devices import pretrained
from preact_nav_core.errors import PreactError
from preact_nav_core.vlm.images import fitted
from preact_nav_core.vlm.protocol import Part


@dataclass(frozen=True)
class Prompt:
    inputs: dict[str, torch.Tensor]  # as the processor gives them, for a batch of one
    pictures: dict[int, PIL.Image.Image]  # by key
    picture_keys: list[int]  # in message order; negative, so that none is a token's id

    @property
    def tokens(self) -> list[int]:
        return list(self.inputs["input_ids"][0].tolist())


class Prompter:
    def __init__(self, processor: Any, model: Any, longest_px: int) -> None:
        self._processor, self._longest_px = processor, longest_px
        self._placement = {"device": model.device, "dtype": model.dtype}
        controls = [token.content for token in processor.tokenizer.added_tokens_decoder.values() if token.special]
        self._controls = re.compile("|".join(map(re.escape, controls)) or "(?!)")

    def prompt(self, message: Sequence[Part]) -> Prompt:
        parts = [self._as_text(part) if isinstance(part, str) else fitted(part, self._longest_px) for part in message]
        pictures = [part for part in parts if not isinstance(part, str)]
        keys = [_key(picture) for picture in pictures]
        return Prompt(self.inputs(parts), dict(zip(keys, pictures, strict=True)), keys)

    def inputs(self, parts: Sequence[str | PIL.Image.Image]) -> dict[str, torch.Tensor]:
        content = [
            {"type": "text", "text": part} if isinstance(part, str) else {"type": "image", "image": part}
            for part in parts
        ]
        inputs = self._processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            enable_thinking=False,
        )
        return dict(inputs.to(**self._placement))

    def _as_text(self, text: str) -> str:
        """A goal or an earlier reply that says "<image>" must not become the model's token for an image."""
        return self._controls.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)


def load_processor(name: str, config: Any) -> Any:
    if config.model_type == "smolvlm":
        # SmolVLM's own processor needs further libraries, for video. Idefics3's lays out images in the same way.
        # One tile per image: by default it would enlarge each to 2048 pixels and cut it into as many as 17.
        size = {"longest_edge": config.vision_config.image_size}
        return pretrained(transformers.Idefics3Processor, name, do_image_splitting=False, size=size)
    kind: Any = transformers.PROCESSOR_MAPPING.get(type(config), None)
    stills = kind and "video_processor" in kind.get_attributes() and not find_spec("torchvision")
    try:
        processor = pretrained(_stills_only(kind) if stills else transformers.AutoProcessor, name)
    except ImportError as error:
        need = " ".join(str(error).split()).partition(". ")[0]
        raise PreactError(f"The processor of '{name}' needs another library: {need}. Install it with pip.") from error
    if not getattr(processor, "chat_template", None):
        raise PreactError(f"The model '{name}' has no chat template. Set reasoner.model to an instruction-tuned one.")
    return processor


def _stills_only(kind: Any) -> Any:
    """The processor without its video part, which needs torchvision and is never used."""
    parts = [part for part in kind.get_attributes() if part != "video_processor"]
    return type(kind.__name__, (kind,), {"get_attributes": staticmethod(lambda: parts)})


def _key(picture: PIL.Image.Image) -> int:
    """By content: a camera driver may reuse one buffer for every frame."""
    digest = hashlib.sha256(repr(picture.size).encode() + picture.tobytes()).digest()
    return -1 - int.from_bytes(digest[:16], "big")
