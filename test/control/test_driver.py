"""The driver on a small stage of cylinders, seen by a ray-traced depth camera."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preact_nav_core.control.driver import Driver
from preact_nav_core.geometry import Camera, Pose, resample, wrap_angle
from preact_nav_core.geometry.free_space import Cell, FreeSpace, cell_centres_m
from preact_nav_core.observation import Depth
from preact_nav_core.perception.range_image import pixel_rays
from preact_nav_core.settings import Settings

TICK_S = 0.05
AHEAD = np.array([[0.0, 0.0], [4.0, 0.0]])
RADIUS_M = Settings().robot.radius_m


@dataclass
class Post:
    x_m: float
    y_m: float
    radius_m: float = 0.25
    height_m: float = 1.7
    velocity_mps: tuple = (0.0, 0.0)


class Stage:
    def __init__(self, *posts, kerb_x_m=math.inf, sensor="depth", pose=None, **changes):
        changes = {"guard__crawl_speed_mps": 1, "guard__back_out_m": 0} | changes  # test_pavement.py has those
        self.settings = Settings().changed({key.replace("__", "."): value for key, value in changes.items()})
        self.driver, self.posts, self.kerb_x_m, self.sensor = Driver(self.settings), list(posts), kerb_x_m, sensor
        self.camera = Camera.from_fov(96, 54, 90, self.settings.camera.mount)
        self.pose, self.time_s, self.commands, self.trail, self.least_gap_m = pose or Pose(), 0.0, [], [], math.inf

    def measure(self):
        if self.sensor == "open":
            space = FreeSpace.unknown(self.driver.reach_m, self.pose, self.time_s)
            space.cells[:] = Cell.FREE
            for post in self.posts:
                offsets_m = self.pose.to_world(cell_centres_m(space.size)) - [post.x_m, post.y_m]
                space.cells[np.linalg.norm(offsets_m, axis=-1) < post.radius_m] = Cell.BLOCKED
            self.driver.see(space)
            return
        rays, eye_m = pixel_rays(self.camera), self.camera.mount.height_m
        flat = rays[..., :2] @ self.pose.axes
        depth_m = np.where(rays[..., 2] < 0, eye_m / -rays[..., 2], 100.0)
        depth_m *= np.where(self.pose.x_m + flat[..., 0] * depth_m > self.kerb_x_m, 1 + 0.12 / eye_m, 1)
        for post in self.posts:
            to_m, square = [post.x_m, post.y_m] - self.pose.position_m, (flat**2).sum(axis=-1)
            along = flat @ to_m / square
            with np.errstate(invalid="ignore"):
                half = np.sqrt(along**2 - (to_m @ to_m - post.radius_m**2) / square)
            top = np.where(rays[..., 2] < 0, (post.height_m - eye_m) / rays[..., 2], 0)
            hit = np.maximum(along - half, top)
            depth_m = np.where((hit > 0) & (hit <= along + half), np.fmin(hit, depth_m), depth_m)
        self.driver.see_ranges(Depth(depth_m.astype(np.float32), self.camera), self.pose, self.time_s)

    def run(self, seconds, path_m=None, yaw_rad=0.0):
        if path_m is not None:
            self.driver.follow(np.asarray(path_m, float), yaw_rad)
        for tick in range(round(seconds / TICK_S)):
            if self.sensor and tick % 4 == 0:
                self.measure()
            command = self.driver.command(self.pose, self.time_s)
            x_m, y_m = self.pose.to_world([0, command.linear_mps * TICK_S])
            self.pose = Pose(x_m, y_m, self.pose.yaw_rad + command.angular_radps * TICK_S)
            self.time_s += TICK_S
            self.commands.append(command)
            self.trail.append((x_m, y_m))
            for post in self.posts:
                post.x_m, post.y_m = np.array([post.x_m, post.y_m]) + np.multiply(post.velocity_mps, TICK_S)
                gap_m = self.pose.distance_to([post.x_m, post.y_m]) - post.radius_m - RADIUS_M
                self.least_gap_m = min(self.least_gap_m, gap_m)
            if command.stop_reason == "path_done":
                break
        return command.stop_reason

    def straying_m(self, path_m):
        return np.linalg.norm(np.array(self.trail)[:, None] - resample(path_m, 0.01), axis=-1).min(axis=1).max()


def curve(first_per_m, second_per_m):
    headings_rad = np.cumsum(np.repeat([first_per_m, second_per_m], 15) * 0.1)
    return np.vstack([[0, 0], np.cumsum(0.1 * np.column_stack([np.cos(headings_rad), np.sin(headings_rad)]), axis=0)])


@settings(max_examples=15)
@given(st.floats(-1.6, 1.6), st.floats(-1.6, 1.6), st.sampled_from([0.3, 0.5, 0.8]))
def test_tracks_curves_within_the_limits(first_per_m, second_per_m, speed_mps):
    stage, path_m = Stage(sensor="open", follower__max_speed_mps=speed_mps), curve(first_per_m, second_per_m)
    assert stage.run(30, path_m, 1.0) == "path_done"
    assert stage.straying_m(path_m) < 0.15
    assert stage.pose.distance_to(path_m[-1]) < 0.1
    assert abs(wrap_angle(stage.pose.yaw_rad - 1.0)) < 0.06

    limits = stage.settings.follower
    speeds = np.array([(0, 0)] + [(each.linear_mps, each.angular_radps) for each in stage.commands])
    assert speeds[:, 0].min() >= 0
    assert (np.abs(speeds) <= [speed_mps, limits.max_turn_rate_radps]).all()
    accelerations = np.abs(np.diff(speeds, axis=0)) / TICK_S - 1e-6
    assert (accelerations <= [limits.max_acceleration_mps2, limits.max_turn_acceleration_radps2]).all()


@pytest.mark.parametrize("left", [1, -1])
def test_starts_on_a_curve_with_a_forward_camera(left):
    stage, path_m = Stage(), curve(1.2 * left, 0)
    assert stage.run(20, path_m, 1.8 * left) == "path_done"
    assert stage.straying_m(path_m) < 0.15
    assert stage.commands[5].angular_radps * left > 0


def test_turns_on_the_spot_where_it_stands_without_any_measurement():
    stage = Stage(sensor=None)
    assert stage.run(10, np.full((9, 2), 0.4), -2.5) == "path_done"
    assert (stage.pose.x_m, stage.pose.y_m) == (0, 0)
    assert stage.pose.yaw_rad == pytest.approx(-2.5, abs=0.05)


def test_joins_a_late_path_without_going_back():
    stage = Stage(pose=Pose(1.5, 0.1, 0.0))
    stage.run(TICK_S, AHEAD)
    assert stage.driver.remaining_m == pytest.approx(2.5, abs=0.06)
    assert stage.run(10) == "path_done"
    assert np.diff(np.array(stage.trail)[:, 0]).min() >= 0
    assert stage.driver.remaining_m == 0


def test_a_path_that_ends_where_it_starts_is_driven():
    stage = Stage(sensor="open")
    assert stage.run(30, curve(2.09, 2.09)) == "path_done"
    assert np.array(stage.trail)[:, 1].max() > 0.8


@pytest.mark.parametrize("x_m", [math.nan, math.inf, 1e12])
def test_an_invalid_path_stops_the_robot(x_m):
    stage = Stage(sensor="open")
    stage.run(1, AHEAD)
    assert stage.run(TICK_S, [[0, 0], [x_m, 0]]) == "invalid_path"
    assert stage.commands[-1].linear_mps == 0


@pytest.mark.parametrize(
    "post", [Post(2, 0), Post(2.03, 0.12, 0.03), Post(2, -0.1, 0.15, 0.15), Post(2, 0, 0.2, 0.45)], ids=str
)
def test_stops_short_of_an_obstacle_and_stays_there(post):
    stage = Stage(post, guard__memory_s=6)
    assert stage.run(6, AHEAD) == "obstacle"
    stage.run(10)  # long after the low ones have left the view
    assert 0.03 < stage.least_gap_m < 0.4


def test_a_passer_by_does_not_erase_a_low_obstacle():
    stage = Stage(Post(2, 0, 0.12, 0.15))
    stage.run(6, AHEAD)
    stage.posts.append(Post(2.4, -2, velocity_mps=(0, 1.0)))
    assert stage.run(10) == "obstacle"
    assert stage.least_gap_m > 0.03


def test_stops_in_time_at_speed():
    stage = Stage(Post(6, 0), follower__max_speed_mps=2)
    assert stage.run(9, 3 * AHEAD) == "obstacle"
    assert stage.least_gap_m > 0.03


def test_stops_short_of_a_kerb():
    stage = Stage(kerb_x_m=2.0)
    assert stage.run(8, AHEAD) == "drop"
    assert 1.3 < stage.pose.x_m < 2.0 - RADIUS_M


def test_unseen_ground_is_blocked():
    stage = Stage(sensor=None)
    assert stage.run(1, AHEAD) == "unseen_ground"
    stage.measure()
    for path_m in (-AHEAD, AHEAD[:, ::-1]):
        assert stage.run(5, path_m) == "unseen_ground"
    assert stage.pose.distance_to([0, 0]) < 0.1


def test_the_camera_alone_drives_slowly_and_only_over_fresh_ground():
    stage = Stage(sensor=None, guard__range_source="camera", guard__camera_memory_s=4)
    stage.measure()
    assert stage.run(5, AHEAD) == "unseen_ground"
    assert max(each.linear_mps for each in stage.commands) == stage.settings.guard.camera_speed_mps
    assert 1.0 < stage.pose.x_m < 1.3


def test_reset_forgets_the_ground():
    stage = Stage()
    stage.run(1, AHEAD)
    stage.driver.reset()
    stage.sensor = None
    assert stage.run(TICK_S) == "no_path"
    assert stage.run(1, AHEAD) == "unseen_ground"


@pytest.mark.parametrize("start_y_m", [-2.0, -2.6, -3.2])
def test_gives_way_to_someone_crossing_and_then_goes_on(start_y_m):
    # One who leaves the view close by may still stand there, so the robot backs out to see.
    stage = Stage(Post(2.0, start_y_m, velocity_mps=(0, 1.0)), guard__back_out_m=0.8)
    assert stage.run(25, AHEAD) == "path_done"
    assert stage.least_gap_m > 0.05


def test_stops_early_for_someone_walking_at_it():
    stage = Stage(Post(5, 0, velocity_mps=(-1.0, 0)))
    stage.run(2.9, AHEAD)
    assert stage.commands[-1].linear_mps == 0
    assert stage.least_gap_m > 0.2


@pytest.mark.parametrize("velocity_mps", [(0, 1.0), (0.3, -0.5), (1.0, 0), (0, 100.0)])
def test_goes_on_when_someone_who_stood_in_the_way_has_left(velocity_mps):
    stage = Stage(person := Post(1.8, 0))
    assert stage.run(6, AHEAD) == "obstacle"
    person.velocity_mps = velocity_mps
    assert stage.run(15) == "path_done"


@pytest.mark.parametrize("aside_m", [0.54, -0.54])
def test_waits_for_someone_who_has_stopped_just_outside_the_view(aside_m):
    stage = Stage(person := Post(4.0, aside_m, radius_m=0.13, velocity_mps=(-1.2, 0)))
    stage.driver.follow(AHEAD, 0.0)
    while person.x_m - stage.pose.x_m > 0.3:
        stage.run(0.2)
    person.velocity_mps, stopped_at_m = (0, 0), stage.pose.x_m
    stage.run(2)
    assert stage.pose.x_m - stopped_at_m < 0.05
    assert stage.run(20) == "path_done"


@pytest.mark.parametrize("left", [1, -1])
@pytest.mark.parametrize("curvature_per_m", [1.1, 1.5])
def test_among_people_it_does_not_curve_into_someone_who_has_come_up_beside_it(left, curvature_per_m):
    stage = Stage(guard__crawl_speed_mps=0.15)
    stage.run(7, 2 * AHEAD)
    stage.posts = [Post(stage.pose.x_m + 2.6, 1.2, velocity_mps=(0, -1.2))]
    stage.run(4)
    stage.posts = [Post(*stage.pose.to_world([-0.66 * left, 0.13]))]  # 12 cm from the robot, and out of its view
    stage.run(4, stage.pose.position_m + curve(left * curvature_per_m, left * curvature_per_m))
    assert stage.least_gap_m > 0.03


def test_waits_for_someone_who_has_overtaken_it_and_barely_shows():
    stage = Stage()
    stage.run(6, 2 * AHEAD)
    stage.posts, seen_at_m = [Post(stage.pose.x_m + 0.58, -0.54, radius_m=0.06)], stage.pose.x_m
    stage.run(2)
    assert stage.pose.x_m - seen_at_m < 0.15
    assert stage.run(25) == "path_done"


def test_things_that_stand_do_not_slow_it_on_a_curve():
    stage = Stage(Post(2.2, -0.4, radius_m=0.04), Post(1.0, 2.2), Post(3.2, 1.0))
    assert stage.run(20, curve(1.0, -1.0)) == "path_done"
    assert min(each.linear_mps for each in stage.commands[40:100]) > 0.4


@pytest.mark.parametrize("post", [Post(0.56, 0), Post(0, 0.56), Post(0.2, -0.54)], ids=str)
def test_drives_away_from_inside_its_margin(post):
    stage = Stage(post, sensor="open")
    away_m = [[0, 0], [-2, 0]] if post.y_m == 0 else [[0, 0], [2, -3 * post.y_m]]
    assert stage.run(20, away_m) == "path_done"
    assert stage.least_gap_m > 0


@pytest.mark.parametrize("shift_m", [0.0, 0.03, 0.07])
def test_passes_where_a_planner_would(shift_m):
    aside_m = 0.25 + RADIUS_M + 0.15
    stage = Stage(Post(2, shift_m + aside_m), Post(3, shift_m - aside_m), pose=Pose(0, shift_m, 0))
    assert stage.run(20, AHEAD + np.array([0, shift_m])) == "path_done"
    assert stage.least_gap_m > 0.05
