"""The English grammar, through the one entry point."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preact_nav_core.language.echo import echo
from preact_nav_core.language.grammar import words
from preact_nav_core.language.reader import LONGEST_CHARACTERS, read_instruction
from preact_nav_core.language.refusal import NotUnderstoodError
from preact_nav_core.language.steps import LAST, Relation, Step, Thing

BAKERY, BANK, BENCH = (Thing(kind, kind) for kind in ("bakery", "bank", "bench"))


def goal_of(text):
    return read_instruction(text).steps[-1].thing


@pytest.mark.parametrize(
    ("text", "thing"),
    [
        ("bakery", BAKERY),
        ("Could you take me to the bakery, please?", BAKERY),
        ("GO TO THE BAKERY", BAKERY),
        ("go to teh bakrey", BAKERY),
        ("This parcel is for the bakery", BAKERY),
        ("The parcel is for my mother. Go to the bakery", BAKERY),
        ("the building with the CVS sign", Thing("building called cvs", "building", name="CVS")),
        ("the tall red door", Thing("tall red door", "door", ("red",), ("tall",))),
        ("a silver van", Thing("silver van", "van", ("grey",), is_any=True)),
        ("go to one of the two doors", Thing("door", "door", is_any=True)),
        ("find any cafe", Thing("cafe", "cafe", is_any=True)),
        ("There is a bench. Stop by it.", BENCH),
        ("the closest bench", Thing("bench", "bench", ordinal=1, is_any=True)),
        ("go to no 14", Thing("number 14", number="14")),
        ("go to marks & hall", Thing("marks & hall", name="marks & hall")),
        ("Marks & Hall", Thing("marks & hall", name="Marks & Hall")),
        ("go to the cvs", Thing("cvs", name="cvs")),
        ("go to joes pizza", Thing("joes pizza", "pizza", name="joes")),
        ("Leave the parcel at the second door on the left", Thing("door", "door", side="left", ordinal=2)),
        ("stop at the right door", Thing("door", "door", side="right")),
        ("the last house", Thing("house", "house", ordinal=LAST)),
        ("the ATM across the street", Thing("atm", "atm", across_street=True)),
        ("Dr. Patel's surgery", Thing("dr. patel's surgery", "surgery", name="Dr. Patel")),
        ("go to lidl", Thing("lidl", name="lidl")),
        ("Go to Bank of Ireland", Thing("bank of ireland", name="Bank of Ireland")),
        ("the shop called “Blue Moon”", Thing("shop called blue moon", "shop", name="Blue Moon")),
        ("Bring it to Mrs. Jones at number 7", Thing("number 7", number="7")),
        ("deliver to 12 oak street", Thing("12 oak street", name="oak street", number="12")),
        ("go to my car", Thing("car", "car", owner="my")),
        ("Go to CVS near the bench", Thing("cvs", name="CVS", relations=(Relation("next_to", (BENCH,)),))),
        (
            "the bench between the bank and the bakery",
            Thing("bench", "bench", relations=(Relation("between", (BANK, BAKERY)),)),
        ),
        ("the bench that isn't by the bank", Thing("bench", "bench", relations=(Relation("next_to", (BANK,), True),))),
        ("the ATM that is not purple", Thing("atm", "atm", exclusions=(Thing("purple atm", "atm", ("purple",)),))),
        ("Don\u2019t go to the bank, go to the bakery", Thing("bakery", "bakery", exclusions=(BANK,))),
        (
            "That's my friend in the red coat. Pull up next to her",
            Thing("friend in the red coat", "person", attributes=("in the red coat",), owner="my"),
        ),
    ],
)
def test_a_thing_is_taken_apart(text, thing):
    assert read_instruction(text).steps == (Step("stop", thing),)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Drive forward five metres and stop", "Go 5 m, then stop."),
        ("move ahead twenty-five feet", "Go 7.62 m, then stop."),
        ("go 3 metres past the bench", "Stop 3 m after the bench."),
        ("First go to the bench, then to the purple ATM", "Stop at the bench, then stop at the purple atm."),
        ("Collect the box from the depot and take it to the library", "Stop at the depot, then stop at the library."),
        ("go to the bank turn left stop at the bakery", "Turn left at the bank, then stop at the bakery."),
        ("trun lfet at the bank then stop at the secnod door", "Turn left at the bank, then stop at the second door."),
        ("go to a bench by the bank", "Stop at any bench next to the bank."),
        ("go left to the bakery", "Turn left, then stop at the bakery."),
        ("go right to the bakery", "Stop at the bakery."),
        ("Make a U-turn and wait behind the van", "Turn round and stop behind the van."),
        ("Find the red post box and stop in front of it.", "Stop in front of the red post box."),
        ("Go to the bakery via the park", "Pass the park, then stop at the bakery."),
        ("cross the street and stop at the pharmacy", "Stop at the pharmacy across the street."),
        ("the purple shop next to the sushi restaurant", "Stop at the purple shop next to the sushi restaurant."),
        ("the door to the left of the bakery", "Stop at the door to the left of the bakery."),
        ("Move under the glass building on the right", "Stop at the glass building on the right."),
        ("Not the red door, the blue one", "Stop at the blue door (not the red door)."),
        ("My parcel is in the locker. Go there.", "Stop at the locker."),
        ("Go to the bakery. It's the blue one, opposite the bank.", "Stop at the blue bakery opposite the bank."),
        ("stop by the van turning left", "Stop at the van (turning left)."),
        ("go to the gate and ring the bell", 'Stop at the gate. Not used: "ring the bell".'),
        (
            "Wait by the gate. I'm going to cross the road",
            'Stop at the gate. Not used: "I\'m going to cross the road".',
        ),
        ("Pass the bank. Right after that turn right.", "Pass the bank, then turn right, then stop."),
        ("Make a brief stop level with the kiosk", "Stop at the kiosk."),
        ("Pull into the yard and stop by the skip", "Go to the yard, then stop at the skip."),
        ("Behind the kiosk there is a gate. Wait by it.", "Stop at the gate behind the kiosk."),
        ("Stop by the kiosk. Just before the bank.", "Stop at the kiosk before the bank."),
        ("stop two doors past the bakery", "Stop at the second door after the bakery."),
        ("stop two buildings before the bakery", "Stop 16 m before the bakery."),
        ("Turn left and then a quick right", "Turn left, then turn right, then stop."),
        ("Turn round at the next corner", "Go to the next corner, then turn round and stop."),
        ("My aunt is by the kiosk. Pick her up.", "Stop at my aunt next to the kiosk."),
        ("stop before the hedge ends", "Stop at the hedge."),
        ("stop when the chapel is on you left", "Stop at the chapel on the left."),
        ("stop between the second and third tree", "Stop before the third tree."),
        ("go to Pig in a Poke", "Stop at Pig in a Poke."),
        ("Stop for the cyclist", 'Stop. Not used: "for the cyclist".'),
        ("wait for the van at the gate", 'Stop at the gate. Not used: "for the van".'),
        (
            "Wait by the gate. I really need to find a bank",
            'Stop at the gate. Not used: "I really need to find a bank".',
        ),
        (
            "Turn left and stop at Boots. If you reach the river, go back.",
            'Turn left, then stop at Boots. Not used: "If you reach the river, go back".',
        ),
        (
            "Turn left, go almost to the end and stop at Boots. You will pass a chapel.",
            'Turn left, then stop at Boots. Not used: "almost to the end", "You will pass a chapel".',
        ),
        ("stop to offer help", 'Stop. Not used: "to offer help".'),
        ("Stop, there's a child!", 'Stop. Not used: "there\'s a child".'),
    ],
)
def test_the_echo_says_the_steps(text, said):
    assert echo(read_instruction(text)) == said


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (
            "Go through one junction and then two more, and at the fourth take a left",
            [("pass", 1), ("pass", 2), ("turn", 1)],
        ),
        ("Take the second left", [("turn", 2)]),
        ("Go to the third corner and turn left", [("turn", 3)]),
        ("Go over to the next corner. At the corner turn left", [("turn", 1)]),
        ("Cross two junctions, and at the third one turn left", [("pass", 2), ("turn", 1)]),
        ("Go through three junctions and turn left at the third", [("pass", 2), ("turn", 1)]),
        ("go past two benches and stop at the fifth", [("pass", 2), ("stop", 3)]),
    ],
)
def test_ordinals_count_from_where_their_step_begins(text, counts):
    assert [(step.do, step.thing.ordinal) for step in read_instruction(text).steps if step.thing] == counts


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("An orange kiosk stands on the sidewalk in front of a brick building.", "orange kiosk"),
        ("The destination is a blue mailbox at the edge of the road, on a paved footpath.", "blue mailbox"),
        ("The destination is a toy shop on the ground floor of a stone building, with a sign by its door.", "toy shop"),
        ("A bakery with a red sign and large windows.", "bakery with a red sign and large windows"),
        ("On the left is a chapel. A bicycle is parked in front of it.", "chapel"),
    ],
)
def test_a_view_leads_to_its_first_thing(text, target):
    instruction = read_instruction(text)
    assert instruction.is_view
    assert "any" not in echo(instruction)
    assert [step.thing.words for step in instruction.steps] == [target]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("go to the bakery or the cafe", "or the cafe"),
        ("the bakery or cafe on the left", "or cafe"),
        ("Go to the bank, Boots and Lidl", "Boots and Lidl"),
        ("if the bakery is shut go to the cafe", "if the bakery is shut"),
        ("Go to the bakery. Sorry, I meant the bank.", "I meant the bank"),
        ("Go to the bakery, avoid the stairs", "avoid the stairs"),
        ("Go to the bakery after stopping at the bank", "after stopping at the bank"),
        ("Go to the bakery. Stop at the bank first.", "Stop at the bank first"),
        ("go to the bakery and come back", "come back"),
        ("go to the bakery by 5pm", "by 5pm"),
        ("go to the bench 20 metres ahead", "20 metres ahead"),
        ("the shop we went to yesterday", "we went to yesterday"),
        ("the flat on the third floor", "on the third floor"),
        ("the biggest tree", "biggest"),
        ("the blue one", "blue one"),
        ("stop halfway down the block", "halfway down the block"),
        ("Turn left, go halfway down the block and stop", "halfway down the block"),
        ("stop halfway to the bakery", "halfway to the bakery"),
        ("Turn left and stop at Boots or Lidl", "or Lidl"),
        ("Turn left and stop at Boots at 5pm", "at 5pm"),
        ("Turn left and stop at Boots, the side entrance", "the side entrance"),
        ("The one I want is on the left. Stop at the bench.", "The one I want"),
        ("Stop at the house. My aunt lives opposite the chapel.", "opposite the chapel"),
        ("Wait for the van to leave, then go to the gate", "for the van to leave"),
        ("follow the tram to its next stop", "stop"),
        ("drive -5 metres", "-5 metres"),
        ("Turn right, climb the stairs and stop at the bank", "climb the stairs"),
        ("follow that man", "follow that man"),
        ("Don't go to the bakery", "does not say where to stop"),
        ("turn left and go straight on", "does not say where to stop"),
        ("go straight on", "does not say where to stop"),
        ("Geh zum roten Briefkasten neben der Bank", "English"),
        ("la porte rouge", "English"),
        ("去面包店", "English"),
        (" ?! ", "no words"),
        ("caf\udce9", "UTF-8"),
        ("go " * LONGEST_CHARACTERS, f"limit is {LONGEST_CHARACTERS}"),
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_a_refusal_names_the_words(text, named):
    with pytest.raises(NotUnderstoodError) as refusal:
        read_instruction(text)
    assert named in str(refusal.value)


def read_or_refused(text):
    with contextlib.suppress(NotUnderstoodError):
        instruction = read_instruction(text)
        assert instruction.steps[-1].do == "stop"
        assert all((step.do == "turn") == (step.side is not None) for step in instruction.steps)
        assert all(step.thing.words for step in instruction.steps if step.thing)
        assert echo(instruction)


VOCABULARY = [*sorted(words.GRAMMAR_WORDS), "door", "red", "one", "2", "metres", "lights", "Boots", "man", "#", '"']
PHRASES = ["go to", "stop", "turn left", "pass", "the door", "the lights", "it", "it is", "not", "and", ",", ".", "at"]


@pytest.mark.timeout(60)
@given(st.text())
def test_any_text_is_read_or_refused(text):
    read_or_refused(text)


@pytest.mark.timeout(60)
@settings(max_examples=300)
@given(st.lists(st.sampled_from(VOCABULARY) | st.sampled_from(PHRASES), max_size=14))
def test_any_jumble_of_its_own_words_is_read_or_refused(jumble):
    read_or_refused(" ".join(jumble))


@pytest.mark.timeout(60)
@pytest.mark.parametrize("piece", ["the door by ", "where the ", "not the one ", "a ", "'", "A. ", "it is ", "1,", "x"])
def test_the_longest_repetition_ends(piece):
    read_or_refused(("go to " + piece * LONGEST_CHARACTERS)[:LONGEST_CHARACTERS])


@pytest.mark.timeout(60)
@pytest.mark.parametrize("piece", ["you will ", "cart blocks the path and a ", "dogs walks "])
def test_the_longest_repetition_without_an_order_ends(piece):
    read_or_refused((piece * LONGEST_CHARACTERS)[:LONGEST_CHARACTERS])


@given(
    st.sampled_from(["go to", "Please stop by", "Take this box to", "find", "i want to go to", ""]),
    st.sampled_from(sorted(words.BASIC_COLOURS)),
    st.sampled_from(["harpsichord", "water tower", "tram stop", "car park", "sewing machine"]),
    st.sampled_from(["left", "right"]),
)
def test_any_noun_keeps_its_colour_and_side(order, colour, kind, side):
    thing = goal_of(f"{order} the {colour} {kind} on the {side}")
    assert thing == Thing(f"{colour} {kind}", kind, (colour,), side=side)
