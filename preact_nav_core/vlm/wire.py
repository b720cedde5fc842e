"""The chat completions format: what each kind of server wants sent, and what comes back."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from preact_nav_core.settings.reasoner import ReasonerSettings, ServerKind
from preact_nav_core.vlm.images import fitted
from preact_nav_core.vlm.odds import Token
from preact_nav_core.vlm.protocol import ChatError, Part

Body = dict[str, Any]

_TEMPLATE_SWITCH = {"chat_template_kwargs": {"enable_thinking": False}}
_EFFORT_SWITCH = {"reasoning_effort": "none"}
_THINKING_OFF: dict[ServerKind, Mapping[str, object]] = {
    "generic": {},
    "vllm": _TEMPLATE_SWITCH,
    "sglang": _TEMPLATE_SWITCH,
    "llamacpp": _TEMPLATE_SWITCH,
    "ollama": _EFFORT_SWITCH,
    "openai": _EFFORT_SWITCH,
}
# Fields that a call can do without, under the word by which a refusal names them.
_OPTIONAL = {
    "logprobs": ("logprobs", "top_logprobs"),
    "top_logprobs": ("logprobs", "top_logprobs"),
    "stream_options": ("stream_options",),
    "stream": ("stream", "stream_options"),
    "streaming": ("stream", "stream_options"),
    "temperature": ("temperature",),
    "reasoning_effort": ("reasoning_effort",),
    "chat_template_kwargs": ("chat_template_kwargs",),
}
# How OpenAI, Azure, vLLM and Ollama name the most alternatives that they list for a token.
_TOP_LOGPROBS_CAP = re.compile(r"logprobs.*?(?:<=|less than or equal to|max allowed:|between 0 and) *(\d+)", re.DOTALL)
_STOP_THINKING = (
    "Set reasoner.server to the server's kind, so that thinking is switched off, "
    "or start the server without its reasoning parser."
)


def request(settings: ReasonerSettings, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int) -> Body:
    is_openai = settings.server == "openai"
    # Rules that tie fields together stay here: OpenAI refuses them, and llama.cpp would drop the fields for them.
    schema = {key: value for key, value in schema.items() if key != "anyOf"}
    return {
        "model": settings.model,
        "messages": [{"role": "user", "content": [_content(part, settings.max_image_px) for part in message]}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": _unbounded(schema) if is_openai else schema},
        },
        "max_completion_tokens" if is_openai else "max_tokens": max_tokens,
        "temperature": 0,
        "stream": True,
        "stream_options": {"include_usage": True},
        **_THINKING_OFF[settings.server],
    }


def refused_fields(body: Body, complaint: str) -> set[str]:
    """The fields of the request that the complaint names, and that can be left out or renamed."""
    words = set(re.findall(r"\w+", complaint.lower()))
    fields = {field for word in words & _OPTIONAL.keys() for field in _OPTIONAL[word]}
    if {"max_tokens", "max_completion_tokens"} <= words and "supported" in words:
        fields.add("max_tokens")
    return fields & body.keys()


def lower_top_logprobs(body: Body, complaint: str) -> int | None:
    """The cap that the complaint names, if it is below the request's and still lists an alternative."""
    found = _TOP_LOGPROBS_CAP.search(complaint[:1000])
    return int(found[1]) if found and 1 < int(found[1]) < body.get("top_logprobs", 0) else None


def without(body: Body, fields: set[str]) -> Body:
    renamed = {"max_completion_tokens": body["max_tokens"]} if "max_tokens" in fields & body.keys() else {}
    return {key: value for key, value in body.items() if key not in fields} | renamed


def _content(part: Part, longest_px: int) -> Body:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    jpeg = io.BytesIO()
    fitted(part, longest_px).save(jpeg, "JPEG", quality=90)
    url = "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
    return {"type": "image_url", "image_url": {"url": url}}


def _unbounded(schema: Any) -> Any:
    """Some of OpenAI's models refuse a schema that bounds a string's length."""
    if isinstance(schema, Mapping):
        return {key: _unbounded(value) for key, value in schema.items() if key not in ("minLength", "maxLength")}
    return [_unbounded(value) for value in schema] if isinstance(schema, list) else schema


class _Text(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    refusal: str | None = None


class _Logprobs(BaseModel):
    content: list[Token] | None = None


class _Candidate(BaseModel):
    delta: _Text | None = None
    message: _Text | None = None  # from a server that ignores `stream`
    logprobs: _Logprobs | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(BaseModel):
    choices: list[_Candidate] | None = None
    usage: _Usage | None = None


class Completion:
    """A reply, put together from its chunks."""

    def __init__(self) -> None:
        self.content = self.refusal = self.finish_reason = ""
        self.tokens: list[Token] = []
        self.usage = _Usage()
        self.reasoned = self.answered = False

    def add(self, data: object) -> None:
        chunk = _Chunk.model_validate(data)
        self.usage = chunk.usage or self.usage
        for choice in (chunk.choices or [])[:1]:
            text = choice.delta or choice.message or _Text()
            self.answered = True
            self.content += text.content or ""
            self.refusal += text.refusal or ""
            self.reasoned |= bool(text.reasoning or text.reasoning_content)
            self.finish_reason = choice.finish_reason or self.finish_reason
            if choice.logprobs and text.content:
                self.tokens += choice.logprobs.content or []

    @property
    def broke_off(self) -> bool:
        """Older Ollama just ends the stream on an error. A whole reply may lack a `finish_reason` too."""
        is_whole = self.content.strip() and self.content.count("{") <= self.content.count("}")
        return not (self.finish_reason or self.refusal or is_whole)

    def text(self) -> str:
        """The answer, without any thinking that the server left in front of it."""
        thought, _, answer = self.content.strip().rpartition("</think>")
        if answer.startswith("<think>"):
            thought, answer = answer, ""
        if not answer.strip() and (self.reasoned or thought):
            fault = f"The reply is empty: the model's text landed in the reasoning field. {_STOP_THINKING}"
        elif self.finish_reason == "length":
            advice = _STOP_THINKING if self.reasoned or thought else "Raise reasoner.max_tokens if this is common."
            fault = f"The reply was cut off at the token limit. {advice}"
        elif self.refusal or self.finish_reason in ("content_filter", "abort", "error"):
            fault = f"The server withheld its reply ({self.refusal[:200] or self.finish_reason})."
        elif not answer.strip():
            fault = f"The reply is empty. The usual cause is a model that thinks first. {_STOP_THINKING}"
        else:
            return answer.strip()
        raise ChatError("unreadable", fault, self.content)
