"""What made a run: the content of run.json."""

import hashlib
import platform
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from preact_nav_core import __version__
from preact_nav_core.hub import cached_commit
from preact_nav_core.runs.folder import FORMAT_VERSION
from preact_nav_core.runs.records import Json, ModelRecord, RunInfo
from preact_nav_core.runs.snapshots import plain
from preact_nav_core.settings import Settings

_PACKAGES = (
    "numpy",
    "opencv-python-headless",
    "onnxruntime",
    "torch",
    "transformers",
    "diffusers",
    "llguidance",
    "openai",
    "mujoco",
)


def describe(settings: Settings, command: str, about: Json) -> RunInfo:
    packages = {"preact-nav": __version__, "python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            packages[name] = metadata.version(name)
    return {
        "format_version": FORMAT_VERSION,
        "command": command,
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "about": plain(about),
        "settings": {key: plain(value) if isinstance(value, str) else value for key, value in settings.flat().items()},
        "models": {},
        "packages": packages,
    }


def model_versions(settings: Settings) -> dict[str, ModelRecord]:
    """For each setting that names a model: its commit on the hub, or its file's digest. None for a server's."""
    remote = {"reasoner.model"} if settings.reasoner.backend == "openai" else set()
    return {
        key: {"name": plain(name), "version": None if key in remote else _version(name)}
        for key, name in settings.flat().items()
        if name and isinstance(name, str) and key.endswith(("model", "checkpoint"))
    }


def _version(name: str) -> str | None:
    path = Path(name).expanduser()
    if path.is_file():
        with path.open("rb") as file:
            return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    return cached_commit(name)
