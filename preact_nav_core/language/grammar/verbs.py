"""Patterns for the ways in which an order begins."""

from preact_nav_core.language.grammar.amounts import DISTANCE, ORDINAL
from preact_nav_core.language.grammar.cursor import either
from preact_nav_core.language.grammar.phrases import (
    AHEAD,
    DETERMINER,
    END,
    FRACTION,
    NO_NOUN,
    SIDE,
    SOON_AFTER,
    THE_GROUND,
    TURNING,
)
from preact_nav_core.language.grammar.words import AUXILIARIES, words

FINITE = f"(?:{'|'.join(AUXILIARIES)})"

LEAD_IN = either("""
    (?:can|could|would|will) (?:you|we)(?: mind)?; (?:you|we) (?:will|should|can|must|may|could)(?: better)?
    (?:you|we|i) (?:will )?(?:need|have|want|wish|are going|would like) to; i (?:want|need|would like) you to
    i should; i suggest (?:you|we); find a (?:way|path) to(?= (?:park|stop) ); let us; i think; see if (?:we|you) can
    try(?: to| and)?; get ready to
    (?:begin|start)(?: by)?(?= [a-z]+ing )
    be sure to; make sure (?:to|you); remember to; (?:prepare|be ready) to
    (?:will|should|you)(?= (?:go|make|take|turn|stop|pass) )
    go ahead and(?= (?:park|pull|drop) ); go(?= park ); maybe; [a-z§]+ (?:said|told (?:me|us)) to(?= (?:park|stop|go) )
    on the way(?= you will )
    please; kindly; just; then; now; first; finally; immediately; quickly; slowly; soon
""")
LINK = either(f"""
    an(?= (?:stop|turn|take|go|make) ); on (?:this|the next) block(?= (?:,|go) )
    a(?= (?:turn left|turn right|stop [.]) )
    {END}; and; then; so(?! (?:i|we|that|he|she|they|you|{DETERMINER}) )
    but(?! first ); next(?= (?:,|go|turn|stop|head|take) )
    (?:right |just )?after (?:that|this)(?= (?:,|go|turn|stop|head|take|make|you) )
    to(?= (?:pass|go under|go through|(?:make|take) a (?:left|right)) )
    (?:(?<=around )|(?<=turn )|(?<=left )|(?<=right ))(?:in order )?to(?= (?:park|stop) (?:next|near|behind|in|by|at) )
    ow; yea; damn(?: man)?; afterwards; lastly; from (?:there|here); first of all
    first(?= (?:[.,]|then|and|to) ); finally; after crossing(?= [.,] ); at (?:which|that|this) point
    (?:(?:pretty|soon|shortly|right|just|immediately) )*after {TURNING}(?! (?:at|onto) )
    {SOON_AFTER}(?<! after)(?<! it)
    (?:(?:almost|immediately|soon|shortly|right|just) )*after(?= (?:,|at|you will|there|turn (?:left|right)|take|make) )
    pretty soon
    {AHEAD}(?= (?:,|at) )(?<!see)
    where(?= you will )
    once there
    (?:just )?before(?= (?:turning|stopping|making|taking|going|passing|crossing|heading|continuing|reaching|coming) )
    (?:as|until) you(?= (?:take|make|turn|head|go|walk|continue) ); up(?= at )
    wow; whoa; oops; hmm; um; uh; listen; hold on; hang on; great; sure; quick(?= [.,] )
    hey; hi; hello; oh; ah; ok; okay; well; yes; yeah; alright; excuse me; good (?:morning|afternoon|evening)
    robot(?= (?:,|go|please) ); look(?= [.,] ); right here(?= [.,] )
""")

