"""Finds and reads lines of text, with the PP-OCR networks that RapidOCR ships."""

import sys
import threading
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from preact_nav_core.errors import needs_extra
from preact_nav_core.geometry import Floats, Image
from preact_nav_core.perception.networks.runtime import cpu_threads

# OpenVINO's model converter reports its import to Intel. It is optional, and we do not use it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
with needs_extra("models"):
    from omegaconf import AnyNode
    from rapidocr import EngineType, RapidOCR

_LONGEST_SIDE = 1920


class Line(NamedTuple):
    text: str
    confidence: float
    corners_px: Floats  # 4 x (column, row), clockwise from the top left


class LineReader:
    def __init__(self) -> None:
        parameters = {
            "Global.log_level": "error",
            "Global.use_cls": False,  # signs are not upside down
            "Det.limit_type": "max",
            "Det.limit_side_len": _LONGEST_SIDE,
            "Det.thresh": 0.2,  # lower than for documents, as far signs are faint
            "Det.box_thresh": 0.35,
            "Rec.rec_img_shape": [3, 48, 48],  # with batches of one, a short line is not padded to a long one
            "Rec.rec_batch_num": 1,
            "EngineConfig.openvino.inference_num_threads": cpu_threads(),
            "EngineConfig.openvino.enable_cpu_pinning": False,
        }
        self._engine = RapidOCR(params=parameters | _network("Det") | _network("Rec"))
        self._lock = threading.Lock()

    def __call__(self, rgb: Image) -> list[Line]:
        with self._lock:
            found = self._engine(np.ascontiguousarray(rgb[..., ::-1]))
        if not getattr(found, "txts", None):
            return []
        return [Line(*each) for each in zip(found.txts, found.scores, np.asarray(found.boxes, float), strict=True)]


def _network(stage: str) -> dict[str, object]:
    """Its file is named, so that nothing is ever downloaded."""
    [path] = Path(str(files("rapidocr"))).glob(f"models/*_{stage.lower()}_*")
    # OpenVINO keeps a kernel for each size of picture, and grows by hundreds of megabytes. But it runs on 3.15.
    if not find_spec("onnxruntime"):
        return {f"{stage}.engine_type": EngineType.OPENVINO, f"{stage}.model_path": str(path)}
    from preact_nav_core.perception.networks.in_onnx import session_of

    # RapidOCR's own sessions have no pool of memory, and take 1.6 times as long.
    session = AnyNode(session_of(path), flags={"allow_objects": True})
    return {f"{stage}.engine_type": EngineType.ONNXRUNTIME, f"{stage}.session": session}
