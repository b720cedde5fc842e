"""A run as a video, with a frame for each decision."""

import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from preact_nav_core import geometry
from preact_nav_core.errors import PreactError
from preact_nav_core.files import replacing
from preact_nav_core.recordings.write_errors import writing
from preact_nav_core.report.episodes import EpisodeEntry
from preact_nav_core.report.overlay import camera_overlay, plan_overlay, predicted_frames
from preact_nav_core.report.story import COLOURS, goal_text, headline, subgoal_text, verdicts
from preact_nav_core.runs.folder import Run
from preact_nav_core.runs.snapshots import DecisionSnapshot

# The codecs that OpenCV's wheels can write.
_CODECS = {".mp4": "mp4v", ".webm": "VP80"}
_SIZE_PX = (1280, 720)
_BACKGROUND, _QUIET = (27, 34, 48), (170, 180, 196)


def write_video(
    run: Run, episodes: Sequence[EpisodeEntry], path: Path, fps: float, on_frame: Callable[[], None]
) -> None:
    codec = _CODECS.get(path.suffix.lower())
    if codec is None:
        raise PreactError(f"The video {path} needs a name that ends in {' or '.join(_CODECS)}.")
    if path.exists():
        raise PreactError(f"{path} already exists. Give --video a new name, or remove that file.")
    if not any(episode.offsets for episode in episodes):
        raise PreactError(f"{run.folder} holds no decision, so there is nothing to put in a video.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with writing(path), replacing(path) as partial:
        video = cv2.VideoWriter(str(partial.resolve()), cv2.VideoWriter.fourcc(*codec), fps, _SIZE_PX)
        if not video.isOpened():
            raise PreactError(f"OpenCV cannot write {path} as {codec}. Try another folder, or another ending.")
        try:
            for episode in episodes:
                for decision in run.decisions_at(episode.offsets):
                    video.write(cv2.cvtColor(video_frame(decision), cv2.COLOR_RGB2BGR))
                    on_frame()
        finally:
            video.release()
        # OpenCV reports no failed write, so the file is read back.
        drawn, kept = sum(len(episode.offsets) for episode in episodes), _count_frames(partial)
        if kept < drawn:
            raise PreactError(
                f"{path} could not be written: {kept} of its {drawn} frames can be read back. "
                "Make room on that disk, or write to another."
            )


def _count_frames(path: Path) -> int:
    """By decoding them, as the header of a file that was cut short may still promise them all."""
    video, count = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG), 0
    while video.grab():
        count += 1
    video.release()
    return count


def video_frame(decision: DecisionSnapshot) -> geometry.Image:
    line, frame = decision.line, Image.new("RGB", _SIZE_PX, _BACKGROUND)
    draw = ImageDraw.Draw(frame)

    def paste(rgb: geometry.Image, x: int, y: int, width: int, height: int) -> None:
        frame.paste(ImageOps.pad(Image.fromarray(rgb), (width, height), color=_BACKGROUND), (x, y))

    def write(text: str, x: int, y: int, size: int, colour: tuple[int, int, int], columns: int) -> None:
        fitted = textwrap.fill(text, columns, max_lines=1, placeholder="...")
        draw.text((x, y), fitted, colour, ImageFont.load_default(size))

    write(goal_text(line["goal"]), 20, 14, 26, (255, 255, 255), 80)
    write(f"Step {line['step']}", 1160, 20, 20, _QUIET, 12)
    paste(camera_overlay(decision), 20, 60, 840, 560)
    paste(plan_overlay(decision, 384), 876, 60, 384, 288)
    predicted = predicted_frames(decision)
    write("Predicted" if predicted else "No preview", 876, 354, 15, _QUIET, 20)
    for index, rgb in enumerate(predicted):
        paste(rgb, 876 + index % 2 * 194, 378 + index // 2 * 123, 190, 119)
    write(headline(line), 20, 634, 22, COLOURS[verdicts(line)[line["executed_index"]]], 115)
    for row, text in enumerate(subgoal_text(line).splitlines()[:2]):
        write(text, 20, 666 + 22 * row, 17, _QUIET, 150)
    return np.asarray(frame)
