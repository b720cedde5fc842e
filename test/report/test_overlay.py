import math

import numpy as np
import pytest
from builders import CAMERA
from run_builders import decision

from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.report.overlay import CELL_COLOURS, camera_overlay, plan_overlay
from preact_nav_core.report.sketch import Sketch
from preact_nav_core.report.story import COLOURS
from preact_nav_core.runs import snapshot


@pytest.fixture
def unlabelled(monkeypatch):
    """A label has the colour of its path."""

    def paint(overlay, *arguments):
        monkeypatch.setattr(Sketch, "label", lambda *_: None)
        return overlay(*arguments)

    return paint


def painted(image, colour):
    rows, columns = np.nonzero(np.abs(image.astype(int) - colour).max(axis=-1) < 30)
    return np.column_stack([columns, rows])


@pytest.mark.parametrize(("verdict", "right_m", "forward_m"), [("CONTRADICTED", 0, 3), ("SUPPORTED", 1.5, 2.5)])
def test_a_path_ends_within_two_pixels_of_its_ground_point(verdict, right_m, forward_m, unlabelled):
    made = decision(story="revised", pose=Pose(5, -2, 1.0), rgb=np.zeros((720, 1280, 3), np.uint8))
    height_m, pitch_rad = CAMERA.mount.height_m, CAMERA.mount.pitch_rad
    depth_m = forward_m * math.cos(pitch_rad) + height_m * math.sin(pitch_rad)
    down_m = height_m * math.cos(pitch_rad) - forward_m * math.sin(pitch_rad)
    expected = np.array([319.5, 179.5]) + 320 * np.array([right_m, down_m]) / depth_m

    pixels = painted(unlabelled(camera_overlay, snapshot(made, "walk"), 640), COLOURS[verdict])
    tip = pixels[pixels[:, 1] == pixels[:, 1].min()].mean(axis=0)
    assert np.linalg.norm(tip - expected) <= 2


def test_from_above_an_obstacle_lies_where_the_path_to_it_ends(unlabelled):
    made = decision(story="revised", pose=Pose(5, -2, 1.0))
    made.context.observation.percept.free_space.mark([[1.5, 2.7]], Cell.BLOCKED)
    plan = unlabelled(plan_overlay, snapshot(made, "walk"), 400)  # 50 px a metre, with the robot at (200, 250)
    assert painted(plan, CELL_COLOURS[Cell.BLOCKED]).mean(axis=0) == pytest.approx([275, 115], abs=1)
    assert np.linalg.norm(painted(plan, COLOURS["SUPPORTED"]) - [275, 125], axis=1).min() <= 1
