"""Runs the networks once for each decision. The policy, the reasoner and the sandbox share the result."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.observation import Frame
from preact_nav_core.perception.detector import Detector
from preact_nav_core.perception.ground import GroundFinder
from preact_nav_core.perception.level_ground import from_ground_labels
from preact_nav_core.perception.measurement import Measurement, Search
from preact_nav_core.perception.objects import FEET_PIXELS, ObjectFinder, with_feet
from preact_nav_core.perception.ranges import view_of
from preact_nav_core.perception.roads import without_road
from preact_nav_core.perception.surfaces import SurfaceHead, patches_of, surface_head
from preact_nav_core.perception.vocabulary import BUILDINGS, OBJECTS, rivals
from preact_nav_core.settings import Settings

if TYPE_CHECKING:
    from preact_nav_core.perception.detr import KnownThings
    from preact_nav_core.perception.dinov2 import PatchEncoder
    from preact_nav_core.perception.ocr import LineReader
    from preact_nav_core.perception.owl import AnyThings
    from preact_nav_core.perception.siglip import Embedder


@cache
def _line_reader() -> "LineReader":
    from preact_nav_core.perception.ocr import LineReader

    return LineReader()


class Perceiver:
    """The networks are shared by the whole process, and those not needed never load."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # Then nothing reads the measurement but a guard that has only the camera.
        self._unread = settings.policy.name == "straight" and settings.harness.mode == "off"
        self._reads_surfaces = not self._unread or settings.guard.range_source == "camera"
        self._ground = GroundFinder()
        self._detector: Detector | None = None

    def load(self) -> None:
        """Load the networks now, and not during the first decision."""
        if not self._unread:
            for words in (
                tuple(names[0] for names in rivals(self._settings.perception.labels_from)),
                BUILDINGS,
                OBJECTS,
            ):
                self._embedder().vocabulary(words)
            self._known_things()
            self._any_things()
        has_depth = self._settings.guard.range_source in ("depth", "cloud")
        if self._reads_surfaces and (self._settings.perception.finds_roads or not has_depth):
            self._head()
            self._known_things()

    def reset(self) -> None:
        self._ground = GroundFinder()

    def measure(self, frame: Frame, search: Search | None = None) -> Measurement:
        return self.search(frame, self._measure_ground(frame), search)

    def search(self, frame: Frame, ground: Measurement, search: Search | None) -> Measurement:
        """`ground` is any measurement of this frame. No network is run again on what that has already seen."""
        if search is None or self._unread:
            return replace(ground, detections=(), recalled=())
        if self._detector is None:
            objects = ObjectFinder(self._known_things, self._any_things)
            labels = rivals(self._settings.perception.labels_from)
            self._detector = Detector(self._embedder(), labels, objects, _line_reader)
        return self._detector(frame, ground, search)

    def _measure_ground(self, frame: Frame) -> Measurement:
        pose, stamp_s, reach_m = frame.pose, frame.stamp_s, self._settings.perception.reach_m
        robot = self._settings.robot
        of_ground = frame.depth or frame.cloud
        is_wanted = self._reads_surfaces and (not of_ground or self._settings.perception.finds_roads)
        patches = patches_of(frame.rgb, frame.camera, self._encoder()) if is_wanted else None
        named = self._head()(patches.features) if patches else np.empty(0)

        doubtful = None
        if of_ground:
            view = view_of(of_ground, robot, pose, stamp_s, reach_m)
            space, doubtful = view.space, view.doubtful
        elif patches:
            labels = with_feet(self._ground(patches, named), self._known_things()(frame.rgb, FEET_PIXELS))
            space = from_ground_labels(labels, patches.camera, pose, stamp_s, reach_m)
        else:
            space = FreeSpace.unknown(reach_m, pose, stamp_s)
        # Other ranges add obstacles but never free ground: a scan cannot see a kerb.
        for ranges in (frame.scan, frame.cloud):
            if ranges and ranges is not of_ground:
                space.mark(view_of(ranges, robot, pose, stamp_s, reach_m).obstacles_m[:, :2], Cell.BLOCKED)

        if not (patches and self._settings.perception.finds_roads):
            return Measurement(space, doubtful=doubtful)
        space, roads = without_road(space, patches, named, has_depth=bool(of_ground))
        return Measurement(space, doubtful=doubtful, roads=roads)

    def _embedder(self) -> "Embedder":
        from preact_nav_core.devices import placement, shared
        from preact_nav_core.perception.siglip import Embedder

        return shared(Embedder, self._settings.perception.match_model, placement(self._settings))

    def _encoder(self) -> "PatchEncoder":
        from preact_nav_core.devices import placement, shared
        from preact_nav_core.perception.dinov2 import PatchEncoder

        return shared(PatchEncoder, self._settings.perception.ground_model, placement(self._settings))

    def _known_things(self) -> "KnownThings":
        from preact_nav_core.devices import placement, shared
        from preact_nav_core.perception.detr import KnownThings

        return shared(KnownThings, self._settings.perception.detector_model, placement(self._settings))

    def _any_things(self) -> "AnyThings":
        from preact_nav_core.devices import placement, shared
        from preact_nav_core.perception.owl import AnyThings

        return shared(AnyThings, self._settings.perception.proposal_model, placement(self._settings))

    def _head(self) -> SurfaceHead:
        return surface_head(self._settings.perception.surface_head, self._encoder().features_per_patch)
