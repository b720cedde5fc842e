"""What a vision-language model back end offers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal, Protocol, runtime_checkable

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Image

Failure = Literal["unreadable", "late", "dead"]
Part = str | Image  # one user message is a sequence of these
Reader = Callable[[str], bool]  # takes the reply so far. True: it has acted on it, and needs no more.


@dataclass(frozen=True)
class Reply:
    text: str
    prompt_tokens: int = 0
    reply_tokens: int = 0
    probabilities: dict[str, float] | None = None  # of each option of `choose`, where the back end has them


class Reading(IntEnum):
    """What to do with a reply that is still being written. Only `GO_ON` is false."""

    GO_ON = 0
    ACTED = 1  # write the rest, but there is no need to show it on the way
    CUT_SHORT = 2  # the rest is not wanted


@dataclass(frozen=True)
class ModelCall:
    """One question put to the VLM."""

    operation: str
    prompt: str
    images: int
    reply: str
    seconds: float
    prompt_tokens: int = 0
    reply_tokens: int = 0
    failure: Failure | None = None
    error: str = ""


class ChatError(PreactError):
    def __init__(self, failure: Failure, message: str, partial_reply: str = "") -> None:
        super().__init__(message)
        self.failure = failure
        self.partial_reply = partial_reply


class Chat(Protocol):
    """Both calls end within `reasoner.deadline_s`, and raise `ChatError` for a late, empty or cut-off reply."""

    def complete(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int) -> Reply:
        """JSON text that follows the schema."""

    def choose(self, message: Sequence[Part], options: Sequence[str]) -> Reply:
        """One of the options, as the reply's text."""


@runtime_checkable
class StreamingChat(Protocol):
    """What a back end may add, so that a robot waits less."""

    def stream(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int, reader: Reader) -> Reply:
        """`complete`, calling `reader` on the caller's thread as the reply grows."""

    def prefill(self, beginning: Sequence[Part]) -> None:
        """A message that begins like this will come soon. A failure is left for that call to report."""
