"""Lettering, and the real reader on signs that the simulator draws."""

import math
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.perception.appearance import Appearance
from preact_nav_core.perception.lettering import ANOTHER_NUMBER, name_fit, number_fit, trade_fit
from preact_nav_core.perception.networks.ocr import LineReader
from preact_nav_core.perception.scene import scene_of
from preact_nav_core.perception.shots import Shot
from preact_nav_core.perception.signs import detections_of, read_signs
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.simulator import Simulator
from preact_nav_core.worlds.sim.stock import House


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Joe's Pizza", "JOES PIZZA"),
        ("joe", "JOE\u2019S"),
        ("Marks & Hall", "MARKS AND HALL LTD"),
        ("Café Olé", "CAFE OLE"),
        ("Two Magpies", "TWOMAGPIESBAKERY"),
        ("Waterstones", "WATERSTONE"),
        ("CVS", "CVS pharmacy"),
    ],
)
def test_a_name_fits_its_sign_however_that_is_set(name, text):
    assert name_fit(name, text) > 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Porter's", "POTTER'S"),
        ("Ross", "CROSSING"),
        ("CVS", "CBS"),
        ("Green Man", "GREEN ROOM"),
        ("Terminal 1", "TERMINAL 12"),
        ("Entrance B", "ENTRANCE"),
        ("Martin's", "MARTINEZ"),
        ("Station", "STATIONERY"),
    ],
)
def test_a_like_name_is_at_most_worth_a_look(name, text):
    assert (name_fit(name, text) or -1) < 0


def test_a_number_must_be_whole_and_alone():
    assert number_fit("14", "No. 14", 0.99) > number_fit("4", "4", 0.99) > 0 > number_fit("4", "4", 0.9)
    assert number_fit("14", "114", 0.99) == number_fit("14", "14a", 0.99) == ANOTHER_NUMBER
    assert number_fit("14", "14 flavours", 0.99) is number_fit("14", "£14", 0.99) is number_fit("14", "14", 0.5) is None


@pytest.mark.parametrize(
    ("kind", "text", "fits"),
    [
        ("hat shop", "Smith's HATS", True),
        ("fishmonger", "FISHMONGERS", True),
        ("workshop", "SHOP", False),
        ("hat shop", "GIFT SHOP", False),
        ("church", "CHURCH STREET", False),
        ("pharmacy", "PHARMACY 200 m", False),
        ("pet shop", "NO PETS", False),
        ("bank", "EMBANKMENT", False),
        ("post office", "POSTERS", False),
    ],
)
def test_a_trade_is_read_by_its_own_word(kind, text, fits):
    assert (trade_fit(kind, text) is not None) == fits


@given(st.text(max_size=30), st.text(max_size=30))
def test_any_text_gets_a_finite_answer_or_none(wanted, text):
    for fit in (name_fit(wanted, text), trade_fit(wanted, text), number_fit(wanted, text, 0.99)):
        assert fit is None or math.isfinite(fit)


def passing(family, seed):
    """The goal, and the shots from the middle of its pavement as the robot comes up to it."""
    settings = Settings().changed({"sim.family": family, "sim.people": False, "sim.rough": False})
    with closing(Simulator(settings, seed)) as simulator:
        town = simulator.scenario.town
        front = town.goal.pen
        shots = []
        for before_m in (9, 7, 5, 3):
            simulator.pose = simulator.odometry = Pose(*front.point(before_m, -2.3), front.yaw_rad + math.pi)
            frame = simulator.frame()
            scene = scene_of(frame, FreeSpace.unknown(12, frame.pose, 0), 160)
            shots.append((frame.pose, Shot(frame.rgb, frame.camera, True, scene)))
    return town, shots


@pytest.mark.parametrize("seed", [1, 3])
def test_a_name_or_a_number_on_the_near_wall_is_read_and_placed(seed):
    town, shots = passing("name", seed)
    goal, read = town.goal, LineReader()
    wanted = Appearance("", "", name=goal.use.name)
    if isinstance(goal.use.what, House):
        door = np.argmin([math.dist(each.origin_m, goal.pen.origin_m) for each in town.doors])
        wanted = Appearance("", "", number=str(town.numbers[door]))
    errors_m = [
        math.dist(pose.to_world(detection.local_m), goal.pen.origin_m)
        for pose, shot in shots
        for detection in detections_of(shot, read_signs(shot, read), wanted)
        if detection.log_odds > 0 and detection.range_source == "depth"
    ]
    assert errors_m
    assert max(errors_m) < 2.5
    assert [shot.wall.distance_m for _, shot in shots[2:]] == pytest.approx([2.3] * 2, abs=0.2)


def test_the_reader_sends_no_telemetry():
    code = """
import os, sys, numpy
from preact_nav_core.perception.networks.ocr import LineReader
LineReader()(numpy.zeros((64, 64, 3), "uint8"))
sys.exit(os.environ["ORT_DISABLE_TELEMETRY"] != "1" or "openvino_telemetry" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
