"""Patterns for the ways in which an order begins."""

from preact_nav_core.language.grammar.cursor import either
from preact_nav_core.language.grammar.phrases import DETERMINER, END, FRACTION, NO_NOUN, THE_GROUND

LEAD_IN = either("""
    (?:can|could|would|will) (?:you|we)(?: mind)?; (?:you|we) (?:will|should|can|must|may|could)(?: better)?
    (?:you|we|i) (?:will )?(?:need|have|want|wish|are going|would like) to; i (?:want|need|would like) you to
    let us; i think; see if (?:we|you) can; try(?: to| and)?; get ready to; (?:begin|start)(?: by)?(?= [a-z]+ing )
    be sure to; make sure (?:to|you); remember to
    please; kindly; just; then; now; first; also; finally; immediately; quickly; slowly; soon
""")
LINK = either(f"""
    an(?= (?:stop|turn|take|go|make) ); a(?= (?:turn left|turn right|stop [.]) )
    {END}; and; then; so(?! (?:i|we|that|he|she|they|you|{DETERMINER}) )
    but(?! first ); next(?= (?:,|go|turn|stop|head|take) )
    (?:right |just )?after (?:that|this)(?= (?:,|go|turn|stop|head|take|make|you) ); to(?= pass )
    afterwards; lastly; from (?:there|here); first of all
    first(?= (?:[.,]|then|and|to) ); finally; after (?:you turn|turning|crossing|(?:the|your) turn)(?= [.,] )
    where(?= you will )
    before(?= (?:turning|stopping|making|taking|going|passing|crossing|heading|continuing|reaching|coming) )
    (?:as|until) you(?= (?:take|make|turn|head|go) ); up(?= at )
    wow; whoa; oops; hmm; um; uh; listen; hold on; hang on; great; sure; quick(?= [.,] )
    hey; hi; hello; oh; ah; ok; okay; well; yes; yeah; alright; excuse me; good (?:morning|afternoon|evening)
    robot(?= (?:,|go|please) ); look(?= [.,] ); right here(?= [.,] )
""")

U_TURN = either("""
    (?:(?:make|do|take) an? )?(?:u-turn|you-turn|uturn|you turn(?= and )|(?<=a )you turn)
    turn (?:back )?(?:around|round); turn back; change direction; turn 180 degrees
""")
_HOW = "(?:(?:sharp|hard|slight|quick|very|immediate|sharply|slightly|available|possible) )"
TURN = either(f"""
    (?:turn|turning|bear|bare|veer|swing) {_HOW}?(?:90 degrees )?(?:to (?:the|your) )?(?:left|right)(?: 90 degrees)?
    (?:keep|stay) (?:to (?:the|your) )?(?:left|right)(?= (?:at the (?:fork|split)|(?:when|where) the road forks) )
    (?:go|head) (?:to (?:the|your) )?(?:left|right(?! (?:to|up to|next to|past|through|ahead) )){NO_NOUN}
""")
TAKE = "(?:take|taking|make|making|hang|do)"
A_TURN = (
    f"(?:(?:an?|the|your|another|one more) )?(?:(?:first|second|third|fourth|fifth|next|\\d(?:st|nd|rd|th)) )?"
    f"{_HOW}{{0,2}}"
    "(?:(?:turn|turning|street|road|side street) (?:on|to) (?:the |your )?)?(?:left|right)(?: hand)?"
    "(?: (?:turn|turning|side street|street|fork))?(?: (?:you can make|you can|possible|available))?"
)

