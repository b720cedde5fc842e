import pytest

from preact_nav_core.control.continuity import Continuity
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.mapping.spots import Spots
from preact_nav_core.observation import Goal
from preact_nav_core.settings import Settings


@pytest.fixture
def spots():
    spots = Spots()
    for x_m, name in enumerate(["Dock", "home", "loading bay 2", "loading bay 3"]):
        spots.add(name, (x_m, 0))
    return spots


@pytest.mark.parametrize(
    ("text", "x_m"),
    [("dock", 0), (" DOCK. ", 0), ("Please go back to the dock", 0), ("go home", 1), ("return to loading bay 3", 3)],
)
def test_a_name_in_any_plain_order_is_its_position(spots, text, x_m):
    assert spots.resolve(Goal(text))[0].exact_position_m == (x_m, 0)


@pytest.mark.parametrize("text", ["the red door", "loading bay 4", "gira a la derecha"])
def test_other_words_are_left_alone(spots, text):
    goal = Goal(text)
    assert spots.resolve(goal) == (goal, "")


@pytest.mark.parametrize(
    "goal",
    [Goal("go to the bakery, then to the dock"), Goal("the door next to the dock"), Goal("the dock", (9.0, 9.0))],
)
def test_a_name_is_never_taken_for_a_thing_to_look_for(spots, goal):
    with pytest.raises(PreactError, match="a goal of its own"):
        spots.resolve(goal)


@pytest.mark.parametrize("name", ["", "?", "the door on the left", "go five metres", "x" * 2000])
def test_a_name_that_no_goal_could_give_is_refused(spots, name):
    with pytest.raises(PreactError, match="cannot be a name"):
        spots.add(name, (0, 0))


def test_a_lost_spot_is_refused_until_it_is_named_again(spots):
    spots.lose()
    with pytest.raises(PreactError, match="was lost"):
        spots.resolve(Goal("dock"))
    spots.add("dock", (7, 7))
    assert spots.resolve(Goal("dock"))[0].position_m == (7, 7)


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
