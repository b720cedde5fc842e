"""Tells a description from an order, a question and small talk, by words that may stand anywhere in it."""

from preact_nav_core.language.grammar import phrases as p
from preact_nav_core.language.grammar import verbs as v
from preact_nav_core.language.grammar import words as w
from preact_nav_core.language.grammar.amounts import DISTANCE, NUMBER
from preact_nav_core.language.grammar.cursor import Cursor, either
from preact_nav_core.language.grammar.nouns import TIME
from preact_nav_core.language.grammar.tokens import Token

# With any of these the words may be more than a description, so none of them may be dropped as scenery.
_MORE_THAN_A_VIEW = either(f"""
    not; no; never; nor; neither; none; nothing; nobody; nowhere; without; except; instead; rather; but; wrong
    if; unless; or; when; once; until; because; so; then; please; sorry; thanks; what; why; how
    i; me; my; we; us; our; you; your(?! (?:left|right) ); he; she; him
    was; were; had; did; will; would; should; must; could; may; might; needs?; wants?; goes; means?; used to
    (?:is|are) (?:closed|shut|gone); {TIME}; {DISTANCE}
    today; tomorrow; yesterday; tonight; (?:morning|afternoon|evening|weekend|[a-z]{{3,6}}day)s?(?= [.,] )
    warning(?! signs? ); caution(?! (?:signs?|tape) ); careful; danger; dangerous; beware; speeding; off limits
    blocked by; robot; again
    north; south; east; west; in the way; nearer; closer; last; upstairs; downstairs
    {"|".join(sorted(w.COMPARING - {"middle"}))}
    {NUMBER} (?:doors|houses|shops|stores|buildings|blocks) (?:down|up|along|from|away|past|after|before)
    (?:[.,]|and) (?:{"|".join(sorted(w.VERBS - {"park"}))}|avoid|ignore|skip|park(?! [a-z]+s ))(?<!ing)
    (?<!s )(?<! a )(?<! the ){v.PLAIN_ORDER}(?<!passing)(?<!stopping)
""")
# Small talk has a subject and a verb too, but it seldom says how a thing looks or where it is.
_SEEN = either(f"""
    {"|".join(sorted({*w.COLOURS, *w.ADJECTIVES, *w.AREAS, *w.STRUCTURES, *w.WAYS_IN} - {"nice", "new", "long"}))}
    {p.NEXT_TO}; {p.IN_FRONT_OF}; {p.BEHIND}; {p.OPPOSITE}; {p.SIDE}; between; above; along; across
    (?:on|at|in|over|into|onto|from) (?:the|an?); (?:corner|intersection|junction|shop|store|storefront|station)s?
""")


def may_be_a_view(tokens: list[Token]) -> bool:
    cursor = Cursor(tokens)
    if cursor.word() in w.VERBS | w.AUXILIARIES or any(token.text == "?" for token in tokens):
        return False
    return not cursor.sees(f"(?:[^ ]+ )*?{_MORE_THAN_A_VIEW}") and bool(cursor.sees(f"(?:[^ ]+ )*?{_SEEN}"))
