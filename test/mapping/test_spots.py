import errno
import json
import os
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preact_nav_core.control.continuity import Continuity
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.geodesy import InFrame, LatLon
from preact_nav_core.mapping.spots import Spots
from preact_nav_core.observation import Goal
from preact_nav_core.settings import Settings


def here(x_m):
    return (InFrame("odom", x_m, 0),)


@pytest.fixture
def spots(tmp_path):
    spots = Spots(tmp_path / "places.json")
    for x_m, name in enumerate(["Dock", "home", "loading bay 2", "loading bay 3"]):
        spots.add(name, here(x_m), why_unsaved="No map.")
    return spots


@pytest.mark.parametrize(
    ("text", "x_m"),
    [("dock", 0), (" DOCK. ", 0), ("Please go back to the dock", 0), ("go home", 1), ("return to loading bay 3", 3)],
)
def test_a_name_in_any_plain_order_is_its_position(spots, text, x_m):
    assert spots.find(Goal(text)).anchors == here(x_m)


@pytest.mark.parametrize("text", ["the red door", "loading bay 4", "gira a la derecha"])
def test_other_words_are_left_alone(spots, text):
    assert spots.find(Goal(text)) is None


@pytest.mark.parametrize(
    "goal",
    [Goal("go to the bakery, then to the dock"), Goal("the door next to the dock"), Goal("the dock", (9.0, 9.0))],
)
def test_a_name_is_never_taken_for_a_thing_to_look_for(spots, goal):
    with pytest.raises(PreactError, match="a goal of its own"):
        spots.find(goal)


@pytest.mark.parametrize("name", ["", "?", "the door on the left", "go five metres", "x" * 2000])
def test_a_name_that_no_goal_could_give_is_refused(spots, name):
    with pytest.raises(PreactError, match="cannot be a name"):
        spots.add(name, here(0))


def test_a_lost_spot_is_refused_until_it_is_named_again(spots):
    spots.lose()
    with pytest.raises(PreactError, match="was lost"):
        spots.find(Goal("dock"))
    spots.add("dock", here(7), why_unsaved="No map.")
    assert spots.find(Goal("dock")).anchors == here(7)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    name=st.sampled_from(["Dock", "the Café", "loading bay 2", "Anna's gate", "charger B"]),
    in_map=st.builds(InFrame, st.just("map"), st.floats(-1e7, 1e7), st.floats(-1e7, 1e7)),
    on_earth=st.builds(LatLon, st.floats(-90, 90), st.floats(-180, 180)),
    kept=st.sampled_from([slice(0, 1), slice(1, 2), slice(0, 2)]),
)
def test_a_saved_spot_comes_back_exactly_after_a_restart_and_a_jump(tmp_path_factory, name, in_map, on_earth, kept):
    file = tmp_path_factory.mktemp("spots") / "new" / "places.json"
    Spots(file).add(name, (in_map, on_earth)[kept])
    restarted = Spots(file)
    restarted.lose()
    assert restarted.find(Goal(f"go to {name}")).anchors == (in_map, on_earth)[kept]


def test_a_saved_spot_is_changed_only_by_saving_or_forgetting_it(spots):
    spots.add("dock", [LatLon(1, 2)])
    with pytest.raises(PreactError, match=r"is a saved spot.* No map"):
        spots.add("dock", here(1), why_unsaved="No map.")
    assert [spots.forget("the dock"), spots.forget("dock")] == [True, False]
    assert json.loads(spots.file.read_text()) == {"version": 1, "places": []}


DOCK = '{"name": "dock", "latitude_deg": 1, "longitude_deg": 2}'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        (f'{{"version": 1, "places": [{DOCK}', "line 1 column"),
        ('{"version": 2, "zones": []}', "of version 2"),
        (f"[{DOCK}]", '"version"'),
        (f'{{"version": 1, "places": [{DOCK}, {DOCK.replace("dock", "The Dock")}]}}', 'two are named "dock"'),
        (f'{{"version": 1, "places": [{DOCK}], "places": []}}', "given twice"),
        ('{"version": 1, "places": [{"name": "dock", "x_m": 1, "y_m": 2}]}', "places no. 1: Give frame"),
        (f'{{"version": 1, "places": [{DOCK.replace("1", "NaN")}]}}', "latitude_deg"),
    ],
)
def test_a_damaged_or_newer_file_is_named_and_left_as_it_is(spots, text, cause):
    spots.file.write_text(text)
    for use in (
        lambda: spots.add("gate", [LatLon(1, 2)]),
        lambda: spots.forget("dock"),
        lambda: spots.find(Goal("dock")),
    ):
        with pytest.raises(PreactError, match=cause):
            use()
    assert spots.file.read_text() == text


def test_a_write_that_fails_leaves_the_old_file_whole(spots, monkeypatch):
    spots.add("dock", [LatLon(1, 2)])
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(PreactError, match="No space left"):
        spots.add("gate", [LatLon(3, 4)])
    assert list(spots.saved()) == ["dock"]
    assert list(spots.file.parent.iterdir()) == [spots.file]


@pytest.mark.parametrize(
    ("pose", "stamp_s", "is_broken"),
    [
        (Pose(0.2, 0, 0.2), 0.1, False),
        (Pose(), 600.0, False),
        (Pose(1, 0), 0.1, True),
        (Pose(0, 0, 1.5), 0.1, True),
        (Pose(1, 0), 5.0, True),
        (Pose(), -5.0, True),
    ],
    ids=["driven fast", "stood in silence", "jumped", "spun", "restarted", "clock went back"],
)
def test_what_loses_the_odometrys_frame(pose, stamp_s, is_broken):
    continuity = Continuity(Settings())
    assert not continuity.is_broken_by(Pose(), 0.0)
    assert continuity.is_broken_by(pose, stamp_s) == is_broken
