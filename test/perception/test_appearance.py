import pytest

from preact_nav_core.language import read_instruction
from preact_nav_core.perception.appearance import Contrast, appearance_of


def appearance(text):
    return appearance_of(read_instruction(text).steps[-1].thing)


@pytest.mark.parametrize(
    ("text", "subject", "kind"),
    [
        ("Go to the red door beside the bakery", "red door", "door"),
        ("the cafe with a green awning", "cafe with a green awning", "cafe"),
    ],
)
def test_only_what_can_be_seen_of_the_thing_itself_is_matched(text, subject, kind):
    assert appearance(text)[:2] == (subject, kind)


def test_a_colour_is_set_against_all_others():
    ((wanted, unwanted),) = appearance("the gray van").contrasts
    assert (wanted, len(unwanted), "grey van" in unwanted) == (("gray van",), 10, False)


def test_an_excluded_colour_asks_for_any_other_and_an_excluded_kind_for_the_thing_itself():
    ((wanted, unwanted),) = appearance("the van that is not white").contrasts
    assert ("red van" in wanted, "white van" in wanted, unwanted) == (True, False, ("white van",))
    assert appearance("Don't go to the cafe, go to the mill").contrasts == (Contrast(("mill",), ("cafe",)),)


def test_a_neighbour_cannot_pass_for_the_thing():
    assert appearance("the shop next to the mill").contrasts == (Contrast(("shop",), ("mill",)),)
    assert appearance("the door of the mill").contrasts == ()
