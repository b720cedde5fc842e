"""Finds what a goal sentence asks for.

SigLIP reads a sentence as a bag of words. Given "the red door beside the bakery" whole, it would match the bakery, and
a blue door, nearly as well as the goal.
"""

import re
from typing import NamedTuple

# The eleven basic colour terms of English.
COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "grey")

_ARTICLE = r"(?:the|an?)\s+"
_ORDER = re.compile(
    rf"^(?!{_ARTICLE}).*?\b(?:(?<!next )(?<!close )to|towards?|reach|find|see|at|for|by|near|outside)\s+(?={_ARTICLE})"
)
_LEAD_IN = re.compile(
    r"^(?:(?:the|your|our) (?:destination|goal|target) is|there (?:is|are)|(?:please )?(?:\w+ to|find|reach))\s+"
)
_PLACE = re.compile(
    r"[,;.!?](?:\s|$)|\s(?:is|are|stands?(?= (?:on|at|in|by|near|next|beside))|sits?|lies|located|situated|parked|"
    r"on|at|in|by|near|next to|close to|beside|behind|opposite|across|along|between|outside|under|after|past|"
    r"that|which|where|and (?:then|stop|wait|park))\s"
)
_COLOUR = re.compile(rf"\b(?:{'|'.join(COLOURS)}|gray)\b")


class Instruction(NamedTuple):
    subject: str  # what is to be found, without where it stands
    thing: str  # the same without colours or details
    recoloured: tuple[str, ...]  # the subject in every other colour, if it names one


def read_instruction(text: str) -> Instruction:
    sentence = " ".join(text.lower().split())
    subject = _subject(sentence) or sentence
    without_details = subject.partition(" with ")[0]
    thing = " ".join(_COLOUR.sub("", without_details).split()) or subject
    return Instruction(subject, thing, _recoloured(subject))


def _subject(sentence: str) -> str:
    if lead_in := _ORDER.match(sentence) or _LEAD_IN.match(sentence):
        sentence = sentence[lead_in.end() :]
    without_place = _PLACE.split(sentence)[0]
    return re.sub(f"^{_ARTICLE}", "", without_place).strip()


def _recoloured(subject: str) -> tuple[str, ...]:
    named = {colour.replace("gray", "grey") for colour in _COLOUR.findall(subject)}
    if not named:
        return ()
    return tuple(_COLOUR.sub(colour, subject, count=1) for colour in COLOURS if colour not in named)
