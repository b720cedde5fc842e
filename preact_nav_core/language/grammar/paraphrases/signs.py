"""The many ways to say what is written on a thing all become "called"."""

import re

from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.amounts import value
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.paraphrases.rules import CLAUSE, FIRST, NOUN, SENTENCE
from preact_nav_core.language.grammar.tokens import Token

_BOARD = "(?:sign|signs|signage|signboard|board|banner|awning|plaque|nameplate|logo|lettering|fascia|placard|label)"
_FACE = (
    f"(?:{_BOARD}|door|front door|doorway|entrance|gate|gatepost|window|front|wall|facade|storefront|shopfront|side)"
)
_ON_IT = either(f"""
    (?:on|above|over|across|in|by|beside) (?:(?:its|the|their|an?) (?:shop |store )?{_FACE}(?: of it)?(?! of )|it|top)
    outside(?= (?:[.,]|that|which|and|saying|reading|says|reads) ); out front; in (?:big |large |bold )?letters
""")
_WRITTEN = "(?:written|printed|spelled out|spelt out|lettered|inscribed|engraved)"
_SHOWN = f"(?:{_WRITTEN}|painted|displayed|posted|shown|showing|marked|emblazoned|up)"
_STATES = "(?:says?|reads|shows|spells(?: out)?|(?:should|will) (?:say|read))"
_SAYS = f"(?:{_STATES}|saying|reading|showing)"
_HAS = either("""
    with; (?:that |which )?(?:(?:will |should )?have|has)(?: got)?; (?:that|which) is got; having; bearing
    displaying; showing; carrying
    (?:that|which) (?:bears|displays|shows|carries)
""")
_WITHOUT = "(?:without|(?:that |which )?(?:does not have|has not got))"
_THE_WORD = "the (?:name|words?|text|letters)(?: of)?(?! (?:plate|tag|board) )"
_NUMBER = "(?:(?:the|an?) )?(?:(?:house|street|door|building) )?(?:number|no|#)"
_DIGITS = r"\d+[a-z]?"
_LABEL = rf"(?:§|{_DIGITS})"
_ITS_SIGN = f"(?:(?:shop|store) )?{_BOARD}(?: {_ON_IT})?"
_NAMED = either(f"""
    (?:known|trading|listed|signed) as; signposted(?: as)?; (?:en)?titled; branded; signed(?= § )
    (?:marked|labell?ed) (?:with|as)(?: {_THE_WORD}|(?= {_LABEL} ))
    (?:(?:that |which )?(?:goes|trades) |going |trading )?(?:by|under) the name(?: of)?; (?:that|which) goes by(?= § )
    (?:whose|where the) (?:name is(?: {_WRITTEN}(?: as)?)?|{_ITS_SIGN} {_SAYS})
    (?:that |which )?they call; where it says
    {_HAS} (?:(?:an?|the) )?{_ITS_SIGN} (?:that |which )?{_SAYS}(?: {_THE_WORD})?
    {_HAS} (?:(?:an?|the) {_BOARD} {_HAS} )?{_THE_WORD}; {_HAS} (?:an?|the) {_BOARD} for(?= § )
""")
_UNIT = f"(?:{'|'.join(word for word, number in w.NUMBERS.items() if 0 < number < 10)})"
_TENS = f"(?:{'|'.join(word for word, number in w.NUMBERS.items() if number >= 20)})"
_BELOW_100 = f"(?:{_TENS}[ -]{_UNIT}|{'|'.join(w.NUMBERS)})"
_SPELT = f"(?:{_UNIT} |a )hundred(?: (?:and )?{_BELOW_100})?|{_BELOW_100}"

