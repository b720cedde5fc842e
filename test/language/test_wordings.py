"""Roundabout wording is read as its plain form is, and loses no word that places the goal."""

import pytest

from preact_nav_core.language import NotUnderstoodError, echo, read_instruction

ORDERS = [
    "Hiya, would you mind popping over to {}? Thanks a million",
    "Nip along to {}, there's a good robot",
    "I was wondering if you could head for {} asap",
    "The pizza should be dropped off at {}.",
    "Run this over to {} for me, would you?",
    "The place you need to get to is {}",
    "{} is where you're headed",
    "The customer is waiting at {}",
    "Next stop: {}",
    "Today you're delivering to {}",
    "Roll on up to {} and sit there",
]
THINGS = {
    "the bin that's green in colour": "the green bin",
    "the shop whose sign says FLOWERS": "the shop called FLOWERS",
    'the shop that has "Luigi" written over its door': "the shop called Luigi",
    "the door labelled number 9": "the door numbered 9",
    "number twenty-seven": "number 27",
    "the bench that has a bin next to it": "the bench next to a bin",
    "the cafe over the road from the bank": "the cafe opposite the bank",
    "the gate you reach just before the church": "the gate before the church",
    "the door with a bench on one side and a tree on the other": "the door between a bench and a tree",
    "the bin on the far pavement": "the bin across the street",
    "the third of the doors on the right": "the third door on the right",
    "the next gate but one": "the second gate",
    "a door of any colour but black": "a door that is not black",
    "the cafe whose sign doesn't say Nero": "the cafe that is not called Nero",
    "the bench, not the one by the bank": "the bench that is not next to the bank",
    "the bin that's nowhere near the tree": "the bin that is not next to the tree",
}


@pytest.mark.parametrize("order", ORDERS)
def test_any_order_takes_any_thing(order):
    for thing, plain in THINGS.items():
        assert read_instruction(order.format(thing)).steps == read_instruction(f"go to {plain}").steps, thing


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("When you get there you'll be facing a red postbox", "There is a red postbox"),
        ("Opposite a bank is a green bench", "There is a green bench opposite a bank"),
        ('Go to the shop. The sign says "Harbour Books".', 'Go to the shop called "Harbour Books"'),
        ("Find the bench. There's a bin right next to it.", "Go to the bench next to a bin"),
        ("Go to the bench. Make sure it's not the red one.", "Go to the bench that is not red"),
        ("It's not the pub I want, it's the florist", "Go to the florist, not the pub"),
        ("Go to the bench once you're past the church", "Go to the bench after the church"),
        ("Second right, then the gate", "Take the second right and stop at the gate"),
        ("After turning left, stop at the gate", "Turn left and stop at the gate"),
        ("To get to the gate, turn right at the bank", "Turn right at the bank and stop at the gate"),
        ("Turn left at the pub and you'll see the gate", "Turn left at the pub and stop at the gate"),
        ("Before you go to the gate, stop at the bank", "Go to the bank, then to the gate"),
        ("Stop by the bank on your way to the gate", "Go to the bank, then to the gate"),
        ("The bank, followed by the gate", "Go to the bank, then to the gate"),
        ("Go to the bank, then stop at the gate", "Go to the bank, then to the gate"),
    ],
)
def test_a_paraphrase_is_read_as_its_plain_form(text, plain):
    said, meant = read_instruction(text), read_instruction(plain)
    assert (said.steps, said.is_view) == (meant.steps, meant.is_view)


@pytest.mark.parametrize(
    "text",
    [
        "I don't need you to go to the bank",
        "This must not be delivered to the bank",
        "The bank is not where you're going",
        "I think I left it at the bank",
        "Go to the bank and bring it to me",
        "Go to the one next to the bank",
        "Go to the bench by the bank and the pub",
        "Go to the bakery three shops after the bank",
        "Go to the shop that replaced the bank",
        "Go to the bench, the further one",
        "Go to the cafe and stop on the far side",
    ],
)
def test_words_that_may_change_the_goal_are_not_dropped(text):
    with pytest.raises(NotUnderstoodError):
        read_instruction(text)


def test_the_user_is_quoted_what_was_typed():
    with pytest.raises(NotUnderstoodError, match="unless the gate prior to the bank"):
        read_instruction("Go to the pub unless the gate prior to the bank is open")
    assert echo(read_instruction("Go to the gate and chill there")) == 'Stop at the gate. Not used: "chill there".'
