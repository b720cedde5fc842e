"""Reads a goal clause by clause, and checks that it ends somewhere."""

from dataclasses import replace

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.chatter import ASIDE, Chatter
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.doubts import Doubts
from preact_nav_core.language.grammar.forbidden import read_forbidden
from preact_nav_core.language.grammar.hints import Hints
from preact_nav_core.language.grammar.loose import loosened
from preact_nav_core.language.grammar.meaning import is_person
from preact_nav_core.language.grammar.mentions import Mention
from preact_nav_core.language.grammar.moves import Moves
from preact_nav_core.language.grammar.naming import check_is_named
from preact_nav_core.language.grammar.paraphrases import in_plain_words
from preact_nav_core.language.grammar.places import Place, joined
from preact_nav_core.language.grammar.remarks import Remarks
from preact_nav_core.language.grammar.route import Route
from preact_nav_core.language.grammar.spelling import is_english
from preact_nav_core.language.grammar.stops import IN_ORDER, Stops
from preact_nav_core.language.grammar.things import ThingReader
from preact_nav_core.language.grammar.tokens import NAME, Token, tokenize
from preact_nav_core.language.grammar.turns import read_turn
from preact_nav_core.language.grammar.views import read_view
from preact_nav_core.language.grammar.words import FOREIGN, GRAMMAR_WORDS
from preact_nav_core.language.refusal import PLAIN_ADVICE, NotUnderstoodError
from preact_nav_core.language.steps import Instruction, Relation, Step, Thing

_INTERNATIONAL = frozenset(["a", "i", "in", "me", "no", "do", "an", "so", "am", "park", "stop"])
_GOES_ON = either(f"""
    (?:which|that) you (?:will )?go through; where you can; you will (?:{v.GO}|{v.SEEK}|{v.PASS}); {v.MANOEUVRE}
    {v.GO} {p.FRACTION}
""")
_NO_ORDER = either(f"""
    i (?:need|want|have|wish|would like) to (?:go|visit|get|enter|head|be|find|meet)
    we are going to meet; i will go; you (?:will|should|may|might) pass(?! .* (?:{v.TURN}|{v.TAKE} {v.A_TURN}) )
""")
_CONDITION = "if|unless|or|otherwise|when|whenever|once|while|until"


def read_english(text: str) -> Instruction:
    tokens = tokenize(text)
    _check_language(tokens)
    tokens = in_plain_words(tokens)
    view = read_view(text, tokens)
    if view and not view.is_plain:
        return view.instruction
    try:
        return _Reading(text, Cursor(tokens)).instruction()
    except NotUnderstoodError:
        if view:
            return view.instruction
        if instruction := _read_loosely(text, tokens):
            return instruction
        raise


def _read_loosely(text: str, tokens: list[Token]) -> Instruction | None:
    """A stop that "then" does not mark may have been a remark: "I am at the bank"."""
    tokens, idle = loosened(tokens)
    try:
        instruction = _Reading(text, Cursor(tokens)).instruction()
    except NotUnderstoodError:
        return None
    places = [step for step in instruction.steps if step.do in ("go", "stop")]
    if not instruction.steps[-1].thing or len(places) > 1 + sum(token.word == "then" for token in tokens):
        return None
    return replace(instruction, unused=(*instruction.unused, *idle))


def _check_language(tokens: list[Token]) -> None:
    """A name may be in any language, where the words round it are English."""
    words = [token for token in tokens if token.word.isalpha() or (token.word == NAME and token is tokens[0])]
    foreign = [token for token in words if token.word in FOREIGN or not is_english(token.word)]
    english = [token for token in words if token.word in GRAMMAR_WORDS - _INTERNATIONAL]
    is_short = len(words) <= 3
    if len(foreign) > 2 * len(english) and (len(foreign) > 1 or foreign[0].word in FOREIGN or is_short):
        listed = ", ".join(f'"{token.text}"' for token in foreign[:4])
        raise NotUnderstoodError(
            f'The goal does not seem to be English ({listed}). Write it in English, with "go to" before a name. '
            "A served VLM (reasoner.backend=openai) reads other languages."
        )


