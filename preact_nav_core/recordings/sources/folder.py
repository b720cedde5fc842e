"""A folder of images with a pose file."""

import re
from pathlib import Path, PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Pose, cumulative_length_m, points_along
from preact_nav_core.recordings.names import files_in, in_natural_order
from preact_nav_core.recordings.notes import Label, Notes
from preact_nav_core.recordings.sources.clip import FIRST_STAMP_S, WALKER_HEIGHT_M, Clip, Options
from preact_nav_core.recordings.sources.levelling import is_optical, levelled, on_the_ground
from preact_nav_core.recordings.sources.pose_checks import check_poses
from preact_nav_core.recordings.sources.pose_tables import PoseTable, as_seconds, read_poses
from preact_nav_core.recordings.tables import read_text
from preact_nav_core.settings import Settings

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tum")
_IMAGE_FOLDERS = ("images", "rgb", "color", "frames", "image_2", "image_0")
_POSE_FILES = re.compile(r"pose|traj|groundtruth|odom", re.IGNORECASE)
_CALIBRATION_FILES = re.compile(r"calib\.txt|(calibration|camera_info|camera|ost|.*cam_?chain.*)\.(ya?ml|xml)")
_KITTI_HEIGHT_M, _KITTI_RATE_HZ = 1.65, 10.0
_MAX_SKEW_S = 0.1
_HEADING_SPAN_M = 0.5


def read_folder(folder: Path, options: Options) -> Clip:
    options.refuse("an image folder", "split")
    images, path = _find_images(folder), options.poses or _find_poses(folder)
    table, notes = read_poses(path), Notes(source=folder.resolve().name, metres_per_unit=options.scale or 1.0)
    if table.is_rescaled and options.scale:
        raise PreactError(f"The header of {path} gives the unit of its positions. Leave --scale out.")
    if table.times_s is not None and options.rate_hz is None:
        for row in np.flatnonzero(~np.isfinite(table.times_s))[:1]:
            raise PreactError(f"{path}, line {table.lines[row]}: the time is not finite. Correct or remove it.")
    paired, rows, times_s = _pair(images, table, path)
    transforms = table.transforms[rows]
    for index in np.flatnonzero(~np.isfinite(transforms).all(axis=(1, 2)))[:1]:
        raise PreactError(f"{path}, line {table.lines[rows[index]]}: the pose is not finite. Correct or remove it.")

    poses, tilts_rad = _placed(transforms, table, notes)
    if times_s is None and table.is_kitti and (folder / "times.txt").exists():
        times_s = _listed_times_s(folder / "times.txt", len(paired))
    stamps_s = _stamps_s(times_s, poses, table, options, notes)
    for index in np.flatnonzero(~(np.diff(stamps_s) > 0))[:1]:
        raise PreactError(
            f"{path}, line {table.lines[rows[index + 1]]}: the time does not increase. Correct it, or give --rate."
        )
    # Only a hand-held camera has poses that are worth giving with roll and pitch.
    height_m = (
        _KITTI_HEIGHT_M if table.is_kitti else Settings().camera.height_m if tilts_rad is None else WALKER_HEIGHT_M
    )
    clip = Clip(paired, stamps_s, poses, tilts_rad, height_m, notes, _find_calibration(folder))
    is_timed = times_s is not None or options.rate_hz is not None or table.is_kitti
    check_poses(clip, table, rows, path, is_timed=is_timed, trust=options.trust_poses)
    if options.goal:
        notes.labels, notes.route = [Label(text=options.goal, stamp_s=stamps_s[-1], start_s=stamps_s[0])], clip.route
    if len(paired) < len(images):
        clip.warnings.append(f"{len(images) - len(paired)} of {len(images)} images have no pose, and were left out.")
    return clip


def _find_images(folder: Path) -> list[Path]:
    inner = in_natural_order(each for each in folder.iterdir() if each.is_dir() and each.name[0] != ".")
    named = [each for name in _IMAGE_FOLDERS for each in inner if each.name.lower() == name]
    for each in (*named, folder):
        if images := files_in(each, IMAGE_SUFFIXES):
            return images
    found = {each.name: images for each in inner if (images := files_in(each, IMAGE_SUFFIXES))}
    if len(found) == 1:
        return found.popitem()[1]
    if found:
        raise PreactError(f"{folder} has images in {', '.join(list(found)[:5])}. Give one of them, with --poses FILE.")
    raise PreactError(
        f"{folder} holds no images. Give a folder of images with a pose file, or UrbanNav or CityWalker data."
    )


def _find_poses(folder: Path) -> Path:
    tables = files_in(folder, _TABLE_SUFFIXES)
    found = [file for file in tables if _POSE_FILES.search(file.stem)] or files_in(folder, (".csv",))
    if len(found) != 1:
        fault = f"several pose files ({', '.join(file.name for file in found)})" if found else "no poses.csv"
        raise PreactError(f"{folder} has {fault}. Name the pose file with --poses FILE.")
    return found[0]


