"""A ResNet's convolutions in eight bits, which ONNX Runtime runs twice as fast.

Their ranges are measured on heaps of random shapes, the "dead leaves" of Lee, Mumford and Huang (2001). Those have the
statistics of photographs, and favour no street.
"""

from pathlib import Path

import cv2
import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from preact_nav_core.geometry import Floats, Image
from preact_nav_core.pictures import IMAGENET, normalised

_PICTURES, _SIDE_PX, _LEAVES = 6, 256, 1500
_LEAF_PX = (3.0, 150.0)
_COLOURFULNESS = 40.0  # grey levels


class _DeadLeaves(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        self._inputs = ({"given": normalised(_heap(rng), IMAGENET)} for _ in range(_PICTURES))

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._inputs, None)


def put_resnet_in_eight_bits(model: onnx.ModelProto, path: Path) -> None:
    """Writes the model to `path`, with all that is not its ResNet as it was."""
    nodes = [node.name for node in model.graph.node if any(map(_names_a_resnet, node.metadata_props))]
    quantize_static(
        model,
        path,
        _DeadLeaves(),
        quant_format=QuantFormat.QOperator,
        activation_type=QuantType.QUInt8,
        per_channel=True,
        reduce_range=True,  # without VNNI, x86 adds two products in 16 bits
        nodes_to_quantize=nodes,
    )


def _names_a_resnet(note: onnx.StringStringEntryProto) -> bool:
    return note.key == "namespace" and "ResNetBackbone" in note.value


def _heap(rng: np.random.Generator) -> Image:
    picture = np.zeros((_SIDE_PX, _SIDE_PX, 3), np.uint8)
    smallest_px, largest_px = _LEAF_PX
    sizes_px = rng.uniform(largest_px**-2, smallest_px**-2, _LEAVES) ** -0.5  # each size covers as much as any other
    for size_px in sorted(sizes_px, reverse=True):
        colour = np.clip(rng.uniform(0, 255) + rng.normal(0, _COLOURFULNESS, 3), 0, 255)
        corners_px = rng.uniform(0, _SIDE_PX, 2) + rng.normal(0, size_px, (4, 2))
        cv2.fillPoly(picture, [corners_px.astype(np.int32)], colour.tolist(), cv2.LINE_AA)
    return picture