class _Reading:
    def __init__(self, text: str, cursor: Cursor) -> None:
        self._text, self._cursor = text, cursor
        self._route = Route()
        self._has_order = False
        self._last_move_at = 0
        self._things = things = ThingReader(cursor)
        self._mentions = things.mentions
        self._moves = Moves(cursor, things, self._route)
        self._stops = Stops(cursor, things, self._route)
        self._remarks = Remarks(cursor, things, self._route)
        self._doubts = Doubts(cursor, self._route)
        self._hints = Hints(cursor, self._route, self._doubts)
        self._chatter = Chatter(cursor, things, self._route, self._hints, self._doubts)

    def instruction(self) -> Instruction:
        cursor = self._cursor
        cursor.skip(f"{v.LINK}|{p.COURTESY}")
        while not cursor.done:
            self._clause()
            cursor.skip(f"{v.LINK}|{p.COURTESY}|instead(?! of )")
        is_view = self._remarks.is_view and len(self._route.steps) <= 1 and not self._has_order
        self._settle_the_end()
        if self._route.steps != [Step("stop")] or self._stops.wants_a_place:  # a plain "stop" needs no reason
            self._doubts.check(is_named_by_order=not self._mentions.was_used)
        steps = self._route.finished()
        for step in steps:
            check_is_named(step.thing)
        return Instruction(self._text, steps, is_view, cursor.unused())

    def _clause(self) -> None:
        cursor = self._cursor
        start = cursor.at
        if cursor.sees("if|do not|not") and self._route.is_directions and self._hints.read_set_phrase():
            return
        if self._postscript():
            return
        cursor.skip(v.LEAD_IN)
        has_stops = any(step.thing and not step.thing.is_junction for step in self._route.steps)
        if has_stops and "first" in (cursor.word(-1), cursor.word(-2) if cursor.word(-1) == "," else ""):
            raise cursor.refusal(IN_ORDER, start)
        if cursor.set_aside(v.MANOEUVRE):
            return
        if read_forbidden(cursor, self._things, self._route):
            self._check_the_clause_ends(start)
            return
        if self._order():
            self._has_order = True
            if not self._route.last or self._route.last.do != "stop":
                self._last_move_at = start
            if has_stops and cursor.sees("first"):
                raise cursor.refusal(IN_ORDER, start)
            self._check_the_clause_ends(start)
            return
        cursor.back_to(start)
        if not (self._hints.read_set_phrase() or self._remarks.read() or self._chatter.read() or self._hints.read()):
            raise self._refusal(start)

    def _postscript(self) -> bool:
        """Words after a stop that look like another order, and are not."""
        last, before = self._route.last, self._cursor.word(-1)
        if not last or before == "then" or not (last.do == "stop" or (self._route.heading_for and before == ".")):
            return False
        if last.do == "stop" and self._cursor.sees(_NO_ORDER):
            return self._chatter.read()
        return self._stops.read_more()

    def _order(self) -> bool:
        if self._stops.read_stop() or read_turn(self._cursor, self._things, self._route):
            return True
        return self._moves.read() or self._stops.read_errand()

    def _check_the_clause_ends(self, start: int) -> None:
        cursor = self._cursor
        cursor.skip(f"{p.COURTESY}|instead(?! of )|first(?= (?:[.,]|and|then) )")
        is_next_order = cursor.sees(f"{v.LINK}|{v.ORDER}|{v.TURN}|{v.TAKE} {v.A_TURN}|not|{_GOES_ON}")
        if self._route.last and self._route.last.do == "turn" and cursor.sees("to|towards?|until"):
            return
        if not is_next_order and not cursor.sees(ASIDE) and not self._hints.read():
            raise self._refusal(cursor.at if cursor.at > start + 1 else start)

    def _refusal(self, start: int) -> NotUnderstoodError:
        if self._cursor.sees(_CONDITION):
            return self._cursor.refusal("The robot cannot weigh conditions or choices. Give one place to go to.", start)
        return self._cursor.refusal(PLAIN_ADVICE, start)

    def _settle_the_end(self) -> None:
        """An order without a place takes the one that a remark pointed out."""
        route = self._route
        last = route.last
        if last and last.thing and last.do in ("stop", "go") and not route.turning_round and not route.is_adrift:
            return
        if not self._has_order and (thing := self._described()):
            route.stop(joined([Place(thing)]))
        elif self._has_order and (mention := self._pointed_out()):
            route.stop(joined([Place(self._mentions.use(mention))]))
        elif route.vague_at is not None:
            self._cursor.at = route.vague_at
            raise self._cursor.refusal("Name something at that spot, or give a distance.")
        elif route.leads_nowhere:
            raise NotUnderstoodError(f'The goal "{self._text.strip()}" does not say where to stop. {PLAIN_ADVICE}')

    def _described(self) -> Thing | None:
        """Without an order, the goal is the first thing named. The rest of a view stands round it."""
        named = [each for each in self._mentions.named if each.is_whole and each.thing not in self._route.shunned]
        if not named or (len(named) > 1 and not self._remarks.is_view):
            return None
        thing, *others = [self._mentions.use(each) for each in named]
        neighbours = [Relation("next_to", (replace(other, relations=()),)) for other in others]
        return replace(thing, relations=(*thing.relations, *neighbours))

    def _pointed_out(self) -> Mention | None:
        remarked = self._mentions.remarked()
        if len(self._route.steps) > 1:  # a route: "... and stop. The bank will be on your left."
            later = [each for each in remarked if each.is_whole and (each.at or 0) > self._last_move_at]
            is_named_last = any(words.endswith("destination") for words in self._cursor.unused())
            if later or not self._chatter.has_purpose or self._route.steps[-2].do != "turn":
                return next(reversed(later) if is_named_last else iter(later), None)
        people = [each for each in remarked if is_person(each.thing)]
        # A bare "stop, there is a child!" must not send the robot to the child.
        if people and (self._stops.wants_a_place or self._chatter.has_purpose):
            return people[-1]
        wholes = [each for each in remarked if each.is_whole]
        return wholes[-1] if wholes and self._stops.wants_a_place else None
