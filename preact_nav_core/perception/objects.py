"""Finds objects by their boxes: with DETR if it has a class for them, and else with OWL-ViT and SigLIP together."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Floats
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.perception.appearance import Appearance
from preact_nav_core.perception.boxes import Box, best_apart, place_of
from preact_nav_core.perception.match import WordMatch
from preact_nav_core.perception.measurement import Detection, View
from preact_nav_core.perception.shots import Shot, Spot
from preact_nav_core.text import noun_of

if TYPE_CHECKING:
    from preact_nav_core.perception.networks.detr import KnownThings
    from preact_nav_core.perception.networks.owl import AnyThings

VEHICLES = ("car", "truck", "bus")
_COCO_NAMES = {
    "bike": "bicycle", "motorbike": "motorcycle", "lorry": "truck",
    "traffic lights": "traffic light", "traffic signal": "traffic light", "parked car": "car", "pedestrian": "person",
}  # fmt: skip
_ALSO_VEHICLES = ("van", "lorry", "taxi", "coach", "tram", "trailer", "ambulance", "vehicle")
_LONG = (*VEHICLES, "bench")
_IN_THE_WAY = (*_LONG, "person", "bicycle", "motorcycle", "dog", "cat", "chair", "suitcase")

# By trial on development photographs and towns. Logits:
_LOOKS = 2
_WORTH_A_LOOK = -3.5
_DETR_EVEN_ODDS = 1.8
_EVEN_ODDS, _LEAD_WEIGHT, _FIT_WEIGHT = -2.7, 0.5, 0.2
_LEGIBLE_PIXELS, _TOO_SMALL_TO_VETO = (40, 120), 3.0
_SURELY_THERE = 1.0

_OVERHANG = 0.15  # of a box's height: a bumper stands out nearly a metre before the wheels


class ObjectFinder:
    """Each network sees a view once, and only if something is asked of it."""

    def __init__(self, known: Callable[[], "KnownThings"], any_things: Callable[[], "AnyThings"]) -> None:
        self._known, self._any = known, any_things

    def has_a_class_for(self, wanted: Appearance) -> bool:
        return bool(self._class_of(wanted))

    def has_seen(self, view: View, wanted: Appearance) -> bool:
        return (view.known_things if self._class_of(wanted) else view.proposals) is not None

    def spots(self, view: View, shot: Callable[[], Shot], wanted: Appearance) -> list[Spot]:
        if kind := self._class_of(wanted):
            boxes = [box for box in self._known_things(view, shot) if box.kind == kind]
        else:
            view.proposals = view.proposals or self._any()(shot().rgb)
            boxes = view.proposals.above(_WORTH_A_LOOK, self._any().query(wanted.subject))
        place = partial(place_of, scene=view.scene, camera=view.camera, has_depth=view.has_depth)
        return [Spot(*place(box), box.logit, box) for box in best_apart(boxes, _LOOKS)]

    def is_on_a_vehicle(self, sign: Detection, view: View, shot: Shot, wanted: Appearance) -> bool:
        """A baker's van is not the bakery. Unless it is the van that is sought."""
        if noun_of(wanted.kind) in (*VEHICLES, *_ALSO_VEHICLES):
            return False
        middle = np.reshape(sign.box_px, (2, 2)).mean(axis=0) / shot.rgb.shape[1::-1]
        boxes = self._known_things(view, lambda: shot)
        return any(box.kind in VEHICLES and box.logit > _SURELY_THERE and box.holds(middle) for box in boxes)

    def _class_of(self, wanted: Appearance) -> str:
        kind = _COCO_NAMES.get(wanted.kind, wanted.kind)
        return kind if kind in self._known().kinds else ""

    def _known_things(self, view: View, shot: Callable[[], Shot]) -> tuple[Box, ...]:
        if view.known_things is None:
            view.known_things = self._known()(shot().rgb)
        return view.known_things


def log_odds_of_kind(box: Box) -> float:
    """For a box of DETR's."""
    return box.logit - _DETR_EVEN_ODDS


def log_odds_of(box: Box, size_px: float, crop: Floats, match: WordMatch) -> float:
    """OWL-ViT finds where a thing may be, but takes look-alikes for it. SigLIP can veto, if it has enough to see."""
    if box.kind:
        is_its_kind = log_odds_of_kind(box)
    else:
        lead = float(match.lead(crop))
        together = box.logit + _LEAD_WEIGHT * lead + _FIT_WEIGHT * float(match.plausibility(crop)) - _EVEN_ODDS
        allowance = float(np.interp(size_px, _LEGIBLE_PIXELS, (_TOO_SMALL_TO_VETO, 0)))
        is_its_kind = min(together, float(match.lead_of_its_kind(crop)) + allowance)
    return min(is_its_kind, float(match.has_its_looks(crop)))


def with_feet(labels: NDArray[np.uint8], boxes: Iterable[Box]) -> NDArray[np.uint8]:
    """Whatever its shadow or its paint looks like, such a thing stands on the lower edge of its box."""
    labels = labels.copy()
    for box in (each for each in boxes if each.kind in _IN_THE_WAY and each.logit > _SURELY_THERE):
        corners = box.corners.copy()
        if box.kind in VEHICLES:
            corners[1, 1] = min(corners[1, 1] + _OVERHANG * np.ptp(corners[:, 1]), 1)
        if box.kind in _LONG and not corners[0, 0] < 0.5 < corners[1, 0]:
            # From along the street, the inner half of the box holds its side, and ground in front of that.
            corners[int(corners[1, 0] <= 0.5), 0] = corners[:, 0].mean()
        area = box._replace(corners=corners).window(*labels.shape[::-1])
        labels[area] = np.where(labels[area] == Cell.UNKNOWN, Cell.UNKNOWN, Cell.BLOCKED)
    return labels
