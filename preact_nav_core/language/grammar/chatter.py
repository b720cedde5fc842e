"""Talk that gives no order. It is set aside, unless it may bear on where to go."""

import re
from typing import NamedTuple

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.amounts import ORDINAL
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.meaning import certain, is_person
from preact_nav_core.language.grammar.mentions import Mention
from preact_nav_core.language.grammar.nouns import read_noun
from preact_nav_core.language.grammar.remarks import THERE_IS
from preact_nav_core.language.grammar.route import Route
from preact_nav_core.language.grammar.things import ThingReader

_PURPOSE = either(f"""
    so(?: that)? (?:i|we|he|she|they|you|{p.DETERMINER})
    because; as i; since; (?:in order )?{v.TO_DO}(?! (?:{v.GO}|{v.PASS}|turn|avoid) )
""")
# These may follow an order without a comma.
ASIDE = either(f"""
    {_PURPOSE}; (?:i|we) (?:need|want|have to|will|would|am|are|must|know); (?:it|he|she) is; its (?:the|an?|on|next)
    {THERE_IS}
""")
_FINITE = f"(?:{'|'.join(w.AUXILIARIES)})"
_LISTED_SUBJECT = f"§(?: (?:,|and|or) §)+ {_FINITE}"
_SUBJECT = either(f"""
    i; we; he; she; they; it; its; you; that; this; there; maybe; perhaps; (?:even )?(?:al)?though
    as (?:it|this|he|she|we); sorry; watch out; {_LISTED_SUBJECT}
    {p.DETERMINER} [^.,]* {_FINITE}
    (?!(?:{"|".join(w.GRAMMAR_WORDS)}) )[^ .,]+(?: [^ .,]+)? {_FINITE}
""")
_IN_A_REMARK = "(?<!to )(?<!can )(?<!not )(?<!the )(?<!am )(?<!is )(?<!are )(?<!you )(?<!ly )(?!cross )"
_NEXT_ORDER = f"{p.END}|(?:and|then) (?:{v.ORDER}|{v.GO}|{v.TURN}|then)|{_IN_A_REMARK}{v.ORDER}"
_CORRECTS = re.compile(
    r"\b(?:instead|rather|except|avoid|wrong|actually|meant?|unless|otherwise|changed?|cancel|moved|closed|never mind"
    r"|^(?!.*\b(?:see|confirm|check|ask|know)\b).*\bif|but first|before that|on the way|other (?:one|side|way)"
    r"|not (?:the|that|this|there|at|to|go|stop|want|cross|use|take)|(?:come|go) back|upstairs|downstairs"
    r"|you turn (?:left|right))\b"
)
_PLACES = re.compile(
    r"\b(?:left|right(?! (?:now|away|here|there))|next (?:to|door)|opposite|behind|between|across|near|beside"
    r"|past|number|floor|second|third|last"
    rf"|(?:go|get|be|drive|head|return|lives?|it) (?:to|at)(?! get )|{'|'.join(w.COLOURS)}"
    r"|(?:sitting|standing|waiting|be|am|is|are) (?:at|by|outside|under)"
    r"|(?:back|side|front|rear) (?:door|entrance|gate)|\d+(?! (?:minute|second|am|pm)))\b"
)
_MOVES = re.compile(
    r"\b(?:left|right|turn\w*|through|cross\w*|another|other|more|not|no|or|when|until|stop\w*|back|around|destination"
    rf"|{ORDINAL}|last|two|three|four|five|\d+|go|take|make|pass|past|keep|stay|follow|veer\w*|shift|merge|enter)\b"
)
# Standing alone, anything else may be an order: "climb the stairs".
_DESCRIBES = f"where|which|as|with|on|in|[a-z]+ing|[^.,]* {_FINITE}|[^.,]* {p.SIDE}"
_FORESEES = r"\b(?:will|should|may|might)\b"
_AFTERWARDS = f"(?:so (?:that )?(?:i|we) can|(?:i|we) (?:want|need|have|would like) to|i will) (?:{v.ERRAND}|use)"


