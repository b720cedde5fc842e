"""The one way to ask the VLM: fill in a template, call the back end, read the reply, log the call."""

import dataclasses
import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from preact_nav_core.geometry import Image
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import Chat, ChatError, ModelCall, Part, Reading, Reply, StreamingChat
from preact_nav_core.vlm.replies import parse, schema_of
from preact_nav_core.vlm.templates import Templates

_GREY: Image = np.full((224, 224, 3), 128, np.uint8)
_CUT_SHORT = Reply("(Cut short once it had asked for a preview.)")
_BLANKS_KEPT = 256
# A strong model is certain, and right, that a grey image shows no door. Uncapped, that bias would silence its "no".
_LEAST_BLANK_PROBABILITY = 0.01


class _CutShort(Exception):  # noqa: N818 - a signal, not an error
    """Leaves a back end's stream, which closes it."""


class Asker:
    """`operation` names the template. Every call is logged in `calls`, and a failed one is never raised."""

    def __init__(self, settings: Settings, chat: Chat, templates: Templates) -> None:
        self._settings, self._chat, self._templates = settings.reasoner, chat, templates
        # Only grounded mode can go on without the VLM.
        self._backoff = Backoff() if settings.harness.mode == "grounded" else None
        self._blanks: dict[tuple[object, ...], Reply] = {}

    def ask[Model: BaseModel](
        self, calls: list[ModelCall], operation: str, images: Sequence[Part], model: type[Model], /, **fields: object
    ) -> Model | ChatError:
        """The reply as a `model`, or why there is none. The text goes first, then the images and any captions."""

        def send(message: Sequence[Part]) -> Reply:
            return self._chat.complete(message, schema_of(model), self._settings.max_tokens)

        message = [self._templates.render(operation, **fields), *images]
        return self._call(calls, operation, message, send, lambda reply: parse(reply.text, model))

    def stream[Model: BaseModel](
        self,
        calls: list[ModelCall],
        operation: str,
        images: Sequence[Part],
        model: type[Model],
        watch: Callable[[str], Reading],
        /,
        **fields: object,
    ) -> Model | ChatError | None:
        """`ask`, showing `watch` the reply as it grows, if the back end can. None if `watch` cut it short."""
        chat = self._chat
        if not isinstance(chat, StreamingChat):
            return self.ask(calls, operation, images, model, **fields)

        def reader(text: str) -> bool:
            reading = watch(text)
            if reading == Reading.CUT_SHORT:
                raise _CutShort
            return reading == Reading.ACTED

        def send(message: Sequence[Part]) -> Reply:
            try:
                return chat.stream(message, schema_of(model), self._settings.max_tokens, reader)
            except _CutShort:
                return _CUT_SHORT

        def read(reply: Reply) -> Model | None:
            return None if reply is _CUT_SHORT else parse(reply.text, model)

        return self._call(calls, operation, [self._templates.render(operation, **fields), *images], send, read)

    def prefill(self, operation: str, guesses: Sequence[Mapping[str, object]], images: Sequence[Part] = ()) -> None:
        """Have the back end read ahead, as far as guesses at the fields give one prompt. So any template will do."""
        if isinstance(self._chat, StreamingChat):
            prompts = [self._templates.render(operation, **fields) for fields in guesses]
            known = os.path.commonprefix(prompts)  # noqa: RUF071 - these are not paths
            self._chat.prefill([known, *images] if len(set(prompts)) == 1 else [known])

    def confident_choice(
        self, calls: list[ModelCall], operation: str, images: Sequence[Image], options: Sequence[str], **fields: object
    ) -> str | None:
        """The model's choice, if it is sure enough once its bias on a blank question is taken off.

        Images go first, so that questions about one frame share its prefix. The template is also given `options`.
        """
        reply = self._choose(calls, operation, images, self._question(operation, options, fields), options)
        if reply is None or reply.probabilities is None:
            return reply.text if reply else None
        if reply.probabilities[reply.text] < self._settings.min_confidence:
            return None  # taking off the bias never adds confidence, so the blank question can wait
        blank = self._blank(calls, operation, len(images), options, fields)
        if blank is None or blank.probabilities is None:
            return None
        weights = {
            option: reply.probabilities[option] / max(blank.probabilities[option], _LEAST_BLANK_PROBABILITY)
            for option in options
        }
        return reply.text if weights[reply.text] / sum(weights.values()) >= self._settings.min_confidence else None

    def _question(self, operation: str, options: Sequence[str], fields: Mapping[str, object]) -> str:
        return self._templates.render(operation, options=options, **fields)

    def _blank(
        self, calls: list[ModelCall], operation: str, images: int, options: Sequence[str], fields: Mapping[str, object]
    ) -> Reply | None:
        prompt = self._question(operation, options, _neutral(fields, options))
        key = (prompt, images, *options)
        reply = self._blanks.get(key) or self._choose(calls, f"{operation} (blank)", [_GREY] * images, prompt, options)
        if reply:
            if len(self._blanks) >= _BLANKS_KEPT:
                self._blanks.clear()
            self._blanks[key] = reply
        return reply

    def _choose(
        self, calls: list[ModelCall], operation: str, images: Sequence[Image], prompt: str, options: Sequence[str]
    ) -> Reply | None:
        def checked(reply: Reply) -> Reply:
            if reply.text not in options:
                raise ChatError("unreadable", f"The reply {reply.text[:60]!r} is not one of {list(options)}.")
            return reply

        reply = self._call(
            calls, operation, [*images, prompt], lambda message: self._chat.choose(message, options), checked
        )
        return None if isinstance(reply, ChatError) else reply

    def _call[Answer](
        self,
        calls: list[ModelCall],
        operation: str,
        message: Sequence[Part],
        send: Callable[[Sequence[Part]], Reply],
        read: Callable[[Reply], Answer],
    ) -> Answer | ChatError:
        start_s, reply, error = time.perf_counter(), Reply(""), None
        try:
            reply = self._backoff.call(lambda: send(message)) if self._backoff else send(message)
            return read(reply)
        except ChatError as raised:
            error = raised
            return error
        finally:
            texts = [part for part in message if isinstance(part, str)]
            calls.append(
                ModelCall(
                    operation=operation,
                    prompt="\n".join(texts),
                    images=len(message) - len(texts),
                    reply=reply.text or (error.partial_reply if error else ""),
                    seconds=time.perf_counter() - start_s,
                    prompt_tokens=reply.prompt_tokens,
                    reply_tokens=reply.reply_tokens,
                    failure=error.failure if error else None,
                    error=str(error or ""),
                )
            )


