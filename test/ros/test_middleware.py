"""Private graphs stay on this computer, and images fit, whatever the user's ROS variables say."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from preact_nav_core.errors import PreactError
from preact_nav_ros import middleware, processes
from preact_nav_ros.middleware import CYCLONE, FAST_DDS, ZENOH, loopback_environment, make_room_for_images

OLD, NEW = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
# Prints the addresses of the ports that DDS listens on, as /proc spells them.
LISTENER = """
import os, pathlib, rclpy
rclpy.init()
node = rclpy.create_node("listener")
first = 7400 + 250 * int(os.environ["ROS_DOMAIN_ID"])
bound = [line.split()[1].split(":") for line in pathlib.Path("/proc/net/udp").read_text().splitlines()[1:]]
print(*{address for address, port in bound if first <= int(port, 16) < first + 250})
rclpy.shutdown()
"""


def install(prefix, monkeypatch, *names):
    index = prefix / "share/ament_index/resource_index/rmw_typesupport"
    index.mkdir(parents=True)
    for name in names:
        (index / name).touch()
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix))


def test_a_private_node_listens_only_on_loopback_whatever_the_user_has_set(tmp_path, monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", ZENOH)
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    own = Path(middleware.__file__).with_name("fastdds_large.xml")
    monkeypatch.setenv(OLD, str(own))
    for name in ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml"):
        (tmp_path / name).symlink_to(own)
    with processes.private_network() as environment:
        said = subprocess.check_output([sys.executable, "-c", LISTENER], env=os.environ | environment, cwd=tmp_path)
    assert said.split() == [b"0100007F"]


@pytest.mark.parametrize(
    ("chosen", "installed", "limit", "private"),
    [
        (ZENOH, (ZENOH, FAST_DDS), 8 << 20, FAST_DDS),
        ("", (ZENOH, CYCLONE), 212992, CYCLONE),
        (CYCLONE, (CYCLONE, FAST_DDS), 8 << 20, CYCLONE),
        (CYCLONE, (CYCLONE, FAST_DDS), 212992, FAST_DDS),
    ],
)
def test_a_private_graph_takes_a_middleware_that_stays_here(tmp_path, monkeypatch, chosen, installed, limit, private):
    install(tmp_path, monkeypatch, *installed)
    (tmp_path / "limit").write_text(str(limit))
    monkeypatch.setattr(middleware, "_RECEIVE_LIMIT", tmp_path / "limit")
    monkeypatch.setenv("RMW_IMPLEMENTATION", chosen)
    assert loopback_environment()["RMW_IMPLEMENTATION"] == private


def test_zenoh_alone_is_refused(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch, ZENOH)
    with pytest.raises(PreactError, match=f"Install {FAST_DDS}"):
        loopback_environment()


def test_a_domain_that_is_in_use_on_this_computer_is_not_taken(monkeypatch):
    with processes.private_network() as environment, socket.socket(type=socket.SOCK_DGRAM) as robot:
        domain = int(environment["ROS_DOMAIN_ID"])
        robot.bind(("127.0.0.1", 7410 + 250 * domain))
        monkeypatch.setattr(processes, "_DOMAINS", [domain])
        monkeypatch.setattr(socket.socket, "bind", lambda *_: None)  # a robot makes no claim as we do
        with pytest.raises(PreactError, match="in use"), processes.private_network():
            pass


@pytest.mark.parametrize(
    ("before", "variable", "file"),
    [
        ({"ROS_DISTRO": "jazzy"}, OLD, "fastdds_large.xml"),
        ({"ROS_DISTRO": "lyrical", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, NEW, "fastdds_large_localhost.xml"),
        ({"ROS_DISTRO": "lyrical", OLD: __file__, "CYCLONEDDS_URI": "own.xml"}, OLD, "test_middleware.py"),
    ],
)
def test_buffers_are_enlarged_by_the_variable_of_the_version_unless_the_user_has_one(before, variable, file):
    with mock.patch.dict(os.environ, before, clear=True):
        make_room_for_images()
        assert {OLD, NEW} & set(os.environ) == {variable}
        assert (Path(os.environ[variable]).name, Path(os.environ[variable]).is_file()) == (file, True)
        assert ("8MiB" in os.environ["CYCLONEDDS_URI"]) == ("CYCLONEDDS_URI" not in before)
