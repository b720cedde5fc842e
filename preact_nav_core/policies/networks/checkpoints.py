"""Reads upstream's checkpoints unchanged and strictly, and never runs code from them."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from weakref import WeakValueDictionary

import torch
from torch import Tensor, nn

from preact_nav_core.devices import pretrained
from preact_nav_core.errors import PreactError

Renames = Sequence[tuple[str, str]]  # patterns in our keys, and how upstream spells them

# The first thing that torch.save pickled before it wrote zip files.
_PRE_ZIP_MAGIC = torch.serialization.MAGIC_NUMBER.to_bytes(10, "little")
_HEADER_BYTES = 32
_PRE_ZIP = (
    "it is in the format of PyTorch before 1.6, which can be read only by running any code that it holds. "
    "If you trust its source, convert it with: python -c 'import sys, torch; "
    'torch.save(torch.load(sys.argv[1], "cpu", weights_only=False), sys.argv[2])\' OLD NEW'
)

_LOADED: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_LOADING = threading.Lock()


class _StoredConfiguration(SimpleNamespace):
    """Stands in for the class that CityWalker's training script pickles its configuration as."""


class Checkpoint:
    """`kind` names the network in messages. Every key of interest starts with `prefix`."""

    def __init__(self, path: str | Path, kind: str, prefix: str = "") -> None:
        self.path, self._kind, self._prefix = Path(path).expanduser(), kind, prefix
        self.content = self._read()
        tensors = self.content.get("state_dict", self.content) if isinstance(self.content, dict) else None
        if not isinstance(tensors, dict) or not all(isinstance(each, Tensor) for each in tensors.values()):
            raise self.refusal("it is not a state dict")
        # Training on several GPUs wraps the network in `module`.
        self._tensors: dict[str, Tensor] = {str(key).removeprefix("module."): each for key, each in tensors.items()}

    def refusal(self, reason: str) -> PreactError:
        return PreactError(
            f"{self.path} cannot be loaded as {self._kind}: {reason}. docs/models.md says which file it needs."
        )

    def size(self, key: str, axis: int) -> int:
        tensor = self._tensors.get(self._prefix + key)
        if tensor is None or tensor.ndim <= axis:
            raise self.refusal(f"it lacks {self._prefix}{key}")
        return tensor.shape[axis]

    def depth(self, stack: str) -> int:
        """How many numbered layers `stack` has."""
        start = f"{self._prefix}{stack}."
        return max(1, len({key.removeprefix(start).split(".")[0] for key in self._tensors if key.startswith(start)}))

    def load[Network: nn.Module](
        self, build: Callable[[], Network], device: torch.device, *, unused: Sequence[str], renames: Renames = ()
    ) -> Network:
        """Each tensor must be one that the network needs, or start with one of `unused`."""
        with torch.device("meta"):
            network = build()
        needed = network.state_dict()
        ours_by_key = defaultdict(list)  # several of ours, where upstream fuses query, key and value
        for ours in needed:
            key = ours
            for pattern, spelling in renames:
                key = re.sub(pattern, spelling, key)
            ours_by_key[self._prefix + key].append(ours)

        skipped = tuple(self._prefix + start for start in unused)
        if missing := [key for key in ours_by_key if key not in self._tensors]:
            raise self.refusal(f"it lacks {_some(missing)}")
        if extra := [key for key in self._tensors if key not in ours_by_key and not key.startswith(skipped)]:
            raise self.refusal(f"the network has no place for {_some(extra)}")

        state: dict[str, Tensor] = {}
        for key, names in ours_by_key.items():
            expected = torch.cat([needed[name] for name in names]) if len(names) > 1 else needed[names[0]]
            tensor = self._tensors[key]
            if tensor.shape != expected.shape:
                raise self.refusal(f"{key} has the shape {list(tensor.shape)}, not {list(expected.shape)}")
            # A copy, because the file is mapped and a training run may rewrite it.
            tensor = tensor.to(device, expected.dtype, copy=True)
            state.update(zip(names, tensor.chunk(len(names)) if len(names) > 1 else [tensor], strict=True))
        network.load_state_dict(state, assign=True)
        return network.eval().requires_grad_(False)

    def _read(self) -> Any:
        if not self.path.is_file():
            raise self.refusal("there is no such file")
        try:
            with self.path.open("rb") as file:
                start = file.read(_HEADER_BYTES)
        except OSError as error:
            raise self.refusal(f"it is unreadable ({error.strerror})") from error
        if _PRE_ZIP_MAGIC in start:
            raise self.refusal(_PRE_ZIP)
        try:
            with torch.serialization.safe_globals([(_StoredConfiguration, "__main__.DictNamespace")]):
                # Mapping leaves a training run's optimiser state on the disk.
                return torch.load(self.path, "cpu", weights_only=True, mmap=True)
        except OSError as error:
            raise self.refusal(f"it is cut short or unreadable ({error.strerror})") from error
        except Exception as error:  # a damaged pickle raises almost anything
            if named := re.search(r"GLOBAL (\S+)", str(error)):
                raise self.refusal(f"it holds the Python object {named[1]}, and only tensors are read") from error
            raise self.refusal("it is cut short, damaged or not a PyTorch file") from error


def shared[Loaded](load: Callable[..., Loaded], *arguments: Hashable) -> Loaded:
    """One copy for as long as any policy uses it, so that episodes that run side by side hold the weights once."""
    with _LOADING:
        loaded: Loaded | None = _LOADED.get((load, arguments))
        if loaded is None:
            loaded = _LOADED[load, arguments] = load(*arguments)
        return loaded


def whole_model(kind: Any, name: str, key: str) -> Any:
    """A transformers model from the hub or a folder. Left alone, transformers invents the weights that are missing."""
    model, report = pretrained(kind, str(Path(name).expanduser()), dtype=torch.float32, output_loading_info=True)
    if missing := sorted(report["missing_keys"]):
        raise PreactError(f"{key}='{name}' is not a {kind.__name__}: it lacks {_some(missing)}. See docs/models.md.")
    return model


def _some(keys: Sequence[str]) -> str:
    return keys[0] + (f" and {len(keys) - 1} more tensors" if len(keys) > 1 else "")
