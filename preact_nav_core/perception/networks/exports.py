"""Keeps each network's export on disk, and makes it again when its model or its definition has changed."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from preact_nav_core.errors import PreactError
from preact_nav_core.files import flush_to_disk
from preact_nav_core.hub import cached_commit
from preact_nav_core.perception.networks.runtime import Role, assets_folder

FAILURE = "failure.txt"
_UNUSED_S = 30 * 86_400  # until then, another install may share the cache
_SOURCES = ("definitions.py", "eight_bit_resnet.py", "eight_bits.py", "export.py", "rewrites.py", "token_table.py")


def export_of(role: Role, name: str) -> Path:
    """Its folder. Raises OSError if there is none and none can be written."""
    home = assets_folder() / f"{role}-{_digest(str(Path(name).resolve()) if Path(name).is_dir() else name)}"
    folder = home / _version(name)
    if not folder.is_dir():
        home.mkdir(parents=True, exist_ok=True)
        with (home / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            folder = home / _version(name)  # another node may have fetched and exported it meanwhile
            if not folder.is_dir():
                folder = _make(role, name, home)
    with suppress(OSError):  # a robot's disk may be read-only
        os.utime(folder)
    return folder


def _make(role: Role, name: str, home: Path) -> Path:
    print(f"Preparing {name} for this computer's CPU. It is done once, and takes about a minute.", file=sys.stderr)
    for other in home.glob("*/"):
        if time.time() - other.stat().st_mtime > _UNUSED_S:
            shutil.rmtree(other, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=home, ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "export")
        folder.mkdir()
        command = [sys.executable, "-P", "-m", f"{__package__}.export", role, name, str(folder)]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}  # so that it runs this very source
        if status := subprocess.run(command, env=environment, check=False).returncode:
            failure = folder / FAILURE
            raise PreactError(failure.read_text() if failure.exists() else not_exported(name, f"exit status {status}"))
        for path in folder.iterdir():  # or a power cut could leave a whole folder of broken files
            flush_to_disk(path)
        return folder.rename(home / _version(name))  # only now is a model from the hub sure to be here


def not_exported(name: str, cause: str) -> str:
    return f"The model '{name}' could not be prepared for ONNX Runtime ({cause}). Set perception.runtime=torch."


def _version(name: str) -> str:
    files: object
    if Path(name).is_dir():
        files = sorted((each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in Path(name).iterdir())
    else:
        files = cached_commit(name)
    return _digest(repr((files, [Path(__file__).with_name(each).read_text() for each in _SOURCES])))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
