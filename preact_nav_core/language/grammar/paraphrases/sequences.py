"""Other ways to give a turn, and to put two stops in order."""

from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.amounts import ORDINAL
from preact_nav_core.language.grammar.cursor import either
from preact_nav_core.language.grammar.paraphrases.rules import A_THING, CLAUSE, FIRST, LAST, NOUN, PHRASE, WORDS

_FOLLOWS = f"(?= {A_THING} )"
_HAND = "(left|right)"
_STREET = "(?:side )?(?:street|road|turning|turn|lane)"
# After "turn left at the bank." it may be the bank that is described.
_IT_IS = "(?:(?<=and )|(?<=then )|(?<=left . )|(?<=right . )|(?<=junction . )|(?<=corner . ))it is"
_TWO_STOPS = (
    "(?:(?:make|you have(?: got)?|there are|i have(?: got)?|i need) )?(?:two|2|a couple of) "
    "(?:stops|deliveries|drops|drop-offs|errands|places)(?: to (?:make|visit)| today| for you)* [.,]"
)
_TURNED = "(?:turning|you (?:have )?turn(?:ed)?|(?:making|taking|you (?:make|take|have made|have taken)) a)"
_CALL = f"(?:(?:{v.LEAD_IN} ){{0,2}}(?:stop|{v.SEEK}|{v.FETCH}|{v.DELIVER}|{v.GO}))"
_PLAIN = f"(?![^.]* (?:then|after that|first|{v.TURN}|{v.TAKE} {v.A_TURN}) )"
_GOING_TO = either(f"""
    (?:you )?(?!get |come |coming )(?:{v.GO}|carrying on|moving|proceeding)(?: on| over| off)? (?:to|for)
    (?:you )?(?:stop|stopping) at
    visiting; you visit; (?:finishing|ending)(?: up)? at
""")
_HAVING_BEEN = either("""
    (?:stopping|calling)(?: off| in)? (?:at|by); visiting; going to
    you (?:have )?(?:stop(?:ped)? (?:at|by)|been to|visit(?:ed)?|go to|called at)
""")
_DONE = either("""
    (?:once|when|after) (?:you are|you have|that is) (?:done|finished)(?: there| that| with that)?
    (?:once|when|after) you have been there; (?:having done|following) (?:that|this); that done; subsequently
    afterwards?(?= (?:the|to|§|number|go|head) ); after that(?= (?:the|to|§|number) ); after which; secondly; thereafter
    (?:next|second)(?: ,)?(?= (?:go|head) )
""")

