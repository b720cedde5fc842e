"""The map, and the one step that changes it with each frame."""

import itertools
import math

from preact_nav_core.geometry import Action, Pose, points_along
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.mapping.album import Album
from preact_nav_core.mapping.costmap import Costmap
from preact_nav_core.mapping.movers import Movers
from preact_nav_core.mapping.places import Places
from preact_nav_core.mapping.roadway import Roadway
from preact_nav_core.perception.appearance import Appearance
from preact_nav_core.perception.measurement import Detection, Measurement
from preact_nav_core.settings import Settings

# By trial on development towns: an action this long, of which so little was driven, so many times in a row.
_STUCK_ACTION_M, _STUCK_MOVE_M, _STUCK_TIMES = 0.4, 0.1, 2
_SAME_SPOT_M, _SHUT_IN_DECISIONS = 0.5, 5  # by then it has looked nearly all round
_GUARD_STOPS_SHORT_M = 0.2  # of its margin


class Map:
    """Without `harness.memory` and `harness.costmap`, the costmap holds only the current frame."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.reset()

    def reset(self) -> None:
        """For another street, or after a jump of the odometry."""
        self.costmap, self.album = Costmap(), Album()
        self.roadway, self.movers = Roadway(), Movers(self._settings)
        self._updated_s = -math.inf
        self.begin_goal()

    def begin_goal(self) -> None:
        """The ground and the views stay."""
        if self._settings.guard.range_source in ("scan", "camera"):
            self._forget_ground()  # such a guard sees no kerb, so old ground must not vouch for a path
        self.costmap.begin_search()
        self._times_stuck, self.seeks_building = 0, False
        self._standing: list[FreeSpace] = []
        self._ids = itertools.count()  # shared, so that a VLM's word on one thing is not taken for the next
        self._others: dict[Appearance | None, Places] = {}
        self.begin_search(None, None)

    def forget_what_is_old(self, now_s: float) -> None:
        before_s = now_s - self._settings.harness.remember_s
        self.album.forget(before_s)
        if -math.inf < self._updated_s < before_s:
            self._forget_ground()

    def begin_search(self, wanted: Appearance | None, hint_m: tuple[float, float] | None) -> None:
        """From now on `places` are those of this thing, with any that were seen on the way."""
        self.places = self.places_of(wanted)
        self.places.hint_m = hint_m
        del self._others[wanted]

    def places_of(self, other: Appearance | None) -> Places:
        """Of another thing than the one that is sought now."""
        return self._others.setdefault(other, Places(self._settings.perception, ids=self._ids))

    def update(self, measurement: Measurement, last_action: Action | None) -> None:
        space = measurement.free_space
        self._updated_s = space.stamp_s
        self.seeks_building = measurement.seeks_building
        self._update_places(measurement)
        if measurement.view and self._settings.harness.memory and self._settings.harness.remember_s:
            self.album.add(measurement.view)
        if not self._settings.harness.keeps_ground:
            self._forget_ground()
        elif last_action and not last_action.wait_s:
            self._note_progress(last_action, space)
            self._clear_if_shut_in(space)
        self.costmap.add(space, measurement.doubtful, measurement.by_eye)
        if measurement.by_eye:
            self._move_buildings_off_the_ground(space.pose)

    def _move_buildings_off_the_ground(self, pose: Pose) -> None:
        """Without depth, a far shop is put on whatever stands before it. Later views show the ground go on there."""
        guessed = [each for places in (self.places, *self._others.values()) for each in places.guessed_buildings]
        if guessed:
            space = self.costmap.seen_from(pose)
            for place in guessed:
                place.fix = place.fix.past_the_ground(space)

    def _forget_ground(self) -> None:
        self.costmap = Costmap()
        self.roadway.forget_views()

    def _update_places(self, measurement: Measurement) -> None:
        space, recalled = measurement.free_space, measurement.recalled
        every = [*measurement.detections, *(each for _, detections in recalled for each in detections)]
        for other in dict.fromkeys([None, *(each.other for each in every)]):
            places = self.places_of(other) if other else self.places
            places.recall((_of(other, detections), view.pose, view.stamp_s) for view, detections in recalled)
            places.update(_of(other, measurement.detections), space.pose, space.stamp_s)
        for places in (self.places, *self._others.values()):
            places.settle(space)

    def _clear_if_shut_in(self, space: FreeSpace) -> None:
        """As Nav2's recovery does. What closes the only way may have been false, or have left since."""
        if self._standing and self._standing[0].pose.distance_to(space.pose.position_m) > _SAME_SPOT_M:
            self._standing = []
        self._standing.append(space)
        if len(self._standing) == _SHUT_IN_DECISIONS:
            self.costmap.clear_hazards(self._standing[0].stamp_s)
            self.roadway.forget_views()
            self._standing = []

    def _note_progress(self, action: Action, space: FreeSpace) -> None:
        """A path that the robot keeps failing to drive holds something that only the follower's guard can see."""
        moved_m = action.pose.distance_to(space.pose.position_m)
        is_stuck = action.length_m > _STUCK_ACTION_M and moved_m < _STUCK_MOVE_M
        self._times_stuck = self._times_stuck + 1 if is_stuck else 0
        if self._times_stuck >= _STUCK_TIMES:
            ahead_m = self._settings.robot.outline.radius_m + self._settings.guard.margin_m + _GUARD_STOPS_SHORT_M
            self.costmap.add_unseen_obstacle(points_along(action.world_path_m, ahead_m), space.stamp_s)


def _of(other: Appearance | None, detections: tuple[Detection, ...]) -> list[Detection]:
    return [each for each in detections if each.other == other]
