"""Finds and reads lines of text, with the PP-OCR networks that RapidOCR ships."""

import sys
import threading
from importlib.resources import files
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from preact_nav_core.errors import needs_extra
from preact_nav_core.geometry import Floats, Image
from preact_nav_core.perception.networks.runtime import cpu_threads

# OpenVINO's model converter reports its import to Intel. It is optional, and we do not use it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
with needs_extra("models"):
    from rapidocr import EngineType, RapidOCR

_LONGEST_SIDE = 1920


class Line(NamedTuple):
    text: str
    confidence: float
    corners_px: Floats  # 4 x (column, row), clockwise from the top left


class LineReader:
    def __init__(self) -> None:
        models = files("rapidocr") / "models"  # named, so that nothing is ever downloaded
        # OpenVINO keeps a kernel for each size of picture, and grows by hundreds of megabytes. But it runs on 3.15.
        engine = EngineType.ONNXRUNTIME if find_spec("onnxruntime") else EngineType.OPENVINO
        parameters = {
            "Global.log_level": "error",
            "Global.use_cls": False,  # signs are not upside down
            "Det.engine_type": engine,
            "Det.model_path": str(next(each for each in models.iterdir() if "_det_" in each.name)),
            "Det.limit_type": "max",
            "Det.limit_side_len": _LONGEST_SIDE,
            "Det.thresh": 0.2,  # lower than for documents, as far signs are faint
            "Det.box_thresh": 0.35,
            "Rec.engine_type": engine,
            "Rec.model_path": str(next(each for each in models.iterdir() if "_rec_" in each.name)),
            "Rec.rec_img_shape": [3, 48, 48],  # with batches of one, a short line is not padded to a long one
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.intra_op_num_threads": cpu_threads(),
            "EngineConfig.openvino.inference_num_threads": cpu_threads(),
            "EngineConfig.openvino.enable_cpu_pinning": False,
        }
        self._engine = RapidOCR(params=parameters)
        self._lock = threading.Lock()

    def __call__(self, rgb: Image) -> list[Line]:
        with self._lock:
            found = self._engine(np.ascontiguousarray(rgb[..., ::-1]))
        if not getattr(found, "txts", None):
            return []
        return [Line(*each) for each in zip(found.txts, found.scores, np.asarray(found.boxes, float), strict=True)]
