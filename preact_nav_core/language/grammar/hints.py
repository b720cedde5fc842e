"""Directions describe the way: "where the road bends". Such words are set aside if they move nothing."""

import re

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.amounts import DISTANCE, ORDINAL
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.doubts import SECOND_THOUGHTS, Doubts
from preact_nav_core.language.grammar.route import Route
from preact_nav_core.language.steps import Thing

_OVERSHOT = "(?:too far|missed (?:it|(?:the |your )?[a-z]+)|(?:gone past|passed) (?:it|(?:the|your) destination))"
_NO_ORDER = "(?: (?!and |then )[^ .,]+)"
_SET_PHRASES = either(f"""
    if (?:you|the) [^.]* {_OVERSHOT}(?: (?:,|and|so) [^.]*(?:back|return|turn around)[^.]*)?(?= [.] )
    [^.,]*(?: ,)? (?<!not ){_OVERSHOT}(?: (?:if|when) you [^.]*| if [^.,]*| {p.SIDE})?(?= [.] )
    if you (?:reach|get to|see|hit|pass|come to) [^.]* (?:go back|back up|backtrack)(?: (?!to |and )[^ .,]+)*(?= [.] )
    do not (?:go|walk) (?:(?:this|that|too) far|(?:as far as|past|beyond|all the way to){_NO_ORDER}+)(?= [.] )
    (?:(?:it|this) is )?not (?:too |that )?far(?: away| down(?: {p.THE_GROUND})?| after turning)?(?= [.,] )
    (?:do not (?:take|make)|not) (?:an?|the) (?:sharp|sharpest|hard) (?:left|right)(?: turn)?(?= [.] )
    (?:taking care to )?(?:keep|keeping|leaving|with) (?:[^ .,]+ ){{1,4}}(?:{p.SIDE}|{p.AT_A_CORNER}|behind you)
    (?:you will |you )?(?:start|begin|starting)(?: out| off)? (?:at|in|near){_NO_ORDER}{{1,14}}(?= (?:[.,]|and|then) )
    (?:(?:this|it) is |you (?:are|will be|should be) )?{p.FRACTION}
    you (?:will|should) have (?:just )?passed{_NO_ORDER}+
    where you can (?:go|turn) (?:left or right|right or left); where you (?:can not|can no longer) go{_NO_ORDER}*
    the {p.ROAD} (?:will )?(?:fork|split|bend|curve)s?(?: slightly)?(?: to the (?:left|right))?(?= (?:[.,]|and|but) )
    (?:between|before) the {ORDINAL} [^.,]*(?= , (?:you will see|there) ); the {ORDINAL} of which{_NO_ORDER}+
    (?:exit|leave) the (?:intersection|junction)
    (?:mark )?(?:this|that|which) (?:is|as) (?:your|the|my|our) destination
""")
# "Left", "turn" and the like move nothing in these.
_STILL = either(f"""
    {p.SIDE}; {p.AT_A_CORNER}; {p.SINCE_THE_JUNCTION}; {p.FRACTION}; each other; (?:before|when|as) {p.TURNING}
    (?:left|right)(?: hand)? (?:side|corner)s?; (?:bus|way) stops?; right (?:after|before|next|in front|by|across)
    (?:before|after|past|at|of|for|from|between|with) the (?:{ORDINAL}|last); on the other(?: side)?
""")
_ORDERS = r"turn\w*|through|cross\w*|when|until|stop\w*|back|destination|go|take|make|pass|keep|stay|follow|veer\w*"
_MOVES = re.compile(rf"\b(?:left|right|not|shift|merge|enter|{_ORDERS})\b")
_COUNTS = re.compile(rf"\b(?:another|other|more|no|around|past|{ORDINAL}|last|two|three|four|five|\d+)\b")
# Standing alone, anything else may be an order: "climb the stairs".
_DESCRIBES = either(f"""
    where; which; as; with; on; in; each; both; all; or; like; §; {p.DETERMINER}; {p.DEGREE}; {p.NEXT_TO}; {p.OPPOSITE}
    before; after; between; {DISTANCE}; {ORDINAL}; \\d+; [a-z]+ing; [^.,]* {v.FINITE}
    [^.,]* (?:{p.SIDE}|{p.AT_A_CORNER})
""")
_TELLS_WHICH = re.compile(
    r"^(?:from|of|to|or(?! (?:just|before|after|\d)))\b|\d ?[ap]m\b|\d:\d|o'clock"
    r"|\b(?:one(?! step)|door|entrance|gate|number|floor)\b"
)
_FORESEES = r"\b(?:will|should|may|might|could)\b"


class Hints:
    def __init__(self, cursor: Cursor, route: Route, doubts: Doubts) -> None:
        self._cursor, self._route, self._doubts = cursor, route, doubts

    def read_set_phrase(self) -> bool:
        if self._cursor.sees(p.FRACTION) and not (self._route.last and self._route.last.do == "stop"):
            self._route.vague_at = self._cursor.at
        return bool(self._cursor.set_aside(_SET_PHRASES))

    def read(self) -> bool:
        cursor = self._cursor
        start = cursor.at
        is_apart = cursor.word(-1) in (".", ",", "and", "then")
        if not self._route.is_directions or (is_apart and not cursor.sees(_DESCRIBES)):
            return False
        plain = []
        while cursor.at == start or not cursor.sees(v.NEXT_ORDER):
            if not cursor.take(_STILL):
                plain.append(cursor.take_token().word)
        words = " ".join(plain)
        is_harmless = self.confirms(start)
        if not is_apart and self._route.is_adrift and re.search("light|intersection|corner", words):
            cursor.back_to(start)  # it may be where the last "go" was meant to end
            return False
        if _MOVES.search(words) or SECOND_THOUGHTS.search(words) or (_COUNTS.search(words) and not is_harmless):
            cursor.back_to(start)
            return False
        cursor.set_aside_since(start)
        if not is_harmless:
            self._doubts.add(start)
        return True

    def confirms(self, start: int) -> bool:
        """As "you should see a bank" does, after directions have given the place to stop."""
        route, cursor = self._route, self._cursor
        last = route.last
        if not last or last.do not in ("stop", "go") or not route.is_directions or route.is_adrift:
            return False
        words = cursor.words_since(start)
        before = cursor.sentence_before(start)
        if before[-1:] in ([], [","], ["and"]) and re.search(_FORESEES, words):
            is_vague = last.thing and not _is_unique(last.thing) and words.startswith("it ")
            return last.do == "stop" and not (is_vague and _TELLS_WHICH.search(words))
        if last.thing is None:
            return last.do == "stop" and {"stop", "stopping", "destination"}.isdisjoint(before)
        is_certain = _is_unique(last.thing) or (last.thing.is_junction and last.do == "stop")
        return is_certain and not _TELLS_WHICH.search(words)


def _is_unique(thing: Thing) -> bool:
    others = [other for relation in thing.relations for other in relation.others]
    return any(each.name or each.number for each in (thing, *others))