class Backoff:
    """Leaves a dead or late VLM alone for a while: four times as long as it wasted, doubled at each new failure."""

    _SHORTEST_S = 2.0
    _LONGEST_S = 600.0

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._pause_s = self._resume_s = 0.0
        self._error: ChatError | None = None

    def call(self, send: Callable[[], Reply]) -> Reply:
        start_s = self._clock()
        if self._error and start_s < self._resume_s:
            raise ChatError(self._error.failure, f"It is being left alone for a while after this: {self._error}")
        try:
            reply = send()
        except ChatError as error:
            if error.failure != "unreadable":
                wasted_s = self._clock() - start_s
                self._pause_s = min(max(self._SHORTEST_S, 4 * wasted_s, 2 * self._pause_s), self._LONGEST_S)
                self._error, self._resume_s = error, self._clock() + self._pause_s
            raise
        self._error, self._pause_s = None, 0.0
        return reply


def _neutral(value: Any, options: Sequence[str]) -> Any:
    """The value with its content taken out. Counts, switches and the options stay, as they shape the question."""
    if isinstance(value, str):
        return value if not value or value in options else "N/A"
    if isinstance(value, float):
        return 0.0
    if isinstance(value, Mapping):
        return {key: _neutral(inner, options) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_neutral(inner, options) for inner in value]
    return _neutral(vars(value), options) if dataclasses.is_dataclass(value) else value
