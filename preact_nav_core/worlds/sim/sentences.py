"""How a goal is put into words. The last third of each list is held out of development."""

from numpy.random import Generator

from preact_nav_core.worlds.sim.furniture import pick
from preact_nav_core.worlds.sim.landmarks import Kind
from preact_nav_core.worlds.sim.stock import Stock, Use
from preact_nav_core.worlds.sim.town import Place
from preact_nav_core.worlds.sim.trades import Trade

_PHRASINGS = {
    "order": (
        "Go to {0}.",
        "Find {0} and stop in front of it.",
        "Take this parcel to {0}.",
        "Please wait for me at {0}.",
        "Follow the sidewalk until you reach {0}.",
        "{0}",
        "Can you make your way to {0}?",
        "Drop this off at {0}, please.",
        "I need you to drive down to {0}.",
    ),
    "landmark_view": (
        "{Thing} stands on the sidewalk {where}.",
        "The destination is {thing} {where}, on a paved footpath.",
        "You can see {thing} on the pavement {where}.",
    ),
    "shop_view": (
        "{Thing} with {colour} sign and large display windows.",
        "The destination is {thing} on the ground floor of {building}, with a signboard by its door.",
        "Up ahead is {thing} that has {colour} shopfront.",
    ),
    "name": ("{name}", "{name} {trade}", "the {trade} called {name}", "the shop called {name}",
             "the {trade} with {name} written on the front", "the {trade} whose sign says {name}"),
    "number": ("number {0}", "house number {0}", "the building at no. {0}"),
    "next_to": ("{0} next to {1}", "{0} near {1}", "{0} right by {1}"),
    "opposite": ("{0} opposite {1}", "{0} across from {1}", "{0} directly across the road from {1}"),
    "after": ("{0} after {1}", "{0} just past {1}", "{0} a little further on than {1}"),
    "before": ("{0} before {1}", "{0} just before {1}", "{0} that you reach shortly before you get to {1}"),
    "between": ("{0} between {1} and {2}", "{0} that is between {1} and {2}",
                "{0} with {1} on one side of it and {2} on the other"),
    "across": ("{0} across the street", "{0} on the other side of the road", "{0} on the far side of the street"),
    "side": ("{0} on the {1}", "{0} on your {1}", "{0} over to your {1}"),
    "ordinal": ("the {nth} {thing}", "the {nth} {thing} on the {side}",
                "the {nth} {thing} you come to on your {side}-hand side"),
    "not_colour": ("the {0} that is not {1}", "the {0}, but not the {1} one", "the {0} in a colour other than {1}"),
    "not_name": ("the {0} that is not {1}", "the {0}, not {1}", "the {0} that isn't called {1}"),
    "not_next_to": ("{0} that is not next to {1}", "{0} that is not near {1}", "{0} that's not close to {1}"),
    "instead": ("Don't go to {1}, go to {0}.", "Go to {0}, not {1}.", "Skip {1} and head to {0} instead."),
    "turn": (
        "Turn {side} at the junction and stop at {thing}.",
        "Take the next {side}, then go to {thing}.",
        "Make a {side} at the next intersection and carry on to {thing}.",
    ),
    "second_turn": (
        "Take the second {side} and stop at {thing}.",
        "Turn {side} at the second intersection, then go to {thing}.",
        "Skip the first turning, take the {side} after that, and pull up at {thing}.",
    ),
    "turn_at": (
        "Turn {side} at {corner} and stop at {thing}.",
        "Go to {corner}, turn {side}, and stop at {thing}.",
        "Head as far as {corner}, take a {side} there, and keep going until you reach {thing}.",
    ),
    "stops": ("First go to {0}, then to {1}.", "Go to {0} and then to {1}.",
              "Stop by {0} first, then carry on to {1}."),
}  # fmt: skip


class Speaker:
    def __init__(self, stock: Stock, rng: Generator) -> None:
        self._is_held_out, self._rng = stock.is_held_out, rng

    def say(self, phrasing: str, *parts: object, **named: object) -> str:
        choices = _PHRASINGS[phrasing]
        split = len(choices) * 2 // 3
        return pick(self._rng, choices[split:] if self._is_held_out else choices[:split]).format(*parts, **named)

    def kind(self, use: Use) -> str:
        """With no colour."""
        if isinstance(use.what, Kind):
            return pick(self._rng, use.what.names)
        return use.what.name if isinstance(use.what, Trade) else "door"

    def thing(self, use: Use) -> str:
        return f"{use.colour} {self.kind(use)}" if isinstance(use.what, Kind) else self.kind(use)

    def the(self, use: Use) -> str:
        return f"the {self.thing(use)}"

    def describe(self, place: Place) -> str:
        """An order, or a description of the view at the destination."""
        use, thing = place.use, self.thing(place.use)
        if self._rng.random() >= 0.3:
            return self.say("order", f"the {thing}")
        building, thing = _a(f"{place.lot.material} building"), _a(thing)
        at_kerb = isinstance(use.what, Kind) and use.what.at_kerb
        return self.say(
            "shop_view" if isinstance(use.what, Trade) else "landmark_view",
            thing=thing,
            Thing="A" + thing[1:],
            colour=_a(use.colour),
            building=building,
            where="at the edge of the road" if at_kerb else f"in front of {building}",
        )


def _a(words: str) -> str:
    return f"an {words}" if words[0] in "aeiou" else f"a {words}"
