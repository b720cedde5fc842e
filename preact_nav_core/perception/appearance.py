"""The phrases by which a thing is recognised.

SigLIP reads a sentence as a bag of words. Given "the red door beside the bakery" whole, it would match the bakery, and
a blue door, nearly as well as the goal.
"""

import re
from typing import NamedTuple

from preact_nav_core.language import Thing

# The eleven basic colour terms of English.
_COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "grey")
_COLOUR = re.compile(rf"\b(?:{'|'.join(_COLOURS)}|gray)\b")


class Contrast(NamedTuple):
    """A crop must fit one of `wanted` better than all of `unwanted`."""

    wanted: tuple[str, ...]
    unwanted: tuple[str, ...]


class Appearance(NamedTuple):
    subject: str  # all that can be seen of it
    kind: str  # the same without colours or details
    contrasts: tuple[Contrast, ...] = ()
    name: str = ""  # to be read on a sign
    number: str = ""
    has_looks: bool = False  # the words give or exclude a colour or a detail, which no sign can vouch for


def appearance_of(thing: Thing) -> Appearance:
    subject = thing.words
    if thing.name.lower() not in subject:
        subject = f"{subject} {thing.name.lower()}"
    without_details = subject.partition(" with ")[0]
    kind = " ".join(_COLOUR.sub("", without_details).split()) or subject

    # A neighbour is not the thing, though the bakery fits "the shop next to the bakery". A door of it is a part of it.
    neighbours = [other for relation in thing.relations for other in relation.others if other.words not in subject]
    unlike = [other for other in (*thing.exclusions, *neighbours) if not (other.name or other.number)]
    contrasts = [_unlike(subject, other) for other in unlike]
    if others := _recoloured(subject):
        contrasts.append(Contrast((subject,), others))
    variants = [other for other in thing.exclusions if other.kind == thing.kind]
    has_looks = any(each.colours or each.attributes for each in (thing, *variants))
    return Appearance(subject, kind, tuple(contrasts), thing.name, thing.number, has_looks)


def _unlike(subject: str, excluded: Thing) -> Contrast:
    """Any "ATM" fits a purple one well, so "not purple" is asked as "in another colour"."""
    other = appearance_of(excluded)
    differs_in_colour = other.kind == subject
    wanted = _recoloured(other.subject) if differs_in_colour else ()
    return Contrast(wanted or (subject,), (other.subject,))


def _recoloured(subject: str) -> tuple[str, ...]:
    named = {colour.replace("gray", "grey") for colour in _COLOUR.findall(subject)}
    if not named:
        return ()
    return tuple(_COLOUR.sub(colour, subject, count=1) for colour in _COLOURS if colour not in named)
