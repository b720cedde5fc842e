import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from preact_nav_core.geometry import Pose
from preact_nav_core.observation import Forecast, Mover
from preact_nav_core.planning.encounters import Encounters
from preact_nav_core.settings import Settings

SETTINGS = Settings()
AHEAD_M = np.array([[0.0, 0.0], [0.0, 4.0]])
quick = settings(max_examples=50, derandomize=True)
poses = st.builds(Pose, st.floats(-50, 50), st.floats(-50, 50), st.floats(-3, 3))
velocities = st.tuples(st.floats(-1.5, 1.5), st.floats(-1.5, -0.1))


def encounters(pose, local_m, velocity_mps):
    mover = Mover(tuple(pose.to_world(local_m)), tuple(np.array(velocity_mps) @ pose.axes), 0.25, 0.0, 0.0)
    return Encounters([Forecast.of(mover)], pose, SETTINGS)


@quick
@given(poses, velocities, st.floats(2, 6))
def test_a_collision_course_is_found_before_the_collision(pose, velocity_mps, in_s):
    from_m = np.array([0.0, SETTINGS.follower.max_speed_mps * in_s]) - np.array(velocity_mps) * in_s
    encounter = encounters(pose, from_m, velocity_mps).first_on(AHEAD_M)
    assert encounter.in_s < in_s
    np.testing.assert_allclose(encounter.now_m, from_m, atol=1e-6)


@quick
@given(poses, st.floats(1.3, 5), st.floats(-8, 8), st.floats(-2, 2))
def test_a_walker_in_another_lane_is_never_met(pose, aside_m, ahead_m, speed_mps):
    assert encounters(pose, (aside_m, ahead_m), (0.0, speed_mps)).first_on(AHEAD_M) is None


def test_setting_off_later_lets_a_walker_cross():
    crossing = encounters(Pose(), (-2.0, 1.5), (1.0, 0.0))
    assert crossing.first_on(AHEAD_M)
    assert not crossing.first_on(AHEAD_M, after_s=3.0)


def test_a_robot_that_stands_in_a_walkers_line_is_in_the_way():
    nearing = encounters(Pose(), (0.0, 6.0), (0.0, -1.0))
    assert nearing.ends_in_the_way(np.array([[0.0, 0.0], [0.0, 0.5]]))
    assert not nearing.ends_in_the_way(np.array([[0.0, 0.0], [1.0, 0.5]]))
