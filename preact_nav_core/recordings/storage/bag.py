"""A bag as people have it: a folder or a bare file, split, compressed, with or without metadata.yaml."""

import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import zstandard
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from preact_nav_core.errors import PreactError
from preact_nav_core.recordings.names import files_in, in_natural_order
from preact_nav_core.recordings.storage import mcap, ros1, sqlite
from preact_nav_core.recordings.storage.base import MAX_RECORD_BYTES, Container, Location, Message, Topic

ROS_ENCODINGS = ("cdr", "ros1")
_METADATA = "metadata.yaml"
_SUFFIXES = (".mcap", ".db3", ".bag", ".bag.active", ".mcap.zstd", ".db3.zstd")
_ZSTD = b"\x28\xb5\x2f\xfd"
_CONTAINERS: dict[bytes, Callable[[Path, str], Container]] = {
    mcap.MAGIC: mcap.McapFile,
    sqlite.MAGIC: sqlite.SqliteFile,
    ros1.MAGIC: ros1.Ros1File,
}


class Bag:
    """The storage files alone are believed. metadata.yaml serves only to notice what is missing."""

    def __init__(self, path: Path) -> None:
        self.path = path.parent if path.name == _METADATA else path
        if not path.exists():
            raise PreactError(f"There is no recording at {path}. Give a bag's folder, or a .mcap, .db3 or .bag file.")
        files = files_in(self.path, _SUFFIXES) if self.path.is_dir() else [path]
        # Playing a compressed bag leaves an unpacked copy beside it.
        self._files = [file for file in files if file.suffix != ".zstd" or file.with_suffix("") not in files]
        if not self._files:
            raise PreactError(
                f"{path} holds no .mcap, .db3 or .bag file. Give the folder of one bag, "
                "or make one from images with `preact-nav convert`."
            )
        self._containers: list[Container] = []
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._lock = threading.Lock()
        self.topics: dict[Topic, None] = {}  # an ordered set
        self.warnings: list[str] = []

    def messages(self) -> Iterator[Message]:
        """Every message, once, in stored order. `topics` and `warnings` are complete when it ends."""
        count = 0
        for file in self._files:
            if (container := self._open(file)) is None:
                continue
            self._containers.append(container)
            number = len(self._containers) - 1
            for topic, logged_ns, data, place in container.messages():
                count += 1
                yield Message(topic, logged_ns, _plain(data), (number, *place))
            self.topics |= dict.fromkeys(container.topics.values())
            self.warnings += container.warnings
        self._require_ros(count)
        self._compare_with_metadata(count)

    def read(self, place: Location) -> memoryview:
        """The data of a message that `messages` gave. Threads may share this."""
        with self._lock:
            return _plain(self._containers[place[0]].read(place[1:]))

    def _open(self, file: Path) -> Container | None:
        stored = self._unpacked(file) if _start(file).startswith(_ZSTD) else file
        start = _start(stored)
        for magic, kind in _CONTAINERS.items():
            if start.startswith(magic):
                return kind(stored, file.name)
        fault = f"{file} is {'not an MCAP, sqlite3 or ROS 1 (version 2.0) bag' if start else 'empty'}"
        if len(self._files) == 1:
            raise PreactError(f"{fault}. Give a bag, or make one from images with `preact-nav convert`.")
        self.warnings.append(f"{fault}, and was left out.")
        return None

    def _unpacked(self, file: Path) -> Path:
        """rosbag2 compresses whole files, which cannot be read in parts."""
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="preact_nav_")
        unpacked = Path(self._scratch.name, file.name)
        with zstandard.open(file, "rb") as source, unpacked.open("wb") as target:
            try:
                shutil.copyfileobj(source, target)
            except zstandard.ZstdError as error:
                self.warnings.append(f"{file.name} could be unpacked only in part: {error}.")
            except OSError as error:
                raise PreactError(
                    f"{file} could not be unpacked into {unpacked.parent}: {error}. Set TMPDIR to a disk with room."
                ) from error
        return unpacked

    def _require_ros(self, count: int) -> None:
        if self.topics and not any(topic.encoding in ROS_ENCODINGS for topic in self.topics):
            topic = next(iter(self.topics))
            raise PreactError(
                f"{self.path} is not a ROS bag: its messages are encoded as {topic.encoding!r} ({topic.type!r}), "
                "not as ROS 2's CDR. Record it with `ros2 bag record`."
            )
        if self.warnings and not count:
            raise PreactError(f"No message of {self.path} could be recovered. {' '.join(self.warnings)}")

    def _compare_with_metadata(self, count: int) -> None:
        if not (self.path / _METADATA).is_file():
            return
        try:
            about = YAML(typ="safe").load(self.path / _METADATA)["rosbag2_bagfile_information"]
            listed = {Path(name).name.removesuffix(".zstd") for name in about["relative_file_paths"]}
            expected = int(about["message_count"])
        except (YAMLError, KeyError, TypeError, ValueError):
            self.warnings.append(f"{_METADATA} is unreadable, so a missing file would go unnoticed.")
            return
        if missing := sorted(listed - {file.name.removesuffix(".zstd") for file in self._files}):
            self.warnings.append(f"{_METADATA} lists files that are missing: {', '.join(missing)}.")
        if count != expected:
            self.warnings.append(f"{_METADATA} lists {expected} messages, but {count} were read.")


def find_bags(path: Path) -> list[Path]:
    """The bag at `path`, or those below it. Files without metadata.yaml are one bag if numbered from _0 on."""
    if not path.is_dir() or (path / _METADATA).exists():
        return [path]
    files = files_in(path, _SUFFIXES)
    folders = [each for each in path.iterdir() if each.is_dir() and each.name[0] != "."]
    below = [bag for folder in in_natural_order(folders) for bag in find_bags(folder)]
    parts = [file.name.rpartition("_") for file in files]
    is_split = len({part[0] for part in parts}) == 1 and parts[0][2].startswith("0.")
    return ([path] if is_split else files) + below


def _start(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(16)


def _plain(data: memoryview) -> memoryview:
    """rosbag2 can also compress each message. One that is damaged stays as it is, and fails when it is decoded."""
    try:
        if data[:4] == _ZSTD and zstandard.frame_content_size(data) <= MAX_RECORD_BYTES:
            return memoryview(zstandard.decompress(data, MAX_RECORD_BYTES))
    except zstandard.ZstdError:
        pass
    return data
