"""A sentence becomes an Instruction, once per goal."""

from preact_nav_core.language.echo import echo, echo_step, echo_thing
from preact_nav_core.language.reader import read_instruction
from preact_nav_core.language.refusal import NotUnderstoodError
from preact_nav_core.language.steps import Instruction, Relation, Step, Thing

__all__ = [
    "Instruction",
    "NotUnderstoodError",
    "Relation",
    "Step",
    "Thing",
    "echo",
    "echo_step",
    "echo_thing",
    "read_instruction",
]
