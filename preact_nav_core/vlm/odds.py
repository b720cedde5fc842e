"""The probability of each option, from those of the tokens that spell it."""

import json
import math
import re
from collections.abc import Collection, Sequence

from pydantic import BaseModel

Branch = tuple[float, Collection[str]]  # a token's probability, and the options that it can lead to


class Odds:
    """Options that begin alike share their probability equally until a later token tells them apart."""

    def __init__(self, options: Sequence[str]) -> None:
        self.probabilities = dict.fromkeys(options, 1 / len(set(options)))
        self.open = set(options)

    def step(self, branches: Sequence[Branch], taken: Collection[str]) -> None:
        total = sum(weight for weight, _ in branches)
        if total > 0:
            scale = sum(self.probabilities[option] for option in self.open) / total
            for option in self.open:
                self.probabilities[option] = scale * sum(w / len(reach) for w, reach in branches if option in reach)
        self.open = set(taken)


class Token(BaseModel):
    """An entry of a server's `logprobs`."""

    token: str
    logprob: float | None = None
    top_logprobs: "list[Token] | None" = None

    @property
    def probability(self) -> float:
        return math.exp(min(self.logprob, 0)) if self.logprob is not None and math.isfinite(self.logprob) else 0.0


def served_probabilities(tokens: Sequence[Token], options: Sequence[str]) -> dict[str, float] | None:
    """From the tokens of `{"answer": "<option>"}` or of the bare option. None if they spell neither."""
    odds, text = Odds(options), ""
    in_json = '"answer"' in "".join(token.token for token in tokens)
    for token in tokens:
        if taken := _reach(text + token.token, odds.open, in_json):
            listed = {each.token: each.probability for each in (token, *(token.top_logprobs or ()))}
            reaches = [(weight, _reach(text + other, odds.open, in_json)) for other, weight in listed.items()]
            branches = [(weight, reach) for weight, reach in reaches if reach]
            # Servers may rank tokens before the schema's mask, so an option can be missing. It gets the most it
            # could have had, or the one that was forced out would look certain.
            most = max(0.0, min(*listed.values(), 1 - sum(listed.values())))
            branches += [(most, {option}) for option in odds.open.difference(*(reach for _, reach in branches))]
            odds.step(branches, taken)
            if len(taken) == 1:
                return odds.probabilities
        text += token.token
    return odds.probabilities if len(odds.open) < len(options) else None


def _reach(text: str, options: Collection[str], in_json: bool) -> set[str]:
    """The options that this start of a reply has begun to spell."""
    found = re.search(r'"answer"\s*:\s*"(.+)' if in_json else r"(\S.*)", text, re.DOTALL)
    if not found:
        return set()
    spellings = {option: json.dumps(option, ensure_ascii=False)[1:] for option in options}  # with the closing quote
    return {option for option, full in spellings.items() if full.lower().startswith(found[1][: len(full)].lower())}
