import json

from typer.testing import CliRunner

from preact_nav_core.cli import app

ROUTE = "Turn right at the bank and pull up behind the black SUV"
CHOICE = "go to the bank or the bakery"


def test_json_has_a_line_for_each_sentence_and_exits_0():
    result = CliRunner().invoke(app, ["understand", ROUTE, CHOICE, "go 2 m", "", "--json"])
    route, choice, distance, empty = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 0
    assert route["understood"]
    assert [(step["do"], step["side"], step["target"]) for step in route["steps"]] == [
        ("turn", "right", "bank"),
        ("stop", None, "black suv"),
    ]
    assert (choice["understood"], choice["steps"]) == (False, [])
    assert "or the bakery" in choice["reason"]
    assert [(step["do"], step["target"]) for step in distance["steps"]] == [("go", None), ("stop", None)]
    assert not empty["understood"]


def test_a_refusal_goes_to_standard_error_and_fails_the_command():
    result = CliRunner().invoke(app, ["understand", CHOICE, ROUTE])
    assert result.exit_code == 1
    assert result.stdout.startswith("Turn right at the bank, then stop behind the black suv. The robot cannot choose")
    assert "or the bakery" in result.stderr


def test_doors_are_counted_without_a_verb_and_a_bare_turn_asks_for_a_place():
    result = CliRunner().invoke(app, ["understand", "two doors past the bank", "take the second left"])
    assert result.stdout.startswith("Stop at the second door after the bank.")
    assert "does not say where to stop after" in result.stdout
