"""Patterns for set phrases of place and manner."""

from preact_nav_core.language.grammar.cursor import either
from preact_nav_core.language.grammar.words import GRAMMAR_WORDS

END = r"[.,]"
DETERMINER = "(?:the|an?|this|that|these|those|some|another|my|our|your|his|her|their)"
ROAD = "(?:street|road|block|highway|avenue|lane|roadway|way)"
GROUND = either("""
    sidewalk; pavement; footpath; path; pathway; walkway; street; road; roadway; roadside; curb; kerb; curbside; block
    ground; corridor; hallway; hall(?! [a-z]+ing); aisle; bend; curve
""")
THE_GROUND = (
    "(?:(?:the|this|that|an?|another|our|your) "
    "(?:(?:paved|next(?= block )|same|main|long|short|curving|winding|bending|wide|narrow) )?)?"
    f"{GROUND}(?! (?:sign|lamp|light|floor|corner|market|vendor|stall|cone|barrier)s? )"
)
ON_THE_GROUND = either(f"""
    (?:on|in|at|along|alongside|by|near|beside|down|up|next to|closest to|close to|towards?) {THE_GROUND}
    (?:on|at|by|along|in|to) the (?:side|edge|middle) of {THE_GROUND}; at street level
    to the (?:curb|kerb|side(?! (?:of|door|entrance|gate|street) ))
""")

_HAND = "(?:left|right)(?: hand)?"
# "At the left door" has a noun still to come.
NO_NOUN = f"(?= (?:{END}|{'|'.join(sorted((GRAMMAR_WORDS | {'close'}) - {'of'}))}) )"
SIDE = (
    f"(?:(?:over|up|off) )?(?:on|to|at|along|near) (?:(?:the|your|our|my) )?(?:(?:far|near|immediate) )?{_HAND}"
    f"(?: side)?(?: of (?:{THE_GROUND}|you|us|me)| curb| kerb| sidewalk| pavement)?(?! and right corners ){NO_NOUN}"
)
_WHICH = "(?:(?:the|your|our|each|all|both) )?(?:2 |two )?"
_OF_IT = f"(?: of (?:it|(?:the|this|that) (?:intersection|junction)))?(?! of ){NO_NOUN}"
AT_A_CORNER = either(f"""
    (?:on|at) {_WHICH}(?:(?:far|near|other|opposite|upper) )?(?:{_HAND} (?:and right )?)?corners?{_OF_IT}
    across the (?:intersection|junction); across(?= on the (?:left|right) ); opposite each other
    on (?:each|either|both) sides?(?: of (?:you|{THE_GROUND}))?
""")
ACROSS = either(f"""
    (?:just )?(?:across|over) the {ROAD}(?: from (?:here|us|me|you))?(?! from )
    (?:on|at) the (?:other|opposite|far) side(?: of the {ROAD})?(?! (?:of|from) ); opposite(?: us| me| you|(?= [.,] ))
""")
OWN_SIDE = f"on (?:this|our|your|my|the same|the near) side(?: of the {ROAD})?(?! (?:of|as) )"
AHEAD = either("""
    (?:(?:just|right|directly|straight|immediately|slightly) )?(?:up )?(?:ahead|in front)(?: of (?:us|you|me))?(?! of )
    (?:right )?(?:over|up|down) (?:there|here); right there; in the distance; coming up
    (?:just |slightly )?(?:up )?ahead and(?= (?:to|on) (?:the|your|our|my) (?:left|right) )
    (?:that )?(?:we|you) are about to pass; (?:that )?(?:i am|we are) looking for
    nearby(?! (?:the|that|this|her|him) )
    (?:that )?(?:you|we) (?:come to|see|reach|find|have|can see|can make|get to)(?! (?:the|an?|§) )
""")

