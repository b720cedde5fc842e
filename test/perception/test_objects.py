"""Things found by their boxes. The last tests run the real detectors on photographs."""

import json
import os
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
from builders import ORIGIN, frame
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.geometry import Camera, Mount, Pose
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.language import read_instruction
from preact_nav_core.look.findings import look_at
from preact_nav_core.observation import Frame
from preact_nav_core.perception.appearance import appearance_of
from preact_nav_core.perception.boxes import Box, best_apart, place_of, square_round
from preact_nav_core.perception.match import WordMatch, is_building
from preact_nav_core.perception.networks import Networks
from preact_nav_core.perception.objects import with_feet
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.perception.range_image import pixel_rays
from preact_nav_core.perception.scene import Scene
from preact_nav_core.perception.vocabulary import PREMISES, rivals
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.simulator import Simulator

CAMERA = frame().camera.resized(320, 180)


def box(left, top, right, bottom, logit=3.0, kind=""):
    return Box(np.array([[left, top], [right, bottom]]), logit, kind)


@given(st.floats(-1, 1), st.floats(2.5, 7), st.floats(0.4, 1.8), st.booleans())
def test_a_box_is_placed_by_its_depth_or_else_by_its_foot(right_m, forward_m, height_m, measured):
    corners = CAMERA.project([[right_m - 0.3, forward_m, height_m], [right_m + 0.3, forward_m, 0]]) / [320, 180]
    rays = pixel_rays(CAMERA)
    points_m = CAMERA.mount.position_m + rays * (forward_m if measured else 40) / rays[..., 1:2]
    scene = Scene(points_m, np.full(rays.shape[:2], measured))
    place_m, is_measured = place_of(Box(corners.clip(0, 1), 0.0), scene, CAMERA, has_depth=measured)
    assert is_measured == measured
    assert place_m[:2] == pytest.approx([right_m, forward_m], abs=0.2)


@pytest.mark.parametrize(("near_from_row", "is_measured"), [(66, False), (0, True)])
def test_a_far_thing_is_not_put_on_the_hedge_over_which_it_shows(near_from_row, is_measured):
    rays = pixel_rays(CAMERA)
    is_near = np.indices(rays.shape[:2])[0] >= near_from_row
    points_m = CAMERA.mount.position_m + rays * np.where(is_near, 2.0, 12.0)[..., None] / rays[..., 1:2]
    place_m, measured = place_of(box(0.48, 0.32, 0.52, 0.4), Scene(points_m, is_near), CAMERA, has_depth=True)
    assert (measured, place_m[1]) == (is_measured, pytest.approx(2.0 if is_measured else 12.0, abs=0.2))


