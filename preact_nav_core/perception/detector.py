"""Finds things in one frame: by their looks, and by their signs. It runs only what they need."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from preact_nav_core.observation import Frame
from preact_nav_core.perception.appearance import Appearance
from preact_nav_core.perception.boxes import Box, middle_of, square_round
from preact_nav_core.perception.close_ups import CROP_M, close_up, share_in_view
from preact_nav_core.perception.crops import window
from preact_nav_core.perception.match import LEAD_OVER_OTHERS, Match, PictureMatch, WordMatch, is_building
from preact_nav_core.perception.measurement import Band, Detection, Measurement, Recollection, Search, Sign, View
from preact_nav_core.perception.neighbours import given_to_the_better_fit
from preact_nav_core.perception.objects import ObjectFinder, log_odds_of, log_odds_of_kind
from preact_nav_core.perception.ranging import off_the_road
from preact_nav_core.perception.scene import scene_of
from preact_nav_core.perception.shots import Shot, Spot, range_of
from preact_nav_core.perception.signs import Read, detections_of, fit_of, read_signs
from preact_nav_core.perception.spots import SCENE_COLUMNS, THING_M, band_of, in_plain_view, standing_out
from preact_nav_core.perception.trades import fronts_of
from preact_nav_core.perception.vocabulary import PREMISES, Synonyms

if TYPE_CHECKING:
    from preact_nav_core.perception.networks.siglip import Embedder

_IN_DOUBT = (-3.0, 3.0)  # log odds
_CUT_OFF_SHARE = 0.6  # that is in view, of a thing whose box meets the edge of the picture
_BUILDING_M = 7.0  # holds a front with its sign and its roof
_RECALLED_VIEWS = 6
_MOST_CAUGHT_UP = 24  # earlier views on which a network is run for the first time, while the robot waits


class _Object(NamedTuple):
    wanted: Appearance
    match: WordMatch


class _Sought(NamedTuple):
    other: Appearance | None  # None for the goal itself
    matches: list[Match]
    on_signs: Appearance | None
    is_wide: bool
    as_object: _Object | None = None  # if it is found by its box


class Detector:
    """`load_reader` is called when the first sign is to be read."""

    def __init__(
        self, embedder: "Embedder", rivals: Sequence[Synonyms], objects: ObjectFinder, load_reader: Callable[[], Read]
    ) -> None:
        self._embedder, self._rivals, self._objects, self._load_reader = embedder, rivals, objects, load_reader
        self._picture_match: PictureMatch | None = None

    def __call__(self, frame: Frame, ground: Measurement, search: Search) -> Measurement:
        scene = scene_of(frame, ground.free_space, SCENE_COLUMNS)
        shot = Shot(frame.rgb, frame.camera, frame.depth is not None, scene)
        view = ground.view or shot.packed(frame.pose, frame.stamp_s)
        things = [self._goal(search), *(self._sought(other)._replace(other=other) for other in search.others)]

        detections: list[Detection] = []
        recalled: list[Recollection] = []
        for thing in things:
            spots = self._spots(thing, view, shot)
            again = thing.matches and not thing.other and search.revisit and in_plain_view(search.revisit, shot)
            if again and all(math.dist(again.position_m[:2], each.position_m[:2]) > 2 * THING_M for each in spots):
                spots.append(again)
            detections += self._detect(thing, view, shot, spots, self._signs(view, shot) if thing.on_signs else ())
            recalled += self._recall(thing, search.earlier)
        if search.counts and (read := things[0].on_signs) and not (read.name or read.number):
            detections += fronts_of(shot, self._signs(view, shot), self._embedder)
        detections = [off_the_road(each, ground.free_space, frame.camera) for each in detections]
        detections = list(given_to_the_better_fit(detections, search.wanted))
        return replace(
            ground,
            detections=tuple(detections),
            view=view,
            recalled=tuple(recalled),
            seeks_building=bool(search.wanted and things[0].is_wide),
        )

    def needs_known_things(self, search: Search) -> bool:
        return any(self._objects.has_a_class_for(each) for each in (search.wanted, *search.others) if each)

    def _goal(self, search: Search) -> _Sought:
        goal = self._sought(search.wanted) if search.wanted else _Sought(None, [], None, is_wide=True)
        if search.picture is not None:
            if self._picture_match is None or self._picture_match.picture is not search.picture:
                self._picture_match = PictureMatch(self._embedder, search.picture)
            goal = goal._replace(matches=[*goal.matches, self._picture_match], as_object=None)
        return goal

    def _sought(self, wanted: Appearance) -> _Sought:
        """A name or a number must be read. A trade may be, if the words say no more of the place."""
        if wanted.name or wanted.number:
            return _Sought(None, [], wanted, is_wide=not wanted.number)
        is_wide = is_building(self._embedder, wanted.kind)
        on_signs = wanted if is_wide and wanted.subject == wanted.kind and not wanted.has_looks else None
        match = WordMatch(self._embedder, wanted, self._rivals, PREMISES if is_wide else ())
        return _Sought(None, [match], on_signs, is_wide, None if is_wide else _Object(wanted, match))

    def _spots(self, thing: _Sought, view: View, shot: Shot | None = None) -> list[Spot]:
        if thing.as_object:
            return self._objects.spots(view, lambda: shot or Shot.of(view), thing.as_object.wanted)
        return standing_out(self._band(view, shot), thing.matches) if thing.matches else []

    def _was_seen(self, thing: _Sought, view: View) -> bool:
        """Whether its spots can be had without running a network."""
        return self._objects.has_seen(view, thing.as_object.wanted) if thing.as_object else view.band is not None

    def _detect(
        self, thing: _Sought, view: View, shot: Shot, spots: list[Spot], signs: Sequence[Sign]
    ) -> list[Detection]:
        found = [each for spot in spots if (each := self._look_closer(shot, spot, thing))]
        if wanted := thing.on_signs:
            read = detections_of(shot, signs, wanted)
            found += [each for each in read if not self._objects.is_on_a_vehicle(each, view, shot, wanted)]
        # Only as a last resort: so wide a view of one shop shows its neighbour too.
        if thing.is_wide and spots and all(each.log_odds <= 0 for each in found):
            whole = self._stand_back(shot, spots[0], thing)
            found = [whole] if whole and whole.log_odds > 0 else found
        return [replace(each, other=thing.other, is_wide=thing.is_wide) for each in found]

    def _look_closer(self, shot: Shot, spot: Spot, thing: _Sought) -> Detection | None:
        if spot.box and thing.as_object:
            area = spot.box.window(*shot.rgb.shape[1::-1])
            log_odds = self._judge_box(shot, spot, spot.box, *thing.as_object)
        elif around := window(shot.camera, spot.position_m, CROP_M):
            area, [crop] = around, self._embedder.crops([close_up(shot, spot, around)])
            log_odds = float(np.mean([match.log_odds(crop) for match in thing.matches]))
        else:
            return None
        placed = spot._replace(position_m=middle_of(spot.box, spot.position_m, shot.camera)) if spot.box else spot
        detection = shot.detection(placed.position_m, range_of(placed, shot.camera, shot.has_depth), area, log_odds)
        most = _CUT_OFF_SHARE if spot.box and spot.box.is_cut_off else 1.0
        return replace(detection, share_in_view=min(share_in_view(shot.camera, spot), most))

    def _stand_back(self, shot: Shot, spot: Spot, thing: _Sought) -> Detection | None:
        if not (area := window(shot.camera, spot.position_m, _BUILDING_M)):
            return None
        [crop] = self._embedder.crops([shot.rgb[area]])
        log_odds = float(np.mean([match.log_odds(crop) for match in thing.matches]))
        detection = shot.detection(spot.position_m, range_of(spot, shot.camera, shot.has_depth), area, log_odds)
        return replace(detection, shows_the_whole=True)

    def _judge_box(self, shot: Shot, spot: Spot, box: Box, wanted: Appearance, match: WordMatch) -> float:
        """What could end the trip must beat its rivals clearly, in the mean of two pictures, which is surer."""
        if box.kind and not wanted.contrasts:
            return log_odds_of_kind(box)
        square = square_round(shot.rgb, box)
        size_px = float((np.ptp(box.corners, axis=0) * shot.rgb.shape[1::-1]).max())
        [crop] = self._embedder.crops([square])
        log_odds = log_odds_of(box, size_px, crop, match)
        area = window(shot.camera, spot.position_m, CROP_M)
        if spot.measured and area and not box.kind and _IN_DOUBT[0] < log_odds < _IN_DOUBT[1]:
            both = crop + self._embedder.crops([close_up(shot, spot, area)])[0]
            both /= np.linalg.norm(both)
            return min(log_odds_of(box, size_px, both, match), float(match.lead(both)) - LEAD_OVER_OTHERS)
        return log_odds

    def _recall(self, thing: _Sought, views: Sequence[View]) -> Iterator[Recollection]:
        """Patches and signs are kept, so mostly it is only the crops of the likeliest views that cost time.

        A mere direction, from a place that the robot has left, is not worth driving back for.
        """
        lately = set(views[-_MOST_CAUGHT_UP:])
        spots: dict[View, list[Spot]] = {}
        signs: dict[View, list[Sign]] = {}
        for view in views:
            if thing.matches and (view in lately or self._was_seen(thing, view)):
                seen = self._spots(thing, view)
                spots[view] = [each for each in seen if range_of(each, view.camera, view.has_depth).source != "guess"]
            if thing.on_signs and (view.signs is not None or view in lately):
                near = (each for each in self._signs(view) if each.is_located)
                signs[view] = [each for each in near if fit_of(each, thing.on_signs) is not None]

        promising = sorted(filter(spots.get, views), key=lambda view: -spots[view][0].interest)[:_RECALLED_VIEWS]
        for view in dict.fromkeys([*promising, *filter(signs.get, views)]):
            looks = spots[view] if view in promising else []
            yield Recollection(view, tuple(self._detect(thing, view, Shot.of(view), looks, signs.get(view, ()))))

    def _band(self, view: View, shot: Shot | None = None) -> Band | None:
        if view.band is None and (band := band_of(shot or Shot.of(view), self._embedder)):
            view.band = Band(band.patches.astype(np.float16), band.scene)
        return view.band and Band(view.band.patches.astype(np.float32), view.band.scene)

    def _signs(self, view: View, shot: Shot | None = None) -> tuple[Sign, ...]:
        if view.signs is None:
            view.signs = read_signs(shot or Shot.of(view), self._load_reader())
        return view.signs
