"""Two ways to run a model under a constraint. They give the same reply, up to rounding."""

import inspect
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch

from preact_nav_core.vlm.local.attention import fold_attention
from preact_nav_core.vlm.local.constraints import Constraint
from preact_nav_core.vlm.local.prefixes import Keys, Prefixes
from preact_nav_core.vlm.local.prompting import Prompt, Prompter

DeadlineCheck = Callable[[], None]  # raises once the deadline has passed

_IMAGES_KEPT = 32
_PASS_TOKENS = 512  # a longer pass is no quicker per token, and would put off the look at the clock
_PER_TOKEN = ("attention_mask", "token_type_ids", "mm_token_type_ids", "moe_mm_token_type_ids")


class PlainDecoder:
    """The library's `generate`. It suits every model, and reuses nothing."""

    def __init__(self, model: Any) -> None:
        self._model = model

    def run(self, prompt: Prompt, constraint: Constraint, check: DeadlineCheck) -> None:
        def pick(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            check()
            only = torch.full_like(scores, -torch.inf)
            only[0, constraint.pick(scores[0])] = 0
            return only

        self._model.generate(
            **prompt.inputs,
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,
            use_cache=True,
            max_new_tokens=2**15,  # the constraint ends it
            logits_processor=[pick],
            stopping_criteria=[lambda ids, *_, **__: ids.new_tensor([constraint.done], dtype=torch.bool)],
        )


class _Encoded(NamedTuple):
    features: Any
    placeholders: int


class _Span(NamedTuple):
    """Where an image's placeholders lie in a prompt."""

    start: int
    end: int
    features: Any


class ReusingDecoder(PlainDecoder):
    """Encodes each image once, starts from the longest known prefix, and spends no pass on a forced token."""

    def __init__(self, model: Any, prompter: Prompter) -> None:
        super().__init__(model)
        fold_attention(model)
        self._prompter = prompter
        self._images: OrderedDict[int, _Encoded] = OrderedDict()
        self._prefixes = Prefixes(model.config)

    @staticmethod
    def suits(model: Any) -> bool:
        """A model's `forward` swallows arguments that it does not know, and would then answer without the image."""
        return (
            {"mm_encoder_outputs", "cache", "logits_to_keep"} <= inspect.signature(model.forward).parameters.keys()
            and hasattr(model.base_model, "get_image_features")
            and hasattr(model.config, "image_token_id")
            and not model.config.is_encoder_decoder
        )

    def run(self, prompt: Prompt, constraint: Constraint, check: DeadlineCheck) -> None:
        if not (layout := self._layout(prompt, check)):
            return super().run(prompt, constraint, check)
        keys, spans = layout
        cache, start = self._prefixes.resume(keys)
        keep_at = self._prefixes.worth_keeping(keys)
        sequence = _Sequence(self._model, prompt, cache, start)
        keys += sequence.extend(constraint.forced())
        if keep_at == len(prompt.tokens):
            keep_at = len(keys)  # the reply's opening rides on the prompt's last pass
        for end, features in _passes(start, len(keys), spans, keep_at):
            check()
            logits = sequence.advance(end, features)
            if end == keep_at:
                self._prefixes.keep(keys[:end], cache)
        while not constraint.done:
            sequence.extend([constraint.pick(logits), *constraint.forced()])
            if not constraint.done:
                check()
                logits = sequence.advance(sequence.length)
        return None

    def prefill(self, prompt: Prompt, length: int, check: DeadlineCheck) -> None:
        """Compute the prompt's first `length` tokens, and keep them."""
        if not (layout := self._layout(prompt, check)):
            return
        keys, spans = layout
        cache, start = self._prefixes.resume(keys[: length + 1])
        sequence = _Sequence(self._model, prompt, cache, start)
        for end, features in _passes(start, length, spans, length):
            check()
            sequence.advance(end, features)
            if end == length:
                self._prefixes.keep(keys[:end], cache)

    def _layout(self, prompt: Prompt, check: DeadlineCheck) -> tuple[Keys, list[_Span]] | None:
        """None if the processor treats an image differently in company."""
        keys = prompt.tokens
        places = [index for index, token in enumerate(keys) if token == self._model.config.image_token_id]
        images = [self._encoded(prompt, key, check) for key in prompt.picture_keys]
        if sum(image.placeholders for image in images) != len(places) or not all(i.placeholders for i in images):
            return None
        spans = []
        for key, image in zip(prompt.picture_keys, images, strict=True):
            own, places = places[: image.placeholders], places[image.placeholders :]
            spans.append(_Span(own[0], own[-1] + 1, image.features))
            for index in own:
                keys[index] = key
        return keys, spans

    def _encoded(self, prompt: Prompt, key: int, check: DeadlineCheck) -> _Encoded:
        if key not in self._images:
            check()
            inputs = self._prompter.inputs([prompt.pictures[key]])
            encode = self._model.base_model.get_image_features
            wanted = inspect.signature(encode).parameters
            output = encode(**{name: value for name, value in inputs.items() if name in wanted}, return_dict=True)
            # The rest of the output is far larger, and the language model does not read it.
            features = type(output)(**{k: output[k] for k in ("pooler_output", "deepstack_features") if k in output})
            self._images[key] = _Encoded(
                features, int((inputs["input_ids"] == self._model.config.image_token_id).sum())
            )
            if len(self._images) > _IMAGES_KEPT:
                self._images.popitem(last=False)
        self._images.move_to_end(key)
        return self._images[key]


def _passes(start: int, length: int, spans: list[_Span], stop_at: int) -> Iterator[tuple[int, Any]]:
    """The end of each forward pass, and the features of its image. A pass holds at most one image, whole."""
    while start < length:
        end = min(length, start + _PASS_TOKENS, stop_at if stop_at > start else length)
        inside = [span for span in spans if start <= span.start < end]
        if inside:
            end = inside[1].start if len(inside) > 1 else max(end, inside[0].end)
        yield end, inside[0].features if inside else None
        start = end


class _Sequence:
    """A prompt and its growing reply, of which the cache covers the first `_computed` tokens."""

    def __init__(self, model: Any, prompt: Prompt, cache: Any, computed: int) -> None:
        self._model, self._cache, self._computed = model, cache, computed
        self._tokens = prompt.inputs["input_ids"]
        self._marks = {name: prompt.inputs[name] for name in _PER_TOKEN if name in prompt.inputs}
        # Positions are not always a count: Qwen's have a row and a column within each image.
        self._positions = model._prepare_position_ids_for_generation(self._tokens, dict(prompt.inputs))

    @property
    def length(self) -> int:
        return int(self._tokens.shape[1])

    def extend(self, tokens: list[int]) -> list[int]:
        """A prompt ends in text, so the reply's marks are those of its last token."""
        steps = torch.arange(1, len(tokens) + 1, device=self._tokens.device)
        self._tokens = torch.cat([self._tokens, self._tokens.new_tensor([tokens])], -1)
        self._positions = torch.cat([self._positions, self._positions[..., -1:] + steps], -1)
        self._marks = {
            name: torch.cat([mark, mark[:, -1:].expand(-1, len(tokens))], -1) for name, mark in self._marks.items()
        }
        return tokens

    def advance(self, end: int, features: Any = None) -> torch.Tensor:
        """The logits after the first `end` tokens."""
        new, self._computed = slice(self._computed, end), end
        inputs = self._model.prepare_inputs_for_generation(
            self._tokens[:, new],
            cache=self._cache,
            position_ids=self._positions[..., new],
            is_first_iteration=features is not None,
            use_cache=True,
            logits_to_keep=1,
            **{name: mark[:, :end] for name, mark in self._marks.items()},
        )
        if features is not None:
            inputs["mm_encoder_outputs"] = {"image": features}
        logits: torch.Tensor = self._model(**inputs).logits[0, -1]
        return logits
