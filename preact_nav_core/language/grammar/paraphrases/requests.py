"""Statements that are meant as orders: "this needs to go to ...", "... is where I want you"."""

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.cursor import either
from preact_nav_core.language.grammar.paraphrases.rules import (
    A_THING,
    CLAUSE,
    ENDS,
    FIRST,
    LAST,
    NOUN,
    PHRASE,
    SENTENCE,
    WORD,
)
from preact_nav_core.language.grammar.words import PEOPLE

_ASKED = f"(?:{CLAUSE}|(?<=can you )|(?<=could you )|(?<=would you )|(?<=will you ))"
_KNOWN_LOAD = f"(?:this one|this|these|(?:the|this|these|my|your|our|her|his|an?|some) (?:{WORD} ){{0,2}}{v.LOAD})"
_LOAD = f"(?:it|they|them|{_KNOWN_LOAD}|{p.DETERMINER} {NOUN})"
_DELIVERED = "(?:delivered|taken|sent|brought|dropped(?: off)?|left|carried|shipped|handed (?:in|over))"
_DELIVERING = "(?:delivering|taking|sending|dropping(?: off)?|leaving)"
_MUST = "(?:(?:needs?|has|have|has got|have got|ought|is|are|(?:is|are) (?:meant|supposed)) to|should|must|can)"
_THERE = "(?= (?:(?:over|round|up|down) )?(?:to|at|outside|by|in front of|next to|beside) )"
_AT = "(?:at|outside(?: of)?|by|in front of|next to|beside|near)"
_WE = "(?:you|we|i|it|this)"
_GET_TO = either(f"""
    go(?: to)?; get to; head (?:to|for); reach; find; be(?: at)?; stop(?: at| by)?; end up(?: at)?; visit; wait(?: at)?
    (?:deliver|take|bring|leave|drop)(?: it| this| {_KNOWN_LOAD})?(?: off)?(?: to| at)?
""")
# A relative clause that says only that this is the goal.
_WANTED = either(f"""
    {_WE} (?:will )?(?:needs?|wants?|would like|have|has|are|are going|are supposed|are meant)(?: you)? to {_GET_TO}
    {_WE} (?:should|must|will) {_GET_TO}; {_WE} (?:will )?(?:want|need|mean)(?: you| it| this)?(?: {_DELIVERED})?
    {_WE} (?:are|am|is) (?:looking for|after|(?:going|heading|headed)(?: to| for)?|aiming for); (?:it|this) goes
    you stop
""")
_PLACE = "(?:place|spot|location|address|thing)"
_GOAL = either("""
    (?:final |end )?(?:destination|dest|goal|target|objective)(?: point| location)?; (?:end|finish|meeting) ?point
    (?:drop[ -]?off|drop|delivery|pick[ -]?up|collection|shipping)(?: point| spot| location| address| place| site)
    drop[ -]?off; (?:final|last) stop; location(?= , )
""")
# Unlike flowers or a box, these are never what a place is known by.
_GOODS = "(?:parcel|package|order|delivery|groceries|shopping)s?"
_PERSON = f"(?:{'|'.join(sorted(PEOPLE))})"
_JOB = "(?:delivery|drop[ -]?off|pick[ -]?up|collection|order|parcel|package|job)"
_RECIPIENT = "(?:(?:the|your|our|my) (?:customer|client|recipient|buyer)|they)"
_AWAITS = either(f"""
    (?:is|are|will be) (?:waiting(?: for (?:you|{_LOAD}))?|expecting (?:you|{_LOAD})); lives?; will meet you
    (?:wants?|would like|needs?) {_LOAD}(?: {_DELIVERED})?
""")
# Before an order, such a statement is only a remark.
_ALONE = f"(?!.* (?:[.,]|so) (?:{v.ORDER}|{v.GO}|{v.DELIVER}|{v.FETCH})(?<! left) )"