DEGREE = either("""
    just; right; directly; immediately; shortly; slightly; somewhere; anywhere; exactly; a (?:little )?bit; a little
    about; almost; roughly; straight; soon; up; over; very; well; possibly; probably; likely; approximately
""")
NEXT_TO = either(f"""
    next to; next door to; next(?= the ); closer? (?:to|by|beside)
    as close (?:as (?:possible|you can) )?to; adjacent to
    near (?:to|by); near; nearby; beside; by; alongside(?: of)?; along side; parallel to; nearest(?: to)?; closest to
    (?:to|at|on) the side of(?! {THE_GROUND} ); nearer to
    outside(?: of)?; against; under; underneath; beneath; below; around; (?:flanked|surrounded) by
""")
ONE_SIDE_OF = "(?:(?:to|on|at) the )?(?:left|right)(?: hand)?(?: side)? of"
OPPOSITE = either(f"""
    opposite(?: to| of| from)?; across from; (?:across|over) the {ROAD} from; facing
    on the (?:other|opposite) side of the {ROAD} (?:from|to)
""")
BEHIND = "(?:behind|(?:at|in) the (?:back|rear) of|in back of)"
IN_FRONT_OF = "(?:(?:in|at) (?:the )?front of|ahead of)"
REACHING = "(?:reaching|entering|getting to|coming to|(?:you|we) (?:reach|get to|enter|hit|come to))"
BEFORE = "(?:before|short of|shy of)"
BEFORE_REACHING = f"before {REACHING}|{BEFORE}"
AFTER = either("""
    after (?:passing|crossing|exiting|leaving|reaching|going (?:through|past|under)|passing (?:through|by))
    after(?: you (?:have )?(?:pass|cross)(?:ed)?)?; past; (?<=just )pass(?:ed)?; beyond
    on the (?:other|far) side of
""")
INSTEAD_OF = either("""
    (?:but |and )?not; instead of; rather than; except(?: for)?; other than; apart from; as opposed to; excluding
""")

WHEN_YOU_REACH = (
    "(?:when|once|as soon as|as|until|till) (?:(?:you|we) (?:can |have )?"
    "(?:reach(?:ed)?|get to|come to|arrive at|see|hit|find|are(?: at)?|approach)|arriving at)"
)
WHEN_YOU_PASS = "(?:when|once|as soon as|as|until|till) (?:you|we) (?:pass|have passed|are (?:just )?past)"
# How far along a block. It is a hint beside a landmark, and cannot be driven by alone.
_SHARE = (
    "(?:(?:an? |one )?(?:[1-3]/[2-4](?:ths?|rds?)?|half|third|quarter|(?:two|three)[ -](?:thirds|quarters|fourths))"
    "(?: way)?|halfway|midway|mid block|midblock|mid-block|most(?= of the way ))"
    f"(?: of)?(?: the way)?(?: (?:down|up|along|through))?(?: (?:the |a |this )?(?:next )?{ROAD})?"
)
FRACTION = (
    "(?:(?:about|just|slightly|almost|less|more|than|over|under|roughly|around|exactly|short of"
    "|a bit|a little|(?:a|1|one) step(?: or two)?) ){0,3}"
    rf"(?:{_SHARE}(?: to the (?:next |first )?(?:end of the {ROAD}|lights?|intersection|corner|street))?"
    f"|(?:in|to|past) the middle of the block)(?! (?:of|down) ){NO_NOUN}"
)

SOON_AFTER = (
    "(?:(?:almost|immediately|soon|shortly|right|just|that is) ){0,3}"
    "after(?: that| this| it| you turn| your turn| turning)?"
    "(?= (?:[.,]|and|then|take|turn|make|go|stop|at|by|with|near|next to|in front) )"
)
COURTESY = either("""
    please; thanks(?: a lot)?; thank you(?: very much)?; cheers; kindly; for me; for us; if possible
    (?:if|when|whenever|where|once|as soon as) (?:you can(?! (?:see|not|only) )|possible|available|(?:it is )?safe)
    if there is (?:room|space|a space); if you (?:see|find) (?:one|it); as possible; as you can
    for (?:a|one) (?:moment|second|sec|minute|bit|while); now; right (?:now|away); quickly; slowly; carefully; safely
    asap; immediately(?! (?:after|before|past) ); almost immediately(?! after ); again; one more time
    as well; too(?! far ); briefly
""")
