"""Orders to move: pass and go."""

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.amounts import DISTANCE, NUMBER, ORDINAL, read_distance
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.meaning import related
from preact_nav_core.language.grammar.passed import read_passed
from preact_nav_core.language.grammar.places import Place, joined, read_part, read_place
from preact_nav_core.language.grammar.route import THIS_JUNCTION, Route
from preact_nav_core.language.grammar.things import ThingReader
from preact_nav_core.language.steps import Thing

_ONWARDS = either(f"""
    (?:down|up|along|on|with|following) {p.THE_GROUND}
    a?round the (?:bend|curve); to your destination; after {p.TURNING}; for awhile
    straight(?: on(?! {p.THE_GROUND} )| ahead)?; forwards?; ahead(?! of )
    all the way(?: down| up)?(?! the ); all the way; onwards?
    (?:on|over|up|down|back|along)(?= (?:to|towards?|past|until|through) )
    {v.PARTICLE}(?= (?:{v.PARTICLE} ){{0,2}}(?:to|towards?) )
    down(?= and ); past(?= through ); through(?= to (?!the other ))(?! to (?:pass|go) )
    the (?:length|width) of {p.THE_GROUND}; for (?:quite )?a while
    (?:for )?(?:a few|several|some|a couple(?: of)?) blocks
    right(?= (?:to|up to|past|through) )
    on(?= (?:[.,]|and|down|for|through|straight) ); on (?:the|your) way
    as (?:it|the {p.ROAD}) (?:curves|bends|turns|veers)(?: around| slightly)?(?: (?:to the )?(?:left|right))?
    a (?:little bit|little|bit)(?: further| farther)?; {p.COURTESY}; down(?= [.,] ); over(?= and )
""")
_THROUGH = "(?:just )?" + either("""
    a?round(?= (?:the|that|this) (?:[a-z]+ )?(?:car|van|truck|bus|vehicle) ); through; past; pass; across; beyond; by
    under(?:neath)?(?= (?:the|an?) (?:overpass|bridge|walkway) ); over(?= (?:the|an?) bridge )
    (?:until|as|when|once) you (?:have passed|pass|go through)
""")
_CROSS_THE_ROAD = either(f"""
    (?:cross|crossing|go across|go over) (?:over )?the {p.ROAD}(?: {p.AHEAD})?(?: to the other side)?
    cross(?: over)?(?= (?:and|,|then) )
    (?:cross(?: over)?|{v.GO} across)(?: to the other side(?! of )|(?= to (?:the|§|number) ))
    {v.GO} (?:across|over) the {p.ROAD}(?! from )
""")
_STRAIGHT = "(?:go|going|pass|continue|proceed|head|walk|cross)(?: straight)?"
_THROUGH_IT = either(f"""
    (?:(?:which|that) you (?:will )?)?{_STRAIGHT} through(?= (?:[.,]|and|then|with|you|again|as well) )
    {_STRAIGHT} through it
    (?:go|going|pass) through both(?: of them)?(?= (?:[.,]|and|then|you) )
""")
_SO_FAR = f"{DISTANCE}(?! (?:before(?! stopping )|short|past|after(?! {p.TURNING} )|beyond) )"
_WITHOUT_A_VERB = f"{DISTANCE} (?:forwards?|ahead|straight)|home(?= [.,] )|a?round the (?:bend|curve)"
_LEAD = either(f"""
    (?:on|in)(?= the (?:{ORDINAL}|next) (?:light|intersection|corner) )
    at; to(?! {v.ERRAND} ); towards?; (?:just |right )?before(?= the ); (?:just |immediately )?after
    {p.WHEN_YOU_REACH}; {p.WHEN_YOU_PASS}; when (?:it|the|§); {DISTANCE} (?:after|past|before)
    on the (?:other|far) side of
""")
_BLOCKS = f"(?:for |down |up )?(?:(?:another )?{NUMBER}|an?|another) (?:more )?(?:blocks?|lights|intersections)"
_NEARLY_TO = either(f"""
    (?:(?:to )?(?:almost|nearly|close) (?:all the way )?(?:down )?to|to (?:almost|nearly)|towards?) (?:the )?{p.FAR_END}
    almost all (?:of )?the way(?: down| up)?(?: {p.THE_GROUND})?(?! to )
""")