RULES = {
    f"(?:(?<=to )|(?<=at )|(?<=for )|(?<=find )|{FIRST})where (?=(?:it|the {_ITS_SIGN}) "
    f"{_SAYS} )(it|the)": "the place where 1",
    f"(?<=stop )where (?=(?:it|the {_ITS_SIGN}) {_SAYS} )(it|the)": "at the place where 1",
    f"(?:whose|where the) (?:name is not|{_ITS_SIGN} does not (?:say|read))": "that is not called",
    "(?:that|which) (?:does not|do not) (?:say|read)": "that is not called",
    f"whose {_ITS_SIGN} has(?: got)? (?:{_THE_WORD} )?(§)(?: {_SHOWN})?(?: on it)?": "called 1",
    f"{_WITHOUT} (?:the|an?) (§) {_BOARD}": "that is not called 1",
    f"{_WITHOUT} (?:{_THE_WORD} )?(§)(?: {_SHOWN})? {_ON_IT}": "that is not called 1",
    f"{_HAS} (?:{_THE_WORD} |{_NUMBER} |an? (?={_DIGITS} ))?({_LABEL})(?: {_SHOWN})?(?: {_ON_IT})+": "called 1",
    f"{_HAS} (?!an? )(?:{_THE_WORD} )?({NOUN}) {_WRITTEN}(?: {_ON_IT})*": "called 1",
    f"{_HAS} (?:an?|the) (§) {_BOARD}(?: {_ON_IT})*": "called 1",
    f"(?:{_HAS}|under|beneath|below) (?:the|an?) {_BOARD}(?: of| for)? (§)(?! (?:logo|sign) )": "called 1",
    f"(?:under|beneath|below) (?:the|an?) {_BOARD} (?:that |which )?{_SAYS}": "called",
    "(?:with|under|by) an? (?:different )?name (?:other than|than|from|that is not)(?= § )": "that is not called",
    f"(?:called|marked|labell?ed|signed|(?:that |which )?(?:says|reads))(?: with| as)? (?:{_NUMBER}|an?)"
    f"(?= {_DIGITS} )": "called",
    f"whose {_FACE} (?:{_STATES}|is (?:numbered|marked|labell?ed)|has the (?:number|name))": "called",
    f"(?:whose|where the) (?:(?:house|street|door|building) )?(?:number|address) is(?= {_DIGITS} )": "called",
    f"{_HAS} {_NUMBER}(?= {_DIGITS} )": "called",
    f"(?:at|in) {_NUMBER}(?= {_DIGITS} )": "at number",
    _NAMED: "called",
    f"whose {_ITS_SIGN} (?:bears|carries) {_THE_WORD}|(?:that|which) calls itself": "called",
    f"{_HAS} (an? {NOUN} {_BOARD})(?: {_ON_IT})? (?:that |which )?{_SAYS} (§|{NOUN})": "called 2 with 1",
    f"(the {NOUN}) , (§) ,(?= [.] )": "1 called 2",
    f"{CLAUSE}(?:(?:its|the|their) (?:name is|{_ITS_SIGN} {_STATES})|it says)(?= {_LABEL} )": "it is called",
    f"{SENTENCE}(?!{FIRST})(?:its|the|their) {_ITS_SIGN} {_STATES}": "it is called",
    f"{CLAUSE}(?!{FIRST})(?:its|the) (?:house |door |street |building )?number is(?= {_DIGITS} )": "it is number",
    f"{FIRST}the (?:house |door |street |building )number is(?= {_DIGITS} )": "number",
    f"((?:called|named|marked|labell?ed|says|reads|saying|reading) (?:{_LABEL}|{NOUN}))(?: {_SHOWN})?"
    f"(?: {_ON_IT})+": "1",
    "(it|that|which) called": "1 is called",
}


def with_digits(tokens: list[Token]) -> list[Token]:
    """A door's number may be spelt out: "number twenty seven"."""
    cursor = Cursor(tokens)
    result: list[Token] = []
    while cursor.at < len(tokens):
        start = cursor.at
        if re.fullmatch("number|numbered|#", cursor.word(-1)) and (spelt := cursor.take(_SPELT)):
            result.append(Token(f"{value(spelt):.0f}", " ".join(token.text for token in tokens[start : cursor.at])))
        else:
            result.append(cursor.take_token())
    return result
