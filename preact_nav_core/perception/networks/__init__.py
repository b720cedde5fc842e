"""The networks of perception. Each is loaded when it is first asked for, and is shared by the whole process."""

import ctypes
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from preact_nav_core.perception.networks.depth_model import DepthModel
from preact_nav_core.perception.networks.detr import KnownThings
from preact_nav_core.perception.networks.dinov2 import PatchEncoder
from preact_nav_core.perception.networks.owl import AnyThings
from preact_nav_core.perception.networks.runtime import Network, Role
from preact_nav_core.perception.networks.siglip import Embedder
from preact_nav_core.settings import Settings

if TYPE_CHECKING:
    from preact_nav_core.perception.networks.ocr import LineReader

_loading = threading.Lock()
_loaded: dict[tuple[str, ...], Network] = {}


@cache
def line_reader() -> "LineReader":
    from preact_nav_core.perception.networks.ocr import LineReader

    return LineReader()


class Networks:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._names = settings, settings.perception

    def embedder(self) -> Embedder:
        return self._shared(Embedder, "match_model")

    def encoder(self) -> PatchEncoder:
        return self._shared(PatchEncoder, "ground_model")

    def known_things(self) -> KnownThings:
        return self._shared(KnownThings, "detector_model")

    def any_things(self) -> AnyThings:
        return self._shared(AnyThings, "proposal_model")

    def depth_model(self) -> DepthModel | None:
        return self._shared(DepthModel, "depth_model") if self._names.depth_model else None

    def labels(self) -> tuple[str, ...]:
        """The classes of an image classifier, whose weights are not read."""
        return tuple(self._network("labels_from").facts["names"]) if self._names.labels_from else ()

    def load_in_the_background(self, role: Role) -> None:
        """ONNX Runtime lets Python go on meanwhile."""
        threading.Thread(target=self._network(role).load, name=f"load {role}").start()

    def _shared[Wrapper](self, kind: Callable[[Network], Wrapper], role: Role) -> Wrapper:
        wrapper: Wrapper = _wrapped(kind, self._network(role))
        return wrapper

    def _network(self, role: Role) -> Network:
        name = getattr(self._names, role)
        key = role, name, self._settings.device, self._names.runtime
        with _loading:
            if key not in _loaded:
                _loaded[key] = _load(role, name, self._settings)
            return _loaded[key]


@cache
def _wrapped(kind: Callable[[Network], Any], network: Network) -> Any:
    return kind(network)


def _load(role: Role, name: str, settings: Settings) -> Network:
    """torch takes seconds to import, so nothing here does that before it must."""
    if settings.perception.runtime == "auto" and find_spec("onnxruntime") and not _is_on_a_gpu(settings):
        from preact_nav_core.perception.networks.exports import export_of
        from preact_nav_core.perception.networks.in_onnx import InOnnx

        with suppress(OSError):  # a robot's disk may be read-only
            return InOnnx(export_of(role, name))

    from preact_nav_core.devices import placement
    from preact_nav_core.perception.networks.in_torch import InTorch

    return InTorch(role, name, placement(settings))


def _is_on_a_gpu(settings: Settings) -> bool:
    if settings.device != "auto":
        return settings.device == "cuda"
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    from preact_nav_core.devices import placement

    return placement(settings).device.type == "cuda"
