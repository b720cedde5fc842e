"""Where models run and in which precision, chosen in one place."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from preact_nav_core.errors import PreactError, needs_extra
from preact_nav_core.settings import Settings

with needs_extra("models"):
    import huggingface_hub
    import safetensors
    import torch
    import transformers

# Others take these libraries from here, so that a missing extra is named in one place.
__all__ = [
    "Placement",
    "huggingface_hub",
    "placement",
    "pretrained",
    "torch",
    "transformers",
]

# A huge HF_HUB_ETAG_TIMEOUT, set to mean "for ever", overflows the poll in httpcore2 2.19.
_DAY_S = 86_400
huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT = min(huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT, _DAY_S)

_patching = threading.Lock()


class Placement(NamedTuple):
    device: torch.device
    dtype: torch.dtype


def placement(settings: Settings) -> Placement:
    """bfloat16 wherever the hardware has it: emulated, it is far slower than float32."""
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise PreactError(f"device=cuda, but torch {torch.__version__} finds no CUDA device. Use device=auto.")
    if settings.device != "cpu" and torch.cuda.is_available():
        device, native = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        device, native = "cpu", torch.cpu._is_avx512_bf16_supported()
    return Placement(torch.device(device), torch.bfloat16 if native else torch.float32)


def pretrained(kind: Any, name: str, **options: Any) -> Any:
    """`kind.from_pretrained`, quietly, and without asking the hub about a model that is already here."""
    if options.get("dtype") != torch.bfloat16:
        return _pretrained(kind, name, options)
    # A mapped file stays in memory whole while its tensors are cast, which trebles the peak for float32 weights.
    # transformers has no switch for reading them one by one, though it does so itself on Windows.
    with _patching, mock.patch("transformers.modeling_utils.safe_open", _unmapped):
        return _pretrained(kind, name, options)


def _unmapped(*arguments: Any, **options: Any) -> Any:
    return safetensors.safe_open(*arguments, **options | {"backend": "pread"})


def _pretrained(kind: Any, name: str, options: dict[str, Any]) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        with suppress(OSError):
            return kind.from_pretrained(name, local_files_only=True, **options)
        transformers.logging.enable_progress_bar()
        return kind.from_pretrained(name, **options)
    except ImportError:
        raise  # the caller knows which library is wanted
    except Exception as error:
        # Damaged files raise whatever their parser does, from ValueError to SafetensorError.
        cause = " ".join(str(error).split("\n\n")[0].split())[:300].rstrip(".")
        fetch = f"Check its name, or fetch it while online with: hf download {name}"
        advice = "Check the files in that folder." if Path(name).is_dir() else fetch
        raise PreactError(f"The model '{name}' could not be loaded: {cause}. {advice}") from error
