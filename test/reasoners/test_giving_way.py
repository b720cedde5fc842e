"""Movers, in the loop. Where a track is scripted, it is to force a branch."""

from contextlib import closing
from dataclasses import replace

import numpy as np
from builders import frame
from walkers import EMPTY_TOWN, world_with_walker

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m
from preact_nav_core.harness.episode import navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.mapping import Map
from preact_nav_core.observation import Goal, Mover
from preact_nav_core.perception.measurement import Measurement
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.policies.zero_shot import ZeroShot
from preact_nav_core.reasoners.grounded import GroundedReasoner
from preact_nav_core.sandboxes.reprojection import Reprojection

NEARING = Mover((7.0, 0.0), (-1.0, 0.0), 0.25, 0.0, 0.0)
CROSSING = Mover((1.5, 1.5), (0.0, -1.0), 0.25, 0.0, 0.0)


class Lane:
    def __init__(self, half_m):
        self._half_m = half_m

    def reset(self):
        pass

    def measure(self, view, search):
        is_free = np.abs(view.pose.to_world(cell_centres_m(161))[..., 1]) < self._half_m
        return Measurement(FreeSpace(np.where(is_free, Cell.FREE, Cell.DROP).astype(np.uint8), view.pose, view.stamp_s))


def harness(perception, sandbox=Reprojection, settings=EMPTY_TOWN):
    parts = Parts(perception, ZeroShot(settings), GroundedReasoner(settings, None), sandbox(settings), Map(settings))
    return Harness(parts, settings.harness, Goal(position_m=(7.0, 0.0)), "driving")


def decisions(mover, half_m=3.0, sandbox=Reprojection, count=1):
    loop = harness(Lane(half_m), sandbox)
    loop.parts.map.movers.tracks, loop.parts.map.movers.update = (mover,), lambda _: None
    return [loop.decide(frame()) for _ in range(count)]


def test_previews_spare_the_guard_a_stop_for_someone_who_walks_at_the_robot():
    stops = []
    for previews in (False, True):
        settings = EMPTY_TOWN.changed({"harness.sandbox": previews, "guard.crawl_speed_mps": 0.5})
        with closing(world_with_walker((0.0, 7.0), (0.0, -0.8), settings)) as world:
            world.observe()
            world.observe()
            assert navigate(world, harness(Perceiver(settings), settings=settings), 20, id).outcome == "stopped"
            stops.append(world.guard_stops.for_people)
    assert stops[0] > stops[1] == 0


def test_it_decides_twice_as_often_once_somebody_has_been_seen():
    def second_step_m(aside_m):
        settings, made = EMPTY_TOWN.changed({"guard.crawl_speed_mps": 0.5}), []
        with closing(world_with_walker((aside_m, 4.0), (0.0, 0.8), settings)) as world:
            world.observe()
            world.observe()
            navigate(world, harness(Perceiver(settings), settings=settings), 3, made.append)
        before, after = (each.context.observation.frame.pose for each in made[1:])
        return before.distance_to(after.position_m)

    assert second_step_m(0.5) < 1.3 < 1.9 < second_step_m(40.0)


def test_it_goes_round_where_there_is_room():
    (decision,) = decisions(NEARING)
    policys, revised = decision.attempts
    assert [review.verdict for review in policys.reviews] == ["UNRESOLVED", "CONTRADICTED"]
    assert (policys.review.source, revised.review.source, decision.executed_index) == ("preview", "preview", 1)
    assert "7 m away, straight ahead" in policys.review.reason
    assert abs(decision.released.waypoints_m[-1, 0]) > 1


def test_it_waits_where_there_is_none_but_not_for_ever():
    *waits, last = decisions(CROSSING, half_m=0.7, count=4)
    assert all(each.held and each.released.wait_s and not each.released.length_m for each in waits)
    assert "gives way" in waits[0].reason
    assert last.released.length_m > 1


def test_a_mover_that_is_far_from_the_path_needs_no_preview():
    (decision,) = decisions(replace(NEARING, position_m=(7.0, 2.5)))
    assert [(attempt.review.verdict, attempt.rollout) for attempt in decision.attempts] == [("SUPPORTED", None)]


def test_a_dead_sandbox_leaves_movers_to_the_guard():
    class Dead(Reprojection):
        def predict(self, *_):
            raise PreactError("It is down.")

    (decision,) = decisions(NEARING, sandbox=Dead)
    assert (decision.held, decision.warnings) == (False, ("No preview: It is down.",))


def test_a_sandbox_that_gives_only_pictures_is_asked_about_movers_once():
    class Video(Reprojection):
        def predict(self, *given):
            return replace(super().predict(*given), forecasts=None)

    first, second = decisions(NEARING, sandbox=Video, count=2)
    assert (bool(first.attempts[0].rollout), second.attempts[0].rollout) == (True, None)
    assert (first.held, second.held) == (False, False)
