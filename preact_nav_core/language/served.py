"""A served VLM reads the goal, in any language. Its reply is held to a schema, and checked."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from preact_nav_core.language.refusal import not_understood
from preact_nav_core.language.steps import LAST, Do, Instruction, Relation, RelationKind, Side, Step, Thing, Where
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import Chat, ChatError
from preact_nav_core.vlm.replies import parse, schema_of
from preact_nav_core.vlm.templates import Templates

_Colour = Literal["red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "grey"]
# A step takes about 150 tokens, and about 30 characters to say. `reasoner.max_tokens` is sized for a review.
_LEAST_TOKENS = 768
_TOKENS_PER_CHARACTER = 5


# These classes have no docstrings, which would go into the schema. It does not recurse, as some servers cannot.
class _Looks(BaseModel):
    words: str = Field(min_length=1)
    kind: str = ""
    colours: list[_Colour] = []
    attributes: list[str] = []
    name: str = ""
    number: str = ""
    owner: str = ""
    side: Side | None = None
    across_street: bool | None = None
    ordinal: int | None = Field(default=None, ge=LAST, le=99)
    is_junction: bool = False
    is_any: bool = False

    def thing(self, relations: tuple[Relation, ...] = (), exclusions: tuple[Thing, ...] = ()) -> Thing:
        return Thing(
            words=self.words.strip().lower(),
            kind=self.kind.strip().lower(),
            colours=tuple(self.colours),
            attributes=tuple(self.attributes),
            name=self.name.strip(),
            number=self.number.strip().upper(),
            side=self.side,
            across_street=self.across_street,
            ordinal=self.ordinal or None,
            relations=relations,
            exclusions=exclusions,
            is_junction=self.is_junction,
            owner=self.owner,
            is_any=self.is_any,
        )


class _Relation(BaseModel):
    kind: RelationKind
    others: list[_Looks]
    negated: bool = False
    side: Side | None = None

    @model_validator(mode="after")
    def _has_its_things(self) -> Self:
        wanted = 2 if self.kind == "between" else 1
        if len(self.others) != wanted:
            raise ValueError(f"{self.kind} takes {wanted} other things, not {len(self.others)}")
        return self

    def relation(self) -> Relation:
        return Relation(self.kind, tuple(other.thing() for other in self.others), self.negated, self.side)


class _Thing(_Looks):
    relations: list[_Relation] = []
    exclusions: list[_Looks] = []

    def placed(self) -> Thing:
        relations = tuple(each.relation() for each in self.relations)
        return self.thing(relations, tuple(each.thing() for each in self.exclusions))

    def names(self) -> list[str]:
        others = [other for relation in self.relations for other in relation.others]
        return [each.name for each in (self, *others, *self.exclusions)]


class _Step(BaseModel):
    do: Do
    thing: _Thing | None = None
    side: Side | None = None
    distance_m: float | None = Field(default=None, gt=0)
    where: Where = "at"
    offset_m: float | None = Field(default=None, gt=0)
    beside: Side | None = None
    turn_round_first: bool = False

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.do == "turn") != (self.side is not None):
            raise ValueError("a turn has a side, and no other step has")
        if self.do != "go" and self.distance_m:
            raise ValueError("only go has a distance")
        if self.do in ("pass", "go") and self.thing is None and self.distance_m is None:
            raise ValueError(f"{self.do} has no thing and no distance")
        return self

    def step(self) -> Step:
        return Step(thing=self.thing.placed() if self.thing else None, **self.model_dump(exclude={"thing"}))


class _Reading(BaseModel):
    not_understood: str
    steps: list[_Step]
    is_view: bool = False
    unused: list[str] = []

    @model_validator(mode="after")
    def _ends_in_a_stop(self) -> Self:
        if not self.not_understood.strip() and not (self.steps and self.steps[-1].do == "stop"):
            raise ValueError("the last step is not a stop")
        return self


def read_by_vlm(text: str, chat: Chat, settings: Settings) -> Instruction:
    """Raises `ChatError` if the server gives no valid reading."""
    templates = Templates(Path(__file__).parent / "prompts", settings.reasoner.prompts_dir)
    max_tokens = max(settings.reasoner.max_tokens, _LEAST_TOKENS + _TOKENS_PER_CHARACTER * len(text))
    reply = chat.complete([templates.render("read_goal", goal=text)], schema_of(_Reading), max_tokens)
    reading = parse(reply.text, _Reading)
    if reading.not_understood.strip():
        raise not_understood(reading.not_understood.strip())
    _check_names(reading, text)
    steps = tuple(each.step() for each in reading.steps)
    return Instruction(text, steps, reading.is_view, tuple(reading.unused), read_by="vlm")


def _check_names(reading: _Reading, text: str) -> None:
    """A name is to be read on a sign, so it may be neither made up nor translated."""
    for step in reading.steps:
        for name in step.thing.names() if step.thing else ():
            if _letters(name) not in _letters(text):
                raise ChatError("unreadable", f"The reply has the name {name!r}, which is not in the goal.")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
