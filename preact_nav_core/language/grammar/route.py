"""Builds the steps. People count junctions from their last turn, and a step counts from where it begins."""

from dataclasses import replace

from preact_nav_core.language.grammar.meaning import another, merged, related, without
from preact_nav_core.language.grammar.places import Place, joined
from preact_nav_core.language.steps import LAST, Do, Relation, Side, Step, Thing

NEXT_JUNCTION = Thing("junction", "junction", ordinal=1, is_junction=True)
THIS_JUNCTION = replace(NEXT_JUNCTION, ordinal=None)  # the one that the last order went to, or else the next


class Route:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.turning_round = False
        self.crossing_first = False
        self.is_adrift = False  # the last move was "go straight on", to nowhere
        self.vague_at: int | None = None  # the token at which "halfway down" or "across the road" was all that was said
        self.shunned: list[Thing] = []  # "do not go to ..."
        self._passed = 0  # junctions since the last turn

    @property
    def last(self) -> Step | None:
        return self.steps[-1] if self.steps else None

    @property
    def heading_for(self) -> Thing | None:
        """The thing that the last order went to, at which the next may turn or stop."""
        last = self.last
        if last is None or last.thing is None or self.turning_round:
            return None
        return last.thing if last.do == "go" or (last.do == "stop" and last.thing.is_junction) else None

    @property
    def is_directions(self) -> bool:
        """It leads by junctions, and such directions come with hints that no step needs."""
        return any(step.do == "turn" or (step.thing and step.thing.is_junction) for step in self.steps)

    @property
    def leads_nowhere(self) -> bool:
        last = self.last
        if last is None:
            return not self.turning_round or self.is_adrift or self.crossing_first
        passes_the_stop = last.do == "pass" and any(step.do == "stop" for step in self.steps)
        return passes_the_stop or self.crossing_first or (self.is_adrift and self.steps != [Step("stop")])

    def advance(self, distance_m: float) -> None:
        self._add(Step("go", distance_m=distance_m))

    def go(self, place: Place) -> None:
        earlier = self.heading_for
        are_two_things = earlier and not earlier.is_junction and not place.thing.is_junction
        if earlier and are_two_things and not _is_same(earlier, place.thing, "go") and not self.is_directions:
            self.steps[-1] = replace(self.steps[-1], do="stop")  # "go to the bank, then to the bakery"
        self._add_at("go", place)

    def pass_by(self, thing: Thing) -> None:
        self._add_at("pass", Place(thing))
        step = self.steps[-1]
        if step.thing and step.thing.is_junction:
            self._passed += (step.thing.ordinal or 1) + step.thing.words.startswith("double")

    def be_past(self, thing: Thing) -> None:
        """As "after the bank" asks. It may have been passed already."""
        last = self.last.thing if self.last and self.last.do == "pass" else None
        same_junction = last and last.is_junction and thing.is_junction and thing.ordinal in (None, LAST, self._passed)
        if not same_junction and not (last and last.words == thing.words and not thing.ordinal):
            self.pass_by(thing)

    def pass_on_the_way(self, thing: Thing) -> None:
        self.steps.insert(len(self.steps) - 1, Step("pass", thing))

    def turn(self, side: Side, place: Place | None) -> None:
        ahead = self.heading_for
        if place and ahead and ahead.is_junction and not place.thing.is_junction:
            place = Place(related(replace(ahead, ordinal=None), place.as_relation()))
        if place:
            self._add_at("turn", place)
        elif self.heading_for:
            self.steps[-1] = replace(self.steps[-1], do="turn")
        else:
            self._add(Step("turn"))
        self.steps[-1] = replace(self.steps[-1], side=side)
        self._passed = 0
        self._anchor()

    def stop(self, place: Place | None) -> None:
        if place:
            ahead = self.heading_for
            if ahead and self.steps[-1].where == "before" and not place.thing.is_junction:
                place = replace(place, thing=related(place.thing, Relation("before", (ahead,))))
            if ahead and ahead.is_junction and _is_before_a_junction(place.thing):
                self.steps.pop()  # it would be driven past on the way
            self._add_at("stop", place)
        elif self.heading_for:
            self.steps[-1] = replace(self.steps[-1], do="stop")
            self._anchor()
        elif not self.last or self.last.do != "stop" or self.turning_round:
            self._add(Step("stop"))

    def narrow(self, place: Place) -> None:
        """As in "stop after the lights. Your destination is the bank", which has one stop."""
        last = self.steps[-1]
        if last.thing and not _is_same(last.thing, place.thing, "stop") and not place.thing.is_junction:
            both = joined([place, Place(last.thing, last.where, last.offset_m, last.beside, is_marked=True)])
            self.steps[-1] = replace(
                last, thing=both.thing, where=both.where, offset_m=both.offset_m, beside=both.beside
            )
        else:
            self.stop(place)

    def describe_last(self, thing: Thing) -> None:
        self.steps[-1] = replace(self.steps[-1], thing=thing)

    def finished(self) -> tuple[Step, ...]:
        self.stop(None)
        return tuple(self._with_exclusions(step) for step in self.steps)

    def _with_exclusions(self, step: Step) -> Step:
        thing = step.thing
        if thing is None or step.do != "stop":
            return step
        for other in self.shunned:
            if other.ordinal == thing.ordinal == 1 and other.kind == thing.kind:
                thing = replace(thing, ordinal=2)  # "skip the first, take the next"
            thing = without(thing, another(thing, other))
        return replace(step, thing=thing)

    def _add_at(self, do: Do, place: Place) -> None:
        thing = place.thing
        earlier = self.heading_for or (self.last.thing if self.last and self.last.do == do == "stop" else None)
        if self.last and self.last.do == "pass" and self.last.thing is thing and not thing.is_junction:
            earlier = thing  # "pass the bank and stop just after it"
        if earlier and _is_same(earlier, thing, do):
            self.turning_round = self.steps.pop().turn_round_first
            thing = _both(earlier, thing)
        else:
            if earlier and earlier.is_junction and thing.is_junction and self.heading_for:
                self.steps[-1] = replace(self.steps[-1], do="pass")
                self._passed += earlier.ordinal or 1
            thing = self._recounted(thing)
        if self.crossing_first and not thing.is_junction and do in ("go", "stop"):
            thing = replace(thing, across_street=True)
            self.crossing_first = False
        self._add(Step(do, thing, where=place.where, offset_m=place.offset_m, beside=place.beside))

    def _add(self, step: Step) -> None:
        if self.crossing_first:  # it was the street ahead, then
            self.crossing_first = False
            self.pass_by(THIS_JUNCTION)
        last = self.last
        if last and last.do == "stop" and last.thing is None and step.do == "stop":
            self.turning_round |= self.steps.pop().turn_round_first  # "stop and park by the bench"
        elif last and last.do == "go" and last.thing and not last.thing.is_junction and self.turning_round:
            self.steps[-1] = replace(last, do="stop")
        self.steps.append(replace(step, turn_round_first=self.turning_round))
        self.turning_round = False
        if step != Step("stop"):
            self._anchor()

    def _anchor(self) -> None:
        self.is_adrift, self.vague_at = False, None

    def _recounted(self, thing: Thing) -> Thing:
        ordinal = thing.ordinal
        passed = self.last.thing if self.last and self.last.do == "pass" else None
        if (
            not thing.is_junction
            and passed
            and passed.kind == thing.kind
            and 0 < (passed.ordinal or 0) < (ordinal or 0)
        ):
            return replace(thing, ordinal=(ordinal or 0) - (passed.ordinal or 0))
        is_count = thing.words.startswith(f"{ordinal} ")  # "two more lights"
        if not thing.is_junction or not ordinal or ordinal < 2 or is_count:
            return thing
        if ordinal > self._passed:
            return replace(thing, ordinal=ordinal - self._passed)
        last = self.last
        if ordinal == self._passed and last and last.do == "pass" and last.thing and last.thing.is_junction:
            # "Go through two lights, and turn at the second": the last of them is not passed.
            self.steps.pop()
            self._passed -= 1
            if (count := last.thing.ordinal or 1) > 1:
                self.steps.append(replace(last, thing=replace(NEXT_JUNCTION, ordinal=count - 1)))
            return replace(thing, ordinal=1)
        return thing


def _is_before_a_junction(thing: Thing) -> bool:
    return any(each.kind == "before" and each.others[0].is_junction for each in thing.relations)


def _is_same(earlier: Thing, later: Thing, do: Do) -> bool:
    if earlier.is_junction and later.is_junction:
        ends_block = earlier.words.startswith("end of") and do in ("stop", "turn") and later.ordinal == 1
        ends_block = ends_block or (earlier.words.startswith("end of") and later.words == "end of the road")
        is_its_first = earlier.words.startswith("double") and later.ordinal == 1
        return later.ordinal is None or ends_block or is_its_first or earlier is later
    if earlier.is_junction or later.is_junction:
        return False
    return earlier.words == later.words and (later == earlier or later == Thing(later.words, later.kind))


def _both(earlier: Thing, later: Thing) -> Thing:
    if not earlier.is_junction:
        return earlier
    relations = [relation for relation in later.relations if relation not in earlier.relations]
    return related(merged(earlier, replace(later, relations=(), ordinal=None)), *relations)
