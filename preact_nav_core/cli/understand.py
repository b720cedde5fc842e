"""`preact-nav understand`."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.cli.options import Pairs, Profile

if TYPE_CHECKING:
    from preact_nav_core.language.steps import Instruction
    from preact_nav_core.settings import Settings


def understand(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help="Goals, each in its own quotation marks.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each.")] = False,
    profile: Profile = "cpu",
    pairs: Pairs = None,
) -> None:
    """Show how each goal is read, without driving."""
    from preact_nav_core.language import NotUnderstoodError
    from preact_nav_core.settings import load_settings

    settings = load_settings(profile, pairs or ())
    read = _reader(settings)
    any_refused = False
    for text in texts:
        try:
            instruction = read(text)
        except NotUnderstoodError as refusal:
            any_refused = True
            _show_refusal(text, str(refusal), as_json=as_json)
        else:
            _show_reading(instruction, as_json=as_json)
    if any_refused and not as_json:
        raise typer.Exit(1)


def _reader(settings: "Settings") -> Callable[[str], "Instruction"]:
    """The one that a trip would use."""
    from preact_nav_core.language import read_instruction

    if settings.reasoner.backend != "openai":
        return read_instruction  # and the navigator need not be imported

    from preact_nav_core.assembly import load_reader, reads_by_vlm
    from preact_nav_core.vlm import load_chat

    return load_reader(settings, load_chat(settings) if reads_by_vlm(settings) else None)


def _show_refusal(text: str, reason: str, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"text": text, "understood": False, "reason": reason, "steps": []}), flush=True)
    else:
        print(f"preact-nav: {reason}", file=sys.stderr)


def _show_reading(instruction: "Instruction", *, as_json: bool) -> None:
    from preact_nav_core.language import echo
    from preact_nav_core.planning.abilities import checkable_part, inability

    followed = checkable_part(instruction)
    said, cannot = echo(followed), inability(followed)
    if not as_json:
        print(f"{said} {cannot}".rstrip(), flush=True)
        return
    fields = asdict(instruction)
    for step in fields["steps"]:
        step["target"] = step["thing"]["words"] if step["thing"] else None
    line = {"text": instruction.text, "understood": True, "reason": "", "echo": said, "cannot": cannot}
    print(json.dumps(line | fields), flush=True)
