"""Runs the networks once for each decision. The policy, the reasoner and the sandbox share the result."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.observation import Frame
from preact_nav_core.perception.detector import Detector
from preact_nav_core.perception.level_ground import from_ground_labels
from preact_nav_core.perception.measurement import Measurement, Search
from preact_nav_core.perception.ranges import view_of
from preact_nav_core.perception.vocabulary import BUILDINGS, OBJECTS, rivals
from preact_nav_core.settings import Settings

if TYPE_CHECKING:
    from preact_nav_core.perception.ground import GroundFinder
    from preact_nav_core.perception.ocr import LineReader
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
        self._ground: GroundFinder | None = None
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
        source = self._settings.guard.range_source
        if source == "camera" or (source == "scan" and not self._unread):
            self._ground_finder()

    def reset(self) -> None:
        self._ground = None

    def measure(self, frame: Frame, search: Search | None = None) -> Measurement:
        return self.search(frame, self._measure_ground(frame), search)

    def search(self, frame: Frame, ground: Measurement, search: Search | None) -> Measurement:
        """`ground` is any measurement of this frame. No network is run again on what that has already seen."""
        if search is None or self._unread:
            return replace(ground, detections=(), recalled=())
        if self._detector is None:
            self._detector = Detector(self._embedder(), rivals(self._settings.perception.labels_from), _line_reader)
        return self._detector(frame, ground, search)

    def _measure_ground(self, frame: Frame) -> Measurement:
        pose, stamp_s, reach_m = frame.pose, frame.stamp_s, self._settings.perception.reach_m
        robot = self._settings.robot
        of_ground = frame.depth or frame.cloud
        doubtful = None
        if of_ground:
            view = view_of(of_ground, robot, pose, stamp_s, reach_m)
            space, doubtful = view.space, view.doubtful
        elif self._unread and self._settings.guard.range_source != "camera":
            space = FreeSpace.unknown(reach_m, pose, stamp_s)
        else:
            self._ground = self._ground or self._ground_finder()
            space = from_ground_labels(self._ground(frame), frame.camera, pose, stamp_s, reach_m)
        # Other ranges add obstacles but never free ground: a scan cannot see a kerb.
        for ranges in (frame.scan, frame.cloud):
            if ranges and ranges is not of_ground:
                space.mark(view_of(ranges, robot, pose, stamp_s, reach_m).obstacles_m[:, :2], Cell.BLOCKED)
        return Measurement(space, doubtful=doubtful)

    def _embedder(self) -> "Embedder":
        from preact_nav_core.devices import placement, shared
        from preact_nav_core.perception.siglip import Embedder

        return shared(Embedder, self._settings.perception.match_model, placement(self._settings))

    def _ground_finder(self) -> "GroundFinder":
        from preact_nav_core.devices import placement, shared
        from preact_nav_core.perception.dinov2 import PatchEncoder
        from preact_nav_core.perception.ground import GroundFinder

        encoder = shared(PatchEncoder, self._settings.perception.ground_model, placement(self._settings))
        return GroundFinder(encoder, self._embedder())
