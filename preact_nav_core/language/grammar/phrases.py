"""Patterns for set phrases of place and manner."""

from preact_nav_core.language.grammar.amounts import COUNT, FRONTAGES, ORDINAL
from preact_nav_core.language.grammar.cursor import either
from preact_nav_core.language.grammar.words import GRAMMAR_WORDS

END = r"[.,]"
DETERMINER = "(?:the|an?|this|that|these|those|some|another|my|our|your|his|her|their)"
ROAD = "(?:street|road|block|highway|avenue|lane|roadway|way)"
GROUND = either("""
    sidewalk; pavement; footpath; path; pathway; walkway; street; road; roadway; roadside; curb; kerb; curbside; block
    footway; ground; corridor; hallway; hall(?! [a-z]+ing); aisle; bend; curve
""")
THE_GROUND = (
    "(?:(?:the|this|that|an?|another|our|your) "
    "(?:(?:paved|next(?= block )|same|main|long|short|small|curved|curving|winding|bending|slight|wide|narrow) ){0,2})?"
    f"{GROUND}(?! (?:sign|lamp|light|floor|corner|market|vendor|stall|cone|barrier)s? )"
)
ON_THE_GROUND = either(f"""
    (?:on|in|at|along|alongside|by|near|beside|down|up|next to|closest to|close to|towards?) {THE_GROUND}
    (?:on|at|by|along|in|to) the (?:side|edge|middle) of {THE_GROUND}; at street level; parallel to {THE_GROUND}
    in (?:the|our|this) (?:same |next )?lane; on the side(?= (?:[.,]|so|and) )
    to the (?:curb|kerb|side(?! (?:of|door|entrance|gate|street) ))
""")

_HAND = "(?:left|right)(?: hand)?"
# "At the left door" has a noun still to come.
NO_NOUN = f"(?= (?:{END}|{'|'.join(sorted((GRAMMAR_WORDS | {'close', 'adjacent'}) - {'of'}))}) )"
SIDE = (
    "(?:(?:all the way )?(?:over|up|off|down) )?(?:on|to|at|along|near|in(?= (?:[a-z]+ ){2,3}lane ))"
    " (?:(?:the|your|our|my) )?"
    f"(?:(?:far|near|immediate|outer|upper) )?{_HAND}"
    f"(?: side)?(?: of (?:{THE_GROUND}|you|us|me)| curb| kerb| sidewalk| pavement| lane)?"
    f"(?! and (?:right|left) (?:corners|and|[.,]) ){NO_NOUN}"
)
_WHICH = "(?:(?:the|your|our|each|all|both) )?(?:2 |two )?"
_OF_IT = f"(?: of (?:it|(?:the|this|that) (?:intersection|junction|{ORDINAL}(?: one| light)?)))?(?! of ){NO_NOUN}"
AT_A_CORNER = either(f"""
    (?:on|at) {_WHICH}(?:(?:far|near|other|opposite|upper) )?(?:{_HAND} (?:and right )?(?:near |far )?)?corners?{_OF_IT}
    on different (?:corners|blocks); (?:across from|next to) each other
    on (?:your|the) (?:left and right|right and left)
    across the (?:intersection|junction)(?: from (?:here|us))?; across(?= on the (?:left|right) ); opposite each other
    on (?:each|either|both) sides?(?: of (?:you|{THE_GROUND}))?
""")
ACROSS = either(f"""
    (?:just |directly |right )?(?:across|over) (?:the )?{ROAD}(?: from (?:here|us|me|you|where we are))?(?! from )
    (?:on|at) the (?:other|opposite|far) side(?: of (?:the |that )?{ROAD})?(?! (?:of|from) )
    opposite(?: us| me| you|(?= [.,] ))
""")
OWN_SIDE = f"on (?:this|our|your|my|the same|the near) side(?: of the {ROAD})?(?! (?:of|as) )"
_JUST = "(?:(?:just|right|directly|straight|immediately|slightly|somewhere|(?:a (?:little|bit) )?further) )?"
_COME_TO = "(?:come (?:to|across)|see|reach|meet|find|have|can (?:see|make|take)|get to)"
AHEAD = either(f"""
    {_JUST}(?:up )?(?:ahead|in front)(?: of (?:us|you|me))?(?! (?:of|§) )
    {_JUST}(?:over|up|down|in|around|near) (?:there|here); right there; in the distance; coming up; up front
    {_JUST}(?:up )?(?:ahead|in front|forward|up)(?: of (?:us|you))? and(?= {SIDE} )
    {_JUST}(?:next to|near|close to|before|beside) us; close by(?= [.,] )
    (?:that )?(?:we|you) are (?:about to pass|approaching); (?:that )?(?:i am|we are) looking for
    nearby(?! (?:the|that|this|her|him) )
    (?:that )?(?:you|we) {_COME_TO}(?! (?:the|an?|§|\\d+) )
""")

