"""Images as every back end takes them."""

import PIL.Image

from preact_nav_core.geometry import Image


def fitted(image: Image, longest_px: int) -> PIL.Image.Image:
    """Shrunk to fit, never enlarged. Many models spend tokens in proportion to the pixels."""
    picture = PIL.Image.fromarray(image)
    picture.thumbnail((longest_px, longest_px))
    return picture
