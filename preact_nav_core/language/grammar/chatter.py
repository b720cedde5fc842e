"""Talk that gives no order. It is set aside, unless it may bear on where to go."""

import re

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.doubts import SECOND_THOUGHTS, Doubts
from preact_nav_core.language.grammar.hints import Hints
from preact_nav_core.language.grammar.meaning import as_person, certain, is_person
from preact_nav_core.language.grammar.mentions import Mention
from preact_nav_core.language.grammar.nouns import read_noun
from preact_nav_core.language.grammar.remarks import THERE_IS
from preact_nav_core.language.grammar.route import Route
from preact_nav_core.language.grammar.things import ThingReader

_PURPOSE = either(f"""
    so(?: that)? (?:i|we|he|she|they|you|{p.DETERMINER})
    because; as (?:i|we|he|she|they); since; (?:in order )?{v.TO_DO}(?! (?:{v.GO}|{v.PASS}|turn|avoid) )
""")
# These may follow an order without a comma.
ASIDE = either(f"""
    {_PURPOSE}; (?:i|we) (?:need|want|have to|will|would|am|are|must|know|think); (?:it|he|she) (?:is|said|needs)
    as (?:this|that) [a-z]+ {v.FINITE}; its (?:the|an?|on|next)
    {THERE_IS}
""")
_LISTED_SUBJECT = f"§(?: (?:,|and|or) §)+ {v.FINITE}"
_SUBJECT = either(f"""
    i; we; he; she; they; it; its; you; that; this; there; maybe; perhaps; (?:even )?(?:al)?though
    as (?:it|this|that|their); sorry; watch out; (?<!, )(?:looks|seems) like; what is; do i; is (?:that|this)
    {_LISTED_SUBJECT}
    {p.DETERMINER} [^.,]*(?<! that)(?<! which) {v.FINITE}
    (?!(?:{"|".join(w.GRAMMAR_WORDS)}) )[^ .,]+(?: [^ .,]+)? {v.FINITE}
""")
_PLACES = re.compile(
    r"\b(?:(?<!i )left|right(?! (?:now|away|here|there))|next (?:to|door)|opposite|behind|between|across|near|beside"
    r"|(?:other|far|this) side|beyond|called|want the|past|number|floor|second|third|last"
    rf"|(?:go|get|be|drive|head|return|lives?|it) (?:to|at)(?! get )|{'|'.join(w.COLOURS)}"
    r"|(?:sitting|standing|waiting|be|am|is|are) (?:at|by|outside|under)"
    r"|(?:back|side|front|rear) (?:door|entrance|gate)|\d+(?! (?:minute|second|am|pm)))\b"
)
_PLACE_PHRASE = f"{p.SIDE}|{p.ACROSS}|{p.NEXT_TO}|{p.BEHIND}|{p.IN_FRONT_OF}|wearing|(?:at|in) (?:the|an?|that|this)"
_IS_PLACED = "be|is|are|[a-z]+ing|him|her|me|us|up|here|there"
# What the speaker will do on arrival does not choose between places, unless it speaks of one to choose.
_AFTERWARDS = f"{_PURPOSE}|{v.ERRAND}|(?:i|we) (?!(?:am|are|will be|live|work|want|need|prefer) (?!to |going ))\\w+"
_CHOOSES = re.compile(
    r"\b(?:one|door|entrance|gate|number|floor|(?<!can )(?:go|be|drive|head|return|it) (?:to|at)(?! get ))\b"
)


class Chatter:
    def __init__(self, cursor: Cursor, things: ThingReader, route: Route, hints: Hints, doubts: Doubts) -> None:
        self._cursor, self._things, self._route = cursor, things, route
        self._hints, self._doubts = hints, doubts
        self.has_purpose = False

    def read(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        is_purpose = bool(cursor.sees(f"{_PURPOSE}|{v.ERRAND}"))
        if not is_purpose and not cursor.sees(_SUBJECT):
            return False
        gives_way = is_purpose and cursor.sees(
            "[^.,]* (?:pass|cross|go by|avoid|way to)"
        )  # which is no reason to go nearer
        if not gives_way and cursor.sees("(?:[^.,]* )?so|to|in order to|because|pick|say|ask|offer|give"):
            self.has_purpose = True
        known = len(self._things.mentions.named)
        last = self._route.last
        is_afterwards = bool(last and last.do == "stop" and last.thing and cursor.sees(_AFTERWARDS))
        loose, placed = self._read_words(is_purpose=is_purpose)
        if gives_way:
            for mention in self._things.mentions.named[known:]:
                mention.at = None
        words = cursor.words_since(start)
        if SECOND_THOUGHTS.search(words):
            raise cursor.refusal("Give one plain order, without conditions or second thoughts.", start)
        cursor.set_aside_since(start)
        if not ((is_afterwards and not _CHOOSES.search(words)) or self._hints.confirms(start)):
            for mention in placed:
                self._doubts.add(start, mention)
            if _PLACES.search(loose):
                self._doubts.add(start)
        return True

    def _read_words(self, *, is_purpose: bool) -> tuple[str, list[Mention]]:
        """Gives the words that describe no thing, and the things whose place was said."""
        cursor = self._cursor
        start = cursor.at
        end = start + len(cursor.sees(_LISTED_SUBJECT).split())
        loose, placed = [], []
        latest = None
        while cursor.at <= start or cursor.at < end or not cursor.sees(v.NEXT_ORDER):
            at = cursor.at
            if (
                latest and re.fullmatch(_IS_PLACED, cursor.word(-1)) and cursor.sees(_PLACE_PHRASE)
            ):  # "my friend said he would be near the gate"
                latest.thing = certain(self._things.described(latest.thing))
            if cursor.at == at:
                latest = self._mention(is_subject=at == start and not is_purpose) or latest
            if cursor.at == at:
                cursor.take_token()
                loose.append(cursor.words_since(at))
            elif latest and _PLACES.search(cursor.words_since(at)):
                placed.append(latest)
        return " ".join(loose), placed

    def _mention(self, *, is_subject: bool) -> Mention | None:
        """The subject, the first thing named, or any person: "I must speak to the man on the right"."""
        cursor, mentions = self._cursor, self._things.mentions
        at = cursor.at
        if pronoun := cursor.sees("he|she|him|her"):
            mentions.meant_by(pronoun)  # "I see Nina. Pick her up" shows who Nina is
        is_definite = cursor.sees("the|this|that|my|his|her")
        is_first = not mentions.named or (is_definite and all(is_person(each.thing) for each in mentions.named))
        noun = (
            read_noun(cursor) if is_subject or cursor.sees(p.DETERMINER) or cursor.word(-1) in ("whose", "up") else None
        )
        if noun is None or not (is_subject or is_person(noun) or is_first):
            cursor.back_to(at)
            return None
        if cursor.word(at - cursor.at) not in w.ARTICLES | w.POSSESSIVES:
            mentions.bare.add(noun.words)
        if cursor.sees("who"):
            noun = as_person(noun)
        return mentions.add(certain(self._things.described(noun)), at, is_whole=False)
