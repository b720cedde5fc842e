"""A run as a video, with a frame for each decision."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from preact_nav_core import geometry
from preact_nav_core.errors import PreactError
from preact_nav_core.files import replacing, writing
from preact_nav_core.report.endings import Told
from preact_nav_core.report.episodes import EpisodeEntry
from preact_nav_core.report.overlay import camera_overlay, plan_overlay, predicted_frames
from preact_nav_core.report.sketch import ROW_EM, font, without_accents
from preact_nav_core.report.story import COLOURS, Rgb, goal_text, headline, step_text, subgoal_text, verdicts
from preact_nav_core.runs.folder import Run
from preact_nav_core.runs.records import DecisionRecord
from preact_nav_core.runs.snapshots import DecisionSnapshot

# The codecs that OpenCV's wheels can write.
_CODECS = {".mp4": "mp4v", ".webm": "VP80"}
_SIZE_PX = (1280, 720)
_BACKGROUND, QUIET = (27, 34, 48), (170, 180, 196)
_ENDING_COLOURS = {"right": "SUPPORTED", "wrong": "CONTRADICTED", "unchecked": "plain"}
_MARGIN_PX = 10
_FULL_ROW = 0.96  # of the room, as a row's letters may be wider than the text's mean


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
                for decision, ending in frames_of(run, episode):
                    video.write(cv2.cvtColor(video_frame(decision, ending), cv2.COLOR_RGB2BGR))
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


def frames_of(run: Run, episode: EpisodeEntry) -> Iterator[tuple[DecisionSnapshot, Told | None]]:
    """Each decision, and with the last one the ending."""
    for index, decision in enumerate(run.decisions_at(episode.offsets), 1):
        yield decision, episode.told(run) if index == len(episode.offsets) else None


class Canvas:
    def __init__(self, width_px: int, height_px: int) -> None:
        self.picture = Image.new("RGB", (width_px, height_px), _BACKGROUND)

    def paste(self, rgb: geometry.Image, x: int, y: int, width: int, height: int) -> None:
        self.picture.paste(ImageOps.pad(Image.fromarray(rgb), (width, height), color=_BACKGROUND), (x, y))

    def write(self, text: str, x: int, y: int, size_px: int, colour: Rgb, rows: int = 1, right: int = 0) -> int:
        """Wrapped to end before `right`, or the picture's edge. Gives the y of the next row."""
        text = without_accents(" ".join(text.split()))
        room_px = (right or self.picture.width - _MARGIN_PX) - x
        letter_px = font(size_px).getlength(text) / max(len(text), 1)
        columns = max(int(_FULL_ROW * room_px / max(letter_px, 1)), 2)
        for row in textwrap.wrap(text, columns, max_lines=rows, placeholder="…"):
            ImageDraw.Draw(self.picture).text((x, y), row, colour, font(size_px))
            y += round(ROW_EM * size_px)
        return y


def caption(line: DecisionRecord, ending: Told | None) -> tuple[str, Rgb]:
    if ending:
        return str(ending), COLOURS[_ENDING_COLOURS[ending.kind]]
    return headline(line), COLOURS["plain" if line["stopped"] else verdicts(line)[0]]


def video_frame(decision: DecisionSnapshot, ending: Told | None = None) -> geometry.Image:
    line, canvas = decision.line, Canvas(*_SIZE_PX)
    canvas.write(goal_text(line["goal"]), 20, 12, 24, COLOURS["plain"], right=1130)
    canvas.write(f"Decision {line['step'] + 1}", 1140, 18, 17, QUIET, right=_SIZE_PX[0])
    canvas.write(step_text(line), 20, 46, 19, COLOURS["candidate"])
    longest_px = 840 if decision.camera.width > decision.camera.height else 520
    canvas.paste(camera_overlay(decision, longest_px, 17), 20, 80, 840, 520)
    canvas.paste(plan_overlay(decision, 384), 876, 104, 384, 288)

    if grounds := line.get("grounds"):
        y = canvas.write("Why it took this for the goal", 876, 402, 17, COLOURS["plain"]) + 4
        for ground in grounds:
            y = canvas.write(ground, 876, y, 14, QUIET, rows=3) + 4 if y < 580 else y
    elif predicted := predicted_frames(decision):
        canvas.write("Predicted", 876, 398, 15, QUIET)
        for index, rgb in enumerate(predicted):
            canvas.paste(rgb, 876 + index % 2 * 194, 420 + index // 2 * 104, 190, 100)
    text, colour = caption(line, ending)
    y = canvas.write(text, 20, 632, 21, colour, rows=2)
    canvas.write(subgoal_text(line).replace("\n", ". "), 20, y + 4, 16, QUIET)
    return np.asarray(canvas.picture)
