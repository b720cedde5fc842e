"""Sorts the words of a noun phrase into kind, colours, attributes, name and number."""

import re
from dataclasses import replace

from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.spelling import is_english
from preact_nav_core.language.grammar.tokens import NAME, Token
from preact_nav_core.language.steps import Relation, Thing

_JUNCTION = re.compile(
    r"(?:(?:\w+-way|\d way|[ty]|double|short|full|street|road|traffic|stop|light) )*"
    r"(?:(?:[ty]-)?(?:intersection|junction)|corner|crossroad|crossing|fork|roundabout|turning|block"
    r"|\w+-way(?: stop)?)s?"
    r"|(?:(?:double|short|traffic|stop) )*(?:stop)?lights?|traffic signals?|[ty]|(?:side|cross) ?(?:street|road)s?"
)
_DOOR_NUMBER = re.compile(r"\d+[a-z]?|[a-z]\d*")


def thing_of(tokens: list[Token], *, has_article: bool) -> Thing:
    words = " ".join(token.text.lower() if token.word == NAME else token.word for token in tokens)
    if _JUNCTION.fullmatch(words) and tokens[0].word != NAME:
        return Thing(words, "junction", is_junction=True)
    number, tokens = _number(tokens)
    name, tokens = _name(tokens, is_proper=not has_article or bool(number))
    colours, attributes, kind = _looks([token.word for token in tokens])
    thing = Thing(words.replace("# ", "number "), " ".join(kind), colours, attributes, name, number)
    for colour in [each.removeprefix("non-") for each in attributes if each.startswith("non-")]:
        thing = replace(thing, attributes=tuple(each for each in thing.attributes if each != f"non-{colour}"))
        thing = without(thing, thing_of([Token(each, each) for each in (colour, *kind)], has_article=True))
        thing = replace(thing, words=thing.words.replace(f"non-{colour} ", ""))
    if not w.ACQUAINTANCES.isdisjoint(kind) and (len(kind) == 1 or has_article) and len(kind) <= 2:
        return _acquaintance(thing, kind)
    return thing


def _acquaintance(thing: Thing, kind: list[str]) -> Thing:
    """No sign bears the name of "my uncle Bob", and "the customer entrance" is nobody."""
    if kind[0] in ("customer", "client", "contact", "date") and len(kind) > 1:
        return thing
    return as_person(thing)


def as_person(thing: Thing) -> Thing:
    return thing if is_person(thing) else replace(thing, kind="person", name="")


def is_person(thing: Thing) -> bool:
    return not w.PEOPLE.isdisjoint(thing.kind.split()[-1:])


def _number(tokens: list[Token]) -> tuple[str, list[Token]]:
    for index, token in enumerate(tokens):
        before = tokens[index - 1].word if index else ""
        spelt = str(w.NUMBERS.get(token.word, token.word))
        if before in w.NUMBERED and _DOOR_NUMBER.fullmatch(spelt):
            rest = tokens[:index] + tokens[index + 1 :]
            return spelt.upper(), [each for each in rest if each.word not in ("number", "no", "#")]
    first, last = tokens[0], tokens[-1]
    street = (last.text if last.word == NAME else last.word).lower().strip(".").rpartition(" ")[2]
    if re.fullmatch(r"\d+[a-z]?", first.word) and (len(tokens) == 1 or street in w.STREETS):
        name = " ".join(token.text for token in tokens[1:])
        return first.word.upper(), [Token(NAME, name)] if name else []
    return "", tokens


def _name(tokens: list[Token], *, is_proper: bool) -> tuple[str, list[Token]]:
    """Capitals mark a name. Without them a title, a possessive or a word that is not English does."""
    marked = [index for index, token in enumerate(tokens) if token.word == NAME or token.word.isdigit()]
    if not marked and is_proper:
        marked = [index for index, token in enumerate(tokens) if "'" in token.word or not is_english(token.word)]
        if len(tokens) > 1 and tokens[-1].word in ("street", "road", "avenue", "lane"):
            marked = [len(tokens) - 1]
        if tokens and (tokens[0].word in w.TITLES or marked):
            marked = [0, max(marked, default=min(1, len(tokens) - 1))]
    if not marked:
        return "", tokens
    start, end = marked[0], marked[-1] + 1
    name = " ".join(token.text for token in tokens[start:end])
    rest = tokens[:start] + tokens[end:]
    if end < len(tokens):
        name = name.removesuffix("'s")
    return name, rest


def _looks(words: list[str]) -> tuple[tuple[str, ...], tuple[str, ...], list[str]]:
    colours: list[str] = []
    attributes: list[str] = []
    kind: list[str] = []
    for index, word in enumerate(words):
        following = words[index + 1] if index + 1 < len(words) else ""
        parts = [w.COLOURS[part] for part in word.split("-") if part in w.COLOURS]
        if word.startswith("non-") and word[4:].isalpha():
            attributes.append(word)
        elif parts and set(word.split("-")) <= {*w.COLOURS, *w.SHADES, "and", "coloured", "colored"}:
            colours += parts
        elif word in ("and", "coloured", "colored"):
            continue
        elif (word in w.SHADES and following in w.COLOURS) or (following and not kind and _is_adjective(word)):
            attributes.append(word)
        else:
            kind.append(word)
    return tuple(dict.fromkeys(colours)), tuple(attributes), kind


