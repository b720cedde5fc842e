"""The families of goals in words alone. Each puts a goal on the way, with whatever could be taken for it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from numpy.random import Generator

from preact_nav_core.language.steps import Side
from preact_nav_core.worlds.sim.buildings import door
from preact_nav_core.worlds.sim.furniture import pick, shuffled
from preact_nav_core.worlds.sim.landmarks import Kind
from preact_nav_core.worlds.sim.sentences import Speaker
from preact_nav_core.worlds.sim.stock import House, Stock, Use
from preact_nav_core.worlds.sim.textures import COLOURS
from preact_nav_core.worlds.sim.town import Uses
from preact_nav_core.worlds.sim.way import Way

_NEAREST_M, _FARTHEST_M = 6.0, 45.0  # along the street
_ACROSS_M = (12.0, 35.0)
_ROUND_A_CORNER_M = (3.0, 22.0)
_NEXT_DOOR_M, _APART_M = 8.0, 12.0
_SHOP_SHARE, _ACROSS_SHARE, _TWIN_FIRST_SHARE = 0.35, 0.2, 0.7
_ORDINALS = ("first", "second", "third")
_SIDES: tuple[Side, Side] = ("left", "right")


class NoRoomError(Exception):
    """This way has too few lots for the goal."""


@dataclass(frozen=True, eq=False)
class Brief:
    text: str
    uses: Uses  # the goal first. For an absent goal, what is most like it.
    ways: tuple[Way, ...]  # that the words tell of, the last one past the goal
    stops: int = 0  # so many of the uses after the goal are to be visited before it
    absent: Use | None = None  # no more of its kind, and no shop of its name, may fill the town


@dataclass
class Author:
    """`form` chooses among a family's forms, and stays when a town has no room, so that none is favoured."""

    way: Way
    stock: Stock
    rng: Generator
    form: int
    is_shop: bool
    is_across: bool
    _drawn: list[Use] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._speaker = Speaker(self.stock, self.rng)
        self._own = self.way.own(_NEAREST_M, _FARTHEST_M)

    def plain(self) -> Brief:
        goal = self._new(is_shop=self.is_shop)
        decoys = [self._new(is_shop=self.is_shop)._replace(colour=goal.colour)]
        if not self.is_shop:
            decoys.insert(0, self._recoloured(goal))
        return self._order(self._speaker.the(goal), self._among(goal, *decoys))

    def name(self) -> Brief:
        if self.form % 3 == 0:
            lot, other = self._goal_and_twin(self._own)
            words = self._speaker.say("number", self.way.site.number_of(lot))
            return self._order(words, {lot: Use(House()), other: Use(House())})
        goal, twin = self._namesakes()
        return self._order(self._by_name(goal), self._among(goal, twin))

    def relation(self) -> Brief:
        forms = ("next_to", "after", "side", "next_to", "before", "across", "between", "opposite")
        relation = forms[self.form % len(forms)]
        goal, say = self._new(is_shop=self.is_shop), self._speaker.say
        if relation in ("side", "across"):
            # The twin is on the robot's own side, by the wall.
            while isinstance(goal.what, Kind) and goal.what.at_kerb:
                goal = self._new(is_shop=False)
            lot, twin = self._one(self.way.across(*_ACROSS_M)), self._one(self._own[:2])
            return self._order(say(relation, self._speaker.the(goal), self.way.kerb_side), {lot: goal, twin: goal})

        lot, twin = self._goal_and_twin(self._own)
        ahead_m = self.way.ahead_m(lot)
        earlier = self.way.own(max(ahead_m - _NEXT_DOOR_M, 2.0), ahead_m - 1)
        later = self.way.own(ahead_m + 1, ahead_m + _NEXT_DOOR_M)
        rows = {
            "next_to": [earlier + later],
            "after": [earlier],
            "before": [later],
            "between": [earlier, later],
            "opposite": [self.way.across(ahead_m - 3, ahead_m + 3)],
        }[relation]
        others = {self._one(row): self._new(is_shop=relation == "opposite" or self._chance(0.6)) for row in rows}
        if any(self._apart_m(twin, other) < _APART_M for other in others):
            raise NoRoomError
        words = say(relation, *map(self._speaker.the, (goal, *others.values())))
        return self._order(words, {lot: goal, twin: goal} | others)

    def ordinal(self) -> Brief:
        index = (1, 2, 1, 1, 2, 0, 1)[self.form % 7]
        if self.form % 4 == 0:
            use, lots = Use(House()), self._first_houses()
        else:
            use, lots = self._new(is_shop=self.is_shop), sorted(self._some(self._own, 3), key=self.way.ahead_m)
        at_kerb = isinstance(use.what, Kind) and use.what.at_kerb
        side, thing = self.way.kerb_side if at_kerb else self.way.wall_side, self._speaker.thing(use)
        words = self._speaker.say("ordinal", nth=_ORDINALS[index], thing=thing, side=side)
        if isinstance(use.what, House) and side not in words:
            words += f" on the {side}"  # there are doors on both
        return self._order(words, dict.fromkeys([lots[index], *lots], use))

    def negation(self) -> Brief:
        speaker = self._speaker
        match self.form % 5:
            case 0 | 3:
                goal = self._new(is_shop=False)
                other = self._recoloured(goal)
                return self._order(
                    speaker.say("not_colour", speaker.kind(goal), other.colour), self._among(goal, other)
                )
            case 1:
                goal, other = self._new(is_shop=self.is_shop), self._new(is_shop=self.is_shop)
                text = speaker.say("instead", speaker.the(goal), speaker.the(other))
                return Brief(text, self._among(goal, other), (self.way,))
            case 2:
                goal, other = self._namesakes()
                return self._order(speaker.say("not_name", speaker.kind(goal), other.name), self._among(goal, other))
        goal, other = self._new(is_shop=False), self._new(is_shop=True)
        lot, twin = self._goal_and_twin(self._own)
        beside = self._one([each for each in self._own if 0 < self._apart_m(each, twin) < _NEXT_DOOR_M])
        if self._apart_m(beside, lot) < _APART_M:
            raise NoRoomError
        words = speaker.say("not_next_to", speaker.the(goal), speaker.the(other))
        return self._order(words, {lot: goal, twin: goal, beside: other})

    def route(self) -> Brief:
        phrasing = ("turn", "turn_at", "second_turn", "turn", "turn_at")[self.form % 5]
        junctions_m, side = self.way.junctions_m(), _SIDES[self.form // 5 % 2]
        if len(junctions_m) <= (index := int(phrasing == "second_turn")):
            raise NoRoomError
        junction_m, goal = junctions_m[index], self._new(is_shop=self.is_shop)
        onward = self.way.turned(junction_m, side)
        uses = {self._one(onward.own(*_ROUND_A_CORNER_M)): goal}
        # A twin waits down each wrong way.
        uses[self._one(self.way.own(junction_m, junction_m + 30))] = goal
        for wrong in (self.way.turned(each_m, each) for each_m in junctions_m for each in _SIDES):
            if wrong.pose != onward.pose:
                uses[self._one(wrong.own(*_ROUND_A_CORNER_M))] = goal
        corner = self._new(is_shop=True)
        if phrasing == "turn_at":
            uses[self._one(self.way.own(_NEAREST_M, junction_m)[-1:])] = corner
        the = self._speaker.the
        return Brief(
            self._speaker.say(phrasing, side=side, corner=the(corner), thing=the(goal)), uses, (self.way, onward)
        )

    def stops(self) -> Brief:
        """One time in three, the way to the first stop leads past the second."""
        first, goal = self._new(is_shop=self._chance(_SHOP_SHARE)), self._new(is_shop=self.is_shop)
        lots = sorted(self._some(self._own, 2), key=self.way.ahead_m, reverse=self.form % 3 > 0)
        text = self._speaker.say("stops", self._speaker.the(first), self._speaker.the(goal))
        return Brief(text, {lots[0]: goal, lots[1]: first}, (self.way,), stops=1)

    def absent(self) -> Brief:
        speaker, goal = self._speaker, self._new(is_shop=self.is_shop)
        other = self._new(is_shop=self.is_shop)._replace(colour=goal.colour)
        match self.form % 4:
            case 0:
                words, decoys = speaker.the(goal), [other, self._new(is_shop=self.is_shop)]
            case 1:
                goal = self._new(is_shop=False)
                words, decoys = speaker.the(goal), [self._recoloured(goal), other]
            case 2:
                goal, twin = self._namesakes()
                words, decoys = self._by_name(goal), [twin, other]
            case _:
                words, decoys = speaker.say("next_to", speaker.the(other), speaker.the(goal)), [other, other]
        uses = dict(zip(self._some(self._own, 2), decoys, strict=True))
        return Brief(speaker.say("order", words), uses, (self.way,), absent=goal)

    def _order(self, words: str, uses: Uses) -> Brief:
        return Brief(self._speaker.say("order", words), uses, (self.way,))

    def _by_name(self, shop: Use) -> str:
        return self._speaker.say("name", name=shop.name, trade=self._speaker.kind(shop))

    def _new(self, *, is_shop: bool) -> Use:
        """Of another kind or trade than any before it."""
        choices: Sequence[Use] = [Use(what) for what in (self.stock.trades if is_shop else self.stock.kinds)]
        self._drawn.append(self._one([each for each in choices if each not in self._drawn]))
        return self._drawn[-1]._replace(colour=pick(self.rng, list(COLOURS)))

    def _recoloured(self, use: Use) -> Use:
        return use._replace(colour=pick(self.rng, [colour for colour in COLOURS if colour != use.colour]))

    def _namesakes(self) -> tuple[Use, Use]:
        """Two shops that differ only in name."""
        shop, (first, second) = self._new(is_shop=True), self._some(self.stock.names, 2)
        return shop._replace(name=first), shop._replace(name=second)

    def _first_houses(self) -> list[int]:
        """The first door is well ahead, and the one before it behind, so that nobody would count otherwise."""
        way = self.way
        lots, behind = way.own(0.0, _FARTHEST_M), way.own(-_NEXT_DOOR_M, 0.0)
        doors = [door(way.site.lots[lot], is_shop=False) for lot in behind + lots]
        if len(lots) < len(_ORDINALS) or any(-2 < way.pose.to_local(each.origin_m)[1] < 3 for each in doors):
            raise NoRoomError
        return lots[: len(_ORDINALS)]

    def _among(self, goal: Use, *decoys: Use) -> Uses:
        lot, twin = self._goal_and_twin(self.way.across(*_ACROSS_M) if self.is_across else self._own)
        others = self._some([each for each in self._own if each not in (lot, twin)], len(decoys) - 1)
        return dict(zip((lot, twin, *others), (goal, *decoys), strict=True))

    def _goal_and_twin(self, lots: list[int]) -> tuple[int, int]:
        """Most often the twin is met first."""
        lot = self._one(lots)
        farthest_m = self.way.ahead_m(lot) if self._chance(_TWIN_FIRST_SHARE) else math.inf
        return lot, self._one([each for each in self._own if each != lot and self.way.ahead_m(each) < farthest_m])

    def _apart_m(self, lot: int, other: int) -> float:
        return abs(self.way.ahead_m(lot) - self.way.ahead_m(other))

    def _chance(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def _one[T](self, choices: Sequence[T]) -> T:
        return self._some(choices, 1)[0]

    def _some[T](self, choices: Sequence[T], count: int) -> list[T]:
        if len(choices) < count:
            raise NoRoomError
        return shuffled(self.rng, choices)[:count]


def briefer(family: str, stock: Stock, rng: Generator) -> Callable[[Way], Brief]:
    """It may be given one way after another, until one has room."""
    form, is_shop, is_across = int(rng.integers(840)), rng.random() < _SHOP_SHARE, rng.random() < _ACROSS_SHARE

    def brief(way: Way) -> Brief:
        written: Brief = getattr(Author(way, stock, rng, form, bool(is_shop), bool(is_across)), family)()
        return written

    return brief
