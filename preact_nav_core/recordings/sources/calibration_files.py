"""The calibration files of ROS, OpenCV and Kalibr, which hold the same numbers under different names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from preact_nav_core.errors import PreactError
from preact_nav_core.recordings.tables import read_text

# Keys in lower case and without punctuation. OpenCV prescribes none: these are its samples' and tutorials'.
_MATRIX = ("cameramatrix", "cameramatrixdata", "k", "mtx", "intrinsicmatrix")
_INTRINSICS = ("intrinsics",)  # Kalibr's fx, fy, cx, cy
_DISTORTION = (
    *("distortioncoefficients", "distortioncoefficientsdata", "distortioncoeffs"),
    *("distcoeffs", "distcoeff", "dist", "d"),
)
_SIZE = ("resolution", "cameraresolution", "imagesize")
_WIDTH, _HEIGHT = ("imagewidth", "width"), ("imageheight", "height")
_MODELS = {
    **dict.fromkeys(("plumbbob", "radtan", "radialtangential", "none"), "plumb_bob"),
    **dict.fromkeys(("equidistant", "equi", "fisheye"), "equidistant"),
    "rationalpolynomial": "rational_polynomial",
}
_MAX_COEFFICIENTS = {"plumb_bob": 14, "rational_polynomial": 14, "equidistant": 4}  # OpenCV's
_MAX_DEPTH = 5  # namespace, node, ros__parameters and two groups

Section = Mapping[str, Any]


@dataclass(frozen=True)
class Calibration:
    intrinsics: tuple[float, float, float, float]  # fx, fy, cx, cy
    size: tuple[int, int] | None  # width, height
    model: str
    distortion: tuple[float, ...]


class _OpenCvConstructor(SafeConstructor):
    """A class of its own, because ruamel.yaml registers tags on the class."""


_OpenCvConstructor.add_constructor("tag:yaml.org,2002:opencv-matrix", SafeConstructor.construct_yaml_map)


def read_calibration(path: Path, image_folder: Path, assumed: list[str]) -> Calibration:
    """Of several cameras, the one that the images' folder is named after, or else the first."""
    try:
        cameras = dict(_cameras(_tree(path)))
        if not cameras:
            raise ValueError("it has neither camera_matrix nor intrinsics")
        named = [name for name in cameras if name in image_folder.parts[-2:]]
        name = (named or list(cameras))[0]
        if len(cameras) > 1 and not named:
            assumed.append(f"camera: {name}, the first of {', '.join(cameras)} (name the images' folder after another)")
        return _calibration(cameras[name])
    except (YAMLError, ValueError, cv2.error) as error:
        fault = " ".join(str(error).split())[:300]
        raise PreactError(
            f"{path} cannot be read as a ROS, OpenCV or Kalibr calibration: {fault}. "
            "Correct it, or give --intrinsics FX FY CX CY for a lens without distortion."
        ) from error


