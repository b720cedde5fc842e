"""Settings of the reasoner and its vision-language model."""

import re
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from preact_nav_core.errors import PreactError
from preact_nav_core.settings.section import Section

ServerKind = Literal["generic", "vllm", "sglang", "llamacpp", "ollama", "openai"]
_SMALL_MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
_HOST = re.compile(r"([\w.-]+|\[[0-9a-fA-F:.]+\]):\d{1,5}")


class ReasonerSettings(Section):
    name: str = ""
    """`package.module:Class` of your own reasoner. Empty: the one that `harness.mode` names."""
    role: Literal["auto", "none", "advise", "lead"] = "auto"
    """What the VLM does in grounded mode. `auto` is `none` for the default model, and else `advise`."""
    points: Literal["auto", "xy_1000", "yx_1000", "xy_100", "pixels"] = "auto"
    """How a leading VLM writes a point. `auto` goes by the model's name."""
    backend: Literal["transformers", "openai"] = "transformers"
    """Run the VLM in this process, or ask an OpenAI-compatible server."""
    model: str = _SMALL_MODEL
    """The VLM's name on the hub or on the server, or its folder."""
    url: str = "http://127.0.0.1:8000/v1"
    """Address of the server, ending in `/v1`."""
    send_key_to: str = ""
    """The `host:port` of another computer that may be sent `OPENAI_API_KEY` over plain HTTP."""
    server: ServerKind = "generic"
    """Which server that is. It decides how the token limit, the schema and "do not think" are sent."""
    prompts_dir: str = ""
    """Folder of templates that replace the built-in ones of the same name."""
    deadline_s: float = Field(default=60.0, gt=0, le=3600)
    """Longest wait for one VLM call."""
    max_tokens: int = Field(default=384, ge=16, le=32768)
    """Longest reply, any thinking included."""
    max_image_px: int = Field(default=640, ge=64, le=4096)
    """Images are shrunk until their longer side is at most this."""
    min_confidence: float = Field(default=0.8, gt=0.5, le=1)
    """In grounded mode, the probability that a VLM answer needs in order to count."""
    review_all: bool = False
    """In grounded mode, let the VLM review every action and keep measurement as a veto."""
    preview_early: bool = False
    """In paper mode, while driving, begin each preview beside the first review. For a sandbox with its own hardware."""

    @property
    def duty(self) -> str:
        """`role`, with `auto` settled. The default model's advice improves no trip, so it is not even loaded."""
        if self.role != "auto":
            return self.role
        is_default = self.backend == "transformers" and self.model == _SMALL_MODEL
        return "none" if is_default and not self.review_all else "advise"

    @field_validator("url")
    @classmethod
    def _is_a_plain_address(cls, url: str) -> str:
        parts = urlsplit(url := url.strip().rstrip("/"))
        if "@" in url or parts.query:
            # Settings go into every run folder. A ValueError would be shown with the value, secret and all.
            raise PreactError("The setting reasoner.url has a password or a query. Put the key in OPENAI_API_KEY.")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("Give an address such as http://127.0.0.1:8000/v1")
        return url

    @field_validator("send_key_to")
    @classmethod
    def _is_a_host(cls, host: str) -> str:
        if host and not _HOST.fullmatch(host):
            # Not a ValueError, for the same reason: the key itself may have been put here.
            raise PreactError("The setting reasoner.send_key_to takes a host and port, such as gpu-box:8000.")
        return host
