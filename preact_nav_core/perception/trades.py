"""Which shop fronts have shown what they sell. A count of bakeries is not sure past one that has not.

From its own pavement, the board over a shop is seen edge-on, and that may be the only place where its trade is written.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from preact_nav_core.perception.appearance import Appearance
from preact_nav_core.perception.lettering import TRADE, telling_words
from preact_nav_core.perception.match import is_building
from preact_nav_core.perception.measurement import Detection, Sign
from preact_nav_core.perception.shots import Shot
from preact_nav_core.perception.signs import detection_at

if TYPE_CHECKING:
    from preact_nav_core.perception.networks.siglip import Embedder

# The map keeps the places of these two, as it does those of a goal's neighbours.
ANY_FRONT = Appearance("front with a sign", "front with a sign")
ANY_TRADE = Appearance("sign of a trade", "sign of a trade")

_ON_ANY_DOOR = ("sale", "entrance", "shop", "store")


def fronts_of(shot: Shot, signs: Sequence[Sign], embedder: "Embedder") -> Iterator[Detection]:
    for sign in signs:
        words = telling_words(sign.text, sign.confidence) if sign.is_located else []
        if words and (detection := detection_at(shot, sign, TRADE)):
            yield replace(detection, other=ANY_FRONT)
            # Such as BAKERY. SHOES is missed, as a test that passed it would pass many a surname.
            if any(is_building(embedder, word) for word in words if word not in _ON_ANY_DOOR):
                yield replace(detection, other=ANY_TRADE)
