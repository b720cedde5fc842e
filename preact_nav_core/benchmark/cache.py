"""VLM replies kept by the content of the question, so that methods share work and a run repeats without the server."""

import hashlib
import json
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

from preact_nav_core.errors import PreactError
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import Chat, ChatError, Part, Reply

FILE_NAME = "replies.sqlite"


def fingerprint(message: Sequence[Part], *request: object) -> str:
    shapes = [part if isinstance(part, str) else part.shape for part in message]
    digest = hashlib.sha256(json.dumps([shapes, *request]).encode())
    for part in message:
        if not isinstance(part, str):
            digest.update(part.tobytes())
    return digest.hexdigest()


class Replies(Protocol):
    def get(self, key: str) -> str | None: ...

    def keep(self, key: str, entry: str) -> str:
        """The first entry kept under this key, so that episodes which asked at once all get one answer."""


class ReplyStore:
    """A file that threads and runs may share. It is made when the first reply is kept."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def get(self, key: str) -> str | None:
        rows = self._execute("SELECT entry FROM replies WHERE key = ?", key) if self._path.exists() else []
        return str(rows[0][0]) if rows else None

    def keep(self, key: str, entry: str) -> str:
        self._execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", key, entry)
        return self.get(key) or entry

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()

    def _execute(self, statement: str, *values: str) -> list[Any]:
        with self._lock:
            try:
                if self._database is None:
                    self._path.parent.mkdir(parents=True, exist_ok=True)
                    database = sqlite3.connect(self._path, timeout=60, isolation_level=None, check_same_thread=False)
                    database.executescript(
                        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                        "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, entry TEXT NOT NULL)"
                    )
                    self._database = database
                return self._database.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise PreactError(
                    f"The reply cache {self._path} cannot be used: {error}. Move it away, or give another --cache."
                ) from error


class CachedChat:
    """One episode's view of the VLM. An unreadable reply is kept like any other; a late or dead VLM is not."""

    def __init__(self, settings: Settings, replies: Replies, chat: Chat) -> None:
        self._replies, self._chat = replies, chat
        reasoner = settings.reasoner
        self._identity = (reasoner.backend, reasoner.model, reasoner.server)
        self.first_seconds: list[float | None] = []  # for each reply: how long it once took, or None if it is new

    def complete(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int) -> Reply:
        key = fingerprint(message, self._identity, schema, max_tokens)
        return self._reply(key, lambda: self._chat.complete(message, schema, max_tokens))

    def choose(self, message: Sequence[Part], options: Sequence[str]) -> Reply:
        return self._reply(fingerprint(message, self._identity, options), lambda: self._chat.choose(message, options))

    def _reply(self, key: str, ask: Callable[[], Reply]) -> Reply:
        known = self._replies.get(key)
        entry = json.loads(known or self._replies.keep(key, self._new_entry(ask)))
        self.first_seconds.append(entry["seconds"] if known else None)
        if "error" in entry:
            raise ChatError("unreadable", entry["error"], entry["partial_reply"])
        return Reply(**entry["reply"])

    def _new_entry(self, ask: Callable[[], Reply]) -> str:
        entry: dict[str, object]
        start_s = time.perf_counter()
        try:
            entry = {"reply": asdict(ask())}
        except ChatError as error:
            if error.failure != "unreadable":
                raise
            entry = {"error": str(error), "partial_reply": error.partial_reply}
        return json.dumps(entry | {"seconds": time.perf_counter() - start_s})
