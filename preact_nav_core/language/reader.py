"""The one way from a goal's words to an Instruction."""

import logging

from preact_nav_core.language.grammar import read_english
from preact_nav_core.language.refusal import PLAIN_ADVICE, NotUnderstoodError
from preact_nav_core.language.served import read_by_vlm
from preact_nav_core.language.steps import Instruction
from preact_nav_core.settings import Settings
from preact_nav_core.vlm import load_chat
from preact_nav_core.vlm.protocol import Chat, ChatError

# About three times the longest route in map2seq.
LONGEST_CHARACTERS = 1000

_log = logging.getLogger(__name__)


def read_instruction(text: str, settings: Settings | None = None, chat: Chat | None = None) -> Instruction:
    """Raises `NotUnderstoodError`, a `PreactError`, for words that cannot be read.

    A served VLM reads them if the settings name one, through `chat` if that is loaded already. Otherwise, or if the
    server fails, the grammar does.
    """
    _check_the_text(text)
    if settings is None or settings.reasoner.backend != "openai":
        return read_english(text)
    try:
        return read_by_vlm(text, chat or load_chat(settings), settings)
    except ChatError as failure:
        return _read_without_the_vlm(text, failure)


def _check_the_text(text: str) -> None:
    if len(text) > LONGEST_CHARACTERS:
        raise NotUnderstoodError(
            f"The goal has {len(text)} characters, and the limit is {LONGEST_CHARACTERS}. Shorten it."
        )
    if not any(character.isalnum() for character in text):
        raise NotUnderstoodError(f"The goal {text!r} has no words. {PLAIN_ADVICE}")
    if any(0xD800 <= ord(character) <= 0xDFFF for character in text):
        raise NotUnderstoodError(f"The goal {text!a} has bytes that are not text. Give it in UTF-8.")


def _read_without_the_vlm(text: str, failure: ChatError) -> Instruction:
    try:
        instruction = read_english(text)
    except NotUnderstoodError as refusal:
        raise NotUnderstoodError(f"The VLM could not read the goal. {failure} Without it: {refusal}") from failure
    _log.warning("The VLM could not read the goal, so the English grammar did. %s", failure)
    return instruction
