"""A clip's camera: from an option, a calibration file or the photos' EXIF, or else assumed."""

import math
from pathlib import Path

from PIL import ExifTags, Image

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Mount
from preact_nav_core.recordings.sources.calibration_files import read_calibration
from preact_nav_core.recordings.sources.clip import Clip, Options
from preact_nav_core.recordings.tables import read_text
from preact_nav_core.settings import Settings

_FILM_DIAGONAL_MM = math.hypot(36, 24)


def camera_of(clip: Clip, width: int, height: int, options: Options) -> Camera:
    """Adds what it assumes to the clip's notes."""
    assumed = clip.notes.assumptions
    if options.height_m is None:
        assumed.append(f"camera height: {clip.usual_height_m:g} m (--height)")
    if options.pitch_deg is None and clip.tilts_rad is None:
        assumed.append("camera tilt: level (--pitch)")
    mount = Mount(height_m=options.height_m or clip.usual_height_m, pitch_rad=math.radians(options.pitch_deg or 0))
    if options.intrinsics:
        return _checked(Camera(width, height, *options.intrinsics, mount), "--intrinsics")
    if options.fov_deg:
        return Camera.from_fov(width, height, options.fov_deg, mount)
    if path := options.calibration or clip.calibration:
        read = _kitti if path.suffix.lower() == ".txt" else _from_file
        return _checked(read(path, clip, width, height, mount), str(path))
    with Image.open(clip.images[0]) as photo:
        focal_mm = photo.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
    fov_deg, origin = Settings().camera.horizontal_fov_deg, ""
    if focal_mm:
        focal_px = focal_mm * math.hypot(width, height) / _FILM_DIAGONAL_MM
        fov_deg, origin = math.degrees(2 * math.atan(width / 2 / focal_px)), ", from EXIF"
    assumed.append(f"field of view: {fov_deg:.0f} degrees{origin} (--calibration, --intrinsics or --fov)")
    return Camera.from_fov(width, height, fov_deg, mount)


def _kitti(path: Path, clip: Clip, width: int, height: int, mount: Mount) -> Camera:
    """A 3x4 matrix a line, named P0 to P3 or not. The images in image_2 go with P2."""
    lines = [line for line in read_text(path).splitlines() if line.strip()]
    line = next(
        (each for each in lines if each.startswith(f"P{clip.images[0].parent.name[-1:]}:")), lines[0] if lines else ""
    )
    try:
        numbers = [float(each) for each in line.rpartition(":")[2].replace(",", " ").split()]
        if len(numbers) != 12:
            raise ValueError(f"a line has {len(numbers)} numbers, not the 12 of a 3x4 matrix")
    except ValueError as error:
        raise PreactError(
            f"{path} is not KITTI's calib.txt ({error}). Correct it, or give a YAML file or --intrinsics FX FY CX CY."
        ) from error
    fx, _, cx, _, _, fy, cy, *_ = numbers
    return Camera(width, height, fx, fy, cx, cy, mount)


def _from_file(path: Path, clip: Clip, width: int, height: int, mount: Mount) -> Camera:
    assumed = clip.notes.assumptions
    given = read_calibration(path, clip.images[0].parent.resolve(), assumed)
    if given.size is None:
        assumed.append(f"calibration: made at {width}x{height} (add image_width and image_height to {path.name})")
    size = given.size or (width, height)
    camera = Camera(*size, *given.intrinsics, mount, given.model, given.distortion)
    if not math.isclose(camera.width / camera.height, width / height, rel_tol=0.02):
        assumed.append(
            f"calibration: {camera.width}x{camera.height} stretched to {width}x{height}, "
            "which is wrong for cropped or turned images (--intrinsics)"
        )
    return camera.resized(width, height)


def _checked(camera: Camera, origin: str) -> Camera:
    focused = 0 < camera.fx < math.inf and 0 < camera.fy < math.inf
    if not (focused and 0 < camera.cx < camera.width and 0 < camera.cy < camera.height):
        raise PreactError(
            f"{origin} gives fx={camera.fx:g}, fy={camera.fy:g}, cx={camera.cx:g}, cy={camera.cy:g}, which does not "
            f"fit a {camera.width}x{camera.height} image. Give the calibration in pixels of these images."
        )
    return camera
