"""Loads the model, and holds each call to its deadline."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import llguidance.hf
import torch
import transformers

from preact_nav_core.devices import placement, pretrained
from preact_nav_core.errors import PreactError
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.local.constraints import Choice, Constraint, Json
from preact_nav_core.vlm.local.decoders import DeadlineCheck, PlainDecoder, ReusingDecoder
from preact_nav_core.vlm.local.prefixes import shared_length
from preact_nav_core.vlm.local.prompting import Prompt, Prompter, load_processor
from preact_nav_core.vlm.protocol import ChatError, Part, Reader, Reply

_UNSETTLED_TOKENS = 2  # the end of a text may be split differently once more follows


class LocalChat:
    """Calls run one at a time. The clock is read between forward passes, so a late call overruns by at most one.

    `reuse=False` is the yardstick for the speed-ups: plain `generate`, with every image encoded again.
    """

    def __init__(self, settings: Settings, *, reuse: bool = True) -> None:
        self._settings = settings.reasoner
        name, (device, dtype) = self._settings.model, placement(settings)
        config = pretrained(transformers.AutoConfig, name)
        if type(config) not in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
            raise PreactError(f"The setting reasoner.model='{name}' is not an image-text model. Name one that is.")
        processor = load_processor(name, config)
        self.model = pretrained(transformers.AutoModelForImageTextToText, name, dtype=dtype).to(device)
        self._tokenizer, self._text_config = processor.tokenizer, config.get_text_config()
        self._prompter = Prompter(processor, self.model, self._settings.max_image_px)
        reuse = reuse and ReusingDecoder.suits(self.model)
        self._decoder = ReusingDecoder(self.model, self._prompter) if reuse else PlainDecoder(self.model)
        self._turn = threading.Lock()

    def complete(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int) -> Reply:
        return self.stream(message, schema, max_tokens, lambda _: True)

    def stream(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int, reader: Reader) -> Reply:
        with self._call() as check:
            reply, acted = Json(self._vocabulary, schema, max_tokens), False

            def between_passes() -> None:
                nonlocal acted
                check()
                acted = acted or reader(self._vocabulary.decode_str(reply.tokens))

            prompt_tokens = self._run(message, reply, between_passes)
            text = self._vocabulary.decode_str(reply.tokens)
        if not reply.whole:
            advice = "Raise reasoner.max_tokens if this is common."
            raise ChatError("unreadable", f"The reply was cut off at {max_tokens} tokens. {advice}", text)
        return Reply(text, prompt_tokens, len(reply.tokens))

    def choose(self, message: Sequence[Part], options: Sequence[str]) -> Reply:
        with self._call() as check:
            choice = Choice(self._tokenizer, options)
            prompt_tokens = 0 if choice.done else self._run(message, choice, check)
        probabilities = choice.odds.probabilities
        return Reply(max(options, key=probabilities.__getitem__), prompt_tokens, len(choice.tokens), probabilities)

    def prefill(self, beginning: Sequence[Part]) -> None:
        if isinstance(self._decoder, ReusingDecoder):
            with suppress(ChatError), self._call() as check:
                # The chat template closes the message. Two different endings show where it is still open.
                prompt, other = (self._prompt([*beginning, ending]) for ending in "ab")
                known = shared_length(prompt.tokens, other.tokens)
                self._decoder.prefill(prompt, known - _UNSETTLED_TOKENS * isinstance(beginning[-1], str), check)

    @cached_property
    def _vocabulary(self) -> llguidance.LLTokenizer:
        """Built on first use: it takes a second, and `choose` does not need it."""
        size = max(self._text_config.vocab_size, len(self._tokenizer))
        return llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=size)

    @contextmanager
    def _call(self) -> Iterator[DeadlineCheck]:
        """Waits for the model, and gives the deadline's check."""
        name, deadline_s = self._settings.model, self._settings.deadline_s
        end_s = time.monotonic() + deadline_s
        late = ChatError(
            "late",
            f"The model '{name}' gave no whole reply within reasoner.deadline_s={deadline_s:g}. "
            "Raise the deadline, or use a smaller model or a server.",
        )

        def check() -> None:
            if time.monotonic() > end_s:
                raise late

        if not self._turn.acquire(timeout=deadline_s):
            raise late
        try:
            with torch.inference_mode():
                yield check
        except torch.OutOfMemoryError as error:
            advice = "Lower reasoner.max_image_px, or use a smaller model."
            raise ChatError("dead", f"The model '{name}' ran out of memory. {advice}") from error
        finally:
            self._turn.release()

    def _run(self, message: Sequence[Part], constraint: Constraint, check: DeadlineCheck) -> int:
        prompt = self._prompt(message)
        self._decoder.run(prompt, constraint, check)
        return len(prompt.tokens)

    def _prompt(self, message: Sequence[Part]) -> Prompt:
        prompt = self._prompter.prompt(message)
        length, room = len(prompt.tokens), getattr(self._text_config, "max_position_embeddings", None)
        if room and length >= room:
            raise ChatError(
                "dead",
                f"The prompt has {length} tokens, but '{self._settings.model}' reads at most {room}. "
                "Lower harness.experience_records, harness.observed_frames or reasoner.max_image_px.",
            )
        return prompt
