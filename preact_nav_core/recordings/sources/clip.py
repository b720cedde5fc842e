"""A sequence of image files with poses, and what the user may say about one."""

from dataclasses import dataclass, field, fields
from pathlib import Path

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Floats, Pose
from preact_nav_core.recordings.notes import Notes

WALKER_HEIGHT_M = 1.6
FIRST_STAMP_S = 1.0  # a stamp of zero means 'unset' or 'the latest' in ROS
_RANGES = {
    "rate_hz": (0.001, 1000),
    "fov_deg": (20, 170),
    "height_m": (0.05, 5),
    "pitch_deg": (-45, 80),
    "scale": (1e-6, 1e6),
}


@dataclass(frozen=True)
class Options:
    """What is None is read from the source, or else assumed and reported."""

    poses: Path | None = None
    calibration: Path | None = None
    intrinsics: tuple[float, float, float, float] | None = None  # fx, fy, cx, cy
    fov_deg: float | None = None
    height_m: float | None = None
    pitch_deg: float | None = None
    rate_hz: float | None = None
    scale: float | None = None  # metres per unit of the poses
    goal: str = ""
    split: Path | None = None
    trust_poses: bool = False  # though they disagree with their own travel

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise PreactError(f"{_flag(name)} {value:g} is out of range. Give {low:g} to {high:g}.")
        if sum(each is not None for each in (self.calibration, self.intrinsics, self.fov_deg)) > 1:
            raise PreactError("Give only one of --calibration, --intrinsics and --fov.")

    def refuse(self, layout: str, *names: str) -> None:
        for each in fields(self):
            if each.name in names and getattr(self, each.name) != each.default:
                raise PreactError(f"{_flag(each.name)} does not apply to {layout}. Leave it out.")


@dataclass(eq=False)
class Clip:
    images: list[Path]
    stamps_s: Floats
    poses: list[Pose]  # on the ground under the camera
    tilts_rad: Floats | None  # the camera's roll and pitch against the ground, if the poses tell
    usual_height_m: float  # of a camera in a source of this kind
    notes: Notes
    calibration: Path | None = None
    warnings: list[str] = field(default_factory=list)
    camera: Camera | None = None  # if the poses could not be had without it

    @property
    def route(self) -> list[tuple[float, float, float]]:
        return [(stamp_s, pose.x_m, pose.y_m) for stamp_s, pose in zip(self.stamps_s.tolist(), self.poses, strict=True)]


def _flag(name: str) -> str:
    return "--trust-poses" if name == "trust_poses" else "--" + name.partition("_")[0]
