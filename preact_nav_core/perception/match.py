"""How well embeddings fit a goal's words or picture."""

from typing import TYPE_CHECKING, Protocol

import numpy as np
from scipy.special import logsumexp

from preact_nav_core.geometry import Floats, Image
from preact_nav_core.language import Instruction
from preact_nav_core.perception.vocabulary import STREET_THINGS

if TYPE_CHECKING:
    from preact_nav_core.perception.siglip import Embedder

# By trial on development towns, with SigLIP 2 base. Cosines:
_SYNONYM = 0.945  # of two phrases for one thing
_NEAREST_SYNONYM = 0.9  # enough for the one street thing that is most like the goal
_SHARED_WORD = 0.015  # what one word in common adds, as in "ticket machine" and "vending machine"
_SAME_PLACE = 0.8  # of two pictures of one place
# Logits:
_LEAST_PLAUSIBLE = -5.0  # SigLIP's own logit is low even for a true match
_LEAD_OVER_OTHERS = 0.75
_COLOUR_WEIGHT, _COLOUR_BIAS = 1.5, 0.5
_PICTURE_SCALE = 1 / 3  # of the scale for words, as cosines between pictures spread more widely


class Match(Protocol):
    def interest(self, patches: Floats) -> Floats:
        """Where to look closer."""

    def log_odds(self, crops: Floats) -> Floats:
        """That each crop shows the goal."""


class WordMatch:
    def __init__(self, embedder: "Embedder", instruction: Instruction) -> None:
        phrases = embedder.things((instruction.subject, instruction.thing, *instruction.recoloured))
        street = embedder.things(STREET_THINGS)
        words = set(instruction.thing.split())
        shares_a_word = np.array([not words.isdisjoint(other.split()) for other in STREET_THINGS])
        likeness = street @ phrases[1] - _SHARED_WORD * shares_a_word
        synonym = likeness >= min(_SYNONYM, max(likeness.max(), _NEAREST_SYNONYM))

        scaled = embedder.scale * phrases
        self._subject, self._thing, self._recoloured = scaled[0], scaled[1], scaled[2:]
        self._others = embedder.scale * street[~synonym]
        self._bias = embedder.bias

    def interest(self, patches: Floats) -> Floats:
        return np.asarray(patches @ self._subject - logsumexp(patches @ self._others.T, axis=-1))

    def log_odds(self, crops: Floats) -> Floats:
        """The weakest of three tests, so that a look-alike fails on what sets it apart."""
        subject = crops @ self._subject
        best_other = (crops @ self._others.T).max(axis=-1)
        best_recoloured = (crops @ self._recoloured.T).max(axis=-1, initial=-np.inf)
        plausible = subject + self._bias - _LEAST_PLAUSIBLE
        right_kind = (subject + crops @ self._thing) / 2 - best_other - _LEAD_OVER_OTHERS
        right_colour = _COLOUR_WEIGHT * (subject - best_recoloured) + _COLOUR_BIAS
        return np.asarray(np.min([plausible, right_kind, right_colour], axis=0))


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
