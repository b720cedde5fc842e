"""Frames of the world and moving joints, as /tf gives them."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Mount, Pose, wrap_angle
from preact_nav_core.messages.links import MovingLinks, Sample
from preact_nav_core.messages.tree import TransformTree
from preact_nav_core.settings import Settings

seeded = settings(derandomize=True, deadline=None, max_examples=40)
poses = st.builds(Pose, st.floats(-6e6, 6e6), st.floats(-6e6, 6e6), st.floats(-math.pi, math.pi))


def sample(pose, stamp_s, sign=1):
    half_rad = pose.yaw_rad / 2
    return Sample(stamp_s, (pose.x_m, pose.y_m, 0, 0, 0, sign * math.sin(half_rad), sign * math.cos(half_rad)))


def tree_of(wheels, *links):
    tree = TransformTree(Settings(), lambda _: wheels)
    for parent, child, pose in links:
        tree.links.add(parent, child, sample(pose, 100.0))
    return tree


def assert_same(one, other):
    assert one.distance_to(other.position_m) < 1e-5
    assert abs(wrap_angle(one.yaw_rad - other.yaw_rad)) < 1e-9


@seeded
@given(correction=poses, filtered=poses, wheels=poses)
def test_the_robot_stands_in_the_map_where_tf_says_though_the_wheels_have_another_odom(correction, filtered, wheels):
    tree = tree_of(wheels, ("map", "odom", correction), ("odom", "base_link", filtered))
    assert_same(tree.origin_of("map", 100.0).compose(correction.compose(filtered)), wheels)


@seeded
@given(correction=poses, wheels=poses)
def test_a_correction_is_enough_without_the_base_on_tf(correction, wheels):
    assert_same(tree_of(wheels, ("map", "odom", correction)).origin_of("map", 100.0), correction.inverse())


@pytest.mark.parametrize(
    ("frame", "now_s", "cause"),
    [("map", 103.0, "3.0 s old"), ("map", 50.0, "in the future"), ("mop", 100.0, "'odom', 'base_link', 'map'")],
)
def test_a_frame_that_cannot_be_placed_says_why(frame, now_s, cause):
    with pytest.raises(PreactError, match=cause):
        tree_of(Pose(), ("map", "odom", Pose(1))).origin_of(frame, now_s)


def test_what_rides_on_the_robot_is_told_from_the_world():
    links = [("map", "odom"), ("map", "utm"), ("odom", "base_footprint"), ("base_footprint", "base_link")]
    tree = tree_of(Pose(), *((*link, Pose(1)) for link in (*links, ("base_link", "head"), ("map", "tracked"))))
    frames = ("map", "utm", "odom", "base_footprint", "head")
    assert [frame for frame in frames if tree.is_on_the_robot(frame)] == ["base_footprint", "head"]
    assert tree.mountings(100.0).transform("base_link", "tracked") is None


@seeded
@given(start=st.floats(-3, 3), turn=st.floats(-0.3, 0.3), share=st.floats(0, 1), sign=st.sampled_from([1, -1]))
def test_a_joint_is_where_it_was_at_the_images_stamp(start, turn, share, sign):
    tree = tree_of(Pose(), ("base_link", "head", Pose(yaw_rad=start)))
    tree.links.add("base_link", "head", sample(Pose(yaw_rad=start + turn), 100.1, sign))
    tree.fixed.link("head", "eye_optical", Mount(height_m=1.0).transform(optical=True))
    mount = tree.mountings(100.0 + 0.1 * share).camera("base_link", "eye_optical")
    assert abs(wrap_angle(mount.yaw_rad - start - share * turn)) < 1e-3


def test_a_joint_that_fell_silent_places_nothing_unless_it_never_moved():
    tree = tree_of(Pose(), ("base_link", "head", Pose()), ("base_link", "mast", Pose(1)))
    tree.links.add("base_link", "head", sample(Pose(yaw_rad=0.1), 100.1))
    assert tree.mountings(500.0).transform("base_link", "mast")[0, 3] == 1
    assert (tree.placed_until_s("mast"), tree.placed_until_s("head")) == (math.inf, 100.1)
    with pytest.raises(PreactError, match="joint that carries 'head'"):
        tree.mountings(100.5).transform("base_link", "head")


def test_a_fast_link_reaches_back_ten_seconds_and_starts_again_with_the_clock():
    links = MovingLinks()
    for stamp_s in np.arange(0, 12, 0.002).tolist():
        links.add("a", "b", sample(Pose(stamp_s), stamp_s))
    links.add("a", "b", sample(Pose(math.nan), 12.0))
    assert [links.at("b", stamp_s)[0, 3] for stamp_s in (2.5, 99)] == pytest.approx([2.5, 11.998])
    links.add("a", "b", sample(Pose(-1), 0.5))
    assert links.at("b", 5.0)[0, 3] == -1
