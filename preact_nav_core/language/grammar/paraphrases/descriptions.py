"""Other ways to say what a thing is beside, which one it is, and what it is not."""

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar.amounts import NUMBER, ORDINAL
from preact_nav_core.language.grammar.cursor import either
from preact_nav_core.language.grammar.details import COLOUR, POSTURE
from preact_nav_core.language.grammar.paraphrases.rules import A_THING, CLAUSE, ENDS, FIRST, LAST, NOUN, PHRASE
from preact_nav_core.language.grammar.words import NUMBERS

_OTHER = f"((?:an?|the|some) {NOUN}|§)"
_HAS = "(?:with|(?:that|which) (?:has(?: got)?|is got)|having|where there is)"
_LACKS = "(?:without|(?:that|which) (?:does not have|has not got))"
_JUST = f"(?:{POSTURE} )?(?:(?:just|right|directly|immediately) )?"
_BY_IT = (
    f"{_JUST}(?:(?:next to|next door to|beside|by|near|alongside|close to|adjacent to) it|nearby|close by|next "
    f"door(?! to )|(?:alongside|adjacent){ENDS})"
)
_FACING_IT = f"{_JUST}(?:(?:opposite|facing|across from|across the {p.ROAD} from) it|opposite{ENDS})"
_SEEN = f"(?<=[.,] )(?!{FIRST})(?:there (?:is|will be|should be)|it has(?: got)?|you will see)"
_FOLLOWS = f"(?= {A_THING} )"
_THAT = "(?:that|which)"
_COME_TO = "(?:come to|come across|get to|reach|see|find|meet|hit|encounter|spot|notice|pass|arrive at)"
_COLOUR = "colou?r"
_BUT = "(?:but|except(?: for)?|other than|apart from|besides|bar|save|that is not)"
_MUST_NOT = "(?:is not|(?:should|must|can|will) not be)"
_PAVEMENT = "(?:sidewalk|pavement|footpath|curb|kerb)"
_AS_LONG_AS = "(?:(?:just |but )?make sure(?: that)?|(?:as|so) long as|provided(?: that)?|providing)"
_FURTHER = "(?:a (?:little |bit )+)?(?:further|farther)"
_ALONG = f"(?:on|along|down|up)(?: {p.THE_GROUND})?"
# These follow a noun, and are verbs elsewhere.
_AFTER_A_NOUN = "(?<![.,] )(?<! and )(?<! then )(?<! the )(?<! keep )(?<! continue )(?<! by )"
# What moves follows from behind.
_STANDS = f"{_AFTER_A_NOUN}(?<! car )(?<! van )(?<! truck )(?<! man )(?<! woman )"
_WEDGED = "(?:tucked|nestled|wedged|squeezed|sandwiched|stuck|slotted)(?: away| in)?"
_BETWEEN = either(f"""
    {_WEDGED}(?= (?:in )?(?:between|beside|next to|behind) )
    (?:halfway|midway|half way)(?= between (?:the|an?|§) )(?<! stop halfway)
""")

