"""Requests to a policy's or a world model's server, with failures that name the cause."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

import requests
from pydantic import BaseModel, ValidationError

from preact_nav_core.errors import PreactError


def is_this_computer(url: str) -> bool:
    """By the address alone, as a name may resolve differently from one request to the next."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0, and people copy it


def host_and_port(url: str) -> str:
    """Of a plain HTTP address."""
    parts = urlsplit(url)
    return parts.netloc.lower() if parts.port else f"{parts.netloc.lower().rstrip(':')}:80"


class Server:
    """`section` is the group of settings that holds its `url` and `deadline_s`."""

    def __init__(self, section: str, url: str, deadline_s: float) -> None:
        self.name = f"The {section} server at {url}"
        self._section, self._url, self._deadline_s = section, url.rstrip("/"), deadline_s

    def late(self) -> PreactError:
        return PreactError(
            f"{self.name} took over {self._deadline_s:g} s. Check its load, or raise {self._section}.deadline_s."
        )

    def request(self, method: str, path: str, *, timeout: float | None = None, **content: Any) -> bytes:
        try:
            with self._session() as session:
                response = session.request(method, self._url + path, timeout=timeout or self._deadline_s, **content)
        except requests.ReadTimeout as error:
            raise self.late() from error
        except requests.RequestException as error:
            raise PreactError(f"{self.name} cannot be reached. Start it, or correct {self._section}.url.") from error
        if not response.ok:
            said = " ".join(response.text.split())[:500]
            advice = f" Check {self._section}.url." if response.status_code == 404 else ""
            raise PreactError(f"{self.name} answered {method} {path} with {response.status_code}: {said}{advice}")
        return response.content

    def _session(self) -> requests.Session:
        session = requests.Session()
        if urlsplit(self._url).scheme == "http":
            # Or the default password of ~/.netrc would go to any server, in the clear.
            session.trust_env = False
            if not is_this_computer(self._url):
                session.proxies = requests.utils.get_environ_proxies(self._url)
        return session

    def ask[Body: BaseModel](self, kind: type[Body], method: str, path: str, **content: Any) -> Body:
        try:
            return kind.model_validate_json(self.request(method, path, **content))
        except ValidationError as error:
            problem = error.errors()[0]
            field = ".".join(map(str, problem["loc"])) or "the body"
            raise PreactError(
                f"{self.name} gave an unusable answer to {method} {path} ({field}: {problem['msg']}). "
                f"Check that {self._section}.url names the right server."
            ) from error
