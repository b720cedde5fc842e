"""What a town is filled from. A third of the kinds, trades and names are held out of development."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from preact_nav_core.worlds.sim.landmarks import HELD_OUT_KINDS, KINDS, Kind
from preact_nav_core.worlds.sim.trades import HELD_OUT_NAMES, HELD_OUT_TRADES, NAMES, TRADES, Trade


@dataclass(frozen=True)
class House:
    """Nothing stands before it, and its door is the place."""


class Use(NamedTuple):
    """What a lot holds."""

    what: Kind | Trade | House
    colour: str = ""
    name: str = ""  # on a shop's signs

    @property
    def words(self) -> str:
        match self.what:
            case Kind(names=names):
                return f"{self.colour} {names[0]}"
            case Trade(name=trade):
                return f"{self.colour} {trade} {self.name}"
            case House():
                return "door"


@dataclass(frozen=True)
class Stock:
    """Sentences speak of `kinds`, `trades` and `names`. The others only fill the town."""

    is_held_out: bool
    kinds: tuple[Kind, ...]
    trades: tuple[Trade, ...]
    names: tuple[str, ...]
    other_kinds: tuple[Kind, ...] = ()
    other_trades: tuple[Trade, ...] = ()
    other_names: tuple[str, ...] = ()

    @property
    def all_kinds(self) -> tuple[Kind, ...]:
        return self.kinds + self.other_kinds

    @property
    def all_names(self) -> tuple[str, ...]:
        return self.names + self.other_names

    def without(self, absent: Use) -> "Stock":
        return replace(
            self,
            kinds=tuple(kind for kind in self.kinds if kind != absent.what),
            trades=tuple(trade for trade in self.trades if trade != absent.what),
            names=tuple(name for name in self.names if name != absent.name),
        )


DEVELOPMENT = Stock(False, KINDS, TRADES, NAMES)
HELD_OUT = Stock(True, HELD_OUT_KINDS, HELD_OUT_TRADES, HELD_OUT_NAMES, KINDS, TRADES, NAMES)
