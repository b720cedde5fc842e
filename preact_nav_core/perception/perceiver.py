"""Runs the networks once for each decision. The policy, the reasoner and the sandbox share the result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from preact_nav_core.geometry import Floats
from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.observation import Frame
from preact_nav_core.perception.boxes import Box
from preact_nav_core.perception.detector import Detector
from preact_nav_core.perception.ground import GroundFinder
from preact_nav_core.perception.level_ground import from_ground_labels, hidden_ground, mask_range_m
from preact_nav_core.perception.measurement import ByEye, Measurement, Search
from preact_nav_core.perception.monocular import standing_m
from preact_nav_core.perception.networks import Networks, line_reader
from preact_nav_core.perception.objects import ObjectFinder, with_feet
from preact_nav_core.perception.ranges import view_of
from preact_nav_core.perception.road_evidence import RoadEvidence
from preact_nav_core.perception.roads import beside_depth, without_depth
from preact_nav_core.perception.surfaces import Patches, SurfaceHead, patches_of, surface_head
from preact_nav_core.perception.vocabulary import BUILDINGS, OBJECTS, PREMISES, first_names, rivals
from preact_nav_core.settings import Settings


class Perceiver:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._networks = settings, Networks(settings)
        # Then nothing reads the measurement but a guard that has only the camera.
        self._unread = settings.policy.name == "straight" and settings.harness.mode == "off"
        self._reads_surfaces = not self._unread or settings.guard.range_source == "camera"
        self._ground = GroundFinder()

    def load(self) -> None:
        """Prepares every network now. Those that only some goals need are read from disk when one does."""
        if not self._unread:
            street = first_names(rivals(self._networks.labels()))
            for words in (street, first_names(PREMISES), BUILDINGS, OBJECTS):
                self._networks.embedder().vocabulary(words)
            self._networks.known_things()
            self._networks.any_things()
            self._networks.load_in_the_background("match_model")
        has_depth = self._settings.guard.range_source in ("depth", "cloud")
        if self._reads_surfaces and (self._settings.perception.finds_roads or not has_depth):
            self._head()
            self._networks.known_things()
            self._networks.depth_model()
            self._networks.load_in_the_background("ground_model")

    def reset(self) -> None:
        self._ground = GroundFinder()

    def measure(self, frame: Frame, search: Search | None = None) -> Measurement:
        return self.search(frame, self.measure_ground(frame, search), search)

    def measure_ground(self, frame: Frame, search: Search | None) -> Measurement:
        is_shared = search and not self._unread and self._detector.needs_known_things(search)
        return self._ground_of(frame, is_rough=not is_shared)  # what is near enough to be in the way is large

    def search(self, frame: Frame, ground: Measurement, search: Search | None) -> Measurement:
        """`ground` is any measurement of this frame. No network is run again on what that has already seen."""
        if search is None or self._unread:
            return replace(ground, detections=(), recalled=())
        return self._detector(frame, ground, search)

    @cached_property
    def _detector(self) -> Detector:
        objects = ObjectFinder(self._networks.known_things, self._networks.any_things)
        return Detector(self._networks.embedder(), rivals(self._networks.labels()), objects, line_reader)

    def _ground_of(self, frame: Frame, *, is_rough: bool) -> Measurement:
        pose, stamp_s, reach_m = frame.pose, frame.stamp_s, self._settings.perception.reach_m
        robot = self._settings.robot
        of_ground = frame.depth or frame.cloud
        is_wanted = self._reads_surfaces and (not of_ground or self._settings.perception.finds_roads)
        patches = patches_of(frame.rgb, frame.camera, self._networks.encoder()) if is_wanted else None
        named = self._head()(patches.features) if patches else np.empty(0)

        doubtful = by_eye = None
        if of_ground:
            view = view_of(of_ground, robot, pose, stamp_s, reach_m)
            space, doubtful = view.space, view.doubtful
        elif patches:
            space, by_eye = self._by_eye(
                frame, patches, named, self._networks.known_things()(frame.rgb, is_rough=is_rough)
            )
        else:
            space = FreeSpace.unknown(reach_m, pose, stamp_s)
        # Other ranges add obstacles but never free ground: a scan cannot see a kerb.
        for ranges in (frame.scan, frame.cloud):
            if ranges and ranges is not of_ground:
                space.mark(view_of(ranges, robot, pose, stamp_s, reach_m).obstacles_m[:, :2], Cell.BLOCKED)

        if not (patches and self._settings.perception.finds_roads):
            return Measurement(space, doubtful=doubtful, by_eye=by_eye)
        if of_ground:
            space, roads = beside_depth(space, patches, named)
        else:
            space, roads = without_depth(space, RoadEvidence.of(space, patches, named), patches.camera)
        return Measurement(space, doubtful=doubtful, by_eye=by_eye, roads=roads)

    def _head(self) -> SurfaceHead:
        return surface_head(self._settings.perception.surface_head, self._networks.encoder().features_per_patch)

    def _by_eye(self, frame: Frame, patches: Patches, named: Floats, things: Sequence[Box]) -> tuple[FreeSpace, ByEye]:
        labels = with_feet(self._ground(patches, named), things)
        space = from_ground_labels(labels, patches.camera, frame.pose, frame.stamp_s, self._settings.perception.reach_m)
        if model := self._networks.depth_model():
            space.mark(
                standing_m(model(frame.rgb), labels, patches.camera, self._settings.robot.height_m), Cell.BLOCKED
            )
        return space, ByEye(mask_range_m(patches.camera), hidden_ground(labels, patches.camera, space))
