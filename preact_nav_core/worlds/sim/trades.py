"""What the town's shops sell, and what they are called."""

from typing import NamedTuple


class Trade(NamedTuple):
    sign: str
    name: str
    goods: str


TRADES = (
    Trade("BAKERY", "bakery", "loaves"),
    Trade("PHARMACY", "pharmacy", "boxes"),
    Trade("BOOKS", "bookshop", "books"),
    Trade("FLORIST", "florist", "flowers"),
    Trade("CAFE", "cafe", "cups"),
    Trade("GROCERY", "grocery store", "fruit"),
    Trade("PIZZA", "pizza restaurant", "cups"),
    Trade("BARBER", "barber shop", "bottles"),
    Trade("HARDWARE", "hardware store", "boxes"),
    Trade("WINE", "wine shop", "bottles"),
    Trade("LAUNDRY", "laundry", "clothes"),
    Trade("TOYS", "toy shop", "boxes"),
    Trade("SHOES", "shoe shop", "boxes"),
    Trade("OPTICIAN", "optician", "boxes"),
    Trade("SUSHI", "sushi restaurant", "cups"),
    Trade("TAILOR", "tailor", "clothes"),
    Trade("MUSIC", "music shop", "books"),
    Trade("BUTCHER", "butcher", "loaves"),
    Trade("DENTIST", "dentist", "boxes"),
    Trade("PETS", "pet shop", "boxes"),
    Trade("SPORTS", "sports shop", "clothes"),
    Trade("ANTIQUES", "antiques shop", "cups"),
    Trade("JEWELLER", "jeweller", "boxes"),
    Trade("CAMERAS", "camera shop", "boxes"),
    Trade("CHEESE", "cheese shop", "loaves"),
    Trade("GIFTS", "gift shop", "boxes"),
)
HELD_OUT_TRADES = (
    Trade("DELI", "deli", "loaves"),
    Trade("NOODLES", "noodle bar", "cups"),
    Trade("LOCKSMITH", "locksmith", "boxes"),
    Trade("STATIONERY", "stationery shop", "books"),
    Trade("TEA ROOM", "tea room", "cups"),
    Trade("PERFUMES", "perfume shop", "bottles"),
    Trade("TRAVEL", "travel agency", "books"),
    Trade("BRIDAL", "bridal shop", "clothes"),
    Trade("JUICE BAR", "juice bar", "fruit"),
    Trade("PHONES", "phone shop", "boxes"),
    Trade("GARDEN", "garden shop", "flowers"),
    Trade("CHOCOLATE", "chocolate shop", "boxes"),
    Trade("DRY CLEANER", "dry cleaner", "clothes"),
)

_NAMES = """
Rossi's, Okafor's, Blue Heron, Marlow & Finch, Nakamura, Patel's, Golden Gull, Dubois, Kowalski's, Northgate, Hartley's,
Two Foxes, Castillo, Bergman's, Old Mill, Singh & Sons, Bellamy, Murphy's, Silver Birch, Novak's, Harper's, Harker's,
Zuma, Lindqvist, Westbury, Abbott & Lee
"""
_HELD_OUT_NAMES = """
Yilmaz, O'Leary's, Little Wren, Tran & Moss, Fontaine, Gupta's, Copper Owl, Schneider's, Eastwick, Mwangi's, Barton's,
Burton's, Kiko
"""
NAMES, HELD_OUT_NAMES = (tuple(name.strip() for name in names.split(",")) for names in (_NAMES, _HELD_OUT_NAMES))
