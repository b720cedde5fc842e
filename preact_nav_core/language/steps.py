"""What a goal's words ask for: steps in order, each with its thing."""

from dataclasses import dataclass
from typing import Literal

Side = Literal["left", "right"]
# Seen by a robot that comes along the street. `before` is nearer along it, and `after` is farther.
RelationKind = Literal["next_to", "opposite", "behind", "in_front_of", "between", "before", "after"]
Do = Literal["turn", "pass", "go", "stop"]
Where = Literal["at", "before", "after", "behind", "in_front_of", "opposite", "between"]  # it and its neighbour

LAST = -1  # as an ordinal


@dataclass(frozen=True)
class Relation:
    kind: RelationKind
    others: tuple["Thing", ...]  # two for `between`, else one
    negated: bool = False
    side: Side | None = None  # of `next_to`: "to the left of", for someone who faces the other thing


@dataclass(frozen=True)
class Thing:
    words: str  # its own, without the verb or where it stands: "black suv"
    kind: str = ""  # the same without attributes, name or number: "suv". Empty if only a name is given.
    colours: tuple[str, ...] = ()  # basic colour terms
    attributes: tuple[str, ...] = ()  # whatever else it looks like: "tall", "with a striped awning"
    name: str = ""  # to be read on a sign
    number: str = ""  # on a door
    side: Side | None = None
    across_street: bool | None = None  # False: on the robot's own side
    ordinal: int | None = None  # counted from where the step begins: 1 is the next, and `LAST` the farthest
    relations: tuple[Relation, ...] = ()
    exclusions: tuple["Thing", ...] = ()  # what it must not be: another colour, kind or name
    is_junction: bool = False  # a corner, an intersection, or the lights at one: found in the costmap
    owner: str = ""  # "my", "my friend's": no camera can check it
    is_any: bool = False  # any one of its kind will do: "a bench", "the nearest". Not what a view describes.


@dataclass(frozen=True)
class Step:
    """`turn` at the thing, or else at the next junction. `pass` the thing. `go` as far as the distance or the thing."""

    do: Do
    thing: Thing | None = None
    side: Side | None = None  # of a turn
    distance_m: float | None = None
    where: Where = "at"  # the robot's place beside the thing
    offset_m: float | None = None  # how far `before` or `after` the thing
    beside: Side | None = None  # "to the left of" the thing, for someone who faces it
    turn_round_first: bool = False  # a U-turn comes before this step


@dataclass(frozen=True)
class Instruction:
    text: str
    steps: tuple[Step, ...]  # the last is a `stop`
    is_view: bool = False  # it describes what is seen from the goal, as UrbanNav does
    unused: tuple[str, ...] = ()  # remarks and hints that are in no step, to be shown to the user
    read_by: Literal["grammar", "vlm"] = "grammar"