def _is_adjective(word: str) -> bool:
    return word in w.ADJECTIVES or ("-" in word and word.endswith("ed"))


def merged(thing: Thing, more: Thing) -> Thing:
    """One thing that was described twice: "my bike" and "a yellow one"."""
    if more.kind in ("one", "ones", "") and more.words != thing.words:
        words = re.sub(r"\bones?\b", lambda _: thing.words, more.words, count=1)
        more = replace(more, words=words if more.kind else f"{more.words} {thing.words}", kind=thing.kind)
    elif thing.name and (not thing.kind or more.kind == "building") and not is_person(more) and not more.name:
        # "Boots, the second shop" is not the second Boots.
        more = replace(more, words=f"{thing.words} {more.words}", ordinal=None)
    return Thing(
        words=max(more.words, thing.words, key=len) if more.kind == thing.kind else more.words,
        kind=more.kind,
        colours=tuple(dict.fromkeys(thing.colours + more.colours)),
        attributes=tuple(dict.fromkeys(thing.attributes + more.attributes)),
        name="" if is_person(more) else more.name or thing.name,
        number=more.number or thing.number,
        side=more.side or thing.side,
        across_street=thing.across_street if more.across_street is None else more.across_street,
        ordinal=more.ordinal or (None if more.name and not thing.name else thing.ordinal),
        relations=thing.relations + more.relations,
        exclusions=thing.exclusions + tuple(another(thing, each) for each in more.exclusions),
        is_junction=thing.is_junction or more.is_junction,
        owner=thing.owner or more.owner,
        is_any=thing.is_any,
    )


def without_addressee(thing: Thing) -> Thing:
    """Mrs Lee's name is not on the door of number 7."""
    is_addressee = thing.kind == "person" or (not thing.kind and is_titled(thing))
    if not is_addressee or not thing.number:
        return thing
    return replace(thing, words=f"number {thing.number.lower()}", kind="", name="", owner="")


def singular(noun: str) -> str:
    if noun.endswith("ies"):
        return noun.removesuffix("ies") + "y"
    return re.sub(r"(?:(?<=ch|sh|ss)|(?<=x))es$|(?<![su])s$", "", noun)


def counted_off(thing: Thing) -> Thing:
    """To pass two benches is to pass the second."""
    count = thing.attributes[0] if thing.attributes else ""
    ordinal = int(count) if count.isdecimal() else w.NUMBERS.get(count)
    if not ordinal or thing.ordinal not in (None, 1):
        return thing
    return replace(one_of(thing), ordinal=ordinal)


def one_of(group: Thing) -> Thing:
    kind = singular(group.kind)
    attributes = tuple(each for each in group.attributes if not each.isdecimal() and each not in w.NUMBERS)
    return replace(group, words=group.words.replace(group.kind, kind, 1), kind=kind, attributes=attributes)


def certain(thing: Thing) -> Thing:
    """In "there is a van by a tree", both are certain ones that the speaker sees."""
    relations = tuple(replace(each, others=tuple(map(certain, each.others))) for each in thing.relations)
    return replace(thing, is_any=False, relations=relations)


def is_titled(thing: Thing) -> bool:
    return thing.name.lower().partition(" ")[0].strip(".") in w.TITLES


def another(like: Thing, one: Thing) -> Thing:
    """After "the red door", "the blue one" is a blue door."""
    if one.kind not in ("one", "ones", "set"):
        return one
    if one.kind == "one" and not like.is_junction:
        like = one_of(like)
    noun = like.kind if like.kind and not like.is_junction else re.sub(r"^\d+ ", "", like.words)
    words = re.sub(r"\b(?:ones?|set)\b", lambda _: noun, one.words, count=1)
    name = one.name if like.kind else like.name
    return replace(one, words=words, kind=like.kind, name=name, is_junction=like.is_junction)


def related(thing: Thing, *relations: Relation) -> Thing:
    """In "the door next to the bank on the left", the door is on the left too."""
    side = thing.side
    for relation in relations:
        other = relation.others[0]
        is_beside = relation.kind in ("next_to", "in_front_of", "behind") and not relation.side
        is_along = other.is_junction and relation.kind in ("before", "after")
        if (is_beside or is_along) and not thing.is_junction and not relation.negated:
            side = side or other.side
    return replace(thing, side=side, relations=thing.relations + relations)


def without(thing: Thing, excluded: Thing) -> Thing:
    """The bench that is not "the one by the bank" is not by the bank."""
    if len(excluded.relations) == 1 and replace(excluded, relations=()) == Thing(thing.kind, thing.kind):
        return related(thing, replace(excluded.relations[0], negated=not excluded.relations[0].negated))
    return replace(thing, exclusions=(*thing.exclusions, excluded))
