"""Asking a vision-language model: prompt templates, replies, and the back ends that carry them."""

from preact_nav_core.plugins import build
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import Chat

_BACK_ENDS = {
    "transformers": f"{__name__}.local:LocalChat",
    "openai": f"{__name__}.served:ServedChat",
}


def load_chat(settings: Settings) -> Chat:
    chat: Chat = build("reasoner.backend", settings.reasoner.backend, _BACK_ENDS, settings)
    return chat
