"""Runs a network's export in ONNX Runtime, which is twice as fast as torch on a CPU, and starts without it."""

import json
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.errors import PreactError, needs_extra
from preact_nav_core.geometry import Floats
from preact_nav_core.perception.networks.runtime import cpu_threads
from preact_nav_core.perception.networks.token_table import TOKENS, token_ids

with needs_extra("models"):
    import onnxruntime

_loading = threading.Lock()


class InOnnx:
    """Each graph is loaded when it is first run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._sessions: dict[str, onnxruntime.InferenceSession] = {}
        self.facts: dict[str, Any] = json.loads((folder / "facts.json").read_text())

    def load(self) -> None:
        with suppress(PreactError):  # the first run says it, to someone who listens
            for path in self.folder.glob("*.onnx"):
                self._session(path.stem)

    def run(self, graph: str, given: NDArray[Any]) -> list[Floats]:
        return list(self._session(graph).run(None, {"given": given}))

    def tokens(self, text: str) -> NDArray[np.int64]:
        return np.array([token_ids(self.folder / TOKENS, text)], np.int64)

    def _session(self, graph: str) -> onnxruntime.InferenceSession:
        with _loading:
            if graph not in self._sessions:
                path = self.folder / f"{graph}.onnx"
                try:
                    self._sessions[graph] = session_of(path)
                except Exception as error:  # it has a class for each status
                    cause = str(error).partition("\n")[0][:200]
                    advice = f"Remove {self.folder}, and it will be made again."
                    raise PreactError(f"ONNX Runtime cannot load {path.name}: {cause} {advice}") from error
            return self._sessions[graph]


def session_of(path: Path) -> onnxruntime.InferenceSession:
    return onnxruntime.InferenceSession(path, _options(), ["CPUExecutionProvider"])


@cache
def _options() -> onnxruntime.SessionOptions:
    """All graphs share one pool of working memory, as they run in turn."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the follower needs those cores
    options.enable_mem_pattern = False  # it would keep a block for each size of picture
    options.intra_op_num_threads = cpu_threads()
    options.log_severity_level = 3
    return options
