"""The `openai` back end: any server with OpenAI's chat completions."""

import asyncio
import contextlib
import itertools
import json
import logging
import math
import random
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import create_model

from preact_nav_core.errors import needs_extra
from preact_nav_core.settings import Settings
from preact_nav_core.vlm import wire
from preact_nav_core.vlm.faults import KeyState, diagnosis
from preact_nav_core.vlm.keys import may_send_key, may_use_proxy, read_key
from preact_nav_core.vlm.odds import served_probabilities
from preact_nav_core.vlm.protocol import ChatError, Part, Reader, Reply
from preact_nav_core.vlm.replies import parse

with needs_extra("openai"):
    import openai

    from preact_nav_core.vlm.ollama import OllamaContext

_SHORTEST_SECRET = 6  # shorter keys are placeholders, such as EMPTY, and hiding them would garble replies
_TRIES_WHEN_BROKEN = 4
_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.25, 8.0
_CHARACTERS_PER_TOKEN = 64  # far above any real reply: past it, the server is ignoring the token limit
_LOOK_S = 0.1  # the reader is also called while nothing arrives, so that it can cancel
_PREFIX_CACHING = ("vllm", "sglang", "llamacpp")  # elsewhere a request ahead of time might only cost money
_BROKE_OFF = 502, "its reply stopped part of the way", 0.0
_Answer = create_model("_Answer", answer=(str, ...))
_log = logging.getLogger(__name__)


@dataclass
class _Call:
    """What the waiting thread may know about a call that is still running."""

    body: wire.Body
    max_tokens: int
    end_s: float
    completion: wire.Completion = field(default_factory=wire.Completion)
    trouble: str = ""  # why the last try failed
    grown: threading.Event = field(default_factory=threading.Event)
    acted_on: bool = False  # a robot is moving on this reply, so it must hear of a break at once


