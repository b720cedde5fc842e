"""Writing files so that a crash or a full disk leaves the old one whole, and is told by the file's name."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from preact_nav_core.errors import PreactError

# These come from `write` and `close`, which do not know the file's name.
_WRITE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _WRITE_FAULTS:
            raise
        raise PreactError(
            f"{path} could not be written: {error.strerror}. Make room on that disk, or write to another."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a file to write, which takes the place of `path` only once it is whole."""
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        flush_to_disk(partial)  # a network disk or a quota may report a failed write no sooner
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    """A file's content, or a folder's list of names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
