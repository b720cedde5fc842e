"""A served VLM reads the goal. The server is a script on loopback."""

import json
from contextlib import contextmanager

import pytest
from loopback import answering
from typer.testing import CliRunner

from preact_nav_core.cli import app
from preact_nav_core.language.reader import read_instruction
from preact_nav_core.language.refusal import NotUnderstoodError
from preact_nav_core.language.steps import Relation, Step, Thing
from preact_nav_core.settings import Settings

GERMAN = "Bieg links ab und halte an einer roten Tür neben Aldi"
DOOR = {"words": "Red door", "kind": "door", "colours": ["red"], "is_any": True}
BY_ALDI = {"kind": "next_to", "others": [{"words": "aldi", "name": "Aldi"}]}


def reading(*steps, not_understood=""):
    return json.dumps({"not_understood": not_understood, "steps": steps})


@contextmanager
def server(reply, status=200):
    """Gives the settings, and the requests so far."""
    requests = []

    def answer(_, body):
        requests.append(json.loads(body))
        message = {"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]}
        return status, message, {"Content-Type": "application/json"}

    with answering(answer) as address:
        yield Settings().changed({"reasoner.backend": "openai", "reasoner.url": f"{address}/v1"}), requests


def test_the_reply_becomes_the_instruction():
    reply = reading({"do": "turn", "side": "left"}, {"do": "stop", "thing": DOOR | {"relations": [BY_ALDI]}})
    with server(reply) as (settings, requests):
        instruction = read_instruction(GERMAN, settings)
    by_aldi = Relation("next_to", (Thing("aldi", name="Aldi"),))
    door = Thing("red door", "door", ("red",), relations=(by_aldi,), is_any=True)
    assert instruction.steps == (Step("turn", side="left"), Step("stop", door))
    assert instruction.read_by == "vlm"
    assert GERMAN in json.dumps(requests[0]["messages"], ensure_ascii=False)
    assert "steps" in requests[0]["response_format"]["json_schema"]["schema"]["required"]


def test_the_models_refusal_stands_even_where_the_grammar_could_read_the_words():
    with server(reading(not_understood="usual bakery")) as (settings, _), pytest.raises(NotUnderstoodError) as refusal:
        read_instruction("go to the bakery", settings)
    assert '"usual bakery"' in str(refusal.value)


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("Gern!", "not the JSON"),
        (reading(), "last step is not a stop"),
        (reading({"do": "turn"}, {"do": "stop"}), "a turn has a side"),
        (reading({"do": "pass"}, {"do": "stop"}), "no thing"),
        (reading({"do": "go", "distance_m": -2.0}, {"do": "stop"}), "greater than 0"),
        (reading({"do": "stop", "thing": DOOR | {"relations": [BY_ALDI | {"kind": "between"}]}}), "takes 2"),
        (reading({"do": "stop", "thing": DOOR | {"name": "Lidl"}}), "not in the goal"),
    ],
)
def test_a_faulty_reply_is_not_driven_by(reply, fault):
    with server(reply) as (settings, _), pytest.raises(NotUnderstoodError, match=fault):
        read_instruction(GERMAN, settings)


def test_the_grammar_stands_in_for_a_failed_server_and_says_so(caplog):
    with server("", status=404) as (settings, _):
        instruction = read_instruction("go to the bakery", settings)
    assert (instruction.read_by, instruction.steps[0].thing.words) == ("grammar", "bakery")
    assert "The VLM could not read the goal" in caplog.text


@pytest.mark.parametrize(("mode", "calls"), [("grounded", 1), ("paper", 0)])
def test_understand_asks_the_server_only_if_a_trip_would(mode, calls):
    with server(reading({"do": "stop", "thing": DOOR})) as (settings, requests):
        pairs = ("reasoner.backend=openai", f"reasoner.url={settings.reasoner.url}", f"harness.mode={mode}")
        result = CliRunner().invoke(app, ["understand", "a red door", *(f"--set={pair}" for pair in pairs)])
    assert (result.exit_code, len(requests)) == (0, calls)
