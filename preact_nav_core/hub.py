"""What the Hugging Face cache says of a model, without the network or torch."""

from contextlib import suppress
from pathlib import Path


def cached_commit(name: str) -> str | None:
    """None if the model is not in the cache."""
    with suppress(ImportError, ValueError):  # no models extra, or not a hub name
        from huggingface_hub import try_to_load_from_cache

        for config in ("config.json", "model_index.json"):
            if isinstance(cached := try_to_load_from_cache(name, config), str):
                return Path(cached).parent.name
    return None
