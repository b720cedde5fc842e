from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from builders import action_to
from walkers import EMPTY_TOWN, second_frame, world_with_walker

from preact_nav_core.mapping.movers import Movers


@pytest.mark.parametrize("source", ["depth", "scan", "cloud"])
@pytest.mark.parametrize("velocity_mps", [(0.0, -1.0), (0.0, 0.8), (-0.9, 0.0)], ids=["nearing", "leaving", "crossing"])
def test_a_walker_is_tracked_and_nothing_else(source, velocity_mps):
    settings = EMPTY_TOWN.changed({"guard.range_source": source})
    with closing(
        world_with_walker(np.array([0.0, 3.5]) - 0.8 * np.array(velocity_mps), velocity_mps, settings)
    ) as world:
        frame, movers = second_frame(world), Movers(settings)
    movers.update(frame)
    (track,) = movers.tracks
    assert frame.pose.to_local(track.position_m) == pytest.approx((0.0, 3.5), abs=0.25)
    assert frame.pose.axes @ track.velocity_mps == pytest.approx(velocity_mps, abs=0.3)


def test_what_stands_still_does_not_move_with_the_robot():
    with closing(world_with_walker((0.0, -20.0), (0.0, -1.0))) as world:
        movers = Movers(EMPTY_TOWN)
        for _ in range(3):
            frame = world.observe()[-1]
            movers.update(frame)
            assert not movers.tracks
            world.execute(action_to(0.0, 4.0, frame.pose, frame.stamp_s))
    assert frame.earlier.pose.distance_to(frame.pose.position_m) > 0.2


def test_a_track_is_carried_on_out_of_view_and_then_dropped():
    with closing(world_with_walker((0.0, 2.5), (1.0, 0.0))) as world:
        movers = Movers(EMPTY_TOWN)
        movers.update(second_frame(world))
        (seen,) = movers.tracks
        world.simulator.people[0].along_m = 25.0
        frame = second_frame(world)
    movers.update(replace(frame, stamp_s=seen.stamp_s + 4))
    assert movers.tracks == (seen.at(seen.stamp_s + 4),)
    movers.update(replace(frame, stamp_s=seen.stamp_s + 10))
    assert not movers.tracks
