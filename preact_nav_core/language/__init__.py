"""A sentence becomes an Instruction, once per goal."""

from preact_nav_core.language.instruction import Instruction, read_instruction

__all__ = ["Instruction", "read_instruction"]
