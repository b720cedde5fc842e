"""A second try at a refused goal. Requests are worded in endless ways, but from few words that cannot place anything."""

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.cursor import Cursor
from preact_nav_core.language.grammar.paraphrases.rules import A_THING, FIRST, reworded
from preact_nav_core.language.grammar.tokens import Token
from preact_nav_core.language.grammar.words import words

# No class here holds a negation, a past, a side, a count or a choice.
_GLUE = words("""
    i me we us you your my our it its this these that them they the a an some there to of for and so just please now
    am is are be being will would can could shall should may might must do have has got get gets let
    need needs want wants like love hope hoping ask asking wish able mind try trying supposed meant
    kind kindly good great nice lovely fine happy glad grateful obliged most much too possible chance way sure
    today quick little all what where thing idea job task plan trouble bother favor favour help robot bot yourself
    customer customers customer's client recipient location address place spot destination
""")
_MOTION = words("""
    go goes going head heads heading headed come coming move moving drive driving roll rolling walk walking travel
    proceed continue keep carry make making navigate run running trundle wander hop pop nip swing trip ride journey
    take takes taking taken bring bringing brought deliver delivering delivered send sending sent drop dropping dropped
    leave leaving hand handed getting reach arrive end ends up down on over along round off out straight ahead forward
    find look looking meet collect collecting collected collection pick picking picked pickup fetch grab
    stop stopping park pull stand standing wait waiting expected needed wanted required due next new enclosed
    until till when once draw if as far with one
""")
_WAITING = words("""
    wait waiting await stay remain stand sit chill hang hold park stop put tight still around by out outside inside
    there in position moment minute second bit while further instructions when once until till arrive arrived
    know see soon someone somebody with miss
""")
_WORD = f"(?:{'|'.join(sorted(_GLUE | _MOTION))}|{v.LOAD}|{p.GROUND}|(?<=order )#? ?\\d+)"
# These would turn "wait for the van" and "if you get to the park" into goals.
_NOT_A_REQUEST = "(?:if|when|once) you (?:get|reach|arrive|come|go|are)|(?:[^ .,]+ )*?(?:wait|waiting|stop|look out|way) (?:for|to) (?:the|an?|§)"
_REQUEST = f"(?!(?:{_NOT_A_REQUEST}) )(?:{_WORD} (?:, )?){{1,20}}"
_COLLECTED = "(?=(?:[^ .,]+ ){0,8}(?:collect|pick|fetch|grab))"
_TO = "(?:to|at|towards?|for|is|find|reach|hit|see|until|till)"
_NEAR = "(?:by|outside(?: of)?|beside|near|in front of|next to|level with|alongside)"
_OPENS = f"(?:{FIRST}|(?<= then ))"
_RULES = {
    f"{_OPENS}(?:{_REQUEST}(?:{_TO}|{_NEAR})(?: ,)?|{_COLLECTED}{_REQUEST}from|{_REQUEST}(?:location|address) ,)"
    f"(?<! next to)(?= {A_THING} )(?! the (?:{p.GROUND}|left|right|{v.LOAD}) )": "go to",
    f"{_OPENS}{_REQUEST}next to(?= {A_THING} )": "go to",
}
_IDLE = f"(?:{'|'.join(sorted((_GLUE | _WAITING) - {'get', 'gets', 'way'}))})"
_IDLE_CLAUSE = f"(?:(?:and|,|[.]) (?=[^.,]*(?:{'|'.join(sorted(_WAITING))}) ){_IDLE}(?: {_IDLE})*|with you)(?= (?:[.,]|then|and) )"


def loosened(tokens: list[Token]) -> tuple[list[Token], list[str]]:
    """With each request cut down to "go to". Also gives the talk of waiting that was left out."""
    for pattern, plain in _RULES.items():
        tokens = reworded(tokens, pattern, plain)
    cursor = Cursor(tokens)
    kept: list[Token] = []
    while cursor.at < len(tokens):
        if not cursor.set_aside(_IDLE_CLAUSE):
            kept.append(cursor.take_token())
    return kept, [each.removeprefix("and ").lstrip(".!?;:- ") for each in cursor.unused()]
