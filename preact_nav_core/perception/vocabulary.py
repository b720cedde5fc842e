"""The words that SigLIP is asked about, whatever the goal."""

from collections.abc import Iterable, Sequence

# A match counts only if the goal fits better than what lies behind any thing, and than words that fit nearly any.
SCENERY = (
    "sidewalk", "road", "street", "zebra crossing", "sky", "wall", "brick wall", "building", "house",
    "apartment windows", "front door", "fence", "tree", "hedge", "lawn", "parked car", "van", "bus", "bicycle",
    "person", "dog", "lamp post", "road sign", "road barrier", "billboard",
)  # fmt: skip
GENERALITIES = ("shop", "shop front", "store window", "machine", "box", "cabinet", "street furniture", "object", "sign",
                "booth", "pole")  # fmt: skip

# A goal is a building if its words are nearer to the first of these than to the second.
BUILDINGS = ("shop", "restaurant", "building", "office", "store", "business premises")
OBJECTS = ("object", "machine", "street furniture", "box", "vehicle", "door", "person", "pole", "tree", "sign")
# By their words these are about as near to buildings. But each has an outline, and a box finds it better.
FIXTURES = ("awning", "balcony", "board", "bridge", "canopy", "cart", "counter", "stairs", "staircase", "trolley")

# No front or sign tells a home from these. Its colour has to.
HOMES = ("house", "home", "cottage", "bungalow", "villa", "townhouse")
LIKE_A_HOME = ("building", "house", "apartment windows", "apartment building", "office block", "town hall", "monastery")

# What else a building may be. Without these, any civic building is the police station, as nothing fits it better.
PREMISES = tuple(tuple(names.split(", ")) for names in (
    "post office", "police station", "fire station", "petrol station, gas station, filling station, service station",
    "railway station, train station, station", "school", "hospital, clinic", "town hall, city hall", "museum", "bank",
    "hotel", "office block, office building, office", "warehouse, factory", "garage, workshop",
    "apartment building, block of flats, apartment block", "supermarket, grocery store, grocery, convenience store",
    "pharmacy, chemist, drugstore", "cafe, coffee shop", "fast food restaurant, takeaway, burger restaurant, diner",
    "pub, bar", "hair salon, hairdresser, salon, barber", "clothes shop, clothing store, boutique",
))  # fmt: skip

_IMAGENET_CLASSES, _IMAGENET_ARTEFACTS = 1000, slice(398, 921)  # the rest are animals, food and landscapes

Synonyms = tuple[str, ...]


def rivals(labels: Sequence[str]) -> tuple[Synonyms, ...]:
    """What else a thing may be: the words above, and these classes of an image classifier."""
    if len(labels) == _IMAGENET_CLASSES:
        labels = labels[_IMAGENET_ARTEFACTS]
    return tuple(tuple(label.lower().split(", ")) for label in (*SCENERY, *GENERALITIES, *labels))


def first_names(things: Iterable[Synonyms]) -> tuple[str, ...]:
    return tuple(names[0] for names in things)
