"""The photographs that `look` reads, and what it writes for each."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Image, Pose
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.observation import Frame
from preact_nav_core.pictures import jpeg, read_picture, shrink
from preact_nav_core.runs.snapshots import free_space_png
from preact_nav_core.settings.robot import CameraSettings

_LONGEST_PX = 1920  # no network is given more
_SHORTEST_PX, _MOST_ELONGATED = 64, 4


class Photograph(NamedTuple):
    frame: Frame
    scale: float  # the file's pixels for one of the frame's


def read_photograph(path: Path, camera: CameraSettings) -> Photograph:
    rgb = read_picture(path, "The image")
    shorter, longer = sorted(rgb.shape[:2])
    if shorter < _SHORTEST_PX or longer > _MOST_ELONGATED * shorter:
        raise PreactError(
            f"The image {path} is {rgb.shape[1]} by {rgb.shape[0]} pixels. Give a photograph whose shorter side has at "
            f"least {_SHORTEST_PX} pixels, and a quarter as many as the longer."
        )
    small = shrink(rgb, _LONGEST_PX)
    lens = Camera.from_fov(small.shape[1], small.shape[0], camera.horizontal_fov_deg, camera.mount)
    return Photograph(Frame(0.0, Pose(), small, lens), rgb.shape[1] / small.shape[1])


def check_outputs(images: Sequence[Path], folder: Path) -> None:
    """An overlay may replace an earlier overlay, but never a photograph."""
    inputs = {image.resolve() for image in images}
    by_stem: dict[str, Path] = {}
    for image in images:
        picture, grid = _outputs(image, folder)
        if (other := by_stem.setdefault(image.stem, image)).resolve() != image.resolve():
            raise PreactError(f"{other} and {image} would both be written to {picture}. Rename one, or run twice.")
        if picture.resolve() in inputs or (picture.exists() and not grid.exists()):
            raise PreactError(f"The overlay of {image} would replace {picture}. Give --out another folder.")


def write_outputs(image: Path, folder: Path, overlay: Image, space: FreeSpace) -> None:
    picture, grid = _outputs(image, folder)
    folder.mkdir(parents=True, exist_ok=True)
    grid.write_bytes(free_space_png(space))
    picture.write_bytes(jpeg(overlay, 88))


def _outputs(image: Path, folder: Path) -> tuple[Path, Path]:
    return folder / f"{image.stem}.jpg", folder / f"{image.stem}.free_space.png"
