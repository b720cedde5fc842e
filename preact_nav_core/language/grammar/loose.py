"""A second try at a refused goal. Requests are worded in endless ways, but from few words, which place nothing."""

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.paraphrases.rules import A_THING, FIRST, reworded
from preact_nav_core.language.grammar.tokens import Token


def _any_word(text: str) -> str:
    return f"(?:{'|'.join(text.split())})"


# No class here holds a negation, a past, a side, a count or a choice.
_GLUE = _any_word("""
    i me we us you it its this these that them they there to of for and so just please now yourself
    am is are be being will would can could shall should may might must do have has got let
    need needs want wants like love hope hoping ask asking wish able mind try trying supposed meant
    kind kindly good great nice lovely fine happy glad grateful obliged most much too possible sure today all what where
""")
_MOTION = _any_word("""
    go goes going head heads heading headed come coming move moving drive driving roll rolling walk walking travel
    proceed continue keep carry make making navigate run running trundle wander hop pop nip swing get gets getting
    take takes taking taken bring bringing brought deliver delivering delivered send sending sent drop dropping dropped
    leave leaving hand handed reach arrive end ends up down on over along round off out straight ahead forward
    find look looking meet meeting collect collecting collected pick picking picked fetch grab
    stop stopping park pull stand standing wait waiting expected needed wanted required due until till when once draw if
""")
# Nouns that are never the goal.
_ERRAND = _any_word("""
    robot bot customers? customer's client recipient location address destination idea job task plan trouble bother
    favou?r help chance way trip ride journey wander delivery collection pickup parcels? packages? order groceries
""")
_CARRIED = f"(?:take|bring|deliver|carry|send|drop|leave|collect|fetch|grab|get) {p.DETERMINER} (?:{v.LOAD}|enclosed)"
_ABOUT_THE_ERRAND = f"(?:{p.DETERMINER} )?(?:(?:next|new|quick|little) )?{_ERRAND}(?: #)?(?: \\d+)?"
_PART = f"(?:{_CARRIED}|{_ABOUT_THE_ERRAND}|(?:down|up|along) {p.THE_GROUND}|this one|{_GLUE}|{_MOTION})"
# These would turn "wait for the van" and "if you get to the park" into goals.
_NOT_A_REQUEST = either("""
    (?:if|when|once) you (?:can )?(?:get|reach|arrive|come|go|are)
    (?:[^ .,]+ ){0,20}(?:wait|waiting|stop|look out) (?:for|to) (?:the|an?|§)
""")
_OPENS = f"(?:{FIRST}|(?<= then ))(?!{_NOT_A_REQUEST} )"
_REQUEST = f"(?:(?>{_PART} )(?:, )?){{1,20}}?"
_COLLECTED = "(?=(?:[^ .,]+ ){0,8}(?:collect|pick|fetch|grab))"
_AT = either("""
    to; at; towards?; for; is; find; reach; hit; see; until; till; as far as
    by; outside(?: of)?; beside; near; in front of; next to; level with; alongside
""")
_LEADS_TO_A_THING = (
    f"{_OPENS}(?:{_REQUEST}{_AT}(?: ,)?|{_COLLECTED}{_REQUEST}from|{_REQUEST}(?:location|address) ,)"
    f"(?= {A_THING} )(?! the (?:{p.GROUND}|left|right|{_ERRAND}) )"
)
_WAITS = _any_word("""
    wait waiting await stay remain stand sit chill hang hold park stop put tight still around by out outside inside
    there position moment minute bit while instructions when once until till arrive arrived
    know see soon someone somebody miss
""")
_IDLE = f"(?:{_GLUE}|{_WAITS}|a|further instructions|in position)"
_IDLE_CLAUSE = f"(?:(?:and|[.,])(?=[^.,]* {_WAITS} )(?: {_IDLE})+|with you)(?= (?:[.,]|then|and) )"


def loosened(tokens: list[Token]) -> tuple[list[Token], list[str]]:
    """With each request cut down to "go to". Also gives the talk of waiting that was left out."""
    tokens = reworded(tokens, _LEADS_TO_A_THING, "go to")
    cursor = Cursor(tokens)
    kept: list[Token] = []
    while cursor.at < len(tokens):
        if not cursor.set_aside(_IDLE_CLAUSE):
            kept.append(cursor.take_token())
    return kept, [each.removeprefix("and ").lstrip(".!?;:- ") for each in cursor.unused()]