_NEIGHBOURS = {
    f"{_HAS} {_OTHER} (?:on|to) one side(?: of it)?(?: ,)? and {_OTHER} (?:on|to) the "
    "other(?: side)?": "between 1 and 2",
    f"(?:flanked|bracketed|framed|bookended) by {_OTHER} and": "between 1 and",
    f"{_HAS} {_OTHER} and {_OTHER} (?:on|to) (?:either|each) side(?: of it)?": "between 1 and 2",
    f"{_HAS} {_OTHER} {_BY_IT}": "that is next to 1",
    f"{_HAS} {_OTHER} {_FACING_IT}": "that is opposite 1",
    f"{_HAS} {_OTHER} {_JUST}(?:after|past|beyond) it": "that is before 1",
    f"{_HAS} {_OTHER} {_JUST}before it": "that is after 1",
    f"{_HAS} {_OTHER} {_JUST}(?:to|on) its left": "that is to the right of 1",
    f"{_HAS} {_OTHER} {_JUST}(?:to|on) its right": "that is to the left of 1",
    f"{_LACKS} ((?:an?|the|any) {NOUN}|§) {_BY_IT}": "that is not next to 1",
    f"(?:with|{_THAT} has(?: got)?) no ({NOUN}) {_BY_IT}": "that is not next to a 1",
    f"{_HAS} (an? {NOUN}) (?:on|to) (?:either|each) side(?: of it)?": "between 1 and 1",
    f"{_SEEN} {_OTHER} {_BY_IT}{LAST}": "it is next to 1",
    f"{_SEEN} {_OTHER} {_FACING_IT}{LAST}": "it is opposite 1",
    f"{_THAT} {_OTHER} (?:is|stands|sits) {_JUST}(next to|beside|opposite|near){ENDS}": "that is 2 1",
    "(?<=[.,] )you (?:will|can|should) (?:find|see) it(?! [.,] )": "it is",
    f"(?:just |off )?to the side of(?! {p.THE_GROUND} ){_FOLLOWS}": "next to",
    f"(next to|beside|near|opposite) which (?:there is|is|stands|sits) {_OTHER}": "that is 1 2",
    f"(across from|opposite|next to|beside|near|past|after|before) where {_OTHER} (?:is|stands){ENDS}": "1 2",
    "within (?:a few|a couple of|easy reach|arm's reach|reach)(?: steps| feet| yards| met(?:re|er)s)? of": "near",
    f"not {POSTURE}(?= (?:{p.NEXT_TO}|{p.OPPOSITE}|between) )": "not",
    f"{_THAT} shares a wall with": "next to",
    f"({_THAT}) does not (?:stand|sit|lie)": "1 is not",
    _BETWEEN: "located",
    f"{_AFTER_A_NOUN}(?:neighbou?ring|adjoining|bordering(?: on)?|abutting){_FOLLOWS}": "next to",
    f"{_THAT} (?:neighbou?rs|adjoins|borders(?: on)?|abuts){_FOLLOWS}": "that is next to",
    "(?:not (?:too |that )?far|(?:just |a )?stone's throw(?: away)?|(?:one|a) door "
    "(?:down|along|up|away|over)) from": "near",
    "in the (?:immediate )?vicinity of|in (?:close )?proximity to|(?<!right )up against|side by side with": "next to",
    f"{_THAT} (?:faces|looks (?:onto|across (?:at|to)|out on)){_FOLLOWS}": "that is opposite",
    f"(?:on|at) the (?:other|opposite|far) side(?: of the {p.ROAD})? (?:from|to)(?= (?:where|{A_THING}) )": "opposite",
    f"over the {p.ROAD} from|across the {p.ROAD} (?:of|opposite)": "opposite",
    f"{_THAT} (?:comes|come|appears)(?= (?:(?:just|right|directly|immediately|straight) )?"
    "(?:after|before|between) )": "that is",
    f"(?:{_THAT} (?:(?:immediately|directly) )?follows|{_STANDS}following(?! {p.THE_GROUND} )){_FOLLOWS}": "after",
    f"(?:{_THAT} (?:(?:immediately|directly) )?precedes|{_AFTER_A_NOUN}preceding|prior to){_FOLLOWS}": "before",
    f"{_AFTER_A_NOUN}(?:on )?(?:this|the near) side of(?! {p.THE_GROUND} | the way ){_FOLLOWS}": "before",
    f"{_FURTHER}(?: {_ALONG})? than|(?:{_FURTHER} )?(?<!go )(?<!head )(?<!continue )on from{_FOLLOWS}": "after",
    f"{_AFTER_A_NOUN}(?:{_THAT} )?you(?: will)? {_COME_TO}(?= (?:(?:just|right|immediately) )?"
    "(?:after|before) )": "that is",
    "(?<=that is )((?:just |right |immediately )?before) (?:reaching|coming to)": "1",
    "once you (?:have gone|go|get) past|after (?:you (?:go|have gone|get)|going) past": "after",
}
_POSITIONS = {
    "(?:over|off)(?= on the (?:other|opposite|far) side )|(?<=road )from where you are|(?<=street )from "
    "where you are": "",
    f"(?:on|at) the (?:other|opposite|far) {_PAVEMENT}": "across the street",
    f"{CLAUSE}cross(?: over)? to ({PHRASE} on the (?:other|opposite|far) side)": "go to 1",
    f"on (?:this|your|the same|the near) {_PAVEMENT}(?! (?:as|of) )|on your own side": "on this side",
    f"on the same side(?: of the {p.ROAD})? (?:as (?:you|us)(?: are(?: on)?)?|(?:that )?you are on)": "on this side",
    f"on the side(?: of the {p.ROAD})? (?:that )?you are on": "on this side",
    f"({p.SIDE}) as you (?:go(?: along)?|approach|travel|drive|come up|walk){ENDS}": "1",
    f"(?:the )?next ({NOUN}) but one": "the second 1",
    f"the ({NOUN}) {_THAT} (?:is|comes) (?:the )?({ORDINAL})(?: one)?(?= (?:[.,]|on|to|after) )": "the 2 1",
    f"({ORDINAL}) one of(?= (?:the|those) )": "1 of",
    f"({ORDINAL} {NOUN}) (?:(?:along|down|up) )?from (?:here|you|where you are)": "1",
    f"(next {NOUN}) (?:along|down|up|on) from{_FOLLOWS}": "1 after",
    **{
        f"the (house|door|shop|store|building) (?:{_THAT} is )?(?:{count}|{NUMBERS[count]}) (?:doors|houses|shops) "
        "(?:(?:down|up|along)(?= (?:[.,]|on|please) )|(?=(?:past|after) )(past|after))": f"the {ordinal} 1 2"
        for count, ordinal in {"two": "second", "three": "third", "four": "fourth", "five": "fifth"}.items()
    },
    f"{FIRST}there are (?:a few|several|some|many|a number of|a row of|{NUMBER}) ({NOUN})(?: ({p.SIDE}))? [.,] "
    f"(?:stop at|go to|(?:i|you) want) the ({ORDINAL})(?: one)?": "stop at the 3 of the 1 2",
    f"{_AFTER_A_NOUN}(?<! where )(?<! when )(?:{_THAT} )?you will have(?= {p.SIDE} )": "that is",
    f"(?:the )?next but one(?= {NOUN})": "the second",
    f"((?:{ORDINAL}|next) {NOUN}) (?:along|down|up)(?= (?:[.,]|on (?:the|your) (?:left|right)) )": "1",
    f"{_AFTER_A_NOUN}(?<! when )(?<! until )(?<! once )(?<! where )(?<! as )(?:{_THAT} )?you(?: will| can| should)? "
    f"{_COME_TO}(?: shortly| soon)?(?= {p.SIDE} | [.] )": "that you see",
    f"{CLAUSE}count (?:off )?(?:the )?({NOUN}) ({p.SIDE}) (?:and|,|[.]) (?:then )?(?:stop at|go to|take|it is) the "
    f"({ORDINAL})(?: one)?": "stop at the 3 of the 1 2",
}
_EXCLUSIONS = {
    f"(?:(?:{_THAT} is|of|in|painted) )?(?:any|a|some|every) (?:other )?{_COLOUR} {_BUT}": "that is not",
    f"(?:(?:{_THAT} is|of|in|painted) )?(?:an?|any) (?:different|other) {_COLOUR} (?:than|from|to)": "that is not",
    f"(?:{_THAT} is )?anything but(?= {COLOUR} )": "that is not",
    f"(?:whichever|whatever) ({NOUN}) (is|has)": "the 1 that 2",
    f"(?:, |[.] )?{_AS_LONG_AS} (?:it|that) {_MUST_NOT}|(?:, |[.] ){_AS_LONG_AS} not": ", that is not",
    f"(?:, |[.] )?{_AS_LONG_AS} it is(?= (?:the|{COLOUR}|{p.SIDE}|next to) )": ". it is",
    f"({_THAT}) has been(?= painted )": "1 is",
    "(?<=, )(?:al)?though not": "not",
    "(?:, )?(?:and |but |[.] )?(?:do not (?:confuse it|mix it up)|not to be confused) with": ", not",
    f"the other ({NOUN})(?= (?:, )?(?:not|rather than|instead of) )": "the 1",
    f"(it|{_THAT}) (?:should|must|can) not be": "1 is not",
    f"(?:neither|not) ({COLOUR}) n?or ({COLOUR})(?= (?:[.,]|and|please) )": "not 1 , not 2",
    f"(?:[.,] )?(?:but |and )?(?:avoid|avoiding|ignoring|skipping|never mind|just not)(?= the {COLOUR} one )": ", not",
    f"(any {NOUN}) (?:besides|bar|save(?: for)?|but(?= § ))|(?:aside from|with the exception of|in preference to"
    "|in place of)": "1 except",
    f"{FIRST}it is not ({PHRASE})(?: that)?(?: (?:i|you|we) (?:want|need|are after|am after))? (?:, it is|[.] it is|, "
    f"but|but)(?= {A_THING} )": "not 1 , go to",
    f"{FIRST}(?:i|we|you) do not (?:want|need|mean) ({PHRASE}) [.,] (?:i|we|you) (?:want|need|mean)"
    f"(?= {A_THING} )": "not 1 , go to",
    f"{CLAUSE}(?:rather than|instead of) (?:(?:going|heading|driving|go|head) to|(?:stopping|stop) at"
    "|(?:delivering|taking|leaving)(?: it| this)? (?:to|at))": "instead of",
    f"{FIRST}i would (?:rather|sooner|prefer(?: that| it if)?) you (?:went|go|headed|came) to ({PHRASE}) "
    "(?:rather )?than(?: to)?": "go to 1 rather than",
    f"{FIRST}(?:rather than|never mind|do not bother with|disregard)": "instead of",
    "(?:rather than|instead of) (?:(?:going|heading|driving) to|stopping at)": "instead of",
}

RULES = _NEIGHBOURS | _POSITIONS | _EXCLUSIONS
