"""What `doctor` suggests for other people's robots. The topic names are those in each driver's source."""

import shlex
import subprocess
import sys

import pytest
from ros_rig import Rig
from rosgraph_msgs.msg import Clock

from preact_nav_core.errors import PreactError
from preact_nav_core.settings import Settings, load_settings
from preact_nav_ros.doctor import RobotCheck
from preact_nav_ros.remaps import RobotTopics
from preact_nav_ros.robot_setup import Setup, write_profile

CAMERAS = {
    "RealSense": ("color/image_raw", "depth/image_rect_raw", "infra1/image_rect_raw"),
    "RealSense, aligned": ("color/image_raw", "aligned_depth_to_color/image_raw", "depth/image_rect_raw"),
    "OAK": ("rgb/image_rect", "stereo/image_raw", "rgb/image_raw", "left/image_raw", "nn/passthrough/image_raw"),
    "ZED": (
        *("rgb/color/rect/image", "depth/depth_registered", "rgb/color/raw/image", "rgb/gray/rect/image"),
        *("left/color/rect/image", "stereo/color/rect/image", "confidence/confidence_map"),
    ),
    "ZED, older": (
        "rgb/image_rect_color",
        "depth/depth_registered",
        "left/image_rect_color",
        "stereo/image_rect_color",
    ),
    "Orbbec": ("color/image_raw", "depth/image_raw", "depth/image_unaligned", "left_ir/image_raw", "ir/image_raw"),
    "Gazebo": ("image", "depth_image"),
    "TurtleBot 4": ("rgb/preview/image_raw", "rgb/preview/depth"),
}


def suggested(published, subscribed=None, setup=None, **changes):
    topics = RobotTopics(published, {topic: {kind} for topic, kind in (subscribed or {}).items()})
    return topics.suggest(setup or Setup(), Settings().changed(changes))


@pytest.mark.parametrize("namespace", ["/oakd", "/depth_camera"])
@pytest.mark.parametrize("names", CAMERAS.values(), ids=CAMERAS)
def test_colour_and_depth_are_told_among_a_drivers_images(namespace, names):
    published = {"/views/overlay": "Image", "/rear/color/image_raw": "Image", "/rear/depth/image_raw": "Image"}
    for name in names:
        published |= {f"{namespace}/{name}{end}": "CompressedImage" for end in ("/compressed", "/compressedDepth")}
        published[f"{namespace}/{name}"] = "Image"
    wanted = {"camera/image_raw": f"{namespace}/{names[0]}", "camera/depth": f"{namespace}/{names[1]}"}
    assert suggested(published).remaps == wanted


def test_a_clearpath_robot_gets_its_namespace_and_is_driven_through_its_multiplexer():
    published = {
        "platform/odom": "Odometry",
        "platform/odom/filtered": "Odometry",
        "platform/emergency_stop": "Bool",
        "sensors/camera_0/color/image": "Image",
        "sensors/camera_0/color/compressed": "CompressedImage",
        "sensors/lidar3d_0/points": "PointCloud2",
        "sensors/camera_0/points": "PointCloud2",
        "sensors/imu_0/data": "Imu",
        "sensors/imu_0/data_raw": "Imu",
        "sensors/gps_0/fix": "NavSatFix",
        "tf": "TFMessage",
        "tf_static": "TFMessage",
    }
    subscribed = {f"/a200_0000/{each}cmd_vel": "TwistStamped" for each in ("", "platform/", "joy_teleop/")}
    published = {f"/a200_0000/{topic}": kind for topic, kind in published.items()}
    assert suggested(published, subscribed, **{"ros.image_transport": "compressed"}).command().replace(
        "/a200_0000/", ""
    ) == (
        "preact-nav up robot --namespace /a200_0000 --set guard.range_source=cloud --set enable_stamped_cmd_vel=true "
        "--remap odom:=platform/odom/filtered --remap camera/image_raw:=sensors/camera_0/color/image "
        "--remap imu:=sensors/imu_0/data --remap gps/fix:=sensors/gps_0/fix --remap e_stop:=platform/emergency_stop "
        "--remap points:=sensors/lidar3d_0/points "
        "--remap camera/image_raw/compressed:=sensors/camera_0/color/compressed"
    )


