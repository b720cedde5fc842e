"""The words that SigLIP is asked about, whatever the goal."""

# What else a street holds. A match counts only if the goal fits better than all of these.
_STREET = """
sidewalk, road, street, zebra crossing, sky, wall, brick wall, building, house, apartment windows, front door, gate,
fence, stairs, tree, hedge, lawn, flower planter, parked car, van, bus, bicycle, motorbike, person, dog, bench,
trash can, lamp post, bollard, traffic light, road sign, traffic cone, road barrier, scaffolding, billboard, statue,
fountain, fire hydrant, parking meter, mailbox, telephone booth, bus stop, vending machine, atm, parcel locker,
newsstand, food stall, bakery, cafe, restaurant, bar, pizzeria, grocery store, butcher, pharmacy, bank, hotel, florist,
bookstore, clothing store, shoe store, jewellery store, hairdresser, laundry, hardware store, electronics store,
toy store, pet store, gift shop, optician, clinic, gym, music store, church, school, museum
"""
STREET_THINGS = tuple(thing.strip() for thing in _STREET.split(","))
ABOVE_GROUND = STREET_THINGS[STREET_THINGS.index("sky") : STREET_THINGS.index("newsstand")]
# Pavement, crossing and road.
SURFACES = (
    ("paved sidewalk", "paving stones", "footpath", "pavement tiles", "kerb"),
    ("zebra crossing", "crosswalk stripes"),
    ("asphalt road", "tarmac", "road markings"),
)