class Moves:
    def __init__(self, cursor: Cursor, things: ThingReader, route: Route) -> None:
        self._cursor, self._things, self._route = cursor, things, route
        self._named_at = -1  # the token after the last place that was gone to

    def read(self) -> bool:
        return self._pass() or self._go() or self._lead_up()

    def _pass(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        if cursor.take(_CROSS_THE_ROAD):
            if self._route.steps:
                self._route.pass_by(THIS_JUNCTION)
            else:
                self._route.crossing_first = True
            return True
        ahead = self._route.heading_for
        if (ahead.is_junction if ahead else self._route.is_directions) and cursor.take(_THROUGH_IT):
            self._route.pass_by(self._things.described(THIS_JUNCTION))
            self._legs()
            return True
        verb = cursor.take(v.PASS)
        # "Go to the lights, passing a bank" does not say which comes first.
        last = self._route.last
        is_aside = verb.startswith("passing") and cursor.word(-2) != "before" and last and last.do != "turn"
        passed = read_passed(cursor, self._things) if verb else []
        if not passed:
            cursor.back_to(start)
            return False
        if is_aside and last and last.thing:
            cursor.set_aside_since(start)
        else:
            self._pass_all(passed)
        self._legs()
        return True

    def _pass_all(self, things: list[Thing]) -> None:
        for thing in things:
            self._things.mentions.add(thing)
            self._route.pass_by(thing)

    def _go(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        if cursor.take(v.SEEK):
            cursor.take("me|us")
            place = read_part(cursor, self._things)
            if place is None:
                cursor.back_to(start)
                return False
            self._go_to(place)
            return True
        if not cursor.take(f"{v.FOLLOW}|{v.GO}|take(?= {DISTANCE} )") and not self._along("follow"):
            return False
        moved = self._legs()
        if not moved and cursor.sees(f"{p.DETERMINER}|it"):  # "return the book to the library"
            cursor.back_to(start)
            return False
        self._route.is_adrift = not moved
        return True

    def _along(self, pattern: str) -> bool:
        """In "along the fence to the gate" the fence is only a hint, for the planner chooses the way."""
        cursor = self._cursor
        start = cursor.at
        if cursor.take(pattern) and self._things.read(depth=1) and cursor.sees("to|until|till|as you|all the way"):
            cursor.set_aside_since(start)
            return True
        cursor.back_to(start)
        return False

    def _legs(self) -> bool:
        """What follows "go": any number of distances, things to pass and places to reach."""
        moved = False
        while True:
            self._cursor.skip(_ONWARDS)
            self._along("along|alongside|down|up")
            start = self._cursor.at
            if self._cursor.set_aside(f"{_NEARLY_TO}|{p.FRACTION}"):
                self._route.vague_at = start
                moved = False
            elif moved and self._route.heading_for and self._cursor.sees(f"{DISTANCE}|{v.TO_DO}"):
                return moved  # neither "20 metres ahead" nor "to buy bread" goes on from the place
            elif self._leg():
                moved = True
            else:
                return moved

    def _leg(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        if cursor.take(_THROUGH) and (passed := read_passed(cursor, self._things)):
            self._pass_all(passed)
            return True
        cursor.back_to(start)
        if cursor.sees("a?round"):
            return False
        if self._route.heading_for and cursor.take("via|by way of"):
            via = self._things.read()
            if via is None:
                raise cursor.refusal(start=start)
            self._route.pass_on_the_way(via)
        elif self._route.last and self._route.last.do == "pass" and cursor.take(f"before {p.REACHING}"):
            return self._go_to(read_part(cursor, self._things))
        elif cursor.take("(?:back )?home"):
            self._go_to(Place(Thing("home", "home", owner="my")))
        elif cursor.sees("there") and (thing := self._things.mentions.there()):
            cursor.take("there")
            self._go_to(Place(thing))
        elif cursor.sees(_BLOCKS):
            cursor.skip(f"for|down|up|another(?= {NUMBER} )")
            return self._go_to(read_part(cursor, self._things))
        elif cursor.sees(_SO_FAR) and (distance_m := read_distance(cursor)):
            self._route.advance(distance_m)
        else:
            return self._go_on(start)
        return True

    def _go_on(self, start: int) -> bool:
        """In "go to the bench once you are past the church", the church is no second stop."""
        ahead = self._route.heading_for
        is_attached = self._named_at == start and not self._route.is_directions
        if is_attached and self._cursor.sees(NUMBER):  # "the bakery two doors past the bank"
            return False
        place = read_place(self._cursor, self._things)
        if place and ahead and is_attached and not ahead.is_junction and place.where in ("before", "after"):
            self._route.describe_last(related(ahead, place.as_relation()))
            return True
        return self._go_to(place)

    def _lead_up(self) -> bool:
        """A place that opens a clause: "at the lights, ...", "after the bank ...", "then to the bakery"."""
        cursor = self._cursor
        start = cursor.at
        if (
            cursor.take(_THROUGH)
            and (self._route.steps or self._route.is_adrift)
            and (passed := read_passed(cursor, self._things))
        ):
            self._pass_all(passed)
            self._legs()
            return True
        cursor.back_to(start)
        is_new_leg = not self._route.steps or cursor.word(-1) in ("then", "and")
        if cursor.take(f"after(?= {DISTANCE} )") or (is_new_leg and cursor.sees(_WITHOUT_A_VERB)):
            return self._legs()
        if is_new_leg and cursor.sees(f"all the way|down {p.THE_GROUND}") and self._route.steps:
            return self._legs()
        cursor.take("(?:on|back|over)(?= to )")
        if cursor.sees(v.TO_DO) and not is_new_leg:
            return False  # "stop to offer help"
        is_lead = cursor.sees(_LEAD)
        place = read_place(cursor, self._things) if is_lead else None
        if place is None or (place.where == "before" and not cursor.sees(f"(?:, )?(?:{v.LEAD_IN} )?(?:stop|turn)")):
            cursor.back_to(start)
            return False
        if (
            place.where == "after"
            and "after" in is_lead
            and not cursor.sees("(?:, )?(?:you will )?(?:stop|wait|park|pull|drop)")
        ):
            self._things.mentions.add(place.thing)
            self._route.be_past(place.thing)
        else:
            self._go_to(place)
        return True

    def _go_to(self, place: Place | None) -> bool:
        if place is None:
            return False
        place = joined([place])
        self._things.mentions.add(place.thing)
        self._route.go(place)
        self._named_at = self._cursor.at
        return True
