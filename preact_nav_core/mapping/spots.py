"""Spots that the user has named. Those that are tied to the map or the earth are saved."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.geodesy import Anchor
from preact_nav_core.language import Instruction, NotUnderstoodError, Thing, read_instruction
from preact_nav_core.mapping.spots_file import damaged, read_spots, write_spots
from preact_nav_core.observation import Goal

_MOST_SPOTS = 1000


class Spot(NamedTuple):
    name: str
    anchors: tuple[Anchor, ...]


class Spots:
    """A name is read as a goal is, so "Dock", "the dock" and "go back to the dock" all mean one spot.

    While the file cannot be read, every use raises: nothing is written over it, and no name is taken for a thing.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self._unsaved: dict[str, tuple[Anchor, ...]] = {}  # in the odometry frame, and empty once that is lost

    def add(self, name: str, anchors: Sequence[Anchor], *, why_unsaved: str = "") -> str:
        """Returns the name as it is kept. A spot in the odometry frame comes with the reason why it is not saved."""
        name, saved = _as_kept(name), self.saved()
        if len(saved.keys() | self._unsaved.keys() | {name}) > _MOST_SPOTS:
            raise PreactError(f"There are {_MOST_SPOTS} named spots already. Use one of their names again.")
        if not why_unsaved:
            write_spots(self.file, saved | {name: tuple(anchors)})
            self._unsaved.pop(name, None)
        elif name in saved:  # it would come back at the next start, in its old place
            raise PreactError(f'"{name}" is a saved spot, and cannot be moved without a map or GPS. {why_unsaved}')
        else:
            self._unsaved[name] = tuple(anchors)
        return name

    def forget(self, name: str) -> bool:
        """Whether there was such a spot."""
        name, saved = _as_kept(name), self.saved()
        if name in saved:
            write_spots(self.file, {other: anchors for other, anchors in saved.items() if other != name})
        return self._unsaved.pop(name, None) is not None or name in saved

    def lose(self) -> None:
        """The odometry has jumped. The names stay, or the robot would search the street for anything like a dock."""
        self._unsaved = dict.fromkeys(self._unsaved, ())

    def find(self, goal: Goal) -> Spot | None:
        """For words that name one."""
        spots = self._unsaved | self.saved() if "text" in goal.kinds else {}
        instruction = _read(goal.text) if spots else None
        names = [thing.words for thing in _things(instruction) if thing.words in spots]
        if not (instruction and names):
            return None
        if not _only_thing(instruction) or goal.kinds != {"text"}:
            raise PreactError(f'"{names[0]}" is a named spot. Give it as a goal of its own, with nothing added.')
        if not spots[names[0]]:
            raise PreactError(f'The spot "{names[0]}" was lost when the odometry jumped. Go there, and name it again.')
        return Spot(names[0], spots[names[0]])

    def saved(self) -> dict[str, tuple[Anchor, ...]]:
        spots: dict[str, tuple[Anchor, ...]] = {}
        for written, anchors in read_spots(self.file):
            try:
                name = _as_kept(written)
            except PreactError as error:
                raise damaged(self.file, str(error).rstrip(".")) from error
            if name in spots:
                raise damaged(self.file, f'two are named "{name}"')
            spots[name] = anchors
        return spots


@lru_cache(maxsize=2 * _MOST_SPOTS)
def _as_kept(name: str) -> str:
    """It must read as itself, since that is how it comes back from the file."""
    kept = _words_of(name)
    if not kept or _words_of(kept) != kept:
        raise PreactError(f'{name[:80]!r} cannot be a name. Use plain words, such as "dock" or "loading bay 2".')
    return kept


def _words_of(name: str) -> str:
    instruction = _read(name)
    thing = instruction and _only_thing(instruction)
    return thing.words if thing else ""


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
