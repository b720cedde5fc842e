"""RGB images to and from the bytes that are stored or sent."""

from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Image

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CLIP = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


def read_picture(path: Path, what: str) -> Image:
    """The right way up, if the file says which that is. `what` begins the error."""
    try:
        with PIL.Image.open(path) as picture:
            return np.array(PIL.ImageOps.exif_transpose(picture).convert("RGB"))
    except (OSError, PIL.Image.DecompressionBombError) as error:
        raise PreactError(f"{what} {path} could not be read: {error}. Give a PNG or JPEG file.") from error


def shrink(rgb: Image, longest_px: int) -> Image:
    scale = longest_px / max(rgb.shape[:2])
    return np.asarray(cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)) if scale < 1 else rgb


def jpeg(rgb: Image, quality: int = 80) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decode(data: bytes) -> Image | None:
    """None for a file that a power cut left empty or garbled."""
    bgr = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
    return None if bgr is None else np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))


def resized(image: Image, width: int, height: int) -> Image:
    method = cv2.INTER_AREA if image.shape[1] > width else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, (width, height), interpolation=method), np.uint8)


def normalised(rgb: Image, statistics: tuple[tuple[float, ...], ...]) -> Floats:
    """A batch of one for a network, with the mean and the deviation of the pictures that it was trained on."""
    mean, deviation = 255 * np.array(statistics, np.float32)[..., None, None]
    planes = rgb.transpose(2, 0, 1).astype(np.float32, order="C")
    return np.asarray((planes - mean) / deviation)[None]