_TURNS = {
    f"{FIRST}(?:after|once) {_TURNED} {_HAND}": "turn 1",
    f"{FIRST}({_CALL} (?![^.]* (?:{v.TURN}|{v.TAKE} {v.A_TURN}) .* after ){WORDS})(?: ,)? (?:after|once) {_TURNED} "
    f"(left|right)(?: ({PHRASE}))?{LAST}": "turn 2 3 , then 1",
    f"(?:turn|go|head|swing)(?: off)? (?:into|onto|down|up) (the (?:{ORDINAL}|next) {_STREET} (?:on|to) (?:the|your) "
    "(?:left|right))": "take 1",
    f"turn {_HAND} (?:into|onto|down|up|on) (the (?:{ORDINAL}|next) {_STREET})": "turn 1 at 2",
    f"(?:hook|bang|pull|chuck|throw|grab) a {_HAND}(?= (?:[.,]|at|and|then|when|by) )|(?:cut|hook|turn off|peel off)"
    f"(?: to the)? {_HAND}": "turn 1 2",
    f"{CLAUSE}(?:skip|ignore|miss|miss out) (the (?:first|next)(?: two)? (?:junction|intersection|crossroad|corner"
    "|cross street|side street|turning)s?)": "pass 1",
    f"{FIRST}(?=[^.]*(?:{v.TURN}|{v.A_TURN}) )(?!.* (?:stop|destination) )({WORDS}) (?:[.,] and|and|[.,])(?: then)? "
    "(?:you will (?:see|find|come to|reach)|you are (?:looking for|after)|you want|look out for|keep an eye out for"
    f"|{_IT_IS}(?= (?:the|§|number) (?![^.]*(?:light|intersection|corner|street|one) )))"
    f"(?= {A_THING}(?: [^ .]+)* [.] (?:[.] )*$)": "1 , then stop at",
    f"do not take the first {_HAND} [.,] take the ({ORDINAL})(?: one)?(?= (?:[.,]|and|then) )": "take the 2 1",
    f"{FIRST}(?:taking |making )?({v.A_TURN}(?: {PHRASE})?) (?:will )?"
    "(?:bring|take|get)s? you to": "take 1 , then stop at",
    f"{FIRST}to (?:get to|reach|find) ({PHRASE}) , ((?:{v.TURN}|{v.TAKE} {v.A_TURN})"
    f"(?: {PHRASE})?){LAST}": "2 , then stop at 1",
    "then it is (?:on|over|off|back) to": "then go to",
    f"(?:and |, )?then it is{_FOLLOWS}": ", then stop at",
    f"{FIRST}(?=[^.]*(?:{v.TURN}|{v.A_TURN}) )((?:(?!stop |to )[^ .]+ )+?)(?:, )?and it "
    "is(?= (?:the|§|number) )": "1 , then stop at",
}
_STOPS = {
    f"{FIRST}{_TWO_STOPS}(?: the first (?:one )?(?:is|will be))?{_FOLLOWS}": "go to",
    f"{FIRST}{_TWO_STOPS}": "please",
    f"{FIRST}(?:(?:(?:your|the) )?(?:first stop|stop (?:one|1))(?: is| will be| ,)?|first(?:ly| off| up| of all)?"
    f"(?: ,)?(?: to)?|(?:start|begin)(?: off)? with){_FOLLOWS}": "go to",
    f"{FIRST}(?:start|begin)(?: off)? at(?= {PHRASE} (?:, )?(?:and |then )+(?:finish|end) )": "go to",
    f"{FIRST}(?:firstly|first off|first up|to (?:begin|start) with)": "first",
    f"{CLAUSE}(?!{FIRST})(?:(?:(?:your|the) )?(?:second|next) (?:stop|one) (?:is|will be|,)|(?:your|the) second is"
    f"|(?:second stop|stop (?:two|2))(?: is| ,)?){_FOLLOWS}": "then go to",
    f"{CLAUSE}{_DONE}(?: ,)?": "then",
    f"(?<=[.,] )(?!{FIRST})(?:next|after that|afterwards|lastly) ,{_FOLLOWS}": "then go to",
    f"{FIRST}((?:go|begin|start) {WORDS}) and (finish|end)": "1 , then 2",
    f"{FIRST}({v.DELIVER} one {PHRASE}) (?:, )?and (?:the other|another|one)(?: one)? (at|to)": "1 , then deliver it 2",
    f"{FIRST}({v.GO}|stop) first ((?:to|at) {PHRASE}) (?:, )?(?:and |then )+(?:second "
    "|next )?(?:to|at)": "1 2 , then go to",
    f"{FIRST}(?:start|begin)(?: off)? by (?:visiting|stopping at|calling at|finding)": "stop at",
    f"followed by{_FOLLOWS}": ", then go to",
    f"{FIRST}({PHRASE}) (?:, )?and from there(?: on)?(?: to)?{_FOLLOWS}": "1 , then go to",
    f"{FIRST}(?:after|once|when|having) {_HAVING_BEEN} ({PHRASE}) ,": "stop at 1 , then",
    f"{FIRST}{_PLAIN}({_CALL} {WORDS})(?: first)?(?: ,)? (?:before {_GOING_TO}|(?:on (?:the|your) way|en route) "
    f"to){_FOLLOWS}": "1 , then go to",
    f"{FIRST}{_PLAIN}(?:before {_GOING_TO}|(?:on (?:the|your) way|en route) to) ({WORDS}) , "
    f"({_CALL} {WORDS}){LAST}": "2 , then go to 1",
    f"{FIRST}({_CALL} {WORDS})(?: ,)? but (?:first (?:, )?({_CALL} {PHRASE})"
    f"|({_CALL} {PHRASE}) first){LAST}": "2 3 , then 1",
    f"{FIRST}(?=(?:the|§|number) )({PHRASE}) first(?= (?:, |and )*then )": "go to 1",
    f"{FIRST}((?:the|number) {NOUN}|§)(?= (?:, )*(?:and )?then )": "go to 1",
    f"(?<= and )later(?: on)?(?= (?:at|to) {A_THING} )": "then",
    f"{FIRST}({PHRASE} first (?:, |and )+{PHRASE}) (?:second|next|last|afterwards|after that){LAST}": "1",
    f"{CLAUSE}(?:wait|stay|remain|hang (?:out|around|tight)|sit tight|stand by|stay put|hold(?: your)? position|do not "
    f"move)(?: there)?(?: for (?:further |more )?(?:instructions|orders))?{LAST}": "wait there",
}

RULES = _TURNS | _STOPS
