"""Spots that the user has named, in the odometry frame."""

from collections.abc import Iterator

from preact_nav_core.errors import PreactError
from preact_nav_core.language import Instruction, NotUnderstoodError, Thing, read_instruction
from preact_nav_core.observation import Goal

_MOST_SPOTS = 1000


class Spots:
    """A name is read as a goal is, so "Dock", "the dock" and "go back to the dock" all mean one spot."""

    def __init__(self) -> None:
        self._positions_m: dict[str, tuple[float, float] | None] = {}  # None once it is lost

    def add(self, name: str, position_m: tuple[float, float]) -> str:
        """Returns the name as it is kept."""
        instruction = _read(name)
        thing = instruction and _only_thing(instruction)
        if not thing:
            raise PreactError(f'{name[:80]!r} cannot be a name. Use plain words, such as "dock" or "loading bay 2".')
        if thing.words not in self._positions_m and len(self._positions_m) >= _MOST_SPOTS:
            raise PreactError(f"There are {_MOST_SPOTS} named spots already. Use one of their names again.")
        self._positions_m[thing.words] = position_m
        return thing.words

    def lose(self) -> None:
        """The names stay, or the robot would search the street for anything that looks like a dock."""
        self._positions_m = dict.fromkeys(self._positions_m)

    def resolve(self, goal: Goal) -> tuple[Goal, str]:
        """A position and the spot's name, for words that name one. Any other goal comes back as it is, with ""."""
        instruction = _read(goal.text) if self._positions_m else None
        names = [thing.words for thing in _things(instruction) if thing.words in self._positions_m]
        if not (instruction and names):
            return goal, ""
        if not _only_thing(instruction) or goal.kinds != {"text"}:
            raise PreactError(f'"{names[0]}" is a named spot. Give it as a goal of its own, with nothing added.')
        position_m = self._positions_m[names[0]]
        if position_m is None:
            raise PreactError(f'The spot "{names[0]}" was lost when the odometry jumped. Go there, and name it again.')
        return Goal(position_m=position_m), names[0]


def _read(text: str) -> Instruction | None:
    try:
        return read_instruction(text)
    except NotUnderstoodError:
        return None


def _only_thing(instruction: Instruction) -> Thing | None:
    """If it is one stop at one thing, with no word on where that stands."""
    step, *later = instruction.steps
    thing = step.thing
    if later or thing is None or step.where != "at" or step.beside or step.offset_m or step.distance_m:
        return None
    is_placed = thing.side or thing.ordinal or thing.relations or thing.across_street is not None
    return None if is_placed or thing.exclusions else thing


def _things(instruction: Instruction | None) -> Iterator[Thing]:
    for step in instruction.steps if instruction else ():
        if step.thing:
            yield step.thing
            yield from (other for relation in step.thing.relations for other in relation.others)
