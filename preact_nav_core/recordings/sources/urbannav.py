"""UrbanNav's clips: frames at 1 Hz, monocular poses at 5 Hz, landmark labels, and lists of splits."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import length_m
from preact_nav_core.observation import MAX_GOAL_CHARACTERS
from preact_nav_core.recordings.names import files_in, in_natural_order
from preact_nav_core.recordings.notes import Label, Notes
from preact_nav_core.recordings.sources.clip import FIRST_STAMP_S, WALKER_HEIGHT_M, Clip, Options
from preact_nav_core.recordings.sources.levelling import levelled, on_the_ground
from preact_nav_core.recordings.sources.pose_tables import read_poses
from preact_nav_core.recordings.tables import read_text
from preact_nav_core.settings import Settings

_POSES_PER_FRAME = 5
_FIRST_LABELLED_FRAME = 19  # as upstream's reader


class _Landmark(BaseModel):
    prompt: str


_LABELS = TypeAdapter(dict[int, list[_Landmark]])


def is_clip(folder: Path) -> bool:
    return _annotation(folder, "label.json").exists() or (folder / "traj_data.txt").exists()


def clip_readers(source: Path, options: Options) -> dict[str, Callable[[], Clip]]:
    """By name. Empty if `source` is neither a clip nor a folder of clips."""
    inner = [each for each in source.iterdir() if each.is_dir()]
    folders = [source.resolve()] if is_clip(source) else in_natural_order(inner) if any(map(is_clip, inner)) else []
    if not folders:
        return {}
    options.refuse("UrbanNav clips", "poses", "rate_hz", "goal")
    root = folders[0].parent
    lists = (
        [options.split]
        if options.split
        else [file for place in (root, root.resolve().parent) for file in sorted(place.glob("data_splits/*.pkl"))]
    )
    splits = {
        name: file.stem.removeprefix("urbannav_").removesuffix("_data") for file in lists for name in _split(file)
    }
    names = [folder.name for folder in folders if folder.name.rpartition("_")[2].isdigit() or is_clip(folder)]
    if options.split:
        if not splits.keys() & set(names):
            raise PreactError(f"None of the {len(splits)} clips of {options.split} is in {source}.")
        # A clip that the split names and the folder lacks is then reported like any other that cannot be read.
        names = names if is_clip(source) else list(splits)
    return {name: partial(_read_clip, root / name, splits.get(name, ""), options) for name in names}


def _read_clip(folder: Path, split: str, options: Options) -> Clip:
    transforms = read_poses(_annotation(folder, "traj_data.txt")).transforms[::_POSES_PER_FRAME]
    images = {int(image.stem): image for image in files_in(folder, (".jpg",)) if image.stem.isdecimal()}
    if len(images) > 2 * len(transforms) + 2:
        raise PreactError(
            f"{folder} has {len(images)} frames for {len(transforms)} s of poses. Extract every 30th frame, not 6th."
        )
    # Odometry that has lost trajectory once does not recover.
    tracked = int(np.cumprod(np.isfinite(transforms).all(axis=(1, 2))).sum())
    frames = sorted(frame for frame in images if frame < tracked)
    if len(frames) < 2:
        raise PreactError(f"{folder} has {len(frames)} frames with a pose. Extract its frames as 0000.jpg and so on.")
    transforms = levelled(transforms[:tracked], optical=True)

    notes = Notes(source=folder.name.rpartition("_")[0], split=split, metres_per_unit=options.scale or 1.0)
    if options.scale is None:
        step = length_m(transforms[:, :2, 3]) / (tracked - 1)
        if step < 1e-6:
            raise PreactError(f"The poses of {folder} do not move, so they have no scale.")
        notes.assumed_speed_mps = Settings().replay.walking_speed_mps
        notes.metres_per_unit = notes.assumed_speed_mps / step
    poses, tilts_rad = on_the_ground(transforms, notes.metres_per_unit, optical=True)
    notes.labels = _labels(_annotation(folder, "label.json"), frames)
    stamps_s = FIRST_STAMP_S + np.array(frames, float)
    clip = Clip(
        [images[i] for i in frames], stamps_s, [poses[i] for i in frames], tilts_rad[frames], WALKER_HEIGHT_M, notes
    )
    notes.route = clip.route  # even without labels, so that a benchmark never makes up windows for this clip
    if len(images) > len(frames) + 1:  # the video often ends a frame after the poses
        clip.warnings.append(f"{len(images) - len(frames)} of {len(images)} frames have no pose, and were left out.")
    return clip


def _labels(path: Path, frames: list[int]) -> list[Label]:
    try:
        landmarks = _LABELS.validate_json(read_text(path))
    except ValidationError as error:
        problem = error.errors()[0]
        raise PreactError(f"{path} is not an UrbanNav label file: {problem['msg']} {problem['loc'] or ''}") from error
    return [
        Label(text=landmark.prompt.strip(), stamp_s=FIRST_STAMP_S + frame)
        for frame in frames
        for landmark in landmarks.get(frame, ())
        # The paper drops descriptions of a video's watermark too.
        if frame >= _FIRST_LABELLED_FRAME
        and 0 < len(landmark.prompt.strip()) <= MAX_GOAL_CHARACTERS
        and "watermark" not in landmark.prompt.lower()
    ]


def _annotation(folder: Path, merged_name: str) -> Path:
    """The published archive names a clip's files after the clip, and upstream's script renames them."""
    published = folder / f"{folder.resolve().name}{Path(merged_name).suffix}"
    return published if published.exists() and not (folder / merged_name).exists() else folder / merged_name


class _NamesOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it would run {module}.{name}")


def _split(path: Path) -> list[str]:
    if path.suffix != ".pkl":
        names = read_text(path).split()
    else:
        try:
            with path.open("rb") as file:
                names = _NamesOnly(file).load()
        except (pickle.UnpicklingError, EOFError, ValueError) as error:
            raise PreactError(f"{path} is not a pickled list of clip names: {error}.") from error
    if not isinstance(names, list) or not all(isinstance(n, str) and Path(n).name == n != ".." for n in names):
        raise PreactError(f"{path} must hold a flat list of clip names.")
    return names