U_TURN = either("""
    (?:(?:make|do|take) (?:an? )?)?(?:u-turn|you-turn|uturn|you turn(?= and )|(?<=a )you turn|three[ -]point turn)
    turn (?:back )?(?:around|round); turn back; change direction; turn 180 degrees
""")
_HOW = "(?:(?:sharp|hard|slight|soft|quick|almost|immediate|immediately|sharply|slightly|available|possible|a) )"
_AT_A_FORK = "(?:(?:at|when you reach) the (?:fork|split)|(?:when|where) the road forks)"
TURN = either(f"""
    (?:turn|turning|bear|bare|veer|swing) {_HOW}?(?:90 degrees )?(?:to (?:the|your) )?(?:left|right)(?: 90 degrees)?
    (?:keep|stay) (?:to (?:the|your) )?(?:left|right)(?= {_AT_A_FORK} )
    (?:continue|proceed) to the (?:left|right)(?= [.,] )
    (?:go|head) (?:to (?:the|your) )?(?:left|(?<=the )right|right(?! (?:to|up to|next to|past|through|ahead) )){NO_NOUN}
""")
TAKE = "(?:take|taking|make|making|hang|do)"
A_TURN = (
    f"(?:(?:an?|the|your|that|this|another|one more) )?(?:(?:{ORDINAL}|next) )?"
    f"{_HOW}{{0,2}}"
    "(?:(?:turn|turning|street|road|side street) (?:on|to) (?:the |your )?)?(?:left|right)(?: hand)?"
    "(?: (?:turn|turning|side street|street|fork))?(?: (?:you can make|you can|possible|available))?"
)

# Verbs of motion that are nouns as well, and so need a word of direction after them.
_MOVE = either("""
    nip; pop; trundle; scoot; mosey; wander; stroll; amble; cruise; zip; zoom; dash; rush; race; hop; shoot; whizz?
    scurry; scuttle; toddle; tootle; pootle; potter; trot; jog; march; motor; journey; venture; steer; wheel; hustle
    slide; glide; crawl; creep; trek; hike; bounce; scamper; saunter; speed(?! up ); report; relocate; route; nav
    swing(?! (?:by|past|a?round the) ); press; push; crack; popping; nipping; rolling; running; proceeding; moving
    leg it; book it; hightail it; make tracks; make a beeline; set (?:off|out); get (?:going|moving); off you (?:go|pop)
    (?:set|plot|chart) (?:an? |your )?(?:course|route|path)
    (?:take|make|have) a (?:quick |little )?(?:trip|ride|run|stroll)
    (?:get|take|bring|move|drive|steer|wheel|roll|navigate|haul) yourself; (?:work|wend|making|navigate) your way
    get(?= (?:on|down|up|along) (?:(?:over|down|up) )?to ); off(?= to (?:the|§|number) ); be on your way
""")
PARTICLE = "(?:on|over|up|down|back|along|a?round|off|out|directly|straight|right)"
LOAD = either("""
    delivery; parcels?; packages?; orders?; letters?; box; boxes; bags?; food; flowers; groceries; shopping; pizzas?
    envelopes?; mail; post; meal; lunch; dinner; coffees?; goods; items?; stuff; cargo; load; shipment; documents?
    takeaway; takeout; prescription; medicine; books?; keys; lot
""")

