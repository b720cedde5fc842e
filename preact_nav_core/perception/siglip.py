"""SigLIP: words, crops and every patch of an image, in one embedding space."""

import hashlib
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import batched

import numpy as np

from preact_nav_core.devices import Placement, assets_folder, pretrained, torch, transformers
from preact_nav_core.geometry import Floats, Image
from preact_nav_core.pictures import resized

PATCH = 16
_CROP_PIXELS = 160  # half the work of the native 224, and signs stay readable
_BATCH = 32
_SAME_WEIGHTS = 0.999  # the cosine of two embeddings of one phrase
_TEXT_TOKENS = 64  # it was trained on texts padded to this length


class Embedder:
    """All embeddings have unit length. `scale` times a cosine, plus `bias`, is SigLIP's own logit."""

    def __init__(self, name: str, placement: Placement) -> None:
        self._model = pretrained(transformers.AutoModel, name, dtype=placement.dtype).to(placement.device).eval()
        self._tokenizer = pretrained(transformers.AutoTokenizer, name)
        self._tokenizer_lock = threading.Lock()
        self._placement = placement
        self.scale, self.bias = self._model.logit_scale.float().exp().item(), self._model.logit_bias.item()
        self.things = lru_cache(maxsize=64)(self._things)
        self.vocabulary = lru_cache(maxsize=16)(self._vocabulary)
        self._name = name

    def _vocabulary(self, phrases: tuple[str, ...]) -> Floats:
        """As `things`, but kept on disk: hundreds of phrases take a CPU a minute."""
        digest = hashlib.sha256(repr((self._name, phrases)).encode()).hexdigest()[:16]
        path = assets_folder() / f"words-{digest}.npy"
        first = self.things(phrases[:1])[0]
        with suppress(OSError, ValueError, EOFError):
            kept: Floats = np.load(path)
            if kept[0] @ first > _SAME_WEIGHTS:
                return kept
        embeddings = np.vstack([self._things(batch) for batch in batched(phrases, _BATCH)])
        with suppress(OSError):  # a robot's disk may be read-only
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, embeddings)
        return embeddings

    def _things(self, phrases: tuple[str, ...]) -> Floats:
        captions = [f"a photo of a {phrase}." for phrase in phrases]
        with self._tokenizer_lock:
            tokens = self._tokenizer(
                captions, padding="max_length", max_length=_TEXT_TOKENS, truncation=True, return_tensors="pt"
            )
        with torch.inference_mode():
            return _unit(self._model.text_model(input_ids=tokens.input_ids.to(self._placement.device)).pooler_output)

    def crops(self, images: Sequence[Image]) -> Floats:
        with torch.inference_mode():
            pixels = self._pixels([resized(image, _CROP_PIXELS, _CROP_PIXELS) for image in images])
            return _unit(self._model.vision_model(pixels, interpolate_pos_encoding=True).pooler_output)

    def patches(self, image: Image, rows: int, columns: int) -> Floats:
        """Rows x columns x width. The pooling head, given one patch at a time, says what that patch shows."""
        vision = self._model.vision_model
        with torch.inference_mode():
            pixels = self._pixels([resized(image, columns * PATCH, rows * PATCH)])
            tokens = vision(pixels, interpolate_pos_encoding=True).last_hidden_state[0]
            return _unit(vision.head(tokens[:, None])).reshape(rows, columns, -1)

    def _pixels(self, images: Sequence[Image]) -> torch.Tensor:
        return (torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2) / 127.5 - 1).to(*self._placement)


def _unit(embeddings: torch.Tensor) -> Floats:
    return np.asarray(torch.nn.functional.normalize(embeddings.float(), dim=-1).cpu().numpy())
