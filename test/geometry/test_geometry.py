import math
from dataclasses import astuple, replace

import numpy as np
import pytest
from builders import CAMERA, action_to
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action, Camera, Mount, Pose, length_m, resample
from preact_nav_core.geometry.free_space import Cell, FreeSpace
from preact_nav_core.geometry.rolling_grid import RollingGrid

metres = st.floats(-50, 50)
poses = st.builds(Pose, metres, metres, st.floats(-math.pi, math.pi))
paths = st.lists(st.tuples(metres, metres), min_size=2, max_size=8).map(np.array)
tilts = st.floats(-1.2, 1.2)


def test_the_papers_right_is_minus_y_in_ros():
    assert Pose().to_world([1.0, 2.0]) == pytest.approx([2.0, -1.0])
    assert action_to(-1, 1).end_pose.yaw_rad == pytest.approx(math.pi / 4)


@given(poses, paths)
def test_local_and_world_points_round_trip(pose, points_m):
    assert pose.to_local(pose.to_world(points_m)) == pytest.approx(points_m, abs=1e-9)


@given(paths)
def test_resampling_keeps_the_ends_and_the_spacing(path_m):
    even_m = resample(path_m, 0.5)
    assert even_m[[0, -1]] == pytest.approx(path_m[[0, -1]], abs=1e-6)
    assert (np.linalg.norm(np.diff(even_m, axis=0), axis=1) <= 0.5 + 1e-6).all()
    assert length_m(even_m) <= length_m(path_m) + 1e-6


@given(st.floats(0, 10))
def test_a_cut_action_is_a_prefix(limit_m):
    cut = action_to(3, 4).cut(limit_m)
    assert cut.waypoints_m.shape == (8, 2)
    assert cut.waypoints_m[-1] == pytest.approx(np.array([0.6, 0.8]) * min(limit_m, 5), abs=1e-9)


def test_a_turn_to_the_right_lowers_yaw():
    assert astuple(Action.turn(0.5, Pose(1, 2, 1), 0).end_pose) == pytest.approx((1, 2, 0.5))


@given(st.builds(Mount, metres, metres, metres, tilts, tilts, tilts), st.booleans())
def test_mounts_round_trip_through_transforms(mount, optical):
    again = Mount.from_transform(mount.transform(optical=optical), optical=optical)
    assert astuple(again) == pytest.approx(astuple(mount), abs=1e-6)


def test_a_known_ground_point_has_a_known_pixel():
    camera = Camera(640, 360, 320, 320, 320, 180, Mount(height_m=1.0))
    assert camera.project([1.0, 4.0]) == pytest.approx([400, 260])
    assert np.isnan(camera.project([0.0, -1.0])).all()
    assert np.isnan(camera.ground_points([320, 100])).all()


@pytest.mark.parametrize(
    ("model", "distortion"),
    [("plumb_bob", ()), ("plumb_bob", (-0.1, 0.02, 0.001, 0, 0)), ("equidistant", (0.05, 0.01))],
)
@given(right_m=st.floats(-1.5, 1.5), forward_m=st.floats(2, 20))
def test_ground_points_round_trip_through_every_lens(model, distortion, right_m, forward_m):
    camera = replace(CAMERA, model=model, distortion=distortion)
    assert camera.ground_points(camera.project([[right_m, forward_m]]))[0] == pytest.approx(
        [right_m, forward_m], abs=0.02
    )


def test_a_point_far_outside_a_distorted_view_does_not_fold_back_in():
    camera = replace(CAMERA, distortion=(-0.1, 0, 0, 0, 0))
    assert not camera.contains(camera.project([[3.1, 1.0, 0.7]])).any()


def test_an_unknown_lens_is_refused_by_name():
    with pytest.raises(PreactError, match="double_sphere"):
        replace(CAMERA, model="double_sphere")


@given(poses, st.floats(-2, 2), st.floats(-math.pi, math.pi))
def test_the_map_keeps_an_obstacle_in_place_as_the_robot_moves(pose, moved_m, yaw_rad):
    seen = FreeSpace.unknown(4, pose, 0.0)
    seen.cells[58:63, 48:53] = Cell.BLOCKED  # round 1 m right, 2 m ahead
    later = Pose(pose.x_m + moved_m, pose.y_m, yaw_rad)
    ground = RollingGrid(8)
    ground.add(seen)
    ground.add(FreeSpace.unknown(4, later, 1.0))
    assert ground.seen_from(later, 6).at(later.to_local(pose.to_world([1, 2]))) == Cell.BLOCKED
    ground.forget(Cell.BLOCKED, before_s=0.5)
    assert not ground.seen_from(later, 6).cells.any()


def test_an_assumption_does_not_erase_an_obstacle():
    ground = RollingGrid(4)
    for cell in (Cell.BLOCKED, Cell.ASSUMED):
        ground.add(FreeSpace(np.full((21, 21), cell, np.uint8), Pose(), 0.0))
    assert ground.seen_from(Pose(), 2).at([0, 0.5]) == Cell.BLOCKED
