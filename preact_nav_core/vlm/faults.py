"""Names the cause when a server turns a request down."""

import re
from typing import Literal

from preact_nav_core.vlm.wire import Body
from preact_nav_core.web import host_and_port

Retry = Literal["never", "a few times", "until the deadline"]
KeyState = Literal["sent", "unset", "withheld"]

KEY_VARIABLE = "OPENAI_API_KEY"
_BUSY = (408, 409, 429, 503)  # these pass by themselves


def diagnosis(url: str, key: KeyState, body: Body, status: int, complaint: str) -> tuple[str, Retry]:
    """The message for a failed request, and whether to send it again. Status 0 is a lost connection."""
    server, words = f"The VLM server at {url}", " ".join(complaint.split())[:300].rstrip(".")
    said = f"(HTTP {status}: {words})" if words else f"(HTTP {status})"
    if status == 0:
        return f"{server} could not be reached ({words}). Start it, or correct reasoner.url.", "a few times"
    if status in (401, 403) and key == "withheld":
        return (
            f"{server} needs a key (HTTP {status}), and {KEY_VARIABLE} is not sent to another computer over plain "
            f"HTTP. Use https or an SSH tunnel, or allow it with --set reasoner.send_key_to={host_and_port(url)}."
        ), "never"
    if status == 403 and key == "sent":
        return (
            f"{server} refused the key, or its use of the model '{body['model']}' (HTTP 403). "
            f"Check that the key in {KEY_VARIABLE} is valid, and may use that model from this region."
        ), "never"
    if status in (401, 403):  # what it said is left out, as servers quote parts of the key
        fault = "refused the key" if key == "sent" else "needs a key"
        return f"{server} {fault} (HTTP {status}). Put a valid API key in {KEY_VARIABLE}.", "never"
    if cause := _lasting_cause(status, complaint, body):
        return f"{server} {cause[0]} {said}. {cause[1]}", "never"
    if status in _BUSY:
        fault = "is over its rate limit" if status == 429 else "is busy or still loading"
        return f"{server} {fault} {said}. Wait, or send it fewer calls at once.", "until the deadline"
    if status >= 500:
        return f"{server} failed {said}. Look at its log.", "a few times"
    return f"{server} refused the request {said}. Check reasoner.server and the server's log.", "never"


def _lasting_cause(status: int, complaint: str, body: Body) -> tuple[str, str] | None:
    """A fault of the set-up and its remedy. Servers agree on neither status nor wording, so both are read loosely."""
    images = sum(part["type"] == "image_url" for part in body["messages"][0]["content"])
    causes = [
        (r"insufficient_quota|current quota", "has no quota left for this key", "Check the account's billing."),
        (
            r"context (length|size|window)|maximum model length|max_model_len",
            "has too short a context for this prompt",
            "Start it with 16384 tokens or more (vLLM: --max-model-len; llama.cpp: --ctx-size; "
            "Ollama: OLLAMA_CONTEXT_LENGTH), or lower reasoner.max_image_px or harness.observed_frames.",
        ),
        (
            r"(at most|too many|more than|up to|maximum|limit|only).{0,30}image|image.{0,30}(limit|exceed)",
            f"has an image limit below the {images} sent",
            "Raise it (vLLM: --limit-mm-per-prompt; SGLang: --limit-mm-data-per-request).",
        ),
        (
            r"mmproj|not a multimodal|image.{0,30}not supported|not support.{0,20}(image|vision)",
            "does not take images",
            "Serve a vision-language model (llama.cpp: with --mmproj).",
        ),
        (
            r"model.{0,200}(not found|not exist)|model_not_found|(unknown|invalid|no such) model",
            f"has no model '{body['model']}'",
            "Set reasoner.model to a name that it lists under /v1/models.",
        ),
    ]
    for pattern, fault, remedy in causes:
        if (status not in _BUSY or "quota" in pattern) and re.search(pattern, complaint[:1000], re.IGNORECASE):
            return fault, remedy
    if status < 400 or status in (404, 405):
        return "gave no chat completion", "Check reasoner.url, which usually ends in /v1, and reasoner.model."
    return None
