"""Saying no to a goal's words."""

from preact_nav_core.errors import PreactError

PLAIN_ADVICE = 'Name a place, as in "go to the red door next to the bakery".'


class NotUnderstoodError(PreactError):
    """The words were refused. The message quotes them, and says what to write."""


def not_understood(words: str, advice: str = PLAIN_ADVICE) -> NotUnderstoodError:
    return NotUnderstoodError(f'The words "{words}" were not understood. {advice}')
