"""A description of the view leads to its subject, whatever its verb, and nothing else is taken for one."""

import random

import pytest

from preact_nav_core.language import NotUnderstoodError, read_instruction
from preact_nav_core.planning.abilities import as_followed


def goal_and_neighbours(text):
    (step,) = as_followed(read_instruction(text)).steps
    return step.thing.words, [other.words for relation in step.thing.relations for other in relation.others]


@pytest.mark.parametrize(
    ("text", "goal", "neighbours"),
    [
        ("A row of orange scooters fills the pavement outside a bakery.", "orange scooters", ["bakery"]),
        ("A low stone wall separates the pavement from a small park.", "low stone wall", []),
        ("White umbrellas cover the tables of a cafe at the corner.", "white umbrellas", []),
        ("A blue dumpster occupies part of the lane, where the road narrows.", "blue dumpster", []),
        ("A flower stall and a fruit cart flank the entrance of the station.", "flower stall", ["fruit cart"]),
        ("Construction barriers block the left side of the pavement.", "construction barriers", []),
        ("A yellow taxi waits at the curb beside a fire hydrant.", "yellow taxi", ["fire hydrant"]),
        ("A brick building with arched windows rises on the left.", "brick building with arched windows", []),
        ("Several potted plants sit on the steps of a brownstone.", "potted plants", []),
        ("The sidewalk has a red mailbox and a bicycle rack near a lamppost.", "red mailbox", ["bicycle rack"]),
        ("A shop selling hats and scarves occupies the corner.", "shop", []),
        ("A grey utility box on the corner carries stickers.", "grey utility box", ["corner"]),
        ("A gate which leads to a garden interrupts the long fence.", "gate", []),
        ("Vines climb over the red door.", "vines", ["red door"]),
        ("A green awning shelters crates of fruit.", "green awning", []),
        ("A red box, decorated with stickers, leans beside a pub.", "red box", ["pub"]),
        ("A red bus approaches a stop near a bakery.", "red bus", []),
        ("A white chapel looms at the end of the street.", "white chapel", []),
        ("A kiosk stands near a tree, and a taxi waits at the curb.", "kiosk", ["tree"]),
        ("In the foreground, a silver car turns into a side street. People cross behind it.", "silver car", []),
    ],
)
def test_a_description_leads_to_its_subject(text, goal, neighbours):
    assert read_instruction(text).is_view
    assert goal_and_neighbours(text) == (goal, neighbours)


def test_the_scenery_is_reported():
    instruction = read_instruction("Two black bollards mark the entrance to an alley. A cyclist rides past.")
    assert instruction.unused == ("mark the entrance to an alley", "A cyclist rides past")


@pytest.mark.parametrize(
    ("place", "neighbours"),
    [
        ("beside a canal", []),
        ("in a small square", []),
        ("at the front of a building", []),
        ("next to a display", []),
        ("under the eaves of a restaurant", ["restaurant"]),
        ("by the door of a shop", ["shop"]),
        ("between a wall and a tree", ["tree"]),
        ("next to a green door", ["green door"]),
        ("next to a shopping centre", ["shopping centre"]),
    ],
)
def test_only_distinct_neighbours_in_a_view_must_be_found(place, neighbours):
    assert goal_and_neighbours(f"A red bench stands {place}.") == ("red bench", neighbours)


def test_an_order_keeps_any_neighbour():
    assert goal_and_neighbours("Go to the bench beside the canal") == ("bench", ["canal"])


@pytest.mark.parametrize("kind", ["bike racks", "coffee stalls", "bus stops", "arts centre", "soft drinks machine"])
def test_a_noun_that_could_be_a_verb_stays_in_its_thing(kind):
    assert goal_and_neighbours(f"The {kind} near the bank.") == (kind, ["bank"])


@pytest.mark.parametrize(
    "text",
    [
        "A dog is following me, go to the bank",
        "A dog barks by a gate, go to the bank",
        "The path leads to the bank",
    ],
)
def test_a_description_does_not_swallow_the_goal(text):
    assert not read_instruction(text).is_view
    assert goal_and_neighbours(text) == ("bank", [])


@pytest.mark.parametrize(
    "text",
    [
        "No taxi waits at the curb",
        "A red van does not block the road",
        "A red van blocks the road?",
        "A red van blocks the road if the gate is shut",
        "A wall is in the way",
        "The weather looks nice in the park",
        "A good day starts with a coffee",
        "The bank closes at the weekend",
        "The bakery is three shops after the bank",
        "A red van blocks the road. Use the side entrance.",
        "A red van blocks the road. The destination is the bakery.",
        "A red van blocks the road. Cancel the trip.",
        "A red van blocks the road. Emergency stop.",
        "A red van blocks the road. Watch out!",
        "A red van blocks the road. Just stop.",
        "A red van blocks the road. Back up.",
        "A red van blocks the road. Try the bakery.",
        "A red van blocks the road, be careful",
        "The street is blocked by a red van.",
        "A red bridge is off limits.",
        "A deep hole blocks the path on the left.",
        "Warning, a cable hangs over the path.",
    ],
)
def test_what_is_no_description_is_refused(text):
    with pytest.raises(NotUnderstoodError):
        read_instruction(text)


def test_any_verb_leaves_the_subject_as_it_is():
    rng = random.Random(0)
    for _ in range(100):
        kind = rng.choice(["cart", "traffic cone", "phone box", "sewing machine", "bike rack"])
        verb = rng.choice(["block", "adorn", "obstruct", "dot", "overlook", "edge", "punctuate", "shadow", "screen"])
        rest = rng.choice(["the path.", "a doorway, where people wait.", "the left side of the street. It is sunny."])
        plural = kind + ("es" if kind.endswith("x") else "s")
        assert goal_and_neighbours(f"A red {kind} {verb}s {rest}") == (f"red {kind}", [])
        assert goal_and_neighbours(f"Several red {plural} {verb} {rest}") == (f"red {plural}", [])
