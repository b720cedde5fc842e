"""OWL-ViT: a box and an embedding for each part of a picture, in which any words can then be looked up."""

import threading
from functools import lru_cache

import numpy as np

from preact_nav_core.devices import Placement, pretrained, torch, transformers
from preact_nav_core.geometry import Floats, Image
from preact_nav_core.perception.boxes import Proposals, corners_of
from preact_nav_core.pictures import CLIP, normalised, resized


class AnyThings:
    def __init__(self, name: str, placement: Placement) -> None:
        kind = transformers.OwlViTForObjectDetection
        self._model = pretrained(kind, name, dtype=placement.dtype).to(placement.device).eval()
        self._tokenizer = pretrained(transformers.AutoTokenizer, name)
        self._tokenizer_lock = threading.Lock()
        self._placement = placement
        self.query = lru_cache(maxsize=64)(self._query)

    def __call__(self, rgb: Image) -> Proposals:
        """The picture keeps its shape, which saves the work on a square's padding."""
        vision, head = self._model.config.vision_config, self._model.class_head
        patches = np.rint(np.array(rgb.shape[1::-1]) / max(rgb.shape) * vision.image_size / vision.patch_size)
        width, height = (patches.clip(min=1).astype(int) * vision.patch_size).tolist()
        pixels = torch.from_numpy(normalised(resized(rgb, width, height), CLIP)).to(*self._placement)
        with torch.inference_mode():
            grid, _ = self._model.image_embedder(pixels, interpolate_pos_encoding=True)
            tokens = grid.flatten(1, 2)
            boxes = self._model.box_predictor(tokens, grid, interpolate_pos_encoding=True)
            scale = head.elu(head.logit_scale(tokens)) + 1
            weights = scale * torch.nn.functional.normalize(head.dense0(tokens), dim=-1)
            boxes, weights, bias = (
                each[0].float().cpu().numpy() for each in (boxes, weights, scale * head.logit_shift(tokens))
            )
        return Proposals(corners_of(boxes), weights.astype(np.float16), bias[:, 0])

    def _query(self, phrase: str) -> Floats:
        longest = self._model.config.text_config.max_position_embeddings
        with self._tokenizer_lock:
            tokens = self._tokenizer(f"a photo of a {phrase}", truncation=True, max_length=longest, return_tensors="pt")
        with torch.inference_mode():
            text = self._model.owlvit.text_model(input_ids=tokens.input_ids.to(self._placement.device))
            embedding = self._model.owlvit.text_projection(text.pooler_output)[0].float()
        return np.asarray(torch.nn.functional.normalize(embedding, dim=-1).cpu().numpy())
