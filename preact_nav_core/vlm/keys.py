"""The API key, and the servers that may be sent it."""

import os
from urllib.parse import urlsplit

from preact_nav_core.errors import PreactError
from preact_nav_core.settings.reasoner import ReasonerSettings
from preact_nav_core.vlm.faults import KEY_VARIABLE
from preact_nav_core.web import host_and_port, is_this_computer


def read_key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise PreactError(f"{KEY_VARIABLE} has a line break or a non-ASCII character in it. Set it again.")
    return key


def may_send_key(settings: ReasonerSettings) -> bool:
    """The variable is often set for some other service, and anyone on the way can read plain HTTP."""
    if urlsplit(settings.url).scheme == "https" or is_this_computer(settings.url):
        return True
    return settings.send_key_to.lower() == host_and_port(settings.url)


def may_use_proxy(url: str, *, sends_key: bool) -> bool:
    """A proxy cannot reach this computer's own server, and would read a key that is sent over plain HTTP."""
    is_readable = sends_key and urlsplit(url).scheme == "http"
    return not (is_readable or is_this_computer(url))
