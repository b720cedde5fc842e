"""The `transformers` back end: an image-text model in this process."""

from preact_nav_core.errors import needs_extra

with needs_extra("models"):
    from preact_nav_core.vlm.local.chat import LocalChat

__all__ = ["LocalChat"]
