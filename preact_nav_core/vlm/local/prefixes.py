"""Key-value caches of recent prompts, so that a shared beginning is computed once."""

import copy
from collections import deque
from dataclasses import dataclass
from typing import Any

from transformers.cache_utils import DynamicCache, DynamicLayer

Keys = list[int]  # a prompt's tokens, with each image's placeholders replaced by that image's key

_KEPT = 8  # operations alternate, and each has a beginning of its own
_KEPT_TOKENS = 12_000
_WORTHWHILE = 32  # tokens


@dataclass(eq=False)
class _Entry:
    keys: Keys
    cache: Any


class Prefixes:
    """Full attention can be cut back to any length. A recurrent state or a sliding window cannot.

    For those, the state is copied where a prompt leaves an earlier one, and serves the next that gets as far.
    """

    def __init__(self, config: Any) -> None:
        self._config = config
        self._croppable = all(type(layer) is DynamicLayer for layer in DynamicCache(config=config).layers)
        self._entries: list[_Entry] = []  # the most recently used last
        self._prompts: deque[Keys] = deque(maxlen=_KEPT)

    def resume(self, keys: Keys) -> tuple[Any, int]:
        """A cache of the caller's own, and how many of the keys it covers. The last is always left to compute."""
        usable = {entry: shared_length(entry.keys, keys[:-1]) for entry in self._entries}
        usable = {entry: size for entry, size in usable.items() if self._croppable or size == len(entry.keys)}
        best = max(usable, key=usable.__getitem__, default=None)
        if best is None or usable[best] < _WORTHWHILE:
            return DynamicCache(config=self._config), 0
        self._entries.remove(best)
        self._entries.append(best)
        cache = self._copy(best.cache)
        if surplus := len(best.keys) - usable[best]:
            cache.crop(-surplus)
        return cache, usable[best]

    def worth_keeping(self, keys: Keys) -> int:
        """The length at which to `keep` this prompt's cache."""
        if self._croppable:
            return len(keys)
        branch = max((shared_length(other, keys[:-1]) for other in self._prompts), default=0)
        self._prompts.append(keys)
        return branch if branch >= _WORTHWHILE else 0

    def keep(self, keys: Keys, cache: Any) -> None:
        if self._croppable:  # it takes over from its own kind, so that frequent operations do not push out rare ones
            self._entries = [entry for entry in self._entries if shared_length(entry.keys, keys) < _WORTHWHILE]
        self._entries.append(_Entry(keys, self._copy(cache)))
        while len(self._entries) > _KEPT or sum(len(entry.keys) for entry in self._entries) > _KEPT_TOKENS:
            del self._entries[0]

    def _copy(self, cache: Any) -> Any:
        if not self._croppable:
            return copy.deepcopy(cache)
        twin = copy.copy(cache)  # these layers never write into a tensor, so the tensors can be shared
        twin.layers = [copy.copy(layer) for layer in cache.layers]
        return twin


def shared_length(first: Keys, second: Keys) -> int:
    differences = (index for index, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))
