"""Ollama makes a message of each part of a request, and drops the first ones without a word until the rest fit.

Its chat completions have no switch for that, so the context's length is read from its own API.
"""

import asyncio
import re

import openai
from pydantic import BaseModel

from preact_nav_core.vlm.wire import Body

_IMAGE_TOKENS = 768  # what Ollama's server/prompt.go counts for an image, if the model has a separate projector
_TOKEN = re.compile(r"[^\W\d]+|\d|[^\w\s]{1,3}")  # a low count: a word, a digit, or a little punctuation
_LEAST_CONTEXT_TOKENS = 2048
_LOOKUP_S = 5.0


class _Loaded(BaseModel):
    name: str
    context_length: int = 0


class _Running(BaseModel):
    models: list[_Loaded]


class _Shown(BaseModel):
    projector_info: dict[str, object] | None = None


class OllamaContext:
    def __init__(self, client: openai.AsyncOpenAI, url: str, model: str) -> None:
        self._client, self._api, self._model = client, url.removesuffix("/v1") + "/api", model
        self._length_tokens, self._image_tokens = _LEAST_CONTEXT_TOKENS, _IMAGE_TOKENS

    async def overflow(self, body: Body, reply_tokens: int) -> str:
        """Why the request does not fit, or "". Call it once the server has begun to answer, and so has the model."""
        if self._tokens(body) + reply_tokens <= self._length_tokens:
            return ""
        # Asked again each time, as the server may have been restarted with a longer context.
        try:
            async with asyncio.timeout(_LOOKUP_S):
                await self._look_up()
        except (openai.APIError, ValueError, LookupError, TimeoutError):
            return ""  # a proxy may pass on only /v1
        needed = self._tokens(body) + reply_tokens
        if needed <= self._length_tokens:
            return ""
        return f"it needs about {needed} tokens, and Ollama cuts it to a context length of {self._length_tokens}"

    def _tokens(self, body: Body) -> int:
        parts = body["messages"][0]["content"]
        return sum(len(_TOKEN.findall(part["text"])) if "text" in part else self._image_tokens for part in parts)

    async def _look_up(self) -> None:
        running = _Running.model_validate(await self._client.get(f"{self._api}/ps", cast_to=object))
        lengths = {_tagged(each.name): each.context_length for each in running.models if each.context_length}
        length_tokens = lengths[_tagged(self._model)]
        shown = await self._client.post(f"{self._api}/show", body={"model": self._model}, cast_to=object)
        self._image_tokens = _IMAGE_TOKENS if _Shown.model_validate(shown).projector_info else 0
        self._length_tokens = length_tokens


def _tagged(name: str) -> str:
    return name.lower().removesuffix(":latest")
