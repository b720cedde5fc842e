"""The networks of perception. Each is loaded when it is first asked for, and is shared by the whole process."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from preact_nav_core.perception.surfaces import SurfaceHead, surface_head
from preact_nav_core.settings import Settings

if TYPE_CHECKING:
    from preact_nav_core.devices import Placement
    from preact_nav_core.perception.depth_model import DepthModel
    from preact_nav_core.perception.detr import KnownThings
    from preact_nav_core.perception.dinov2 import PatchEncoder
    from preact_nav_core.perception.ocr import LineReader
    from preact_nav_core.perception.owl import AnyThings
    from preact_nav_core.perception.siglip import Embedder


@cache
def line_reader() -> "LineReader":
    from preact_nav_core.perception.ocr import LineReader

    return LineReader()


class Networks:
    """torch takes seconds to import, so nothing here does that before it must."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._names = settings, settings.perception

    def embedder(self) -> "Embedder":
        from preact_nav_core.perception.siglip import Embedder

        return self._shared(Embedder, self._names.match_model)

    def encoder(self) -> "PatchEncoder":
        from preact_nav_core.perception.dinov2 import PatchEncoder

        return self._shared(PatchEncoder, self._names.ground_model)

    def head(self) -> SurfaceHead:
        return surface_head(self._names.surface_head, self.encoder().features_per_patch)

    def known_things(self) -> "KnownThings":
        from preact_nav_core.perception.detr import KnownThings

        return self._shared(KnownThings, self._names.detector_model)

    def any_things(self) -> "AnyThings":
        from preact_nav_core.perception.owl import AnyThings

        return self._shared(AnyThings, self._names.proposal_model)

    def depth_model(self) -> "DepthModel | None":
        from preact_nav_core.perception.depth_model import DepthModel

        return self._shared(DepthModel, self._names.depth_model) if self._names.depth_model else None

    def _shared[Network](self, kind: Callable[[str, "Placement"], Network], name: str) -> Network:
        from preact_nav_core.devices import placement, shared

        return shared(kind, name, placement(self._settings))
