"""What perception asks of a network, whichever library runs it."""

import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.errors import needs_extra
from preact_nav_core.geometry import Floats

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before anything imports ONNX Runtime, or it reports to Microsoft

Role = Literal["match_model", "ground_model", "detector_model", "proposal_model", "depth_model", "labels_from"]


class Network(Hashable, Protocol):
    """`definitions` says which facts and graphs each has."""

    facts: dict[str, Any]

    @property
    def folder(self) -> Path:
        """For what is worked out with these very weights."""

    def load(self) -> None:
        """Now, and not when a graph is first run."""

    def run(self, graph: str, given: NDArray[Any]) -> list[Floats]: ...

    def tokens(self, text: str) -> NDArray[np.int64]:
        """A batch of one."""


def assets_folder() -> Path:
    """For what is worked out once from a model. It lies beside the hub's cache."""
    with needs_extra("models"):
        from huggingface_hub.constants import HF_ASSETS_CACHE
    return Path(HF_ASSETS_CACHE).absolute() / "preact_nav"


def cpu_threads() -> int:
    """As torch would take. Zero leaves it to the library."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    allowed = len(os.sched_getaffinity(0))
    return int(asked) if asked.isdecimal() else allowed * (allowed != os.cpu_count())