PASS = "(?:pass|passing|cross|crossing|overtake)(?: straight| quickly)?(?: by| through| over| under(?:neath)?)?"
GO = either(f"""
    {_MOVE}(?= (?:{PARTICLE} ){{0,3}}(?:to|towards?|until|till|past|across) )
    go(?! shopping ); going; head; heading; walk; walking; drive; driving; move; proceed
    continue; continuing; travel; navigate; come(?! (?:and )?get )
    coming; roll; ride; run; hurry; advance; return; carry on
    keep (?:on )?(?:going|walking|driving|moving|rolling|heading)
    keep(?= straight ); make your way; find your way; find (?:a|the) way; (?:begin|start)(?: going| walking| by going)
    (?:begin|start)(?= straight ); straight(?= (?:through|to|past|ahead|on|until) ); forward(?= \\d+ )
    get(?= (?:(?:over )?to|as far as) )
    catch up(?= to ); turn(?= into (?:the|this|that) (?:parking |car )?(?:lot|park|garage|driveway|yard) )
    (?:take|bring|drive|lead|guide|get|walk|escort) (?:me|us)(?= (?:back |over |up |down )?(?:to|home) )
    i am going(?= to (?:{DETERMINER}|§) ); show me the way; do not stop(?= (?:until|till) )
""")
FOLLOW = either(f"""
    (?:follow|following|keep following|stay on|keep to|take) {THE_GROUND}(?: (?:of|in) the road)?; stay(?= straight )
    follow(?: it| this)?(?= (?:to|all|straight|until|through|as it|down|past|along|almost) )
""")
SEEK = either(f"""
    (?:{_MOVE}|head|make|aim)(?: {PARTICLE})? for(?= (?:the|an?|any|that|§|number|house|building|#) )
    (?:have|take) a look for; have a look at; pay a visit to; hit up; check out
    (?:swing|pop|drop|call|come|nip|look)(?: on)? (?:by|in at|in to|into|round at)(?= (?:the|an?|§|number|house) )
    call(?: in)? at; (?:seek|search|scope) out; (?:track|hunt) down; hunt for; (?:show|turn) up at
    (?:go|come)(?: and)? (?:find|visit|locate|look for|check out)(?! (?:me|us|an? (?:place|spot|space)) )
    find(?! (?:your|an?|the) way ); locate; look for; search for; seek; reach; reaching; approach; visit; arrive at
    enter; where is
    (?<=you will )hit
    head for(?= (?:the|that|§) ); meet(?: up)?(?: with)?(?! (?:me|us) )
""")
_VEHICLE = "(?: (?:(?:(?:the|my|our|this) )?(?:car|vehicle|robot)|yourself|us))?"
_ROOM = (
    "(?:(?:an?|the nearest|any|enough) )?(?:(?:good|free|safe|available|open|park|parking) ){0,2}"
    "(?:place|spot|space|room|somewhere|anywhere|parking)"
)
_TO_PARK = "(?:to|(?:where )?(?:we|you) can) (?:park|stop|pull over|wait|(?:drop|let) me (?:off|out))"
# These need a place. A bare "stop" may be meant for here and now.
PARK = either(f"""
    (?:reverse |parallel )?park(?! (?:is|will|should|may) ){_VEHICLE}(?: up)?
    pull{_VEHICLE} (?:over|up|in|off)(?! front )
    pull(?: forward| ahead)?(?= (?:alongside|along|next|in|into|to|behind|beside|near|close|right) )
    (?:drop|let) (?:me|us) (?:off|of|out); drop (?:me|us)
    (?:come (?:and )?)?(?:meet|join|find(?= me (?:at|by|outside) )) (?:me|us); pick (?:me|us) up
    (?:find|look for|see if there is) (?:me |us )?{_ROOM}(?: {_TO_PARK}|(?! (?:to|lot|garage|area) ))
    get(?= (?:next to|close|near|beside|behind|in front) )
""")
_REMAIN = either(f"""
    (?:end|wind|finish) (?:up|off)(?= (?:at|by|outside|next to|in front) )
    (?:end|finish|complete|conclude|terminate) (?:the|your) (?:trip|journey|route|run|drive)
    (?:position|station|place|plant) yourself; hold(?: your)? position; stay put; hang (?:out|around)
    (?:stay|stand|remain|end|ending|finish)(?= (?:at|by|near|next to|beside|behind|in front|outside|here|there) )
    (?:end|ending|finish)(?= (?:just|after|before|{FRACTION}) ); (?:reach|arrive at) your (?:goal|destination)
""")
_VAGUELY = f"{SIDE}|{FRACTION}|{SOON_AFTER}|{DISTANCE}"
_ENDS_AT = f"(?:(?:the|your) )?(?:destination|goal) (?:is|will be)(?= (?:with|here|{_VAGUELY}) )"
_A_STOP = "(?:make|come to|slow(?: down)? to) (?:an? )?(?:(?:quick|complete|full|brief|short) )?(?:stop|halt)"
STOP = (
    f"(?:(?:stop|stopping|halt){_VEHICLE}(?: (?:by|in|over)(?= at )| off(?= (?:at|by) ))?|{_A_STOP}|wait"
    f"|{_REMAIN}|{_ENDS_AT})"
)
_CARRY = "(?:run|walk|drive|wheel|roll|rush|pop|nip|stick|set|forward|move|unload)"
DELIVER = either(f"""
    convey; ship; courier; ferry; haul; lug; cart; dispatch; deposit; transfer
    {_CARRY}(?= (?:it|this|these|them|{DETERMINER} {LOAD}) )
    deliver; take; bring; carry; leave; drop off; drop; send; give(?! way ); hand; put; place; return; transport; post
    get(?! (?:in|into|on|out|off) )
""")
FETCH = "(?:pick up|collect|fetch|grab|get(?! (?:in|into|on|out|off) )|pick)"