DEGREE = either("""
    just; right; directly; immediately; shortly; slightly; somewhere; anywhere; exactly; a (?:little )?bit; a little
    a (?:little|short) (?:way|distance)(?= (?:before|after|past|beyond) ); a tad; a touch
    diagonally(?= (?:opposite|across) ); about; almost; roughly; straight; soon; up; over; well; maybe; likely
    approximately; a little bit
    closely; close(?= (?:next|behind|in front) ); parallel(?= next ); steps(?= (?:before|after|past) )
""")
NEXT_TO = either(f"""
    next to; next door to; next(?= (?:the|that|this|him|her) ); closer? (?:to|by|beside)
    along(?= (?:the|that|this) (?:man|woman|person) ); (?:level|even|in line|lined up|aligned) with
    at the same (?:level|height) as
    as close (?:as (?:possible|you can) )?to; adjacent to
    near (?:to|by); near; nearby; beside; by; alongside(?: of)?; along side; parallel (?:to|with); besides
    nearest(?: to)?; closest to
    (?:to|at|on) the side of(?! {THE_GROUND} ); nearer to
    outside(?: of)?; against; under; underneath; beneath; below; around; (?:flanked|surrounded) by
""")
ONE_SIDE_OF = "(?:(?:to|on|at) the (?:far |near )?)?(?:left|right)(?: hand)?(?: side)? of"
OPPOSITE = either(f"""
    opposite(?: to| of| from)?; across from; (?:across|over) the {ROAD} from; facing
    on the (?:other|opposite) side of the {ROAD} (?:from|to|of)
""")
BEHIND = "(?:behind|(?:at|in) the (?:back|rear) of|in back of)"
IN_FRONT_OF = "(?:(?:in|at) (?:the )?front of|ahead of|in front(?= § ))"
REACHING = "(?:reaching|entering|hitting|getting to|coming to|(?:you|we) (?:reach|get to|enter|hit|come to))"
BEFORE = "(?:before|short of|shy of)"
BEFORE_REACHING = f"before (?:{REACHING}|(?:crossing|you cross)(?= the ))|{BEFORE}"
AFTER = either(f"""
    after (?:going (?:straight )?(?:through|past|under)|(?:passing|crossing) (?:through|by)|(?:just )?getting out of)
    after (?:passing|crossing|clearing|exiting|leaving|reaching)
    after (?:you|we) (?:have )?(?:(?:pass|cross|clear|exit)(?:ed)?(?: through| by)?|go through); after; past; beyond
    (?<=just )pass(?:ed)?
    on (?:the )?(?:other|far) side of; to the (?:other|far|opposite) side of(?! the {ROAD} )
""")
INSTEAD_OF = either("""
    (?:but |and )?not; instead of; rather than; except(?: for)?; other than; apart from; as opposed to; excluding
""")

