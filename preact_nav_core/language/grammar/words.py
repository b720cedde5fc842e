"""Classes of single words. The names of things are left open: any other word may be one."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def counted(text: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * index for index, word in enumerate(text.split())}


ARTICLES = words("the a an this that these those some any another both")
POSSESSIVES = words("my our your his her their its")
PREPOSITIONS = words("""
    about above across after against ahead along alongside among around at away back before behind below beneath
    beside besides between beyond by down during except for from in inside instead into near nearby next of off on onto
    opposite out outside over past through till to toward towards under underneath until up upon via with within without
""")
PRONOUNS = words("i me we us you he him she it they them there here myself something anything everything nothing")
PRONOUNS |= words("nobody mine yours ours theirs")
AUXILIARIES = words("""
    am is are was were be been being has have had do does did will would shall should may might must could
    stands sits lies looks seems appears comes starts begins ends says said needs wants lives works knows
    told belongs wears
""")
LINKS = words("""
    and or but nor so then if unless when whenever once while where wherever which who whom whose what why how because
    as than not no never neither either rather just again too please thanks now first finally afterwards
    immediately directly straight somewhere anywhere almost slightly shortly soon quickly slowly carefully left right
    halfway midway closest nearest called named marked labelled labeled numbered whichever each every all
    nowhere alone maybe yesterday today tomorrow earlier later twice
""")
FUNCTION_WORDS = ARTICLES | POSSESSIVES | PREPOSITIONS | PRONOUNS | AUXILIARIES | LINKS

# "the back door", "the drop off point"
ALSO_MODIFIERS = words("back outside inside nearby down up")
VERBS = words("""
    go head walk drive move proceed continue travel navigate come get roll ride run turn take make pass cross stop park
    pull wait stay stand halt find locate reach approach visit bring deliver drop leave carry send pick collect fetch
    follow keep meet look search return bear veer begin start enter merge
    going heading turning taking making passing stopping reaching coming continuing keeping leaving entering getting
""")

# The eleven basic colour terms of English, and the common words that fall under them.
BASIC_COLOURS = words("red orange yellow green blue purple pink brown black white grey")
COLOURS = {colour: colour for colour in BASIC_COLOURS} | {
    "gray": "grey",
    "silver": "grey",
    "gold": "yellow",
    "golden": "yellow",
    "violet": "purple",
    "lilac": "purple",
    "magenta": "pink",
    "crimson": "red",
    "scarlet": "red",
    "maroon": "red",
    "burgundy": "red",
    "navy": "blue",
    "turquoise": "blue",
    "cyan": "blue",
    "teal": "green",
    "beige": "brown",
    "tan": "brown",
}
SHADES = words("light dark bright pale deep")
ADJECTIVES = words("""
    big large huge giant small little tiny tall short high low long wide narrow thin round square curved old new modern
    young elderly wooden metal steel iron glass brick stone concrete plastic striped spotted shiny rusty dirty clean
    open closed empty full broken parked moving standing dark bright pale colourful colorful double single main potted
    painted covered paved fancy nice
""")
NOUNS_IN_ING = words("""
    building crossing railing awning parking ceiling painting opening landing seating turning clearing housing clothing
    lighting fencing scaffolding hoarding siding dwelling carving drawing marking swing spring ring wing king thing
    shed bed sled
""")
# Capitals that do not make a name.
ACRONYMS = words("atm suv tv wc rv ev mpv hgv t y u i a")
TITLES = words("dr doctor mr mrs ms miss prof professor")
ABBREVIATIONS = words("dr mr mrs ms prof st mt inc ltd co corp ave rd blvd jr sr apt bros")
STREETS = words("street st road rd avenue ave lane boulevard blvd drive way close square")
NUMBERED = words("number # no house door room unit flat apartment apt suite gate building bay platform dock office")

PEOPLE = words("""
    man men woman women person people guy lady girl boy child kid pedestrian cyclist biker worker gentleman
    adult human officer cop policeman guard jogger runner driver rider courier
""")
# Words for a person that say nothing of their looks.
ACQUAINTANCES = words("""
    friend friends colleague coworker boss customer client contact neighbour neighbor mother father mum mom dad sister
    brother son daughter wife husband boyfriend girlfriend partner uncle aunt cousin grandma grandpa grandmother
    grandfather buddy mate date someone somebody recipient
""")
# Parts of a building that are goals in their own right.
WAYS_IN = words("door doors entrance entry exit gate window steps stairs ramp lobby porch doorway doorstep reception")
# Where the robot is put down. It names no landmark.
ROOM = words("space spot place room somewhere shade")
OPEN_GROUND = words("lot garage grass lawn yard area driveway bay")
# These have no outline that a detector could find.
AREAS = OPEN_GROUND | words("""
    street road roadway roadside lane alley alleyway avenue boulevard highway sidewalk pavement footpath path pathway
    walkway passage passageway promenade boardwalk curb kerb curbside gutter ground floor cobblestone paving asphalt
    crosswalk median track traffic square plaza piazza courtyard patio terrace park garden field playground market
    canal river riverbank water waterfront lake pond sea harbour harbor beach shore quay embankment hill slope
    sky skyline horizon distance background foreground backdrop scene view setting space neighbourhood neighborhood
    district city town shade shadow sunlight sun snow greenery foliage vegetation landscaping crowd site zone
    way direction sight vicinity
""")
# Too large to have one place.
STRUCTURES = words("""
    building wall house tower fence railing hedge brownstone townhouse skyscraper high-rise apartment structure complex
    overpass scaffolding architecture
""")
# A detector finds these, if at all, as the whole that they belong to.
PARTS = words("""
    front back rear side end edge middle centre center top bottom base foot corner part section stretch length level
    facade frontage exterior interior roof rooftop eaves ceiling balcony ledge sill window display steps stoop
    threshold branch canopy trunk row line cluster series stack pile
""")
CLOTHES = words(
    "coat jacket shirt t-shirt top dress skirt trousers pants jeans shorts suit hat cap vest uniform hoodie"
)
# A step tests one thing at a time, and cannot compare it with others.
COMPARING = words("""
    biggest largest smallest tallest shortest highest lowest longest widest best middle leftmost rightmost
    cheapest oldest newest nicest busiest quietest brightest darkest
""")

NUMBERS = counted("zero one two three four five six seven eight nine", start=0)
NUMBERS |= counted("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", start=10)
NUMBERS |= counted("twenty thirty forty fifty sixty seventy eighty ninety", start=20, step=10)
ORDINALS = counted("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", start=1)

# Common in other languages, and listed in English dictionaries too.
FOREIGN = words("""
    la le les el los las der das den dem zur zum und ein eine il al alla del du des de une un au aux et y por para hasta
    vers dans naar het een ir va ve vai allez geh gehe nach ao na
""")
GRAMMAR_WORDS = FUNCTION_WORDS | VERBS | frozenset(ORDINALS)