_ONWARDS = either("""
    to; towards?; straight; forwards?; ahead; past; through; down; up; along; on; back; until; left; right; around
    all the way
""")
# Enough of an order to end the words of a thing, where no comma does: "the bakery turn left".
PLAIN_ORDER = either(f"""
    (?:turn|bear|veer) (?:to the )?(?:left|right); turn a?round
    (?:go|going|head|heading|walk|drive|continue|continuing|proceed|move) {_ONWARDS}
    keep (?:going|straight)
    (?:take|make|pass|cross|find|deliver|bring|leave|follow|reach) (?:{DETERMINER}|it|me|§); pull (?:over|up); drop me
    (?:stop|wait) (?:at|by|near|next|in|just|before|after|behind|there|here|when|outside|beside|for|opposite)
    {_A_STOP}; park (?:there|here|(?:my|the) car); pass(?:ing)? (?:by|through); passing; stopping; let us; can you
""")
ORDER = f"(?:{LEAD_IN} ){{0,4}}(?:{PLAIN_ORDER}|{PARK}|stop|(?:do not|never) (?:{GO}|{STOP}|{DELIVER}))"

# After one of these, a verb belongs to the remark that it is in.
_IN_A_REMARK = words("""
    to will would should may might can could not am is are you before after when as until where or the a small large bus
""")
_APART = "".join(f"(?<! {word} )" for word in sorted(_IN_A_REMARK)) + "(?<!ly )(?!cross |(?<=so )we can )"
NEXT_ORDER = either(f"""
    {END}; (?:and|then) (?:{ORDER}|{GO}|{TURN}|then); as you (?:head|go|walk|continue) (?:to|through); {_APART}{ORDER}
    where you will (?:{TURN}|{TAKE} {A_TURN}|stop)
""")

ORDER_TO_COME = f".* (?:{ORDER}|{TURN}|{TAKE} {A_TURN})"

_SIGNALS = (
    "(?:the |your |our )?(?:left |right |turn )?(?:hazards|(?:hazard|warning) lights|blinkers?|signals?|indicators?)"
)
# How to drive is left to the planner.
MANOEUVRE = either(f"""
    (?:get|move(?: over)?|switch|change|merge|go|stay|turn|pull) (?:in|into|to) (?:the )?(?:left|right|next|other) lane
    (?:switch|change) lanes(?: to the (?:left|right))?; (?:move over|merge)(?: to the)? (?:left|right)(?= (?:[.,]|and) )
    move to the (?:left|right)(?= and (?:park|pull) ); pull (?:forward|around)(?= and )
    (?:start )?(?:reduce|reducing|decrease|increase|lower) (?:your |the |our )?speed
    slow down(?: a (?:little|bit))?(?! to )
    (?:turn|put|switch) (?:on {_SIGNALS}|{_SIGNALS} on); turn (?:off the (?:car|engine)|the (?:car|engine) off)
    signal(?= (?:,|and) )
    reverse into the (?:parking )?(?:spot|space); roll down (?:the|my) (?:[a-z]+ )*?window
""")

# What is done on arrival. It moves the robot nowhere.
ERRAND = either("""
    say; ask; tell; talk; speak; chat; ring; knock; honk; beep; tap; sound; call; text; phone; notify; message; wave
    greet; come (?:and )?get; let; allow; lower; open; unlock; unload; load
    hand; give; see; check; confirm; read; buy; help; charge
    take a (?:photo|picture|look); pick; collect; drop; deliver; leave; get (?:out|in|off|some|something|my)
    be careful; offer; turn (?:on|off); speed up; yield
""")
# "To" before a verb, and not before a place.
TO_DO = rf"to(?! (?:{DETERMINER}|§|number|one side|where|left|right|\d\w*|it|him|them|(?!{ERRAND} )[a-z]+ {END}) )"