class _Doubt(NamedTuple):
    """Chatter that speaks of a place."""

    at: int
    steps_before: int
    mention: Mention | None  # the thing that it was about, which an order may yet take up
    is_harmless: bool = False


class Chatter:
    def __init__(self, cursor: Cursor, things: ThingReader, route: Route) -> None:
        self._cursor, self._things, self._route = cursor, things, route
        self._doubts: list[_Doubt] = []
        self.has_purpose = False

    def read(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        is_purpose = bool(cursor.sees(f"{_PURPOSE}|{v.ERRAND}"))
        if not is_purpose and not cursor.sees(_SUBJECT):
            return False
        self.has_purpose = self.has_purpose or bool(cursor.sees("so|to|in order to|pick|say"))
        last = self._route.last
        is_afterwards = bool(last and last.do == "stop" and last.thing and cursor.sees(_AFTERWARDS))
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
        if _PLACES.search(" ".join(loose)):
            self._doubts.append(_Doubt(start, len(self._route.steps), None, is_afterwards or self._confirms(start)))
        return True

    def read_hint(self) -> bool:
        """Directions describe the way: "where the road bends". Such words are set aside if they move nothing."""
        cursor = self._cursor
        start = cursor.at
        is_apart = cursor.word(-1) in (".", ",", "and", "then")
        if not self._route.is_directions or (is_apart and not cursor.sees(_DESCRIBES)):
            return False
        plain = []
        while cursor.at == start or not cursor.sees(_NEXT_ORDER):
            if not cursor.take(f"{p.SIDE}|{p.AT_A_CORNER}"):
                plain.append(cursor.take_token().word)
        if _MOVES.search(" ".join(plain)) or _CORRECTS.search(" ".join(plain)):
            cursor.back_to(start)
            return False
        cursor.set_aside_since(start)
        self._doubts.append(_Doubt(start, len(self._route.steps), None, self._confirms(start)))
        return True

    def _confirms(self, start: int) -> bool:
        """As "you should see a bank" does, after the place to stop has been given."""
        last = self._route.last
        is_given = bool(last and last.do == "stop" and last.thing and self._route.is_directions)
        is_apart = self._cursor.word(start - self._cursor.at - 1) in (".", ",")
        return is_given and is_apart and bool(re.search(_FORESEES, self._cursor.words_since(start)))

    def _mention(self, start: int, *, is_subject: bool) -> bool:
        """The subject, the first thing named, or any person: "I must speak to the man on the right"."""
        cursor = self._cursor
        at = cursor.at
        if pronoun := cursor.sees("him|her"):
            self._things.mentions.meant_by(pronoun)  # "I see Nina. Pick her up" shows who Nina is
        noun = (
            read_noun(cursor) if is_subject or cursor.sees(p.DETERMINER) or cursor.word(-1) in ("whose", "up") else None
        )
        if noun is None or not (is_subject or is_person(noun) or not self._things.mentions.named):
            cursor.back_to(at)
            return False
        if cursor.word(at - cursor.at) not in w.ARTICLES | w.POSSESSIVES:
            self._things.mentions.bare.add(noun.words)
        mention = self._things.mentions.add(certain(self._things.described(noun)), at, is_whole=False)
        if _PLACES.search(cursor.words_since(at)):
            self._doubts.append(_Doubt(start, len(self._route.steps), mention))
        return True

    def check(self) -> None:
        """Between two landmarks, talk of places is a hint. Elsewhere it may be the goal."""
        for doubt in self._doubts:
            later = self._route.steps[doubt.steps_before :]
            on_the_way = doubt.steps_before and any(step.thing or step.do != "stop" for step in later)
            taken_up = doubt.mention and doubt.mention.at is None
            if not (on_the_way or taken_up or doubt.is_harmless):
                self._cursor.at = doubt.at
                raise self._cursor.refusal("Put what matters about the place into the order itself.")
