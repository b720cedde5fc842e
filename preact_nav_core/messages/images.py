"""The one decoder of sensor_msgs/Image and CompressedImage.

cv_bridge cannot do this job: bags are read without ROS, and it fails to import beside NumPy 2.
"""

import re
import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Image
from preact_nav_core.messages.rvl import decode_rvl

# Channels, and OpenCV's conversion to RGB. OpenCV names a Bayer pattern by its second row.
_LAYOUTS = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
_COLOUR: dict[str, tuple[str, int, int | None]] = {
    **{f"{name}{8 * size}": (f"u{size}", *layout) for name, layout in _LAYOUTS.items() for size in (1, 2)},
    "8uc1": ("u1", *_LAYOUTS["mono"]),
    "8uc3": ("u1", *_LAYOUTS["bgr"]),
    "8uc4": ("u1", *_LAYOUTS["bgra"]),
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
    "nv12": ("u1", 1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": ("u1", 1, cv2.COLOR_YUV2RGB_NV21),
}
_DEPTH = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
# compressedDepth starts with a format number and the two constants of its inverse-depth scale.
_DEPTH_HEADER = struct.Struct("<iff")
_VIDEO_FORMAT = re.compile(r"[hx]\.?26[456]|hevc|\bavc|\bav1|vp[89]|theora|mpeg", re.IGNORECASE)
_VIDEO_STARTS = (b"\0\0\1", b"\0\0\0\1")  # of H.264's and H.265's byte streams (Annex B)


def is_depth(message: Any) -> bool:
    """mono16 is a picture here, though `decode_depth_m` takes it from a topic that is known to be depth."""
    return _encoding(message) in ("16uc1", "32fc1")


def is_video(message: Any) -> bool:
    """Some publishers leave a CompressedImage's format empty, or at 'jpeg'."""
    if not hasattr(message, "format"):
        return bool(_VIDEO_FORMAT.search(message.encoding))
    return bytes(message.data[:4]).startswith(_VIDEO_STARTS) or bool(_VIDEO_FORMAT.search(message.format))


def decode_rgb(message: Any) -> Image:
    encoding = _encoding(message)
    if is_depth(message):
        raise PreactError(f"The camera image is a depth image ({encoding.upper()}). Choose the colour topic.")
    if hasattr(message, "format"):
        pixels = _decompressed(message)
        conversion = _stored_conversion(message, pixels)
    elif encoding in _COLOUR:
        kind, channels, conversion = _COLOUR[encoding]
        # NV12 and NV21 keep their colour in half as many rows again, under the brightness.
        rows = message.height * 3 // 2 if encoding.startswith("nv") else message.height
        pixels = _unpacked(message, kind, channels, rows)
    else:
        raise PreactError(
            f"The image encoding '{message.encoding}' is not supported. Publish one of: {', '.join(_COLOUR)}."
        )
    try:
        rgb = pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        raise PreactError(f"An image of shape {pixels.shape} cannot be {encoding}. Check the camera driver.") from error
    return np.asarray(cv2.convertScaleAbs(rgb, alpha=255 / 65535) if rgb.itemsize == 2 else rgb, np.uint8)


def decode_depth_m(message: Any) -> Floats:
    """Metres, with NaN where nothing was measured. Integers are millimetres (REP 118)."""
    encoding = _encoding(message)
    if not hasattr(message, "format"):
        if encoding not in _DEPTH:
            raise PreactError(f"The depth encoding '{message.encoding}' is not supported. Publish 16UC1 or 32FC1.")
        values = _unpacked(message, _DEPTH[encoding], 1, message.height)[..., 0]
    else:
        headed = "compressedDepth" in message.format
        values = _decompressed(message, _DEPTH_HEADER.size if headed else 0)
        if values.ndim != 2 or values.itemsize == 1:
            raise PreactError(f"The '{message.format}' image holds no depth. Use the compressedDepth topic.")
        if headed and encoding == "32fc1":
            _, scale, offset = _DEPTH_HEADER.unpack_from(message.data)
            values = scale / (np.where(values > 0, values, np.nan) - offset)
    metres: Floats = values.astype(np.float32)
    if values.dtype.kind == "u":
        metres /= 1000
    metres[metres == 0] = np.nan
    return metres


def _encoding(message: Any) -> str:
    """A compressed format reads like 'rgb8; jpeg compressed bgr8', or only 'jpeg'."""
    return str(message.format if hasattr(message, "format") else message.encoding).partition(";")[0].strip().lower()


def _unpacked(message: Any, kind: str, channels: int, rows: int) -> NDArray[Any]:
    """A copy of the pixels, without row padding and in this machine's byte order."""
    stored = np.dtype((">" if message.is_bigendian else "<") + kind)
    data, row_bytes = np.frombuffer(message.data, np.uint8), message.width * channels * stored.itemsize
    if not 0 < row_bytes <= message.step or not 0 < rows * message.step <= len(data):
        raise PreactError(
            f"A {message.width}x{message.height} {message.encoding} image came with {len(data)} bytes in rows of "
            f"{message.step}, which cannot hold it. Check the camera driver."
        )
    strides = (message.step, channels * stored.itemsize, stored.itemsize)
    return np.ndarray((rows, message.width, channels), stored, data, strides=strides).astype(kind)


def _decompressed(message: Any, skip: int = 0) -> NDArray[Any]:
    data = np.frombuffer(message.data, np.uint8)[skip:]
    if "compressedDepth rvl" in message.format:
        return decode_rvl(data)
    try:
        pixels = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    except cv2.error:  # empty, or larger than OpenCV allows
        pixels = None
    if pixels is None and is_video(message):
        raise PreactError(
            f"The compressed image is video ('{message.format}'), whose frames cannot be read one by one. "
            "Publish JPEG or PNG, or decode it to a raw topic with image_transport's republish."
        )
    if pixels is None:
        raise PreactError(
            f"A compressed image ('{message.format}', {len(data)} bytes) could not be decoded. "
            "Publish JPEG or PNG, or use the raw topic."
        )
    return pixels


def _stored_conversion(message: Any, pixels: NDArray[Any]) -> int | None:
    if pixels.ndim == 2:
        source = _encoding(message).rstrip("0123456789")
        return _LAYOUTS[source if source.startswith("bayer") and source in _LAYOUTS else "mono"][1]
    order = "rgb" if "compressed rgb" in message.format else "bgr"
    return _LAYOUTS[order + "a" * (pixels.shape[2] == 4)][1]