class ServedChat:
    """Calls from any number of threads run on one event loop, because a task can be cancelled at any moment.

    A socket's time-out cannot bound a server that trickles. Cancelling also closes the stream, which frees the server.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.reasoner
        self._key = read_key()
        self._key_state: KeyState = "unset"
        if self._key:
            self._key_state = "sent" if may_send_key(self._settings) else "withheld"
        sends_key = self._key_state == "sent"
        use_proxy = may_use_proxy(self._settings.url, sends_key=sends_key)
        self._client = openai.AsyncOpenAI(
            base_url=self._settings.url,
            api_key=self._key if sends_key else "none",  # given nothing, the library reads the variable itself
            max_retries=0,
            timeout=openai.Timeout(None, connect=5.0),
            http_client=openai.DefaultAsyncHttpxClient(trust_env=use_proxy, follow_redirects=False),
        )
        self._refused: set[str] = set()  # optional fields that this server has turned down
        self._top_logprobs = 20  # the most that OpenAI, vLLM and Ollama take, until the server names a lower cap
        self._has_warned = False
        self._ollama: OllamaContext | None = None
        if self._settings.server == "ollama":
            self._ollama = OllamaContext(self._client, self._settings.url, self._settings.model)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=_serve, args=(self._loop, self._client), name="vlm-client", daemon=True).start()
        weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop).atexit = False

    def complete(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int) -> Reply:
        return self._send(message, schema, max_tokens)[0]

    def stream(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int, reader: Reader) -> Reply:
        return self._send(message, schema, max_tokens, reader)[0]

    def prefill(self, beginning: Sequence[Part]) -> None:
        """A request for one token leaves its prompt in the server's cache. Nothing waits for it."""
        if self._settings.server in _PREFIX_CACHING:
            body = wire.without(wire.request(self._settings, beginning, {}, 1), self._refused | {"response_format"})
            attempt = self._attempt(_Call(body, 1, math.inf), body)
            asyncio.run_coroutine_threadsafe(asyncio.wait_for(attempt, self._settings.deadline_s), self._loop)

    def choose(self, message: Sequence[Part], options: Sequence[str]) -> Reply:
        schema = {
            "type": "object",
            "properties": {"answer": {"type": "string", "enum": list(options)}},
            "required": ["answer"],
            "additionalProperties": False,
        }
        # Most servers do not show the schema to the model.
        form = f'\nReply in JSON, with "answer" set to one of: {json.dumps(list(options), ensure_ascii=False)}'
        reply, completion = self._send(
            [*message, form], schema, self._settings.max_tokens, logprobs=True, top_logprobs=self._top_logprobs
        )
        said = reply.text.rstrip(".")
        if "{" in said:
            said = parse(reply.text, _Answer).model_dump()["answer"]
        option = said if said in options else {each.casefold(): each for each in options}.get(said.casefold())
        if option is None:
            raise ChatError("unreadable", f"The reply {said[:60]!r} is not one of {list(options)}.", reply.text)
        if not completion.tokens and not self._has_warned:
            self._has_warned = True
            _log.warning(
                "The VLM server at %s gives no log-probabilities for %s, so reasoner.min_confidence has no effect "
                "and every answer counts. To weigh answers, use a model and a server that give them.",
                self._settings.url,
                self._settings.model,
            )
        return Reply(option, reply.prompt_tokens, reply.reply_tokens, served_probabilities(completion.tokens, options))

    def _send(
        self,
        message: Sequence[Part],
        schema: Mapping[str, Any],
        max_tokens: int,
        reader: Reader | None = None,
        **extra: object,
    ) -> tuple[Reply, wire.Completion]:
        deadline_s = self._settings.deadline_s
        end_s = time.monotonic() + deadline_s
        call = _Call(wire.request(self._settings, message, schema, max_tokens) | extra, max_tokens, end_s)
        task = asyncio.run_coroutine_threadsafe(self._persist(call), self._loop)
        task.add_done_callback(lambda _: call.grown.set())
        try:
            while reader and not (call.acted_on or task.done()) and time.monotonic() < end_s:
                call.grown.wait(_LOOK_S)
                call.grown.clear()
                call.acted_on = not task.done() and reader(call.completion.content)
            task.result(end_s - time.monotonic())
        except TimeoutError:
            raise ChatError(
                "late",
                f"The VLM server at {self._settings.url} gave no whole reply within reasoner.deadline_s={deadline_s:g}"
                f". {call.trouble or 'Check its load, or raise the deadline.'}",
                self._hidden(call.completion.content),
            ) from None
        finally:
            task.cancel()
        completion, usage = call.completion, call.completion.usage
        completion.content, completion.refusal = self._hidden(completion.content), self._hidden(completion.refusal)
        return Reply(completion.text(), usage.prompt_tokens or 0, usage.completion_tokens or 0), completion

    async def _persist(self, call: _Call) -> None:
        refused, broken = set(self._refused), 0
        for tries in itertools.count():
            body = wire.without(call.body, refused)
            failure = await self._attempt(call, body)
            if failure is None:
                self._refused |= refused
                return
            status, complaint, asked_s = failure
            # Some of OpenAI's models forbid log-probabilities, with the status of a bad key.
            may_be_a_field = status in (400, 422, 500, 501) or (status == 403 and "logprobs" in complaint)
            if may_be_a_field and (cap := wire.lower_top_logprobs(body, complaint)):
                call.body["top_logprobs"] = self._top_logprobs = cap
                continue
            if may_be_a_field and (fields := wire.refused_fields(body, complaint)):
                refused |= fields
                continue
            call.trouble, retry = diagnosis(self._settings.url, self._key_state, body, status, self._hidden(complaint))
            broken += retry == "a few times"
            # The jitter keeps parallel episodes from coming back together.
            wait_s = max(asked_s, min(_FIRST_WAIT_S * 2 ** min(tries, 8), _LONGEST_WAIT_S) * random.uniform(0.5, 1))
            hopeless = retry == "never" or broken >= _TRIES_WHEN_BROKEN or time.monotonic() + wait_s >= call.end_s
            if hopeless or call.acted_on:
                raise ChatError("late" if retry == "until the deadline" else "dead", call.trouble)
            call.completion = wire.Completion()  # nothing may act on the broken reply during the wait
            await asyncio.sleep(wait_s)

    async def _attempt(self, call: _Call, body: wire.Body) -> tuple[int, str, float] | None:
        """On failure: the HTTP status (0 for a lost connection), what was said, and the wait that was asked for."""
        completion = call.completion = wire.Completion()
        try:
            stream = await self._client.post(
                "/chat/completions", body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            async with stream:
                if self._ollama and (overflow := await self._ollama.overflow(body, call.max_tokens)):
                    return 400, overflow, 0
                if "event-stream" not in stream.response.headers.get("content-type", ""):
                    completion.add(json.loads(await stream.response.aread()))
                    return None if completion.answered else (200, stream.response.text, 0)
                async for chunk in stream:
                    completion.add(chunk)
                    call.grown.set()
                    if len(completion.content) > call.max_tokens * _CHARACTERS_PER_TOKEN:
                        completion.finish_reason = "length"
                        break
        except openai.APIStatusError as error:
            return error.status_code, _complaint(error), _retry_after_s(error.response.headers)
        except openai.APIConnectionError as error:
            return 0, str(error.__cause__ or "") or error.message, 0
        except openai.APIError as error:  # reported inside the stream, after a status of 200
            return int(error.code) if str(error.code).isdigit() and error.code else 500, _complaint(error), 0
        except ValueError:
            return 200, "", 0
        except Exception as error:  # noqa: BLE001 - the HTTP library's own, and which library that is varies
            return 0, str(error) or type(error).__name__, 0
        return _BROKE_OFF if completion.broke_off else None

    def _hidden(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _complaint(error: openai.APIError) -> str:
    message = error.body.get("message") if isinstance(error.body, dict) else None
    return str(message or error.body or "")


def _retry_after_s(headers: Mapping[str, str]) -> float:
    with contextlib.suppress(ValueError):  # it may also be a date
        return max(0.0, float(headers.get("retry-after", 0)))
    return 0.0


def _serve(loop: asyncio.AbstractEventLoop, client: openai.AsyncOpenAI) -> None:
    loop.run_forever()
    loop.run_until_complete(client.close())
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()
