"""Failed writes, as errors that name the file."""

import errno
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
