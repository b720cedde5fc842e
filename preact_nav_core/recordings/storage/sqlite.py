"""rosbag2's sqlite3 storage."""

import shutil
import sqlite3
import struct
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path

from preact_nav_core.errors import PreactError
from preact_nav_core.recordings.storage.base import Container, Location, Message, Topic

MAGIC = b"SQLite format 3\0"
_NEXT = "SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? ORDER BY id LIMIT 1"


class SqliteFile(Container):
    """A place is (row, 0, 0)."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        # SQLite writes beside a database, even to read it, unless it is told that the file cannot change.
        address = f"{path.resolve().as_uri()}?immutable=1"
        logs = [log for end in ("-wal", "-journal") if (log := path.with_name(path.name + end)).exists()]
        self._has_log = any(log.stat().st_size for log in logs)
        if self._has_log:  # the newest messages are in it, and only a writer may merge them
            self._copy = tempfile.TemporaryDirectory(prefix="preact_nav_")
            for file in (path, *logs):
                shutil.copyfile(file, Path(self._copy.name, file.name))
            address = Path(self._copy.name, path.name).as_uri()
        self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
        weakref.finalize(self, self._database.close)

    def messages(self) -> Iterator[Message]:
        row, damage = -1, self._missing_pages()
        try:
            # Without this, SQLite refuses all of a file that is shorter than its header says.
            self._database.execute("PRAGMA writable_schema = ON")
            topics = self._database.execute("SELECT id, name, type, serialization_format FROM topics")
            self.topics = {key: Topic(*topic) for key, *topic in topics}
            # One row a query: a cursor reads ahead, and would lose the last intact message.
            while (found := self._database.execute(_NEXT, (row,)).fetchone()) and found[0] > row:
                row, topic, logged_ns, data = found
                yield Message(self.topics[topic], logged_ns, memoryview(data), (row, 0, 0))
        except (sqlite3.DatabaseError, KeyError, TypeError) as error:
            if not damage and str(error).startswith("no such"):
                raise PreactError(f"{self.name} is an SQLite database, but not a ROS 2 bag: {error}.") from error
            damage = damage or f"unreadable after row {max(row, 0)}"
        if damage:
            self._warn_cut_short(damage)

    def read(self, place: Location) -> memoryview:
        return memoryview(self._database.execute("SELECT data FROM messages WHERE id = ?", place[:1]).fetchone()[0])

    def _missing_pages(self) -> str:
        with self.path.open("rb") as file:
            page_bytes, pages = struct.unpack(">16xH10xI", file.read(32).ljust(32, b"\1"))
        size, expected = self.path.stat().st_size, pages * (65536 if page_bytes == 1 else page_bytes)
        return f"it has {size} of {expected} bytes" if size < expected and not self._has_log else ""
