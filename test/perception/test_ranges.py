import numpy as np
import pytest
from builders import CAMERA, ORIGIN, action_to
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.geometry import Mount
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.observation import Depth, Scan
from preact_nav_core.perception.level_ground import from_ground_labels
from preact_nav_core.perception.range_image import pixel_rays
from preact_nav_core.perception.ranges import view_of
from preact_nav_core.planning.clearance import Clearance
from preact_nav_core.settings import Settings
from preact_nav_core.settings.robot import RobotSettings

WHERE = ORIGIN, 0.0, 8.0


def seen(height_at):
    """Free space from the depth image of a height field, found by marching each ray."""
    depths_m = np.arange(0.2, 9, 0.03, dtype=np.float32)
    points_m = CAMERA.mount.position_m + pixel_rays(CAMERA)[..., None, :] * depths_m[:, None]
    under = points_m[..., 2] <= height_at(points_m[..., 0], points_m[..., 1])
    metres = np.where(under.any(axis=-1), depths_m[under.argmax(axis=-1)], np.inf)
    return view_of(Depth(metres, CAMERA), RobotSettings(), *WHERE).space


def check(space, right_m, forward_m):
    return Clearance(space, Settings()).check(action_to(right_m, forward_m).path_m)


def test_a_box_blocks_the_path_and_hides_the_ground_behind_it():
    space = seen(lambda x, y: 1.0 * ((abs(x) < 0.3) & (abs(y - 3.2) < 0.2)))
    assert check(space, 0, 4)[:2] == (pytest.approx(2.6, abs=0.15), "obstacle")
    assert check(space, 1.5, 4).limit is None
    assert space.at([0, 5]) == Cell.UNKNOWN


@pytest.mark.parametrize(("step_m", "limit"), [(-0.12, "drop"), (0.12, "obstacle"), (-0.02, None)])
def test_kerbs_are_conflicts_and_a_lip_is_not(step_m, limit):
    space = seen(lambda x, y: step_m * (x > 1))
    assert check(space, 2, 4).limit == limit
    assert check(space, 0, 4).limit is None


@pytest.mark.parametrize("slope", [-0.06, 0.06])
def test_a_ramp_is_ground(slope):
    assert check(seen(lambda x, y: slope * np.maximum(y - 2, 0)), 0, 5).limit is None


def test_ground_beside_and_behind_is_unseen():
    space = seen(lambda x, y: 0 * x)
    assert check(space, 0, -1)[:2] == (pytest.approx(0, abs=0.1), "unseen")
    assert check(space, 3, 0.5).limit == "unseen"


@pytest.mark.parametrize("reading", [np.nan, np.inf, -np.inf, 0.0])
def test_invalid_depth_is_never_free(reading):
    view = view_of(Depth(np.full((90, 160), reading, np.float32), CAMERA), RobotSettings(), *WHERE)
    assert check(view.space, 0, 2).clear_m <= 0.1
    assert view.too_close


@given(st.floats(-3, 3), st.floats(1, 6))
def test_a_scan_marks_its_hit_and_frees_the_ground_before_it(angle_rad, range_m):
    angles_rad = np.linspace(-np.pi, np.pi, 360, endpoint=False)
    ranges_m = np.where(abs(angles_rad - angle_rad) < 0.1, range_m, np.inf)
    space = view_of(Scan(ranges_m, angles_rad, 10.0, Mount()), RobotSettings(), *WHERE).space
    direction = np.array([-np.sin(angle_rad), np.cos(angle_rad)])  # counter-clockwise is to the left
    assert Clearance(space, Settings()).room_m(direction * range_m) <= 0.15
    assert space.at(direction * range_m / 2) == Cell.FREE


def test_a_scan_of_nan_shows_nothing_free():
    space = view_of(Scan(np.full(90, np.nan), np.linspace(-1, 1, 90), 10.0), RobotSettings(), *WHERE).space
    assert check(space, 0, 2).clear_m <= 0.1


def test_what_is_not_ground_stands_at_its_lowest_pixel():
    ground = CAMERA.ground_points(CAMERA.pixels)[..., 1] < 3
    assert check(from_ground_labels(np.where(ground, Cell.FREE, Cell.BLOCKED).astype(np.uint8), CAMERA, *WHERE), 0, 4)[
        :2
    ] == (
        pytest.approx(2.6, abs=0.2),
        "obstacle",
    )
