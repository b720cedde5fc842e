import pytest

from preact_nav_core.language import read_instruction
from preact_nav_core.perception.appearance import Appearance, appearance_of
from preact_nav_core.perception.measurement import Detection
from preact_nav_core.perception.neighbours import given_to_the_better_fit

MILL = Appearance("mill", "mill")


def seen(log_odds, other=None, range_m=5.0, height_m=1.0):
    return Detection((0, 0, 9, 9), 0.0, range_m, 0.25, "depth", height_m, log_odds, other)


@pytest.mark.parametrize(
    ("text", "mill", "is_kept"),
    [
        ("the shop next to the mill", seen(4, MILL), False),
        ("the shop next to the mill", seen(1, MILL), True),
        ("the shop next to the mill", seen(4, MILL, range_m=6.5), True),
        ("the post box in front of the mill", seen(4, MILL, height_m=3.0), True),
        ("the door of the mill", seen(4, MILL), True),
        ("go to the shop, then to the mill", seen(4, MILL), True),
    ],
)
def test_an_object_that_fits_the_neighbour_better_is_not_the_goal(text, mill, is_kept):
    wanted = appearance_of(read_instruction(text).steps[0].thing)
    goal, neighbour = given_to_the_better_fit([seen(2), mill], wanted)
    assert goal.log_odds == (2 if is_kept else -2)
    assert neighbour == mill