RULES = {
    f"{FIRST}(?:i|we) (?:want|need|would like) (?:you|the robot|{p.DETERMINER} {_GOODS}) ({_AT})": "stop 1",
    f"{CLAUSE}{_LOAD} (?:{_MUST} be {_DELIVERED}|(?:needs?|wants?) "
    f"(?:{_DELIVERING}|{_DELIVERED})){_THERE}": "deliver it",
    f"{CLAUSE}(?:it|they|{_KNOWN_LOAD}) {_MUST} (?:go|get|end up|arrive){_THERE}": "deliver it",
    f"{_ASKED}(?:(?:i|we) (?:need|want|would like)|need|have|get|(?:can|could) i (?:have|get)) {_LOAD} "
    f"(?:{_DELIVERED}|{_DELIVERING}|to be {_DELIVERED}|to go){_THERE}": "deliver it",
    f"{_ASKED}(?:see(?: to it)?|make sure|ensure)(?: that)? {_LOAD} (?:gets?|goes|ends up|arrives?|makes it"
    f"|(?:is|gets) {_DELIVERED}){_THERE}": "deliver it",
    f"{_ASKED}(?:see(?: to it)?|make sure|ensure)(?: that)? {_LOAD} reaches": "deliver it to",
    f"(?:{FIRST}it|{CLAUSE}{_KNOWN_LOAD}) (?:(?:is|are) (?:going|headed|heading|addressed) to|(?:is|are) "
    f"(?:bound|destined|meant|intended|headed) for|goes to)(?= {A_THING} )": "deliver it to",
    f"{FIRST}(?:it|{_KNOWN_LOAD}) (?:is|are) for(?= (?:the|number|house|#|§) ){_ALONE}": "deliver it to",
    "(?:this|that) one's(?: going)? (?:to|for)": "deliver it to",
    f"{_ASKED}(?:make|do|complete) (?:an?|the|this|your) {_JOB}{_THERE}": "deliver it",
    f"{FIRST}(?:(?:there is|(?:i|we|you) have(?: got)?|got) )?(?:an? |one )?(?:new )?{_JOB}(?: for you)?"
    "(?: waiting| ready)?(?: (?:to|for|at|from|going to)| to (?:go to|collect (?:from|at)))(?: ,)?"
    f"(?= {A_THING} ){_ALONE}": "deliver it to",
    f"(?:{CLAUSE}|(?<=can you ))(deliver|go|ship|send|navigate|proceed|head|drive|stop|drop off) (to|at) ,": "1 2",
    f"{CLAUSE}(?:where|the {_PLACE}(?: that| where| which)?|what) {_WANTED} is(?: at)?(?= {A_THING} )": "go to",
    f"{FIRST}it is (the {NOUN}|§) (?:that )?{_WANTED}{ENDS}": "go to 1",
    f"{FIRST}((?:i am|we are)(?: waiting)? {_AT} {PHRASE}) [.,] (?:please )?come "
    f"(?:here|over|(?:and )?(?:get|find|meet) me|to me){LAST}": "1",
    f"{FIRST}(?!.* {_PERSON} )((?:{v.LEAD_IN} )*{v.GO} {PHRASE}) with (?:this|these|(?:the|this|these|my|your) "
    f"{_GOODS}){LAST}": "1",
    f"{FIRST}off (to {PHRASE}) you (?:go|pop|trot)": "go 1",
    f"{FIRST}(?:(?:bring|deliver|take|send) {_LOAD}|come|go) here ,(?= {A_THING} )": "go to",
    f"(cross the {p.ROAD}) to (?:get to|reach|find)": "1 and go to",
    f"{CLAUSE}make your (?:next|first) stop(?= {A_THING} )": "go to",
    f"in the direction of(?= {A_THING} )": "towards",
    f"(?:proceed|continue|carry on|go ahead) with (?:the|this|your) {_JOB}{_THERE}": "deliver it",
    f"{CLAUSE}(?:here|this) is where {_WANTED} ,": "go to",
    f"{CLAUSE}(?:(?:the|your|our|my|today's|new) )?{_GOAL} (?:for {_KNOWN_LOAD} |today )?"
    "(?:is|will be|,|=)": "the destination is",
    f"{FIRST}(?:(?:the|your|our) )?next (?:stop|destination|delivery) (?:is|will be|,)|{FIRST}to ,": "go to",
    f"(?:{SENTENCE}|(?<= and )|(?<= then ))(?={A_THING} )(?!that )({PHRASE}(?: , not {PHRASE})?) is "
    f"(?:(?:where|what|the (?:one|{_PLACE})) {_WANTED}|(?:your|the|our|my) "
    f"(?:{_GOAL}|stop|next stop)){ENDS}": "go to 1",
    f"{CLAUSE}that is (?:where|what|the (?:one|{_PLACE})) {_WANTED}{LAST}": "stop there",
    f"{CLAUSE}(?!{FIRST})the one (?:that )?{_WANTED} (is|has)": "it 1",
    f"{CLAUSE}(the (?!one ){NOUN}) (?:that |which )?{_WANTED} (is|has)": "go to 1 that 2",
    f"{FIRST}(?:(?:i|we) (?:want|need)|you (?:will )?(?:want|need)|(?:you|we) are after|i am after|you are looking for"
    f"|how about|what about|try)(?= {A_THING} )(?![^.]* (?:to (?:be|go|stop|move)|[a-z]+ed to) ){_ALONE}": "go to",
    f"{FIRST}(?:(?:we|you) (?:are|will be)|i am) (?:going|heading|headed|off|bound)(?: over| down| up)? (?:to|for)"
    f"(?= {A_THING} ){_ALONE}": "go to",
    f"{FIRST}(?:please , )?(?:i (?:think|believe|reckon|guess) )?(?:it is|it (?:should|will) be|that would be)(?: at)?"
    f"(?= (?:the|§|number|house|#) ){_ALONE}": "go to",
    f"{FIRST}(?:(?:{_RECIPIENT}|§) {_AWAITS}|{_RECIPIENT} (?:is|are)|i (?:live|work)|you (?:will|can) find me|we "
    f"are(?: waiting)?) ({_AT}){_ALONE}": "stop 1",
}