def _find_calibration(folder: Path) -> Path | None:
    files = files_in(folder, (".txt", ".yaml", ".yml", ".xml"))
    return next((file for file in files if _CALIBRATION_FILES.fullmatch(file.name.lower())), None)


def _pair(images: list[Path], table: PoseTable, path: Path) -> tuple[list[Path], NDArray[np.intp], Floats | None]:
    """The images that have a pose, its row for each, and their times. By name, else by time, else in order."""
    times_s = table.times_s
    if table.images is not None:
        named = _by_name(images, table, path)
        # Rows may have been sorted any way. Time gives the order, or else the names do.
        rank = {image: index for index, image in enumerate(images)}
        rows = np.argsort([rank[image] for image in named] if times_s is None else times_s, kind="stable")
        return [named[row] for row in rows], rows, None if times_s is None else times_s[rows]
    if times_s is not None and all(re.fullmatch(r"\d+\.\d+|\d{10,}", image.stem) for image in images):
        taken_s, order = as_seconds(np.array([float(image.stem) for image in images])), np.argsort(times_s)
        rows = order[np.rint(np.interp(taken_s, times_s[order], np.arange(len(order)))).astype(np.intp)]
        near = [each for each in np.argsort(taken_s) if abs(times_s[rows[each]] - taken_s[each]) <= _MAX_SKEW_S]
        if len(near) == len(images) or (near and len(images) != len(order)):
            return [images[each] for each in near], rows[near], taken_s[near]
    if len(images) != len(table.lines):
        raise PreactError(
            f"{path} has {len(table.lines)} poses for {len(images)} images. "
            "Give one pose for each image, add an 'image' column, or name the images by their times."
        )
    return images, np.arange(len(images)), times_s


def _by_name(images: list[Path], table: PoseTable, path: Path) -> list[Path]:
    # A spreadsheet strips the leading zeros from a name without its ending.
    known = {key: image for image in images for key in (image.stem.lower().lstrip("0"), image.stem.lower())}
    known |= {key: image for image in images for key in (image.name.lower(), image.name)}
    named: dict[Path, int] = {}
    for line, text in zip(table.lines, table.images or (), strict=True):
        name = PureWindowsPath(text).name  # splits at either kind of slash
        image = name and (known.get(name) or known.get(name.lower()) or known.get(name.lstrip("0")))
        if not image:
            raise PreactError(f"{path}, line {line}: there is no image {text[:80]!r} in {images[0].parent}.")
        if named.setdefault(image, line) != line:
            raise PreactError(f"{path}, lines {named[image]} and {line}: {image.name} has two poses. Remove one.")
    return list(named)


def _placed(transforms: Floats, table: PoseTable, notes: Notes) -> tuple[list[Pose], Floats | None]:
    if table.orientation == "full":
        optical = table.is_kitti or is_optical(transforms)
        poses, tilts_rad = on_the_ground(levelled(transforms, optical=optical), notes.metres_per_unit, optical=optical)
        # The pose of a robot's base says nothing of how its camera is tilted.
        return poses, tilts_rad if optical else None
    positions_m, forward = transforms[:, :2, 3] * notes.metres_per_unit, transforms[:, :2, 0]
    if table.orientation == "none":
        notes.assumptions.append("heading: the way travelled (add a yaw column)")
        along_m = cumulative_length_m(positions_m)
        behind_m, ahead_m = (points_along(positions_m, along_m + side * _HEADING_SPAN_M) for side in (-1, 1))
        forward = ahead_m - behind_m
    places = np.column_stack([positions_m, np.arctan2(forward[:, 1], forward[:, 0])])
    return [Pose(*place) for place in places.tolist()], None


def _listed_times_s(path: Path, count: int) -> Floats:
    try:
        return np.array(read_text(path).split(), float).reshape(count)
    except ValueError as error:
        raise PreactError(f"{path} must hold one time in seconds for each of the {count} images.") from error


def _stamps_s(times_s: Floats | None, poses: list[Pose], table: PoseTable, options: Options, notes: Notes) -> Floats:
    if options.rate_hz is None and times_s is not None:
        return times_s if times_s[0] > 0 else times_s - times_s[0] + FIRST_STAMP_S
    rate_hz = options.rate_hz
    if rate_hz is None:
        steps_m = np.diff(cumulative_length_m(np.array([pose.position_m for pose in poses])))
        step_m = float(np.median(steps_m[steps_m > 0])) if steps_m.any() else 1.0
        walking_hz = float(f"{min(Settings().replay.walking_speed_mps / step_m, 30):.2g}")
        rate_hz, why = (_KITTI_RATE_HZ, "as KITTI's") if table.is_kitti else (walking_hz, "a walking pace")
        notes.assumptions.append(f"rate: {rate_hz:g} Hz, {why} (--rate)")
    return FIRST_STAMP_S + np.arange(len(poses)) / rate_hz
