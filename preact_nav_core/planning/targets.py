"""Where to go next: the goal's position, a sighting of it, or a frontier of the ground that has been searched."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from preact_nav_core.geometry import Floats, Mask, Pose, bearings_of
from preact_nav_core.observation import Goal, Sighting
from preact_nav_core.planning.guidance import Guidance, Lane
from preact_nav_core.planning.routes import Routes
from preact_nav_core.settings import Settings

TargetKind = Literal["position", "pointed", "sighting", "frontier"]

# All by trial on development towns. Costs are in metres of driving.
_WORTH_A_LOOK = 0.25  # probability of a sighting
_LOYALTY = 0.12  # added to the probability of the sighting that is being driven to, while none is likely
_SHORT_COST = 8.0  # per metre that a route ends short: more than driving through any unseen ground
_NOT_ABREAST_COST = 6.0
_STAND_OFF = 2 / 3  # of `harness.arrival_m`, so that a route ends well inside it

_FRONTIER_SIDE = 9  # route points; a frontier fills much of a square this wide
_FRONTIER_SHARE, _LEAST_SHARE = 0.5, 0.2
_BY_PAVEMENT_SIDE = 7  # route points
_NARROW_COST_M = 10.0  # a small frontier may be a way on seen through a gap, or only the shadow of a bin
_DETOUR_WEIGHT = 0.6
_TURN_COST_M = 1.8  # per radian
_STAYING_BONUS_M = 3.0
_DOUBT_BONUS_M, _DOUBT_REACH_M = 50.0, 10.0  # a sighting too weak to drive to still says where to search first
_DOUBTS = 3
_OFF_HINT_WEIGHT, _OUTSIDE_HINT_WEIGHT = 0.6, 1.4
_FRONTIERS = 2

_OVER_THE_ROAD_M = (2.5, 8.0)  # from the kerb: past a parked car, and past two lanes
_WRONG_SIDE_COST_M, _THERE_M = 200.0, 3.0
_WORTH_CROSSING, _WORTH_CROSSING_TO_CHECK = 0.5, 0.33  # the map marks an unverified place down
_LANE_M, _OFF_THE_LANE_M, _STREET_M = 2.0, 4.0, 13.0  # from the middle of the pavement
_FROM_THE_KERB_M, _OUTWARD_M = 1.3, 0.5  # signs on the near wall show best from the pavement's outer side
_WAY_BACK_M = 4.0
_ONWARD_WEIGHT, _ASIDE_WEIGHT, _OFF_THE_STREET_WEIGHT = 1.2, 2.2, 3.0


@dataclass(frozen=True, eq=False)
class Target:
    kind: TargetKind
    place_m: Floats  # odometry frame
    route_m: Floats  # local, from the robot to the place or as near to it as one can stand
    cost_m: float = 0.0
    sighting_id: int | None = None


class TargetChooser:
    """For one decision. `last` is the target of the one before, which is favoured so that the robot does not dither."""

    def __init__(
        self, settings: Settings, goal: Goal, guidance: Guidance, pose: Pose, routes: Routes, last: Target | None
    ) -> None:
        self._settings, self._goal, self._guidance = settings, goal, guidance
        self._pose, self._routes, self._last = pose, routes, last

    def goal_target(self, sightings: Sequence[Sighting]) -> Target | None:
        """The way to the goal itself, if its place is known."""
        if pointed_m := self._guidance.pointed_m:
            return self._towards("pointed", pointed_m, _STAND_OFF * self._settings.harness.arrival_m)
        if position_m := self._guidance.aim_m or self._goal.exact_position_m:
            return self._towards("position", position_m, 0.0)
        if sighting := self._worth_a_look([each for each in sightings if not self._can_wait(each)]):
            stand_off_m = _STAND_OFF * self._settings.harness.arrival_m
            return self._towards("sighting", self._off_the_road(sighting), stand_off_m, sighting)
        return None

    def frontiers(self, sightings: Sequence[Sighting], searched: Mask) -> list[Target]:
        """The best ways on into ground that has not been searched, the best first."""
        routes = self._routes
        cost_m = self._frontier_cost_m(searched)
        cost_m += self._lane_cost_m(self._guidance.lane) if self._guidance.lane else self._hint_cost_m()
        for sighting in [each for each in sightings if not self._can_wait(each)][:_DOUBTS]:
            nearness = np.maximum(1 - self._distance_m(sighting.position_m) / _DOUBT_REACH_M, 0)
            cost_m -= _DOUBT_BONUS_M * sighting.probability * nearness
        same_place_m = self._settings.perception.same_place_m
        if self._last:
            cost_m -= _STAYING_BONUS_M * (self._distance_m(self._last.place_m) < same_place_m)

        targets: list[Target] = []
        while len(targets) < _FRONTIERS and (route_m := routes.to_cheapest(cost_m)) is not None:
            targets.append(Target("frontier", self._pose.to_world(route_m[-1]), route_m, float(cost_m.min())))
            cost_m[routes.distance_m(route_m[-1]) < 2 * same_place_m] = math.inf
        return targets

    def _towards(
        self, kind: TargetKind, place_m: tuple[float, float], stand_off_m: float, sighting: Sighting | None = None
    ) -> Target | None:
        routes, kerb = self._routes, self._routes.kerb
        cost_m = routes.cost_m + _SHORT_COST * np.maximum(self._distance_m(place_m), stand_off_m)
        if sighting and not sighting.guessed and (lane := self._guidance.lane):
            # What has been seen of a long thing is its near end.
            along_m = (self._pose.to_world(routes.points_m) - place_m) @ lane.pose.axes[1]
            cost_m += _NOT_ABREAST_COST * np.minimum(np.abs(along_m), _THERE_M)
        if kerb and kerb.past_m(place_m) > _OVER_THE_ROAD_M[0]:
            # Or the route would end at this kerb, as the nearest point that is cheap to reach.
            cost_m += _WRONG_SIDE_COST_M * (kerb.past_m(self._pose.to_world(routes.points_m)) < _OVER_THE_ROAD_M[0])
        route_m = routes.to_cheapest(cost_m)
        if route_m is not None and routes.is_cut_off_by_a_drop(route_m[-1], self._pose.to_local(place_m)):
            route_m = routes.to_cheapest(cost_m + _WRONG_SIDE_COST_M * (self._distance_m(place_m) > _THERE_M))
        sighting_id = sighting.id if sighting else None
        return None if route_m is None else Target(kind, np.array(place_m), route_m, sighting_id=sighting_id)

    def _off_the_road(self, sighting: Sighting) -> tuple[float, float]:
        """A guess that falls in the middle of the road is most likely of something on its other side."""
        kerb = self._routes.kerb
        if not (
            kerb and sighting.guessed and _OVER_THE_ROAD_M[0] < kerb.past_m(sighting.position_m) < _OVER_THE_ROAD_M[1]
        ):
            return sighting.position_m
        x_m, y_m = kerb.pose.to_world([_OVER_THE_ROAD_M[1], kerb.pose.to_local(sighting.position_m)[1]]).tolist()
        return x_m, y_m

    def _can_wait(self, sighting: Sighting) -> bool:
        """Only a likely goal is worth leaving the pavement for."""
        lane = self._guidance.lane
        if lane is None or abs(lane.pose.to_local(sighting.position_m)[0]) < _OFF_THE_LANE_M:
            return False
        if self._last and self._last.sighting_id == sighting.id and not self._guidance.is_passing:
            return False
        is_far = self._pose.distance_to(sighting.position_m) > self._settings.harness.next_to_m
        least = _WORTH_CROSSING_TO_CHECK if sighting.unverified else _WORTH_CROSSING
        return is_far and (self._guidance.is_passing or sighting.probability < least)

    def _worth_a_look(self, sightings: Sequence[Sighting]) -> Sighting | None:
        if not sightings:
            return None
        followed = self._last.sighting_id if self._last and sightings[0].probability < 0.5 else None

        def appeal(sighting: Sighting) -> float:
            return sighting.probability + _LOYALTY * (sighting.id == followed)

        best = max(sightings, key=appeal)
        return best if appeal(best) >= _WORTH_A_LOOK else None

    def _frontier_cost_m(self, searched: Mask) -> Floats:
        """Infinite away from the frontiers."""
        routes = self._routes
        reachable = np.isfinite(routes.cost_m)
        fresh = reachable & ~searched[routes.grid] & ~routes.beyond_hazard
        share = cv2.blur(fresh.astype(np.float32), (_FRONTIER_SIDE,) * 2)
        pavement = (reachable & ~routes.unseen).astype(np.uint8)
        by_pavement = cv2.dilate(pavement, np.ones((_BY_PAVEMENT_SIDE,) * 2)) > 0

        turn_rad = np.abs(bearings_of(routes.points_m))
        cost_m = _DETOUR_WEIGHT * routes.cost_m + _TURN_COST_M * turn_rad
        cost_m += _NARROW_COST_M * np.maximum(1 - share / _FRONTIER_SHARE, 0)
        return np.asarray(np.where(fresh & by_pavement & (share >= _LEAST_SHARE), cost_m, math.inf))

    def _lane_cost_m(self, lane: Lane) -> Floats:
        """On along the street. Its other pavement is a way round, and a side street is none."""
        points_m = lane.pose.to_local(self._pose.to_world(self._routes.points_m))
        right_m, along_m = points_m[..., 0], points_m[..., 1]
        if lane.kerb_m is None:
            return np.asarray(
                _OFF_THE_STREET_WEIGHT * np.maximum(np.abs(right_m) - _LANE_M, 0) - _ONWARD_WEIGHT * along_m
            )
        kerbward_m = math.copysign(1, lane.kerb_m) * right_m
        best_m = float(np.clip(abs(lane.kerb_m) - _FROM_THE_KERB_M, 0.0, _OUTWARD_M))
        off_the_street_m = np.maximum(np.maximum(-kerbward_m - _LANE_M, kerbward_m - _STREET_M), 0)
        aside_m = np.minimum(np.abs(kerbward_m - best_m), _OVER_THE_ROAD_M[1])
        own_m = lane.kerbward_m(self._pose)
        if own_m > _OVER_THE_ROAD_M[1]:  # the mouth of a crossing back must beat the way on
            aside_m -= np.clip(own_m - _LANE_M - kerbward_m, 0, _WAY_BACK_M) * (along_m > 0)
        return np.asarray(
            _OFF_THE_STREET_WEIGHT * off_the_street_m + _ASIDE_WEIGHT * aside_m - _ONWARD_WEIGHT * along_m
        )

    def _hint_cost_m(self) -> Floats | float:
        """Within the rough position's error, one place is nearly as good as another."""
        if self._goal.position_m is None:
            return 0.0
        off_m = self._distance_m(self._goal.position_m)
        outside_m = np.maximum(off_m - self._settings.perception.rough_position_m, 0)
        return np.asarray(_OFF_HINT_WEIGHT * off_m + _OUTSIDE_HINT_WEIGHT * outside_m)

    def _distance_m(self, world_m: Floats | tuple[float, float]) -> Floats:
        return self._routes.distance_m(self._pose.to_local(world_m))