def test_commands_go_before_nav2s_collision_monitor_unless_the_user_chose():
    subscribed = dict.fromkeys(("/cmd_vel", "/cmd_vel_nav", "/cmd_vel_smoothed", "/cmd_vel_teleop"), "Twist")
    assert suggested({}, subscribed).remaps == {"cmd_vel": "/cmd_vel_nav"}
    chosen = Setup(remaps={"cmd_vel": "/cmd_vel"})
    assert suggested({}, subscribed, chosen) == chosen


def test_between_two_robots_nothing_is_guessed_until_one_is_named():
    published = {f"/model/vehicle_{each}/odometry": "Odometry" for each in ("blue", "green")}
    subscribed = {f"/model/vehicle_{each}/cmd_vel": "Twist" for each in ("blue", "green")}
    assert suggested(published, subscribed).remaps == {}
    named = Setup(remaps={"odom": "/model/vehicle_green/odometry"})
    assert suggested(published, subscribed, named).remaps["cmd_vel"] == "/model/vehicle_green/cmd_vel"
    assert suggested({"/two/odom": "Odometry"}, {"/two/cmd_vel": "Twist"}, Setup("one")).remaps == {}


def test_a_plain_camera_is_found_and_the_guard_is_not_weakened_for_it():
    assert suggested({"/image_raw": "Image"}) == Setup(remaps={"camera/image_raw": "/image_raw"})


def test_a_written_profile_keeps_the_users_settings_and_is_never_overwritten(tmp_path):
    settings = load_settings("server", ["robot.footprint=[[0.3,0.2],[0.3,-0.2],[-0.3,0]]", "harness.mode=off"])
    found, file = Setup(changes={"camera.height_m": 0.61, "enable_stamped_cmd_vel": True}), tmp_path / "my robot.yaml"
    assert shlex.split(write_profile(file, settings, found))[3:] == ["--profile", str(file)]
    with pytest.raises(PreactError, match="another name"):
        write_profile(file, Settings(), Setup())
    assert load_settings(str(file)) == settings.changed(found.changes)


def doctor(*words):
    command = [sys.executable, "-c", "from preact_nav_core.cli import main; main()", "doctor", "--no-models"]
    return subprocess.run([*command, "--seconds", "1", *words], capture_output=True, text=True, timeout=120)


def test_doctor_writes_a_profile_and_a_command_that_fit_a_simulated_robot(tmp_path):
    file = tmp_path / "robot.yaml"
    with Rig(None, nodes=(), stamped=True, sim_time=True) as rig:
        wrong = ["--set", "camera.height_m=1.2", "--set", "watchdog.camera_timeout_s=5"]
        done = doctor("--write-profile", file, "--out", tmp_path / "first", *wrong)
        options = shlex.split(done.stdout.splitlines()[-1])[3:]
        again = doctor(*options, "--out", tmp_path / "second")
        assert len(rig.robot.commands) == 1
    assert (done.returncode, again.returncode) == (0, 0), done.stdout + again.stdout
    assert {"--use-sim-time", f"cmd_vel:=/{rig.namespace}/cmd_vel"} <= set(options)
    assert "simulated time" in again.stdout
    assert "up robot" not in again.stdout
    settings = load_settings(str(file))
    assert (settings.enable_stamped_cmd_vel, settings.camera.height_m) == (True, 0.8)
    assert "already exists" in doctor("--write-profile", file).stderr


@pytest.mark.parametrize(("has_clock", "cause"), [(False, "Nothing publishes /clock"), (True, "stands still")])
def test_doctor_says_when_simulated_time_does_not_pass(has_clock, cause):
    with Rig(None, nodes=()) as rig, RobotCheck(Settings(), Setup(rig.namespace, use_sim_time=True), 1.0) as check:
        if has_clock:
            rig.node.create_publisher(Clock, "/clock", 1)
        check.listen()
        said = {subject: (level, text) for level, subject, text in check.findings()}
    assert (said["clock"][0], cause in said["clock"][1]) == ("fail", True)
    assert "cannot be judged" in said["odom"][1]