def _tree(path: Path) -> Mapping[Any, Any]:
    text = read_text(path)
    if path.suffix.lower() == ".xml":
        storage = cv2.FileStorage()
        storage.open(text.lstrip(), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        tree = _plain(storage.root())
    else:
        yaml = YAML(typ="safe", pure=True)
        yaml.Constructor = _OpenCvConstructor
        # OpenCV up to 4 begins with a directive that is not YAML. `ros2 topic echo` ends with an empty document.
        tree = next(filter(None, yaml.load_all(text.replace("%YAML:", "#YAML:"))), None)
    if not isinstance(tree, dict):
        raise ValueError("it has no 'key: value' lines")
    return tree


def _plain(node: cv2.FileNode) -> Any:
    if node.isMap():
        return {key: _plain(node.getNode(key)) for key in list(node.keys())}
    if node.isSeq():
        return [_plain(node.at(index)) for index in range(node.size())]
    return node.real() if node.isInt() or node.isReal() else node.string()


def _cameras(tree: Mapping[Any, Any], names: tuple[str, ...] = ()) -> Iterator[tuple[str, Section]]:
    """Kalibr has a section for each camera, and a ROS parameter file one for each node."""
    section = {_key(key): value for key, value in tree.items()}
    if section.keys() & set(_MATRIX) or isinstance(section.get("intrinsics"), list):
        yield "/".join(name.strip("/") for name in names if name != "ros__parameters"), section
    elif len(names) < _MAX_DEPTH:
        for key, value in tree.items():
            if isinstance(value, dict):
                yield from _cameras(value, (*names, str(key)))


def _calibration(section: Section) -> Calibration:
    projection = _key(section.get("cameramodel", "pinhole"))
    if projection != "pinhole" or "xi" in section:
        raise ValueError(f"the camera_model '{projection}' is not supported; calibrate as pinhole-equi or -radtan")
    if section.keys() & set(_MATRIX):
        fx, _, cx, _, fy, cy, *_ = _numbers(section, _MATRIX, "camera_matrix", 9)
    else:
        fx, fy, cx, cy = _numbers(section, _INTRINSICS, "intrinsics", 4)
    distortion = _distortion(section)
    return Calibration((fx, fy, cx, cy), _size(section), _model(section, distortion), distortion)


def _distortion(section: Section) -> tuple[float, ...]:
    if section.keys() & set(_DISTORTION):
        return _numbers(section, _DISTORTION, "distortion_coefficients")
    for key in section:
        if key != "distortionmodel" and re.fullmatch(r"dist(or|co).*|[kd]1", key):
            raise ValueError(f"'{key}' is not understood; list the lens's numbers as distortion_coefficients")
    return ()


def _model(section: Section, distortion: tuple[float, ...]) -> str:
    if "distortionmodel" in section:
        named = section["distortionmodel"]
    elif "fisheyemodel" in section:  # as OpenCV's tutorial writes it
        named = "equidistant" if section["fisheyemodel"] else "plumb_bob"
    elif len(distortion) == 4 and any(distortion):
        raise ValueError("4 distortion coefficients fit two lenses; add distortion_model: equidistant or plumb_bob")
    else:
        named = "plumb_bob"
    model = _MODELS.get(_key(named))
    if model is None:
        raise ValueError(f"the distortion_model '{named}' is none of {', '.join(_MAX_COEFFICIENTS)} and radtan")
    if any(distortion[_MAX_COEFFICIENTS[model] :]):
        raise ValueError(f"{len(distortion)} distortion coefficients are too many for {model}")
    return "rational_polynomial" if model == "plumb_bob" and len(distortion) > 5 else model


def _size(section: Section) -> tuple[int, int] | None:
    if section.keys() & {*_WIDTH, *_HEIGHT}:
        size = _numbers(section, _WIDTH, "image_width", 1) + _numbers(section, _HEIGHT, "image_height", 1)
    elif section.keys() & set(_SIZE):
        size = _numbers(section, _SIZE, "resolution", 2)
    else:
        return None
    if min(size) < 1:
        raise ValueError(f"the image size is {size[0]:g}x{size[1]:g}")
    return round(size[0]), round(size[1])


def _numbers(section: Section, keys: tuple[str, ...], name: str, count: int | None = None) -> tuple[float, ...]:
    """From a number, a list, a list of rows, or a matrix with `data`."""
    value = next((section[key] for key in keys if key in section), None)
    if isinstance(value, dict):
        value = value.get("data")
    try:
        numbers = np.array(value, float).ravel()
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} is {value!r:.60}, not numbers") from None
    if not np.isfinite(numbers).all():
        raise ValueError(f"{name} is missing or not finite")
    if count and len(numbers) != count:
        raise ValueError(f"{name} has {len(numbers)} numbers, not {count}")
    return tuple(numbers.tolist())


def _key(name: object) -> str:
    return re.sub(r"[^a-z0-9]", "", str(name).lower())
