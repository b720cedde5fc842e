"""Roundabout wording becomes the plain wording that the grammar reads. No rule may lose a word that places the goal."""

from preact_nav_core.language.grammar.paraphrases import descriptions, politeness, requests, sequences, signs
from preact_nav_core.language.grammar.paraphrases.rules import reworded
from preact_nav_core.language.grammar.tokens import Token

# Each table expects the plain wording of those before it.
_TABLES = (politeness.RULES, signs.RULES, requests.RULES, requests.VIEWS, descriptions.RULES, sequences.RULES)


def in_plain_words(tokens: list[Token]) -> list[Token]:
    for table in _TABLES:
        for pattern, plain in table.items():
            tokens = reworded(tokens, pattern, plain)
    return signs.with_digits(tokens)
