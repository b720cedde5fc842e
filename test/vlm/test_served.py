"""The `openai` back end against a loopback server that is told how to behave."""

import gc
import json
import logging
import math
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from loopback import answering

from preact_nav_core.errors import PreactError
from preact_nav_core.observation import Goal
from preact_nav_core.reasoners.paper.replies import RevisionReply
from preact_nav_core.reasoners.preflight import preflight
from preact_nav_core.settings import Settings
from preact_nav_core.vlm import load_chat
from preact_nav_core.vlm.protocol import ChatError
from preact_nav_core.vlm.replies import schema_of

KEY = "sk-test-0123456789abcdef"
IMAGE = np.zeros((1080, 1920, 3), np.uint8)
ANSWER = '{"verdict": "SUPPORTED", "reason": "café\u2028open"}'
REVIEW = {"verdict": "UNRESOLVED", "query_useful": False, "question": "NONE", "prediction_quality": "COHERENT"}
REVIEW |= {"reason": "r", "expected": "e"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        script = self.server.script
        with suppress(OSError):
            (script.pop(0) if len(script) > 1 else script[0])(self)

    def log_message(self, *_):
        pass

    def begin(self, status, kind, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def event(self, data):
        self.wfile.write(f"data: {json.dumps(data, ensure_ascii=False)}\n\n".encode())


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def settings(self, *script, **reasoner):
        self.script, self.requests = list(script), []
        reasoner = {"backend": "openai", "url": f"http://127.0.0.1:{self.server_port}/v1", "model": "m"} | reasoner
        return Settings().changed({f"reasoner.{key}": value for key, value in reasoner.items()})

    def chat(self, *script, **reasoner):
        return load_chat(self.settings(*script, **reasoner))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Server(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def streamed(*pieces, finish="stop", field="content"):
    """A piece is text, or a token's alternatives with the chosen one first."""

    def answer(handler):
        handler.begin(200, "text/event-stream")
        for piece in pieces:
            if isinstance(piece, str):
                handler.event({"choices": [{"delta": {field: piece}}]})
                continue
            top = [{"token": token, "logprob": math.log(p)} for token, p in piece.items()]
            logprobs = {"content": [top[0] | {"top_logprobs": top}]}
            handler.event({"choices": [{"delta": {field: top[0]["token"]}, "logprobs": logprobs}]})
        handler.event({"choices": [{"delta": {}, "finish_reason": finish}]})
        handler.event({"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}})
        handler.wfile.write(b"data: [DONE]\n\n")

    return answer


def plain(body, status=200, **headers):
    def answer(handler):
        handler.begin(status, "application/json", **headers)
        handler.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    return answer


def whole(text):
    return plain({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})


def refusal(status, message, **headers):
    return plain({"error": {"message": message}}, status, **headers)


def complete(chat, text="Judge."):
    return chat.complete([text, IMAGE], schema_of(RevisionReply), 384)


def failure(chat):
    with pytest.raises(ChatError) as caught:
        complete(chat)
    return caught.value


def test_a_streamed_reply_and_the_default_request(server):
    reply = complete(server.chat(streamed(ANSWER[:9], ANSWER[9:])))
    assert (reply.text, reply.prompt_tokens, reply.reply_tokens) == (ANSWER, 11, 7)
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    (message,) = request.body["messages"]
    assert [part["type"] for part in message["content"]] == ["text", "image_url"]
    assert len(message["content"][1]["image_url"]["url"]) < 10_000  # shrunk from 1080p
    schema = request.body["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (list(RevisionReply.model_fields), False)
    assert "anyOf" not in schema


@pytest.mark.parametrize(
    ("kind", "own"),
    [
        ("generic", {"max_tokens": 384}),
        ("vllm", {"max_tokens": 384, "chat_template_kwargs": {"enable_thinking": False}}),
        ("sglang", {"max_tokens": 384, "chat_template_kwargs": {"enable_thinking": False}}),
        ("llamacpp", {"max_tokens": 384, "chat_template_kwargs": {"enable_thinking": False}}),
        ("ollama", {"max_tokens": 384, "reasoning_effort": "none"}),
        ("openai", {"max_completion_tokens": 384, "reasoning_effort": "none"}),
    ],
)
def test_each_kind_of_server_gets_its_own_fields(server, kind, own):
    complete(server.chat(streamed(ANSWER), server=kind))
    body, common = server.requests[0].body, {"model", "messages", "response_format", "temperature", "stream"}
    assert {key: body[key] for key in body.keys() - common - {"stream_options"}} == own
    assert ("maxLength" in json.dumps(body)) == (kind != "openai")


@pytest.mark.parametrize("text", [ANSWER, f"<think>\nhmm\n</think>\n\n{ANSWER}"])
def test_a_server_that_ignores_stream(server, text):
    assert complete(server.chat(whole(text))).text == ANSWER


def test_fields_that_a_server_refuses_are_left_out_from_then_on(server):
    chat = server.chat(
        refusal(400, "logprobs is not supported"),
        refusal(400, "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        whole('{"answer": "no"}'),
    )
    replies = [chat.choose(["?"], ("yes", "no")) for _ in range(2)]
    assert [(reply.text, reply.probabilities) for reply in replies] == [("no", None)] * 2
    assert len(server.requests) == 4
    assert not {"logprobs", "top_logprobs", "max_tokens"} & server.requests[-1].body.keys()
    assert server.requests[-1].body["max_completion_tokens"] == 384


@pytest.mark.parametrize(
    "complaint",
    [
        "Invalid value for 'top_logprobs': must be less than or equal to 5.",
        "Invalid 'top_logprobs': integer above maximum value. Expected a value <= 5, but got 20 instead.",
        "Requested sample logprobs of 20, which is greater than max allowed: 5",
    ],
)
def test_a_cap_on_alternatives_keeps_the_probabilities(server, caplog, complaint):
    chat = server.chat(refusal(400, complaint), streamed({"no": 0.9, "yes": 0.1}))
    assert [chat.choose(["?"], ("yes", "no")).probabilities["no"] for _ in range(2)] == pytest.approx([0.9] * 2)
    assert [request.body["top_logprobs"] for request in server.requests] == [20, 5, 5]
    assert "min_confidence" not in caplog.text


@pytest.mark.parametrize(
    "refused",
    [
        refusal(403, "You are not allowed to request logprobs from this model"),
        refusal(400, "Requested sample logprobs of 20, which is greater than max allowed: 0"),
    ],
)
def test_forbidden_probabilities_are_no_bad_key_and_are_warned_of_once(server, caplog, refused):
    chat = server.chat(refused, whole("no"))
    assert [chat.choose(["?"], ("yes", "no")).text for _ in range(2)] == ["no"] * 2
    assert ["logprobs" in request.body for request in server.requests] == [True, False, False]
    assert caplog.text.count("reasoner.min_confidence has no effect") == 1


OPENING = [{"{\n ": 1}, {' "answer': 1}, {'":': 1}]


@pytest.mark.parametrize(
    ("tokens", "wanted"),
    [
        ([*OPENING, {' "': 1}, {"no": 0.6, "go": 0.2, "The": 0.1}, {'"}': 1}], {"no": 0.75, "go on": 0.125}),
        ([*OPENING, {' "go': 0.8, ' "no': 0.2}, {" on": 0.75, " back": 0.25}, {'"}': 1}], {"no": 0.2, "go on": 0.6}),
        ([{"No": 0.9, "go": 0.1}], {"no": 0.9}),
        # The schema forced out an option that the model never ranked: it must not look certain.
        ([*OPENING, {' "': 1}, {"no": 0.001, "The": 0.6, "A": 0.3}, {'"}': 1}], {"no": 1 / 3}),
    ],
)
def test_probabilities_of_the_options(server, tokens, wanted):
    probabilities = server.chat(streamed(*tokens)).choose(["?"], ("no", "go on", "go back")).probabilities
    assert {option: probabilities[option] for option in wanted} == pytest.approx(wanted)
    assert sum(probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("text", ['{"answer": "maybe"}', '{"answer": "ye', "yes and no", '{"answer": 1}'])
def test_a_choice_that_is_no_option_is_unreadable(server, text):
    with pytest.raises(ChatError) as caught:
        server.chat(whole(text)).choose(["?"], ("yes", "no"))
    assert caught.value.failure == "unreadable"


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (refusal(401, f"Incorrect API key provided: {KEY[:14]}***"), "dead", "refused the key"),
        (refusal(403, f"Project of {KEY} does not have access to model m"), "dead", "may use that model"),
        (refusal(404, "The model `m` does not exist."), "dead", "has no model 'm'"),
        (refusal(404, 'model "m" not found, try pulling it first'), "dead", "reasoner.model"),
        (plain({"detail": "Not Found"}, 404), "dead", "ends in /v1"),
        (plain("<html>Welcome</html>"), "dead", "no chat completion"),
        (refusal(400, "At most 1 image(s) may be provided in one request."), "dead", "--limit-mm-per-prompt"),
        (refusal(500, "image input is not supported - hint: provide the mmproj"), "dead", "does not take images"),
        (refusal(400, "This model's maximum context length is 2048 tokens."), "dead", "too short a context"),
        (refusal(429, "You exceeded your current quota"), "dead", "billing"),
        (refusal(429, "Slow down", **{"Retry-After": "3600"}), "late", "rate limit"),
        (refusal(400, f"Bad header: Bearer {KEY}"), "dead", "Bearer [key]"),
        (streamed(ANSWER, field="reasoning_content"), "unreadable", "reasoning field"),
        (streamed(ANSWER, field="reasoning", finish="length"), "unreadable", "reasoner.server"),
        (streamed("<think>so", finish="length"), "unreadable", "reasoning field"),
        (streamed(ANSWER, " " * 99, KEY, finish="length"), "unreadable", "cut off"),
        (streamed(ANSWER, " " * 99_999), "unreadable", "cut off"),
        (streamed(), "unreadable", "empty"),
        (streamed("I cannot", field="refusal"), "unreadable", "withheld"),
    ],
)
def test_causes_are_named_at_once_and_never_show_the_key(server, caplog, answer, kind, words):
    caplog.set_level(logging.INFO)
    error = failure(server.chat(answer))
    assert (error.failure, len(server.requests)) == (kind, 1)
    assert words in str(error)
    assert KEY[:14] not in f"{error} {error.partial_reply} {error.__cause__} {caplog.text}"


def broken_off(handler):
    handler.begin(200, "text/event-stream", **{"Content-Length": "9999"})
    handler.event({"choices": [{"delta": {"content": '{"verdict": "CONTRA'}}]})


def error_in_stream(handler):
    handler.begin(200, "text/event-stream")
    handler.event({"error": {"message": "worker died", "code": 500}})


def ollama_fails(*, says_so):
    """From 0.40.20 it says so. Before that, its error became an empty chunk."""

    def answer(handler):
        handler.begin(200, "text/event-stream")
        handler.event({"choices": [{"delta": {"content": '{"verdict": "CONTRA'}, "finish_reason": None}]})
        error = {"error": {"message": "the runner died", "type": "api_error", "param": None, "code": None}}
        handler.event(error if says_so else {"choices": [{"delta": {"content": ""}, "finish_reason": None}]})

    return answer


@pytest.mark.parametrize(("says_so", "words"), [(True, "the runner died"), (False, "stopped part of the way")])
def test_an_error_in_ollamas_stream_is_the_servers_and_is_retried(server, says_so, words):
    error = failure(server.chat(ollama_fails(says_so=says_so), server="ollama"))
    assert (error.failure, words in str(error), len(server.requests)) == ("dead", True, 4)


def test_a_whole_reply_needs_no_finish_reason(server):
    assert complete(server.chat(streamed(ANSWER, finish=None))).text == ANSWER


class Ollama:
    def __init__(self, context_tokens, shown):
        self.context_tokens, self.shown, self.lookups = context_tokens, shown, 0

    def __call__(self, request, _body):
        if request.path == "/v1/chat/completions":
            return 200, {"choices": [{"message": {"content": ANSWER}, "finish_reason": "stop"}]}
        if self.shown is None:
            return 404, b"Not found"
        if request.path == "/api/show":
            return 200, self.shown, {"Content-Type": "application/json"}
        assert request.path == "/api/ps"
        self.lookups += 1
        loaded = [
            {"name": "other:8b", "context_length": 1},
            {"name": "m:latest", "context_length": self.context_tokens},
        ]
        return 200, {"models": loaded}, {"Content-Type": "application/json"}


def ask_ollama(address):
    reasoner = {"backend": "openai", "server": "ollama", "url": f"{address}/v1", "model": "m"}
    chat = load_chat(Settings().changed({f"reasoner.{key}": value for key, value in reasoner.items()}))
    return lambda images: chat.stream(["Judge.", *[IMAGE[:9, :9]] * images], {}, 384, lambda _: False).text


def test_a_prompt_that_ollama_would_cut_is_refused_until_its_context_is_longer():
    ollama = Ollama(4096, {"projector_info": {"general.architecture": "clip"}})
    with answering(ollama) as address:
        ask = ask_ollama(address)
        assert (ask(1), ollama.lookups) == (ANSWER, 0)
        with pytest.raises(ChatError, match=r"context length of 4096.*OLLAMA_CONTEXT_LENGTH") as caught:
            ask(7)
        assert caught.value.failure == "dead"
        ollama.context_tokens = 16384
        assert (ask(7), ask(7), ollama.lookups) == (ANSWER, ANSWER, 2)


@pytest.mark.parametrize("shown", [{}, None], ids=["no projector", "behind a proxy"])
def test_ollama_is_not_refused_on_a_guess(shown):
    with answering(Ollama(4096, shown)) as address:
        assert ask_ollama(address)(7) == ANSWER


@pytest.mark.parametrize("fault", [refusal(429, "Slow"), refusal(502, ""), broken_off, error_in_stream, lambda _: None])
def test_passing_faults_are_retried_from_the_start(server, fault):
    assert complete(server.chat(fault, streamed(ANSWER))).text == ANSWER


def test_a_broken_or_absent_server_is_dead_after_a_few_tries(server):
    assert failure(server.chat(refusal(500, "oops"))).failure == "dead"
    assert len(server.requests) == 4
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        error = failure(server.chat(url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"))
    assert (error.failure, "could not be reached" in str(error)) == ("dead", True)


def test_a_trickle_ends_at_the_deadline_and_the_stream_is_closed(server):
    closed = threading.Event()

    def trickle(handler):
        handler.begin(200, "text/event-stream")
        try:
            while True:
                handler.event({"choices": [{"delta": {"content": " "}}]})
                time.sleep(0.05)
        finally:
            closed.set()

    chat = server.chat(trickle, deadline_s=2)
    assert failure(chat).failure == "late"
    assert closed.wait(30)


def test_32_threads_are_served_at_once_each_with_its_own_reply(server):
    everyone = threading.Barrier(32)

    def echo(handler):
        everyone.wait(60)
        streamed(*handler.body["messages"][0]["content"][0]["text"])(handler)

    chat, texts = server.chat(echo), [f"call-{number}" for number in range(32)]
    with ThreadPoolExecutor(32) as pool:
        assert [reply.text for reply in pool.map(lambda text: complete(chat, text), texts)] == texts


def test_a_dropped_client_leaves_no_thread(server):
    before = set(threading.enumerate())
    chat = server.chat(streamed(ANSWER))
    (thread,) = set(threading.enumerate()) - before
    complete(chat)
    del chat
    gc.collect()
    thread.join(30)
    assert not thread.is_alive()


def test_a_key_is_withheld_from_another_computer_until_it_is_named(server, monkeypatch):
    monkeypatch.setattr("preact_nav_core.vlm.keys.is_this_computer", lambda _: False)
    monkeypatch.setenv("no_proxy", "*")
    host = f"127.0.0.1:{server.server_port}"
    assert complete(server.chat(whole(ANSWER))).text == ANSWER
    assert KEY not in str(server.requests[0].headers)
    assert f"--set reasoner.send_key_to={host}." in str(failure(server.chat(refusal(401, "no"))))
    complete(server.chat(whole(ANSWER), send_key_to=host))
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"


def test_a_missing_or_mangled_key(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "needs a key" in str(failure(server.chat(refusal(401, "no"))))
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nsecond line")
    with pytest.raises(PreactError, match="line break") as caught:
        server.chat()
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("url", ["localhost:8000/v1", "http://me:secret@localhost/v1", "http://localhost/v1?secret"])
def test_an_address_that_is_wrong_or_holds_a_secret_is_refused(url):
    with pytest.raises(PreactError, match=r"reasoner\.url") as caught:
        Settings().changed({"reasoner.url": url})
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("changes", "goal", "images"),
    [
        ({"harness.mode": "paper"}, Goal("a door"), 7),
        ({"harness.mode": "paper"}, Goal(image=IMAGE), 8),
        ({"harness.mode": "paper", "harness.sandbox": False, "harness.budget": 1}, Goal("a door"), 3),
        ({}, Goal("a door"), 1),
    ],
)
def test_preflight_finds_an_image_limit(server, changes, goal, images):
    def limited_to(limit):
        def answer(handler):
            sent = sum(part["type"] == "image_url" for part in handler.body["messages"][0]["content"])
            reply = whole(json.dumps(REVIEW | {"answer": "no"}))
            (refusal(400, f"At most {limit} image(s) may be provided") if sent > limit else reply)(handler)

        settings = server.settings(answer).changed(changes)
        return preflight(settings, load_chat(settings), goal)

    assert f"{images} image" in limited_to(images)
    with pytest.raises(PreactError, match=f"image limit below the {images} sent"):
        limited_to(images - 1)


def held_back(then):
    """Sends the verdict, and goes on only once it has been read."""
    heard = threading.Event()

    def answer(handler):
        handler.begin(200, "text/event-stream")
        handler.event({"choices": [{"delta": {"content": ANSWER[:23]}}]})
        if heard.wait(30):
            handler.event(then)

    def reader(text):
        if text == ANSWER[:23]:
            heard.set()
        return heard.is_set()

    return answer, reader


def test_a_reader_hears_the_verdict_before_the_reply_ends(server):
    answer, reader = held_back({"choices": [{"delta": {"content": ANSWER[23:]}, "finish_reason": "stop"}]})
    assert server.chat(answer).stream(["Judge."], {}, 384, reader).text == ANSWER


def test_a_reply_that_was_acted_on_is_not_asked_for_again(server):
    answer, reader = held_back({"error": {"message": "the engine died"}})
    with pytest.raises(ChatError, match="the engine died"):
        server.chat(answer, streamed(ANSWER)).stream(["Judge."], {}, 384, reader)
    assert len(server.requests) == 1


def test_a_reader_can_cancel_a_silent_server_and_the_deadline_still_holds(server):
    def cancel(_):
        raise InterruptedError

    def silent(handler):
        handler.rfile.read(1)

    with pytest.raises(InterruptedError):
        server.chat(silent).stream(["Judge."], {}, 384, cancel)
    with pytest.raises(ChatError, match="deadline_s"):
        server.chat(silent, deadline_s=0.3).stream(["Judge."], {}, 384, lambda _: False)


def test_only_a_server_that_caches_prefixes_is_asked_ahead_of_time(server):
    asked = threading.Event()
    chats = [server.chat(lambda _: asked.set(), server=kind) for kind in ("openai", "generic", "ollama", "vllm")]
    for chat in chats:
        chat.prefill(["Judge", IMAGE])
    assert asked.wait(30)
    (request,) = server.requests
    assert (request.body["max_tokens"], "response_format" in request.body) == (1, False)
