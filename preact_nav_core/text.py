"""Text that comes from outside: from models, recordings and users' files."""

from typing import Any


def printable(text: str) -> str:
    """Without control codes, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` for `json.loads`, which alone keeps the last value of a repeated key."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f'"{key:.60}" is given twice')
        found[key] = value
    return found


def noun_of(kind: str) -> str:
    """In English, the last word says what a thing is: a "post box" is a box."""
    return kind.rpartition(" ")[2]
