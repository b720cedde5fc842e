"""What a reply may be. A constraint picks each token, greedily, from the model's logits."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import llguidance
import torch

from preact_nav_core.errors import PreactError
from preact_nav_core.vlm.odds import Odds
from preact_nav_core.vlm.protocol import ChatError

# With no optional white space, keys and punctuation are all forced. These spaces are where models expect them.
_LAYOUT: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Constraint(Protocol):
    tokens: list[int]  # the reply so far

    @property
    def done(self) -> bool: ...

    def forced(self) -> list[int]:
        """Take the next tokens that leave no choice."""

    def pick(self, logits: torch.Tensor) -> int: ...


class Json:
    def __init__(self, vocabulary: llguidance.LLTokenizer, schema: Mapping[str, Any], max_tokens: int) -> None:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(dict(schema), overrides=_LAYOUT)
        self._matcher = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
        if self._matcher.is_error():
            raise PreactError(f"The reply's schema cannot be enforced: {self._matcher.get_error()}")
        self._max_tokens = max_tokens
        self.tokens: list[int] = []

    @property
    def whole(self) -> bool:
        return self._matcher.is_accepting() and len(self.tokens) <= self._max_tokens

    @property
    def done(self) -> bool:
        return self._matcher.is_stopped() or len(self.tokens) >= self._max_tokens

    def forced(self) -> list[int]:
        return self._take([] if self.done else self._matcher.compute_ff_tokens())

    def pick(self, logits: torch.Tensor) -> int:
        mask = torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8)
        allowed = mask[: len(logits)].nonzero()[:, 0]
        return self._take([int(allowed[_among(logits, allowed).argmax()])])[0]

    def _take(self, tokens: list[int]) -> list[int]:
        self._matcher.consume_tokens(tokens)
        self.tokens += tokens
        return tokens


class Choice:
    """Done after one pass, unless the likeliest first token begins several options."""

    def __init__(self, tokenizer: Any, options: Sequence[str]) -> None:
        # Whether a reply starts with a space depends on the chat template, and models like to capitalise.
        spellings = {option[:1].upper() + option[1:]: option for option in options} | {each: each for each in options}
        self._paths = {
            (*tokenizer.encode(lead + text, add_special_tokens=False), tokenizer.eos_token_id): option
            for text, option in spellings.items()
            for lead in ("", " ")
        }
        self.odds = Odds(options)
        self.tokens: list[int] = []

    @property
    def done(self) -> bool:
        return len(self.odds.open) == 1

    def forced(self) -> list[int]:
        return []

    def pick(self, logits: torch.Tensor) -> int:
        reach: dict[int, set[str]] = {}
        for path, option in self._paths.items():
            if list(path[: len(self.tokens)]) == self.tokens:
                reach.setdefault(path[len(self.tokens)], set()).add(option)
        candidates = list(reach)
        weights = _among(logits, torch.tensor(candidates)).softmax(0)
        token = candidates[int(weights.argmax())]
        self.odds.step(list(zip(weights.tolist(), reach.values(), strict=True)), reach[token])
        self.tokens.append(token)
        return token


def _among(logits: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
    scores = logits.float().cpu()[tokens]
    if not scores.max().isfinite():
        raise ChatError("unreadable", "The model's output is not finite. Check its weights, or try device=cpu.")
    return scores
