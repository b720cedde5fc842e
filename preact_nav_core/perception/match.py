"""How well embeddings fit a goal's words or picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np
from scipy.special import logsumexp

from preact_nav_core.geometry import Floats, Image
from preact_nav_core.perception.appearance import Appearance
from preact_nav_core.perception.vocabulary import (
    BUILDINGS,
    FIXTURES,
    GENERALITIES,
    HOMES,
    LIKE_A_HOME,
    OBJECTS,
    Synonyms,
    first_names,
)
from preact_nav_core.text import noun_of

if TYPE_CHECKING:
    from preact_nav_core.perception.networks.siglip import Embedder

# By trial on development towns, with SigLIP 2 base. Cosines:
_SYNONYM = 0.945  # of two phrases for one thing
_NEAREST_SYNONYM = 0.9  # enough for the one street thing that is most like the goal
_SHARED_WORD = 0.015  # what one word in common adds, as "machine" does to any two
_BUILDING = 0.03  # the lead of the nearest word for a building, plus that of their mean
_SAME_PLACE = 0.8  # of two pictures of one place
# Logits:
_LEAST_PLAUSIBLE = -5.0  # SigLIP's own logit is low even for a true match
LEAD_OVER_OTHERS = 0.75
_CONTRAST_WEIGHT, _CONTRAST_BIAS = 1.5, 0.5
_PICTURE_SCALE = 1 / 3  # of the scale for words, as cosines between pictures spread more widely


class Match(Protocol):
    def interest(self, patches: Floats) -> Floats:
        """Where to look closer."""

    def log_odds(self, crops: Floats) -> Floats:
        """That each crop shows the goal."""


class WordMatch:
    def __init__(
        self, embedder: "Embedder", wanted: Appearance, rivals: Sequence[Synonyms], premises: Sequence[Synonyms] = ()
    ) -> None:
        contrasted = (phrase for contrast in wanted.contrasts for side in contrast for phrase in side)
        phrases = tuple(dict.fromkeys((wanted.subject, wanted.kind, *contrasted)))
        embeddings = dict(zip(phrases, embedder.things(phrases), strict=True))

        def scaled(some: tuple[str, ...]) -> Floats:
            return np.asarray(embedder.scale * np.array([embeddings[phrase] for phrase in some]))

        if wanted.kind in (*BUILDINGS, *GENERALITIES):
            premises = ()  # any of them would do
        street = np.vstack([embedder.vocabulary(first_names(each)) for each in (rivals, premises) if each])
        rivals = [*rivals, *premises]
        words = set(wanted.kind.split())
        shares_a_word = np.array([not words.isdisjoint(names[0].split()) for names in rivals])
        likeness = street @ embeddings[wanted.kind] - _SHARED_WORD * shares_a_word
        synonym = likeness >= min(_SYNONYM, max(likeness.max(), _NEAREST_SYNONYM))
        synonym |= [
            any(_is_kind_of(wanted.kind, name) or _is_kind_of(name, wanted.kind) for name in names) for names in rivals
        ]
        if wanted.has_looks and noun_of(wanted.kind) in HOMES:
            synonym |= np.isin(first_names(rivals), LIKE_A_HOME)
        synonym[likeness.argmin()] = False  # another model may find all phrases alike, and one rival must be left

        self._subject, self._kind = scaled((wanted.subject, wanted.kind))
        self._contrasts = [(scaled(each.wanted), scaled(each.unwanted)) for each in wanted.contrasts]
        self._others = embedder.scale * street[~synonym]
        self._bias = embedder.bias

    def interest(self, patches: Floats) -> Floats:
        return np.asarray(patches @ self._subject - logsumexp(patches @ self._others.T, axis=-1))

    def log_odds(self, crops: Floats) -> Floats:
        """The weakest of the tests, so that a look-alike fails on what sets it apart."""
        tests = self.plausibility(crops), self.lead(crops) - LEAD_OVER_OTHERS, self.has_its_looks(crops)
        return np.asarray(np.min(tests, axis=0))

    def plausibility(self, crops: Floats) -> Floats:
        return np.asarray(crops @ self._subject + self._bias - _LEAST_PLAUSIBLE)

    def lead(self, crops: Floats) -> Floats:
        """Over the best of all the other things that they may show."""
        return np.asarray(crops @ (self._subject + self._kind) / 2 - _best(crops, self._others))

    def lead_of_its_kind(self, crops: Floats) -> Floats:
        """The same without colours, which the rivals lack: with one, anything of that colour is ahead of them."""
        return np.asarray(crops @ self._kind - _best(crops, self._others))

    def has_its_looks(self, crops: Floats) -> Floats:
        """Log odds, by the colours and exclusions in the words. Infinite if there are none."""
        leads = [_best(crops, wanted) - _best(crops, unwanted) for wanted, unwanted in self._contrasts]
        least = np.min([np.full(crops.shape[:-1], np.inf), *leads], axis=0)
        return np.asarray(_CONTRAST_WEIGHT * least + _CONTRAST_BIAS)


def is_building(embedder: "Embedder", kind: str) -> bool:
    if noun_of(kind) in FIXTURES:
        return False
    own = embedder.things((kind,))[0]
    building, other = (embedder.vocabulary(words) @ own for words in (BUILDINGS, OBJECTS))
    return bool(building.max() - other.max() + building.mean() - other.mean() > _BUILDING)


def _is_kind_of(phrase: str, other: str) -> bool:
    """A traffic cone is a cone. But any machine would pass for a ticket machine if "machine" were no rival."""
    return phrase == other or (phrase.endswith(f" {other}") and other not in GENERALITIES)


def _best(crops: Floats, phrases: Floats) -> Floats:
    return np.asarray((crops @ phrases.T).max(axis=-1))


class PictureMatch:
    def __init__(self, embedder: "Embedder", picture: Image) -> None:
        self.picture = picture
        self._embedding = embedder.crops([picture])[0]
        self._scale = _PICTURE_SCALE * embedder.scale

    def interest(self, patches: Floats) -> Floats:
        likeness = patches @ self._embedding
        return np.asarray(self._scale * (likeness - likeness.max()))

    def log_odds(self, crops: Floats) -> Floats:
        return np.asarray(self._scale * (crops @ self._embedding - _SAME_PLACE))