_ON_ARRIVAL = either(f"""
    (?:when|once|as) you (?:get there|arrive|are there|have arrived|stop)
    (?:when|once|as) you (?:reach|get to|arrive at) (?:the|your) {_GOAL}
    (?:at|from) (?:the|your) (?:{_GOAL}|(?:right |final )?spot|stopping point)
    (?:at|from) the end(?: of (?:the|your) (?:trip|journey|route))?
    (?:on|upon) arrival; (?:from )?where you (?:stop|end up)
""")
_SEE = either("""
    (?:(?:will|should|can|would) )?(?:be able to )?(?:see|spot|notice|find)
    (?:are|(?:will|should) be) (?:facing|looking at|seeing)
""")
_A = "(?= (?:an?|§) )"

VIEWS = {
    f"{FIRST}{_ON_ARRIVAL}(?: ,)? (?:there (?:is|(?:will|should) be)|you {_SEE}|is|stands)": "there is",
    f"{FIRST}(you {_SEE} {PHRASE}|there (?:is|(?:will|should) be) {PHRASE})(?: ,)? {_ON_ARRIVAL}{ENDS}": "1",
    f"{FIRST}{_ON_ARRIVAL}(?: ,)? (an?)": "1",
    f"{FIRST}it is (?:an?|the) {_PLACE} (?:with|where there is){_A}": "there is",
    f"{FIRST}you (?:will|should) (?:find yourself|end up|be standing) {_AT}{_A}": "there is",
    f"{FIRST}what you {_SEE}(?: {_ON_ARRIVAL}| there)? is": "there is",
    f"{FIRST}you {_SEE}{_A}": "there is",
    f"{FIRST}you (?:will know (?:that )?you )?(?:are there|have arrived|are in the right (?:place|spot)|will know "
    f"(?:it|the place)) (?:when|once) (?:you {_SEE}|there is)": "there is",
    f"{FIRST}(?:the|your) (?:final )?(?:view|scene|image|picture|photo|camera)(?: {_ON_ARRIVAL}| there)? "
    "(?:shows|has|contains|includes|features|is(?: of)?|(?:should|will) show)": "there is",
    f"{FIRST}(?:the|your) (?:{_PLACE}|{_GOAL}) (?:has|shows|features|looks like(?: this)?(?: ,)?){_A}": "there is",
    f"{FIRST}(?:go to|stop(?: at)?|find) (?:(?:the|a) {_PLACE} |somewhere )?(?:from )?where "
    f"(?:you {_SEE}|there is){_A}": "there is",
    f"{FIRST}(?:go to|stop(?: at)?|find) (?:(?:the|a) {_PLACE} )?where (an? {NOUN} (?:stands|sits|is))": "1",
    "(?:can|will|should|may) be seen|(?:is|will be|should be|comes) (?:in|into) (?:view|sight)": "is visible",
    f"{FIRST}((?:{p.NEXT_TO}|{p.OPPOSITE}|{p.IN_FRONT_OF}|between) {PHRASE})(?: ,)? (?:there is|is|stands|sits|you "
    f"{_SEE}) (an? {PHRASE}){LAST}": "there is 2 , 1",
    f"{FIRST}((?:two|three|four|five|six|[2-9]) (?:doors|houses|shops|stores|buildings) "
    f"(?:past|after|beyond) (?:the )?{NOUN}){LAST}": "stop 1",
}
