"""Published checkpoints, fetched on first use and checked against their SHA-256 on every use."""

import re
import sys
from pathlib import Path

from preact_nav_core.devices import huggingface_hub
from preact_nav_core.errors import PreactError, needs_extra

with needs_extra("models"):
    import pooch


def download(url: str, sha256: str) -> Path:
    folder, name = pooch.os_cache("preact_nav"), url.rpartition("/")[2]
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", name, folder, progressbar=sys.stderr.isatty()))
    except OSError as error:
        raise _not_fetched(url, error) from error
    except ValueError as error:
        raise _not_genuine(url, sha256) from error


def download_from_hub(repository: str, name: str) -> Path:
    source = f"{name} from the hub's {repository}"
    try:
        cached = huggingface_hub.try_to_load_from_cache(repository, name)
        path = Path(cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(repository, name))
    except Exception as error:  # the hub's client passes on the errors of its HTTP and Xet libraries
        raise _not_fetched(source, error) from error
    # The cache links to a file that is named after the hub's SHA-256 of it, but compares only the size.
    blob = path.resolve()
    if re.fullmatch("[0-9a-f]{64}", blob.name) and pooch.file_hash(str(blob)) != blob.name:
        path.unlink()
        blob.unlink()
        raise _not_genuine(source, blob.name)
    return path


def _not_fetched(source: str, error: Exception) -> PreactError:
    return PreactError(
        f"{source} could not be fetched ({type(error).__name__}). Download it and name it with policy.checkpoint."
    )


def _not_genuine(source: str, sha256: str) -> PreactError:
    return PreactError(
        f"{source} did not have the SHA-256 {sha256} and was discarded. "
        "Try again, or name a copy that you trust with policy.checkpoint."
    )
