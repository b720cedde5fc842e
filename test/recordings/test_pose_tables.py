"""Pose tables as tools export them, and tables that disagree with their own travel."""

import math
from dataclasses import astuple

import datasets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.errors import PreactError
from preact_nav_core.recordings.sources.clip import Options
from preact_nav_core.recordings.sources.folder import read_folder
from preact_nav_core.recordings.sources.pose_tables import read_poses

COUNT = 12
PLACES = np.array([astuple(pose) for pose in datasets.route(COUNT)])
X, Y, YAW = PLACES.T
T, ZERO, SIN, COS = np.arange(1.0, COUNT + 1), np.zeros(COUNT), np.sin(YAW / 2), np.cos(YAW / 2)
NS = [1_600_000_000 * 10**9 + index * 10**9 for index in range(COUNT)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk")
    for index in range(COUNT):
        (folder / f"{index}.png").touch()

    def read(header, *columns, separator=",", **options):
        rows = [separator.join(map(str, row)) for row in zip(*columns, strict=True)]
        (folder / "poses.csv").write_text("\n".join([header, *rows]), "utf-8")
        return read_folder(folder, Options(**options))

    return read


def places(clip):
    return np.array([astuple(pose) for pose in clip.poses])


def ros_header(first, position, orientation):
    return ",".join([first, *(position + axis for axis in "xyz"), *(orientation + axis for axis in "xyzw")])


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (
            "#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z [],v_RS_R_x [m s^-1]",
            (NS, X, Y, COS, ZERO, ZERO, SIN, T),
        ),
        (
            ros_header("%time,field.header.stamp", "field.pose.pose.position.", "field.pose.pose.orientation."),
            (NS[::-1], [each - NS[0] for each in NS], X, Y, ZERO, ZERO, ZERO, SIN, COS),
        ),
        (
            ros_header("%time,field.header.stamp", "field.transform.translation.", "field.transform.rotation."),
            (NS, [0] * COUNT, X, Y, ZERO, ZERO, ZERO, SIN, COS),
        ),
        (
            ros_header("__time", "/odom/pose/pose/position/", "/odom/pose/pose/orientation/"),
            (T, X, Y, ZERO, ZERO, ZERO, SIN, COS),
        ),
        ('"#timestamp","x","y","z","qw","qx","qy","qz"', (NS, X, Y, ZERO, COS, ZERO, ZERO, SIN)),
        ("%time,field.x,field.y,field.theta", (NS, X, Y, YAW)),
        ("Time (\N{MICRO SIGN}s),X (cm),Y (cm),Yaw\N{DEGREE SIGN}", (T * 1e6, X * 100, Y * 100, np.degrees(YAW))),
        ("time_ms,x_mm,y_mm,compass_deg", (T * 1e3, X * 1e3, Y * 1e3, 90 - np.degrees(YAW))),
    ],
)
def test_exports_give_the_same_walk(header, columns, read):
    clip = read(header, *columns)
    np.testing.assert_allclose(places(clip), PLACES, atol=1e-9)
    np.testing.assert_allclose(np.diff(clip.stamps_s), 1)
    assert clip.warnings == []


def test_units_in_a_header_with_spaces_are_no_columns(read):
    clip = read("# time [s] x [m] y [m] yaw [rad]", T, X, Y, YAW, separator=" ")
    np.testing.assert_allclose(places(clip), PLACES, atol=1e-9)


@pytest.mark.parametrize(
    ("header", "columns", "cause"),
    [
        ("#sec,east,north,up,a,b,c,d", (T, X, Y, ZERO, COS, ZERO, ZERO, SIN), "line 1: the header .* not understood"),
        ("", (T, X, Y, ZERO, COS, ZERO, ZERO, SIN), "qw first"),
        ("x,y,yaw", (X, Y, -YAW), "clockwise: change their sign"),
        ("x,y,yaw_deg", (X, Y, 90 - np.degrees(YAW)), "compass_deg"),
        ("x,y,compass_deg", (Y, X, 90 - np.degrees(YAW)), "swap the names"),
        ("x,y,yaw_deg", (X, Y, np.degrees(YAW) + 180), "degrees from the way travelled"),
        ("t,x,y,yaw", (T * 1000, X, Y, YAW), r"0\.001 m/s.*time_ms"),
        ("t,x,y,yaw", (T, X * 100, Y * 100, YAW), "100 m/s.*--scale 0.01"),
        ("x,y,yaw", (X * 1000, Y * 1000, YAW), "m apart.*0.001 for millimetres"),
        ("x,y,z", (ZERO, ZERO, T), "100% of the travel is up or down"),
        ("t,x,y", ([*T[:-1], "inf"], X, Y), "line 13: the time is not finite"),
        ("x_cm,y", (X, Y), "differ in unit"),
        ("x,y", ([f'"1,{index:03}"' for index in range(COUNT)], [0] * COUNT), "line 2: x is '1,000', whose comma"),
    ],
)
def test_a_table_that_would_be_misread_is_refused_with_the_fix(header, columns, cause, read):
    with pytest.raises(PreactError, match=cause):
        read(header, *columns)


@given(st.floats(2, 6), st.sampled_from([-1, 1]), st.floats(0.35, 3))
def test_a_gentle_bend_in_degrees_is_not_taken_for_radians(read, turn_deg, side, step_m):
    x, y, yaw = np.array([astuple(pose) for pose in datasets.route(COUNT, step_m, side * turn_deg)]).T
    with pytest.raises(PreactError, match="name the column yaw_deg"):
        read("x,y,yaw", x, y, np.degrees(yaw))


@given(st.integers(0, 999), st.floats(-3, 3), st.floats(-170, 170), st.floats(0.1, 3))
def test_a_true_table_with_a_walkers_wobble_is_accepted(read, seed, start_rad, turn_deg, step_m):
    x, y, yaw = np.array([astuple(pose) for pose in datasets.route(COUNT, step_m, turn_deg)]).T
    turned = (x + 1j * y) * np.exp(1j * start_rad) + 5e5 + 6e6j
    yaw = np.angle(np.exp(1j * (yaw + start_rad + np.random.default_rng(seed).normal(0, 0.1, COUNT))))
    assert read("t,x,y,yaw", T, turned.real, turned.imag, yaw).warnings == []


def test_backing_out_is_no_fault_and_a_rear_camera_can_be_trusted(read):
    assert read("x,y,yaw", 6 - np.abs(T - 6), ZERO, ZERO).warnings == []
    clip = read("x,y,yaw", -T, ZERO, ZERO + math.pi / 100, trust_poses=True)
    assert (clip.poses[-1].x_m, "178 degrees" in clip.warnings[0]) == (-12, True)


def test_a_column_that_may_hold_the_heading_is_named(read):
    (warning,) = read("t,x,y,course", T, X, Y, YAW).warnings
    assert "no heading that is understood. Not read: course" in warning


@given(st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=5), st.sampled_from([".,", ",."]))
def test_thousands_are_told_from_decimals_by_the_other_numbers(tmp_path_factory, thousandths, marks):
    path, swap = tmp_path_factory.getbasetemp() / "numbers.csv", str.maketrans(".,", marks)
    rows = [f"{each / 1000:,.3f};{each:,};0.5".translate(swap) for each in thousandths]
    path.write_text("\n".join(["x;y;z", *rows]))
    assert read_poses(path).transforms[:, :2, 3].tolist() == [[each / 1000, each] for each in thousandths]
