"""`preact-nav look`, with the real networks."""

import json
from contextlib import closing

import cv2
import numpy as np
import PIL.ExifTags
import PIL.Image
import pytest
from typer.testing import CliRunner

from preact_nav_core.cli import app
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.free_space import Cell
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.simulator import Simulator

SIGN = (1750, 300, 2400, 480)  # left, top, right, bottom
NAME = "the shop called Halvorsen"


def look(*words):
    return CliRunner().invoke(app, ["look", *map(str, words)], catch_exceptions=False).stdout.splitlines()


@pytest.fixture(scope="module")
def street():
    """Larger than any network takes, with a name written on it."""
    with closing(Simulator(Settings().changed({"sim.people": False}), 0)) as town:
        rgb = cv2.resize(town.frame().rgb, (2560, 1440))
    cv2.rectangle(rgb, SIGN[:2], SIGN[2:], (255, 255, 255), cv2.FILLED)
    return cv2.putText(rgb, "HALVORSEN", (1790, 420), cv2.FONT_HERSHEY_SIMPLEX, 3.0, (0, 0, 0), 8)


def test_a_phones_sideways_photograph_gives_a_line_for_each_goal_with_a_box_in_its_own_pixels(street, tmp_path):
    path, exif = tmp_path / "my street.jpeg", PIL.Image.Exif()
    exif[PIL.ExifTags.Base.Orientation] = 6
    PIL.Image.fromarray(np.rot90(street)).save(path, exif=exif)
    goals = [NAME, "the shop called Okonkwo", f"{NAME} next to Okonkwo's", f"Pass {NAME} and stop at Okonkwo's"]

    lines = [
        json.loads(line) for line in look(path, "--json", "--out", tmp_path / "out", *(f"--goal={g}" for g in goals))
    ]
    assert [(line["image"], line["goal"]) for line in lines] == [(str(path), goal) for goal in goals]
    assert [line["found"] for line in lines] == [True, False, False, False]
    assert (lines[1]["probability"], lines[1]["box"]) == (0, None)
    left, top, right, bottom = lines[0]["box"]
    assert SIGN[0] < left < left + 300 < right < SIGN[2]
    assert SIGN[1] < top < bottom < SIGN[3]

    assert PIL.Image.open(tmp_path / "out/my street.jpg").size == (1920, 1080)
    cells = np.array(PIL.Image.open(tmp_path / "out/my street.free_space.png"))
    assert cells[len(cells) // 2 + 20, len(cells) // 2] == Cell.FREE


def test_the_goal_is_optional_and_an_overlay_replaces_an_earlier_one(street, tmp_path):
    PIL.Image.fromarray(street[::4, ::4]).save(path := tmp_path / "street.png")
    assert "of free ground" in look(path, "--out", tmp_path)[0]
    [line] = look(path, "--out", tmp_path, "--json")
    assert json.loads(line) == {"image": str(path), "goal": None, "found": False, "probability": 0, "box": None}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.jpg nothing.jpg", "no file nothing.jpg"),
        ("text.png", "text.png could not be read"),
        ("tiny.png", "8 by 8 pixels"),
        ("a.jpg --out .", "would replace a.jpg"),
        ("a.png --out .", "would replace a.jpg"),
        ("a.jpg a.png --out out", "both be written"),
        ("a.jpg --goal=", "goal is empty"),
    ],
)
def test_bad_input_is_refused_and_no_photograph_is_lost(words, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, side in (("a.jpg", 80), ("a.png", 80), ("tiny.png", 8)):
        PIL.Image.new("RGB", (side, side)).save(name)
    (tmp_path / "text.png").write_text("no picture")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(PreactError, match=message):
        look(*words.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
