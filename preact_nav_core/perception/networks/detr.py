"""DETR: boxes round the everyday things that it was taught, such as people, cars and benches."""

import numpy as np
from scipy.special import logit

from preact_nav_core.geometry import Image
from preact_nav_core.perception.boxes import Box, corners_of
from preact_nav_core.perception.networks.runtime import Network
from preact_nav_core.pictures import IMAGENET, normalised, resized

_WORTH_KEEPING = 0.3
_PIXELS, _ROUGH_PIXELS = 640, 448  # along the longer side
# COCO's list of 91 has these too, but none of its pictures was labelled with them.
_NEVER_TAUGHT = {"street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window", "desk", "door", "blender"}


class KnownThings:
    def __init__(self, network: Network) -> None:
        self._network, self._names = network, network.facts["names"]
        self.kinds = frozenset(self._names) - _NEVER_TAUGHT
        self._last: tuple[Image | None, bool, tuple[Box, ...]] = None, False, ()

    def __call__(self, rgb: Image, *, is_rough: bool = False) -> tuple[Box, ...]:
        """On a CPU, a rough look takes a quarter of the time. It finds what is large, but loses some of what is small.

        The ground and the search both ask about one picture, which is looked at once.
        """
        last_rgb, was_rough, boxes = self._last
        if rgb is not last_rgb or is_rough != was_rough:
            boxes = self._boxes(rgb, "rough_boxes", _ROUGH_PIXELS) if is_rough else self._boxes(rgb, "boxes", _PIXELS)
            self._last = rgb, is_rough, boxes
        return boxes

    def _boxes(self, rgb: Image, graph: str, longer_side: int) -> tuple[Box, ...]:
        """A picture that is wider than 16:9 is given more columns, up to twice as many, so as to keep its rows."""
        size = np.array(rgb.shape[1::-1])
        scale = longer_side / size.max() * np.clip(size.max() / size.min() * 9 / 16, 1, 2)
        width, height = np.maximum(np.rint(size * scale), 1).astype(int).tolist()
        probabilities, boxes = self._network.run(graph, normalised(resized(rgb, width, height), IMAGENET))
        corners = corners_of(boxes)
        return tuple(
            Box(corners[query], float(logit(min(probabilities[query, label], 1 - 1e-4))), self._names[label])
            for query, label in np.argwhere(probabilities > _WORTH_KEEPING).tolist()
        )