@pytest.mark.parametrize("height", [0.2, 0.9])
def test_a_thing_fills_its_picture_whatever_its_size(height):
    thing, rgb = box(0.45, 0.05, 0.5, 0.05 + height), np.zeros((360, 640, 3), np.uint8)
    rgb[thing.window(640, 360)] = 255
    picture = square_round(rgb, thing)
    assert 0.7 < (picture[:, len(picture) // 2, 0] == 255).mean() < 0.9


def test_a_part_of_a_thing_is_not_another():
    whole, part, other = box(0.1, 0.1, 0.5, 0.9, 3), box(0.2, 0.2, 0.4, 0.4, 2), box(0.6, 0.1, 0.9, 0.9, 1)
    assert [each.logit for each in best_apart([other, part, whole], 2)] == [3, 1]


def test_feet_block_the_ground_but_not_that_beside_a_parked_car():
    boxes = [
        box(0.1, 0.2, 0.2, 0.8, kind="person"),
        box(0.6, 0.3, 1, 0.9, kind="car"),
        box(0.3, 0, 0.4, 1, kind="kite"),
    ]
    labels = with_feet(np.full((100, 100), Cell.FREE, np.uint8), boxes)
    assert (labels[78, [15, 35, 65, 90]] == Cell.BLOCKED).tolist() == [True, False, False, True]


@pytest.fixture(scope="module")
def photographs():
    folder = Path(os.environ.get("PREACT_NAV_TEST_DATA", "none")) / "real/objects"
    if not folder.is_dir():
        pytest.skip("PREACT_NAV_TEST_DATA has no real photographs")
    return folder


def found(rgb, *goals):
    camera = Camera.from_fov(rgb.shape[1], rgb.shape[0], 60, Mount(height_m=1.5))
    _, findings = look_at(Frame(0.0, ORIGIN, rgb, camera), goals, Settings(), read_instruction, Perceiver(Settings()))
    return [each.detection.box_px if each.found else None for each in findings]


def test_kinds_with_and_without_a_class_are_found_and_an_absent_one_is_not(photographs):
    cases = map(json.loads, (photographs / "cases.jsonl").read_text().splitlines())
    [labelled] = next(case["boxes"] for case in cases if case["id"] == "641:bus")
    rgb = cv2.imread(str(photographs / "641.jpg"), cv2.IMREAD_COLOR_RGB)
    bus, litter_bin, fountain = found(rgb, "the bus", "the litter bin", "the fountain")
    assert bus == pytest.approx(labelled, abs=15)
    assert (litter_bin is not None, fountain) == (True, None)


def test_a_name_on_a_vehicle_is_not_the_place(photographs):
    rgb = cv2.imread(str(photographs / "641.jpg"), cv2.IMREAD_COLOR_RGB)

    def with_name(row):
        painted = cv2.rectangle(rgb.copy(), (230, row - 28), (420, row + 8), (255, 255, 255), -1)
        return cv2.putText(painted, "OKAFOR", (240, row), cv2.FONT_HERSHEY_DUPLEX, 1.1, (0, 0, 0), 2)

    assert found(with_name(40), "Okafor's") != [None]
    assert found(with_name(230), "Okafor's") == [None]


def test_the_road_in_a_photograph_is_told_from_its_pavement(photographs):
    folder = photographs.parent / "ground"
    cases = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
    case = next(each for each in cases if each["id"] == "Seq05VD_f04770_crop")
    (left, top, right, bottom), lens = case["crop"], case["camera"]
    rgb = cv2.imread(str(folder / case["image"]), cv2.IMREAD_COLOR_RGB)[top:bottom, left:right]
    labels = cv2.imread(str(folder / case["labels"]), cv2.IMREAD_GRAYSCALE)[top:bottom, left:right]
    mount = Mount(height_m=lens["height_m"], pitch_rad=np.radians(lens["pitch_deg"]))
    camera = Camera(*(lens[key] for key in ("width", "height", "fx", "fy", "cx", "cy")), mount)

    space = Perceiver(Settings()).measure(Frame(0.0, ORIGIN, rgb.copy(), camera)).free_space
    is_free = space.at(camera.ground_points(camera.pixels)) == Cell.FREE
    pavement, road = (is_free[np.isin(labels, case["classes"][name])].mean() for name in ("pavement", "road"))
    assert (pavement > 0.7, road < 0.1) == (True, True)


def test_a_fixture_is_no_building_though_its_words_are_near_to_one():
    embedder = Networks(Settings()).embedder()
    assert [is_building(embedder, kind) for kind in ("shopping trolley", "awning", "bakery")] == [False, False, True]


def test_a_house_is_known_by_its_colour(photographs):
    [path] = photographs.parents[1].glob("walks/lund_street_walk/**/01.jpg")
    rgb, embedder = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), Networks(Settings()).embedder()
    wanted = appearance_of(read_instruction("the yellow house").steps[0].thing)
    yellow_and_white = embedder.crops([rgb[150:550, 624:], rgb[150:550, :400]])
    log_odds = WordMatch(embedder, wanted, rivals(()), PREMISES).log_odds(yellow_and_white)
    assert (log_odds > 0).tolist() == [True, False]


def test_a_colour_does_not_make_one_kind_of_thing_pass_for_another():
    with closing(Simulator(Settings().changed({"sim.depth": False}), 7521)) as simulator:
        simulator.pose = simulator.pose.compose(Pose(0.0, -11.0, 0.0))
        goals = "the orange post box", "the orange phone box"
        _, findings = look_at(simulator.frame(), goals, Settings(), read_instruction, Perceiver(Settings()))
    assert [each.found and abs(each.bearing_rad) < 0.5 and each.detection.range_m < 6 for each in findings] == [
        True,
        False,
    ]
