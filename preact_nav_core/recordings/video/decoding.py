"""A video file as upright frames with their times."""

import math
import os
from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Image

_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".3gp")
_MOST_BAD_PACKETS = 300  # in a row; the end of the file looks the same as a damaged packet


def is_video(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.is_dir()


class Video:
    """Can be read once. `rate_hz` replaces the file's times, which are not true in a time-lapse or in slow motion."""

    def __init__(self, path: Path, rate_hz: float | None) -> None:
        if not path.is_file():
            raise PreactError(f"There is no video {path}. Check its name.")
        # FFmpeg and OpenCV would each print an account of a damaged file before ours.
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        cv2.utils.logging.setLogLevel(level)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        self._path, self._rate_hz = path, rate_hz
        self.promised_frames = int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT))
        self.decoded_frames = 0

    def frames(self, least_gap_s: float) -> Generator[tuple[float, Image]]:
        """Seconds from the start, and the picture in BGR."""
        capture, last_s = self._capture, -math.inf
        try:
            while any(capture.grab() for _ in range(_MOST_BAD_PACKETS)):
                if self._rate_hz:
                    time_s = self.decoded_frames / self._rate_hz
                else:
                    time_s = max(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, 0.0)
                self.decoded_frames += 1
                if time_s - last_s < least_gap_s:
                    continue
                is_read, bgr = capture.retrieve()
                if is_read:
                    last_s = time_s
                    yield time_s, np.asarray(bgr, np.uint8)
        finally:
            capture.release()
        if last_s == -math.inf:
            raise PreactError(
                f"{self._path} has no frame that can be decoded: it is cut short, in an unknown codec, or no video. "
                "Copy it from the phone again, or export it as H.264."
            )
