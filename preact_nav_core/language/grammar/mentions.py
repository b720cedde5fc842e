"""The things named so far, for "it", "her" and "the next one" to point at."""

from dataclasses import dataclass, field

from preact_nav_core.language.grammar.cursor import Cursor
from preact_nav_core.language.grammar.meaning import another, as_person, is_person, merged
from preact_nav_core.language.grammar.verbs import PLAIN_ORDER
from preact_nav_core.language.grammar.words import FUNCTION_WORDS, ROOM
from preact_nav_core.language.steps import Thing

_NOT_IN_A_NOUN = FUNCTION_WORDS - {"first", "left", "right", "next", "nearest", "closest"}
_NO_NOUN = f"(?= (?:[.,]|{'|'.join(_NOT_IN_A_NOUN)}|{PLAIN_ORDER}) )"
PRONOUN = f"(?:it|him|them|he|she|they|(?:her|this|that|these){_NO_NOUN})"
_PEOPLE = {"him": "man", "he": "man", "her": "woman", "she": "woman"}


@dataclass
class Mention:
    thing: Thing
    at: int | None = None  # the token at which a remark named it. None if an order did.
    is_whole: bool = True  # the remark said nothing else
    more_at: list[int] = field(default_factory=list)  # later remarks that described it
    location: Thing | None = None  # what "there" means after "my parcel is in the locker"


@dataclass
class Mentions:
    cursor: Cursor
    named: list[Mention] = field(default_factory=list)
    bare: set[str] = field(default_factory=set)  # named without an article, as people are
    was_used: bool = False  # an order took its thing from a remark

    def add(self, thing: Thing, at: int | None = None, *, is_whole: bool = True) -> Mention:
        self.named.append(Mention(thing, at, is_whole))
        return self.named[-1]

    def remarked(self) -> list[Mention]:
        return [mention for mention in self.named if mention.at is not None]

    def use(self, mention: Mention) -> Thing:
        if mention.at is not None and mention.is_whole:
            self.cursor.mark_used(mention.at)
        for index in mention.more_at:
            self.cursor.mark_used(index)
        self.was_used = self.was_used or mention.at is not None
        mention.at = None
        return mention.thing

    def there(self) -> Thing | None:
        """What a remark has just pointed out."""
        mention = self.named[-1] if self.named else None
        if mention is None or mention.at is None:
            return None
        thing = self.use(mention)
        return mention.location or thing

    def meant_by(self, pronoun: str) -> Mention | None:
        latest_first = self.named[::-1]
        if pronoun not in _PEOPLE:
            things = [each for each in latest_first if not is_person(each.thing)]
            return next(iter(things or latest_first), None)
        people = [each for each in latest_first if is_person(each.thing)]
        if people or not latest_first:
            return next(iter(people), None)
        # "I see Billy" names a person, and "that is Tony's van" a thing that he is in.
        latest = latest_first[0]
        if latest.thing.words not in self.bare:
            return None
        if "'s" not in latest.thing.words:
            latest.thing = as_person(latest.thing)
        return latest

    def read_pronoun(self) -> Thing | None:
        start = self.cursor.at
        pronoun = self.cursor.take(PRONOUN)
        if not pronoun:
            return None
        if mention := self.meant_by(pronoun):
            return self.use(mention)
        if pronoun in _PEOPLE and self.cursor.unused():
            self.was_used = True
            return Thing(_PEOPLE[pronoun], _PEOPLE[pronoun])
        raise self.cursor.refusal("Name the thing that is meant.", start)

    def completed(self, thing: Thing, *, is_definite: bool) -> Thing:
        """Fills in "one", and what an earlier remark said of the same thing."""
        if thing.kind in ("one", "ones", "set") and self.named:
            thing = another(self._like(thing), thing)
        if not is_definite or thing.is_junction:
            return thing
        for mention in self.remarked()[::-1]:
            if _may_be_same(mention.thing, thing):
                return merged(self.use(mention), thing)
        return thing

    def _like(self, one: Thing) -> Thing:
        """Along a route, "the next one" is a junction, unless something else was being counted."""
        if one.ordinal or one.kind == "set":
            for mention in self.named[::-1]:
                if mention.thing.is_junction or (mention.thing.ordinal and one.kind != "set"):
                    return mention.thing
        return self.named[-1].thing


def _may_be_same(earlier: Thing, later: Thing) -> bool:
    same_kind = earlier.kind.split()[-1:] == later.kind.split()[-1:] and later.kind not in ROOM
    same_kind = same_kind or (not earlier.kind and not later.ordinal and later.words in ("building", "shop", "store"))
    same_kind = same_kind or (later.kind == "vehicle" and earlier.kind in ("car", "van", "truck", "bus"))
    if not same_kind and not (later.kind == "person" and is_person(earlier)):
        return False
    pairs = [
        (getattr(earlier, each), getattr(later, each)) for each in ("colours", "name", "number", "side", "ordinal")
    ]
    return all(first == second or not (first and second) for first, second in pairs)