PASS = "(?:pass|passing|cross|crossing|overtake)(?: straight)?(?: by| through| over| under(?:neath)?)?"
GO = either(f"""
    go(?! shopping ); going; head; heading; walk; walking; drive; driving; move; proceed
    continue; continuing; travel; navigate; come(?! (?:and )?get )
    coming; roll; ride; run; hurry; advance; return; carry on; keep (?:on )?(?:going|walking|driving|moving)
    keep(?= straight ); make your way; find your way; find (?:a|the) way; (?:begin|start)(?: going| walking| by going)
    begin(?= straight ); straight(?= (?:through|to|past|ahead|on|until) ); forward(?= \\d+ ); get(?= (?:over )?to )
    (?:take|bring|drive|lead|guide|get|walk|escort) (?:me|us)(?= (?:back |over |up |down )?(?:to|home) )
    i am going(?= to (?:{DETERMINER}|§) ); show me the way; do not stop(?= (?:until|till) )
""")
FOLLOW = f"(?:follow|following|stay on|keep to|take) {THE_GROUND}|follow(?= (?:to|all) )|stay(?= straight )"
SEEK = either("""
    find; locate; look for; search for; seek; reach; reaching; approach; visit; arrive at; enter; where is
    meet(?: up)?(?: with)?(?! (?:me|us) )
""")
_VEHICLE = "(?: (?:(?:the|my) (?:car|vehicle|robot)|yourself|us))?"
# These need a place. A bare "stop" may be meant for here and now.
PARK = either(f"""
    (?:reverse |parallel )?park(?! (?:is|will|should|may) ){_VEHICLE}(?: up)?
    pull{_VEHICLE} (?:over|up|in)(?! front )
    pull(?: forward| ahead)?(?= (?:alongside|along|next|in|into|to|behind|beside|near|close|right) )
    (?:drop|let) (?:me|us) (?:off|of|out); drop (?:me|us); (?:meet|join) (?:me|us); pick (?:me|us) up
    find (?:me |us )?(?:an? |the nearest )?(?:(?:good|free|park|parking) )?(?:place|spot|space|somewhere)\
(?: to (?:park|stop|pull over|wait|(?:drop|let) me (?:off|out))|(?! to ))
    get(?= (?:next to|close|near|beside|behind|in front) )
""")
_REMAIN = "(?:stay|stand|end|finish)(?= (?:at|by|near|next to|beside|behind|in front|outside|here|there) )"
_ENDS_AT = f"(?:(?:the|your) )?(?:destination|goal) (?:is|will be)(?= (?:with|{FRACTION}) )"
STOP = f"(?:(?:stop|stopping|halt){_VEHICLE}(?: by(?= at ))?|come to a (?:stop|halt)|wait|{_REMAIN}|{_ENDS_AT})"
DELIVER = either("""
    deliver; take; bring; carry; leave; drop off; drop; send; give; hand; put; place; return; transport; post
    get(?! (?:in|into|on|out|off) )
""")
FETCH = "(?:pick up|collect|fetch|grab|get(?! (?:in|into|on|out|off) )|pick)"

_ONWARDS = either("""
    to; towards?; straight; forwards?; ahead; past; through; down; up; along; on; back; until; left; right; around
    all the way
""")
# Enough of an order to end the words of a thing, where no comma does: "the bakery turn left".
PLAIN_ORDER = either(f"""
    turn (?:left|right|around|round); (?:go|going|head|heading|walk|drive|continue|continuing|proceed|move) {_ONWARDS}
    keep (?:going|straight)
    (?:take|make|pass|cross|find|deliver|bring|leave|follow|reach) (?:{DETERMINER}|it|me|§); pull (?:over|up); drop me
    (?:stop|wait) (?:at|by|near|next|in|just|before|after|behind|there|here|when|outside|beside|for|opposite)
    park (?:there|here); pass(?:ing)? (?:by|through); passing; stopping; let us; can you
""")
ORDER = f"(?:{LEAD_IN} ){{0,4}}(?:{PLAIN_ORDER}|{PARK}|stop|(?:do not|never) (?:{GO}|{STOP}|{DELIVER}))"

# What is done on arrival. It moves the robot nowhere.
ERRAND = either("""
    say; ask; tell; talk; speak; chat; ring; knock; honk; beep; tap; sound; call; text; phone; notify; message; wave
    greet; come (?:and )?get; let; allow; lower; open; unlock; unload; load
    hand; give; see; check; confirm; read; buy; help; charge
    take a (?:photo|picture|look); pick; collect; drop; deliver; leave; get (?:out|in|off|some|something|my)
    be careful; offer; roll down; turn (?:on|off); slow down; speed up
""")
# "To" before a verb, and not before a place.
TO_DO = rf"to(?! (?:{DETERMINER}|§|number|where|left|right|\d\w*|it|him|them|(?!{ERRAND} )[a-z]+ {END}) )"