WHEN_YOU_REACH = (
    "(?:when|once|as soon as|as|until|till|upon) (?:(?:you|we) (?:can |have )?"
    "(?:reach(?:ed)?|get to|come to|arrive at|see|spot|notice|come across|hit|meet|find|are(?: about| almost| just)?"
    "(?: at)?|approach)"
    f"|arriving at|reach(?:ing)?|there is(?= [^.,]* {SIDE} ))"
)
WHEN_YOU_PASS = "(?:when|once|as soon as|as|until|till) (?:you|we) (?:pass|have passed|are (?:just )?past)"
# How far along a block. It is a hint beside a landmark, and cannot be driven by alone.
_SHARE = (
    r"(?:(?:an? |one[ -])?(?:[1-7]/[2-8](?:ths?|rds?)?|half|third|quarter|fourth(?= of )|\d\d percent"
    "|(?:two|three)[ -](?:thirds|quarters|fourths))(?:[ -]way)?|halfway|mid[ -]?(?:way|block)|most(?= of the way )"
    f"|(?:a (?:long |short |little )?ways?|further|farther|{COUNT} {FRONTAGES})(?= (?:down|up|in|into) ))"
    "(?: of)?(?: the way)?(?: (?:down|up|along|through|into|in(?= [.,] )))?"
    f"(?: (?:the |a |this |that )?(?:next )?(?:long |short )?{ROAD}(?: down)?)?"
)
FAR_END = (
    f"(?:end(?: of the {ROAD})?(?! of )"
    f"|(?:(?:next|following|{ORDINAL}) )?(?:set of )?(?:traffic )?"
    "(?:(?:stop)?lights?|(?:t-)?intersection|corner|street|one))"
)
FRACTION = (
    "(?:(?:about|just|slightly|almost|less|more|than|over|under|roughly|around|exactly|short of|like|maybe|past"
    "|a bit|a little(?: bit)?|(?:a|1|one) step(?: or two)?) ){0,4}"
    rf"(?:{_SHARE}(?: (?:to|towards?) (?:the )?{FAR_END})?"
    f"|(?:in|to|past|at) (?:the )?(?:middle|center) of (?:the |this )?(?:next )?(?:long |short |small )?block)"
    f"(?! (?:of|down) )(?:{NO_NOUN}|(?<=block))"
)

TURNING = (
    "(?:(?:turning|you (?:have )?turn(?:ed)?)(?: (?:left|right(?= (?:[.,]|and|then|you|there) )|the corner))?"
    "|(?:making |you make )?(?:the|your|that|this) (?:left |right )?turn|turn(?= (?:with|by) ))"
)
CROSSING = (
    "(?:(?:crossing|you (?:have )?cross(?:ed)?)(?: the street| over| it)?|(?:passing|going) through(?: it)?)"
    "(?! (?:the|an?|§|that|this) )"
)
SINCE_THE_JUNCTION = f"(?:after|past) (?:{TURNING}|{CROSSING})"
SOON_AFTER = (
    "(?:(?:almost|immediately|pretty|soon|shortly|right|just|that is) ){0,3}"
    f"(?:after(?: that| this| it| {TURNING})?|afterwards)"
    "(?= (?:[.,]|and|then|take|turn|make|go|stop|at|by|with|near|next to|in front|across|between"
    "|where|there|you (?:will|should)) )"
)
_ABLE = "you (?:can(?! (?:see|not|no|go) )|are able(?! to ))"
COURTESY = either(f"""
    please; (?:thanks|thank you)(?: a lot| much)?(?! for the ); cheers; kindly; for me; for us; if possible
    (?:if|when|whenever|where|once|as soon as) (?:{_ABLE}|possible|available|(?:it is |its )?safe)
    if there is (?:enough |an? )?(?:room|space|spot|place)(?= [.,] ); if you (?:see|find) (?:one|it|him|her)
    as possible; as you can
    if you (?:will|would|could)(?= [.,] ); when you (?:get|have) (?:a|the) chance
    (?:thanks|thank you) for the (?:ride|lift)
    for (?:just )?(?:an?|one|some) (?:little |quick )?(?:moment|second|sec|minute|bit|while|time)
    (?:real )?quick(?= [.,] ); now; right (?:now|away); quickly; slowly; carefully; safely
    asap; immediately(?! (?:after|before|past) ); almost immediately(?! after ); again; one more time
    as well; too(?! far ); briefly; at least
""")
