"""Whether a calibration can belong to an image, and upright pictures from rolled cameras."""

import math
import re
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.geometry import Camera
from preact_nav_core.messages.sensors import intrinsics_of, is_calibrated

# As in image_proc's image_rect_color and ZED's rect/image, and not in direct/image_raw.
_RECTIFIED = re.compile(r"(^|[/_])rect(ified)?($|[/_])")
# Of the image's size. A lens sits within a few hundredths of the middle; a matrix for 480 of 640 pixels is 0.125 off.
_OFF_CENTRE = 0.12
_OTHER_SHAPE = 0.02  # as for `convert`; 848x480 passes for 1280x720
_ROUNDING_PX = 1.0
_CLOCKWISE = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Misfit(NamedTuple):
    text: str  # completes "The calibration ..."
    is_matrix_wrong: bool = False  # for this image, however it was cropped or stretched
    is_shape_wrong: bool = False


def is_rectified(topic: str) -> bool:
    return bool(_RECTIFIED.search(topic))


def misfit_of(info: Any | None, width: int, height: int, *, rectified: bool) -> Misfit | None:
    """None if a CameraInfo suits a `width` x `height` image, or holds no calibration."""
    if info is None or not is_calibrated(info):
        return None
    _, _, cx, cy = intrinsics_of(info, rectified=rectified)
    full_width, full_height = info.width or width, info.height or height
    across, down = (cx + 0.5) / full_width - 0.5, (cy + 0.5) / full_height - 0.5
    centre = f"has its centre at ({cx:.0f}, {cy:.0f}) of {full_width}x{full_height}"
    is_outside = not (abs(across) < 0.5 and abs(down) < 0.5)
    is_scaled = across * down > 0 and min(abs(across), abs(down)) > _OFF_CENTRE
    if is_outside or is_scaled:
        return Misfit(f"{centre}, so its matrix is for an image of another size", is_matrix_wrong=True)

    shown_width, shown_height = info.roi.width or full_width, info.roi.height or full_height
    binned = (shown_width / max(info.binning_x, 1), shown_height / max(info.binning_y, 1))
    heights = [width * each[1] / each[0] for each in (binned, (shown_width, shown_height))]
    if not any(math.isclose(each, height, rel_tol=_OTHER_SHAPE, abs_tol=_ROUNDING_PX) for each in heights):
        shapes = f"is for {shown_width}x{shown_height}, which is not the shape of the {width}x{height} image"
        return Misfit(shapes, is_shape_wrong=True)
    if abs(across) > _OFF_CENTRE:  # cutting off the sky or the bonnet is usual, so `down` alone says nothing
        return Misfit(f"{centre}, which is right only if the image was cropped on one side")
    return None


def upright[Pixels: NDArray[Any]](pixels: Pixels, camera: Camera) -> tuple[Pixels, Camera]:
    """The image turned by whole quarters until the sky is at its top, and the camera of that image."""
    quarters = round(camera.mount.roll_rad / (math.pi / 2)) % 4
    if not quarters:
        return pixels, camera
    for _ in range(quarters):
        camera = camera.turned_clockwise()
    turned: Any = np.asarray(cv2.rotate(pixels, _CLOCKWISE[quarters]))
    return turned, camera
