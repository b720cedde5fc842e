"""Greetings, thanks, haste and the frames round a request. None of them says where to go."""

from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.cursor import either
from preact_nav_core.language.grammar.paraphrases.rules import CLAUSE, FIRST, NOUN, PAUSE, SENTENCE

_ADDRESS = either("""
    (?:my |old |good )?(?:mate|buddy|bud|pal|friend|love|luv|dear|darling|chap|fella|dude|bro|man|sir|champ|hon|pet)
    (?:little |mr |dear |delivery )*(?:robot|bot|droid); little (?:guy|one|buddy|fella|friend)
""")
_GREETING = either(f"""
    (?:hi|hiya|hey|hello|howdy|yo|oi|greetings|(?:good )?(?:morning|afternoon|evening)(?= [.,] ))(?: there)?
    ok; okay; alright; all right(?= , ); right then(?= , ); right(?= , (?:so|please|can|could|i|off|let) ); righto
    so; well(?= , )
    excuse me; pardon me; sorry to (?:bother|trouble) you(?: , but| but)?; listen(?: up)?; {_ADDRESS}(?= [.,] )
    (?:dear )?robot(?= (?:{v.LEAD_IN}|{v.GO}) )
    (?:quick|new|one more|another|next) (?:one|job|task|errand|favou?r)(?= [.,] )
    (?:urgent|next up)(?= [.,] )
""")
_GOOD = (
    "(?:great|good|nice|lovely|brilliant|awesome|perfect|helpful|wonderful|fantastic|grand|super|ideal|amazing|best)"
)
_GRATEFUL = (
    "(?:be (?:most |so |ever so |much )?(?:grateful|obliged|thankful|glad)|(?:much |greatly )?appreciate (?:it|that))"
)
_THANKS = either(f"""
    (?:many )?(?:thanks|thank you)(?: (?:so |ever so )?much| a (?:lot|bunch|million|ton)| kindly| in advance)
    many thanks; ta(?: much)?; much (?:appreciated|obliged); (?:i )?appreciate (?:it|that|you); nice one; good luck
    (?:that|it) would be (?:{_GOOD}|(?:much )?appreciated|a (?:big |great |huge )?help); i would {_GRATEFUL}
    (?:there|that) is a good (?:little )?[a-z]+; no (?:rush|hurry); take your time; chop chop; you are a star
    (?:would|will|could|can) (?:not )?(?:you|ya)(?: please)?; ok; okay; yeah; alright; got it; that is (?:all|it)
    i (?:think|believe|guess|reckon|suppose); job done; it is urgent; step on it; {_ADDRESS}
""")
_MANNER = either("""
    as (?:quick|quickly|fast|soon) as (?:you can|possible|you are able)
    at (?:once|your (?:earliest )?(?:convenience|leisure))
    straight ?away(?! from ); right away(?! from ); pronto; stat; asap; without delay; on the double; in a jiffy
    nice and (?:slow|slowly|easy|quick)
    if you (?:do|would) not mind; if you please; if it is (?:not too much|no) (?:trouble|bother)
    if (?:that|it) is (?:ok|okay|alright|all right)(?: with you)?; if you would be so (?:kind|good)(?! as )
    (?:when|whenever|if) you (?:have|get) (?:got )?(?:an? (?:moment|minute|second|sec|mo|chance)|(?:the )?time)
    (?:when|whenever|once) you are (?:ready|free); real quick
""")
_YOU_COULD = "you (?:could|can|would|might)"
_WOULD_YOU = "(?:(?:would|could|can|will) you )?(?:please )?"
_JOB = "(?:job|task|mission|goal|aim|objective|plan|idea|assignment)"
# An order follows each.
_FRAME = either(f"""
    (?:(?:is there )?any (?:chance|way)|do you (?:think|suppose|reckon)|i (?:was|am) hoping)(?: that)? {_YOU_COULD}
    i (?:was wondering|am wondering|wonder|wondered) (?:if|whether) {_YOU_COULD}(?: mind| be able to)?
    (?:it|that) would be {_GOOD} if you(?: could| would| can)?
    i (?:would|should) (?:{_GRATEFUL}|love it) if you(?: could| would)?
    if you (?:could|would)(?! (?:not|[.,]) ); (?:would|could|will) you be able to; are you able to; do you mind
    (?:would|is) it (?:be )?possible (?:for you )?to; (?:can|could|may|might) i (?:ask|get|trouble) you to
    {_WOULD_YOU}be (?:so )?(?:kind|good) (?:as|enough) to; would you (?:like|care) to
    {_WOULD_YOU}(?:do (?:me|us) a (?:favou?r|solid)|be an? (?:dear|love|pal|star|angel)) (?:and|,)
    (?:(?:i|we) )?(?:(?:am|are) )?(?:going to |will |would |just )?(?:need|want|like|love|require) (?:for )?you to
    (?:i am|we are) (?:asking|telling) you to
    (?:all|what) (?:you (?:have|need|have got) to do|i (?:want|need|would like) you to do) is(?: to)?
    (?:your|the) (?:next )?{_JOB} (?:today |now )?(?:is to|,(?= {v.GO} ))
    (?:it is )?time (?:for you )?to; (?:how|what) about(?: you)?(?= (?:{v.GO}|{v.STOP}|{v.DELIVER}) )
    why (?:do not you|not); feel free to; do not forget to; go ahead and; shall we
    you (?:are (?:requested|required|asked|instructed|supposed|meant|expected) to|are to|ought to|(?:had|would) better)
    (?:you (?:have )?)?(?:gotta|got to); you are going to (?:want|need|have) to; you (?:might|may) want to
    hurry(?: up)? and; (?:what|all) i (?:need|want|would like) is (?:for you )?to; let us have you
    (?:need|have) to(?= {v.GO} )
""")
_STEMS = {
    "go": "went|going",
    "stop": "stopped|stopping",
    "deliver": "taking|bringing|delivering|dropping|leaving|carrying",
}

RULES = {
    rf"{FIRST}(?:{_GREETING} (?:[.,] )*)+(?=[^.,])([^ ]+)": "1",
    f"{CLAUSE}(?:please )?{_FRAME}": "can you mind",
    **{f"(?:can|could|would) you mind (?:just )?(?:{forms})": f"can you {stem}" for stem, forms in _STEMS.items()},
    "can you mind": "can you",
    f"{CLAUSE}the robot (?:should|must|can|needs to|has to|is to)": "you should",
    f"(?:, )?in that order{PAUSE}|{CLAUSE}you can not miss it{PAUSE}": "please",
    _MANNER: "please",
    f"(?:(?<=, )|{SENTENCE}(?!{FIRST})){_THANKS}{PAUSE}": "please",
    f"(please|thanks|thank you|cheers) {_ADDRESS}{PAUSE}": "1",
    f"(?:would|will) you{PAUSE}": "please",
    f"(the {NOUN}|§|left|right) (?:mate|bro|ta){PAUSE}": "1 please",
}
