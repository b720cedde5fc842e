"""A street whose things a scripted perception reports without error."""

import math

import numpy as np
from builders import frame

from preact_nav_core.assembly import load_leader
from preact_nav_core.benchmark.controls import Abstains
from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m
from preact_nav_core.harness.episode import navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Goal
from preact_nav_core.perception.measurement import Detection, Measurement
from preact_nav_core.perception.trades import ANY_FRONT, ANY_TRADE
from preact_nav_core.policies.zero_shot import ZeroShot
from preact_nav_core.reasoners.grounded import GroundedReasoner
from preact_nav_core.settings import Settings

SIGHT_M = 9.0


def ground(pose, stamp_s=0.0):
    """Along x: the robot's pavement at y = -2 to 2, the road to its left with a crossing, and another pavement."""
    x, y = np.moveaxis(pose.to_world(cell_centres_m(161)), -1, 0)
    is_road = (y > 2) & (y < 6) & ((x < 9) | (x > 12))
    cells = np.select([(y < -2) | (y > 10), is_road], [Cell.BLOCKED, Cell.DROP], Cell.FREE)
    return FreeSpace(cells.astype(np.uint8), pose, stamp_s)


def with_side_streets(pose, stamp_s=0.0):
    """The same street, crossed by others whose roads begin at x = 12 and x = 40. Every crossing is in line."""
    x, y = np.moveaxis(pose.to_world(cell_centres_m(161)), -1, 0)
    along = (x - 8) % 28
    in_side_street, in_street = (along < 12) & (x > 0), (y > -2) & (y < 10)
    on_side_road, on_road = in_side_street & (along > 4) & (along < 8), (y > 2) & (y < 6)
    is_road = (on_side_road & ~in_street) | (on_road & ~in_side_street) | (on_side_road & on_road)
    cells = np.select([~(in_street | in_side_street), is_road], [Cell.BLOCKED, Cell.DROP], Cell.FREE)
    return FreeSpace(cells.astype(np.uint8), pose, stamp_s)


class Street:
    """Both the world and the perception. Things are (words, x, y)."""

    are_wide = True

    def __init__(self, *things, ground=ground):
        self.things, self.trail, self.decisions, self._ground = things, [Pose()], [], ground

    def drive(self, text, policy=ZeroShot, position_m=None, vlm=None, real_time=False, **changes):
        settings = Settings().changed({key.replace("__", "."): value for key, value in changes.items()})
        reasoner, leader = GroundedReasoner(settings, Abstains()), load_leader(settings, vlm, real_time=real_time)
        parts = Parts(self, policy(settings), reasoner, None, Map(settings), leader=leader)
        harness = Harness(parts, settings.harness, Goal(text, position_m), "driving")
        self._parts, self._settings = parts, settings
        return navigate(self, harness, 45, self.decisions.append)

    def drive_on(self, text, max_decisions=30):
        harness = Harness(self._parts, self._settings.harness, Goal(text), "driving", keep_map=True)
        return navigate(self, harness, max_decisions, self.decisions.append)

    def stops_at(self, text, search_m=24):
        ending = self.drive(text, harness__search_m=search_m)
        if ending.outcome != "stopped":
            return ending.outcome
        places_m = [thing[1:] for thing in self.things if thing[0] == self.decisions[-1].context.wanted]
        place_m = min(places_m, key=self.trail[-1].distance_to)
        assert self.trail[-1].distance_to(place_m) < 3
        return place_m

    def observe(self):
        return [frame(float(len(self.trail)), self.trail[-1])]

    def execute(self, action):
        self.trail.append(action.cut(2.5).end_pose)

    def measure(self, view, search):
        sought = [(search.wanted, None), *((each, each) for each in search.others)] if search else []
        sought += [(each, each) for each in (ANY_FRONT, ANY_TRADE) if search and search.counts]
        detections = []
        for (wanted, other), (words, *place_m) in ((each, thing) for each in sought for thing in self.things):
            range_m, bearing_rad = view.pose.distance_to(place_m), view.pose.bearing_to(place_m)
            if wanted.subject == words and range_m < SIGHT_M and abs(bearing_rad) < math.pi / 2:
                detections.append(
                    Detection((0, 0, 9, 9), bearing_rad, range_m, 0.25, "depth", 1.0, 4.0, other, is_wide=self.are_wide)
                )
        return Measurement(self._ground(view.pose, view.stamp_s), tuple(detections))

    def reset(self):
        pass

    def stop(self):
        pass
