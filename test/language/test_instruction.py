import pytest
from hypothesis import given
from hypothesis import strategies as st

from preact_nav_core.language import read_instruction


@pytest.mark.parametrize(
    ("sentence", "subject", "thing"),
    [
        ("Go to the red door beside the bakery.", "red door", "door"),
        ("  THE  Fountain ", "fountain", "fountain"),
        ("A grocery with green signage is situated on the left.", "grocery with green signage", "grocery"),
        ("Bring it to the grey gate, then wait.", "grey gate", "gate"),
        ("the bench next to the church", "bench", "bench"),
    ],
)
def test_the_subject_is_what_to_find_and_not_where_it_stands(sentence, subject, thing):
    assert read_instruction(sentence)[:2] == (subject, thing)


@given(st.text(min_size=1).filter(str.strip))
def test_any_sentence_has_a_subject_that_no_recolouring_repeats(sentence):
    instruction = read_instruction(sentence)
    assert instruction.subject
    assert instruction.thing
    assert instruction.subject not in instruction.recoloured
