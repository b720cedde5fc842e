"""Talk that gives no order. It is set aside, unless it may bear on where to go."""

import re
from typing import NamedTuple

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.meaning import is_person
from preact_nav_core.language.grammar.mentions import Mention
from preact_nav_core.language.grammar.nouns import read_noun
from preact_nav_core.language.grammar.remarks import THERE_IS
from preact_nav_core.language.grammar.route import Route
from preact_nav_core.language.grammar.things import ThingReader

_PURPOSE = either(f"""
    so(?: that)? (?:i|we|he|she|they|you); because; as i; since; (?:in order )?to (?:{v.ERRAND}|get|wait|make|have|meet)
""")
# These may follow an order without a comma.
_ASIDE = either(f"""
    {_PURPOSE}; (?:i|we) (?:need|want|have to|will|would|am|are|must|know); (?:it|he|she) is; its (?:the|an?|on|next)
    {THERE_IS}
""")
_FINITE = f"(?:{'|'.join(w.AUXILIARIES)})"
_LISTED_SUBJECT = f"§(?: (?:,|and|or) §)+ {_FINITE}"
_HINT = "(?:where|which|as|before) (?:it|is|has|there|the|an?|you(?! (?:go|turn|take|stop|make) ))"
_SUBJECT = either(f"""
    i; we; he; she; they; it; its; you; that; this; there; maybe; perhaps; sorry; watch out; {_LISTED_SUBJECT}
    {p.DETERMINER} [^.,]* {_FINITE}
    (?!(?:{"|".join(w.GRAMMAR_WORDS)}) )[^ .,]+(?: [^ .,]+)? {_FINITE}
""")
_NEXT_ORDER = f"{p.END}|(?:and|then) (?:{v.ORDER}|{v.GO}|{v.TURN}|then)|(?<!to )(?<!can )(?<!not )(?<!the ){v.ORDER}"
_CORRECTS = re.compile(
    r"\b(?:instead|rather|except|avoid|wrong|actually|meant?|unless|otherwise|changed?|cancel|moved|closed|never mind"
    r"|(?<!see )(?<!confirm )(?<!check )(?<!ask )if|but first|before that|on the way|other (?:one|side|way)"
    r"|not (?:the|that|this|there|at|to|go|stop|want|cross|use|take)|(?:come|go) back|upstairs|downstairs)\b"
)
_PLACES = re.compile(
    r"\b(?:left|right(?! (?:now|away|here|there))|next (?:to|door)|opposite|behind|between|across|near|beside"
    r"|past|number|floor|second|third|last"
    rf"|(?:go|get|be|drive|head|return|lives?|it) (?:to|at)(?! get )|{'|'.join(w.COLOURS)}"
    r"|(?:sitting|standing|waiting|be|am|is|are) (?:at|by|outside|under)"
    r"|(?:back|side|front|rear) (?:door|entrance|gate)|\d+(?! (?:minute|second|am|pm)))\b"
)


class _Doubt(NamedTuple):
    """Chatter that speaks of a place."""

    at: int
    steps_before: int
    mention: Mention | None  # the thing that it was about, which an order may yet take up


class Chatter:
    def __init__(self, cursor: Cursor, things: ThingReader, route: Route) -> None:
        self._cursor, self._things, self._route = cursor, things, route
        self._doubts: list[_Doubt] = []
        self.has_purpose = False

    def read(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        is_purpose = bool(cursor.sees(f"{_PURPOSE}|{v.ERRAND}"))
        is_hint = self._sees_a_hint()
        if not is_purpose and not is_hint and not cursor.sees(_SUBJECT):
            return False
        self.has_purpose = self.has_purpose or bool(cursor.sees("so|to|in order to|pick|say"))
        loose = []
        end = start + len(cursor.sees(_LISTED_SUBJECT).split())
        while cursor.at <= start or cursor.at < end or not cursor.sees(_NEXT_ORDER):
            at = cursor.at
            if not self._mention(start, is_subject=at == start and not is_purpose):
                cursor.take_token()
                loose.append(cursor.words_since(at))
        if _CORRECTS.search(cursor.words_since(start)):
            raise cursor.refusal("Give one plain order, without conditions or second thoughts.", start)
        cursor.set_aside_since(start)
        if is_hint or _PLACES.search(" ".join(loose)):
            self._doubts.append(_Doubt(start, len(self._route.steps), None))
        return True

    def follows_an_order(self) -> bool:
        return bool(self._cursor.sees(_ASIDE)) or self._sees_a_hint()

    def _sees_a_hint(self) -> bool:
        """Along a route: "where the road bends", "which is very close"."""
        last = self._route.last
        on_a_route = last and (last.do in ("pass", "turn") or (last.thing and last.thing.is_junction))
        return bool(on_a_route and self._cursor.sees(_HINT))

    def _mention(self, start: int, *, is_subject: bool) -> bool:
        """The subject, or any person: "I must speak to the man on the right"."""
        cursor = self._cursor
        at = cursor.at
        if pronoun := cursor.sees("him|her"):
            self._things.mentions.meant_by(pronoun)  # "I see Nina. Pick her up" shows who Nina is
        noun = read_noun(cursor) if is_subject or cursor.sees(p.DETERMINER) else None
        if noun is None or not (is_subject or is_person(noun)):
            cursor.back_to(at)
            return False
        mention = self._things.mentions.add(self._things.described(noun), at, is_whole=False)
        if _PLACES.search(cursor.words_since(at)):
            self._doubts.append(_Doubt(start, len(self._route.steps), mention))
        return True

    def check(self) -> None:
        """Between two landmarks, talk of places is a hint. Elsewhere it may be the goal."""
        for doubt in self._doubts:
            later = self._route.steps[doubt.steps_before :]
            on_the_way = doubt.steps_before and any(step.thing or step.do != "stop" for step in later)
            taken_up = doubt.mention and doubt.mention.at is None
            if not on_the_way and not taken_up:
                self._cursor.at = doubt.at
                raise self._cursor.refusal("Put what matters about the place into the order itself.")
