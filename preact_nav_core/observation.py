"""What the robot is asked to reach, and what it senses."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Camera, Floats, Image, Mount, Pose
from preact_nav_core.geometry.free_space import FreeSpace

GoalKind = Literal["text", "position", "image"]
MAX_GOAL_CHARACTERS = 1000


@dataclass(frozen=True, eq=False)
class Goal:
    """Words, a place, a picture, or a mix. Beside words or a picture, the place is only a rough hint."""

    text: str = ""
    position_m: tuple[float, float] | None = None  # odometry frame
    image: Image | None = None

    MAX_COORDINATE_M = 1e8  # UTM reaches 1e7, and 6.1e7 with the zone written before the easting

    def __post_init__(self) -> None:
        if not self.kinds:
            raise PreactError("The goal is empty. Give a description, a position or an image.")
        if len(self.text) > MAX_GOAL_CHARACTERS:
            raise PreactError(
                f"The goal has {len(self.text)} characters. Describe it in at most {MAX_GOAL_CHARACTERS}."
            )
        if self.position_m is not None and not np.isfinite(self.position_m).all():
            raise PreactError(f"The goal position {self.position_m} is not finite. Give two numbers in metres.")
        if self.position_m is not None and np.abs(self.position_m).max() > self.MAX_COORDINATE_M:
            raise PreactError(
                f"The goal position {self.position_m} is beyond the limit of {self.MAX_COORDINATE_M:g} m "
                "on each axis. Give two numbers in metres."
            )

    @property
    def kinds(self) -> frozenset[GoalKind]:
        given: dict[GoalKind, bool] = {
            "text": bool(self.text.strip()),
            "position": self.position_m is not None,
            "image": self.image is not None,
        }
        return frozenset(kind for kind, present in given.items() if present)

    @property
    def exact_position_m(self) -> tuple[float, float] | None:
        """The position, if it is the whole goal and not a hint."""
        return self.position_m if self.kinds == {"position"} else None


class Tilt(NamedTuple):
    """The base against gravity, with ROS angles: positive pitch is nose down, positive roll is right side down."""

    roll_rad: float
    pitch_rad: float


@dataclass(frozen=True, eq=False)
class Depth:
    """Metres along the optical axis. As in REP 117: NaN is invalid, +inf out of range, -inf too close."""

    metres: Floats
    camera: Camera
    tilt: Tilt | None = None  # where odometry or an IMU gives it

    @property
    def readings_m(self) -> Floats:
        return self.metres


@dataclass(frozen=True, eq=False)
class Scan:
    """A planar laser scan, with REP 117's special values. Angles are counter-clockwise in the sensor's frame."""

    ranges_m: Floats
    angles_rad: Floats
    max_range_m: float
    mount: Mount = field(default_factory=Mount)

    @property
    def readings_m(self) -> Floats:
        return self.ranges_m


@dataclass(frozen=True, eq=False)
class Cloud:
    """A point cloud, as from a 3-D lidar."""

    points_m: Floats  # N x (right, forward, up), local and finite
    origin_m: Floats  # where the sensor is, in the same frame
    tilt: Tilt | None = None

    @property
    def readings_m(self) -> Floats:
        return np.asarray(np.linalg.norm(self.points_m - self.origin_m, axis=1))


Ranges = Depth | Scan | Cloud
EARLIER_S = 0.6  # a walker moves by their own width in this time, and is still taken for nobody else


class RangeShot(NamedTuple):
    stamp_s: float
    pose: Pose
    ranges: Ranges


@dataclass(frozen=True, eq=False)
class Frame:
    """One camera image, with the pose and the range data of its moment."""

    stamp_s: float
    pose: Pose
    rgb: Image
    camera: Camera
    depth: Depth | None = None
    scan: Scan | None = None
    cloud: Cloud | None = None
    is_recorded: bool = False  # so turning or going nearer shows nothing that the recording does not
    earlier: RangeShot | None = None  # from about `EARLIER_S` before, to show what moves

    def ranges_like(self, other: Ranges | None) -> Ranges | None:
        """This frame's own, from the same kind of sensor."""
        return next((each for each in (self.depth, self.scan, self.cloud) if each and type(each) is type(other)), None)


@dataclass(frozen=True)
class Sighting:
    """A place that looks like the goal, as the map has it at one moment."""

    position_m: tuple[float, float]  # odometry frame
    probability: float
    stamp_s: float  # when it was last in view
    id: int = 0  # the same for as long as the map holds the place
    variance_m2: float = 0.0  # of its range
    guessed: bool = False  # only its direction is known
    confirmed: bool = False  # by a VLM
    rejected: bool = False  # by a VLM, or because it does not stand where the words say
    unverified: bool = False  # the map cannot yet tell whether it stands there
    is_wide: bool = True  # it is a building, or may be

    @property
    def is_sure(self) -> bool:
        """Of where it is, and that it stands where the words say."""
        return not (self.guessed or self.unverified)


@dataclass(frozen=True)
class Mover:
    """A person, an animal or anything else that moves, in the odometry frame."""

    position_m: tuple[float, float]
    velocity_mps: tuple[float, float]
    radius_m: float
    stamp_s: float  # when it is at that position
    seen_s: float  # when it was last in view

    @property
    def is_in_view(self) -> bool:
        return self.seen_s >= self.stamp_s

    def at(self, stamp_s: float) -> "Mover":
        """If it keeps its course and its speed."""
        x_m, y_m = (self.position_m + np.multiply(self.velocity_mps, stamp_s - self.stamp_s)).tolist()
        return replace(self, position_m=(x_m, y_m), stamp_s=stamp_s)


# Until the next decision, and long enough beyond it to get out of somebody's line.
FORECAST_TIMES_S = np.arange(0.0, 7.01, 0.25)


class Forecast(NamedTuple):
    """Where one mover will be."""

    path_m: Floats  # odometry frame, at each of `FORECAST_TIMES_S` after the current frame
    radius_m: float

    @classmethod
    def of(cls, mover: Mover) -> "Forecast":
        """If it keeps its course and its speed."""
        return cls(mover.position_m + np.outer(FORECAST_TIMES_S, mover.velocity_mps), mover.radius_m)


@dataclass(frozen=True, eq=False)
class Percept:
    """What a policy, a reasoner and a sandbox are told of the surroundings."""

    free_space: FreeSpace  # in the current frame alone
    sightings: tuple[Sighting, ...] = ()  # from every frame so far, the most probable first
    movers: tuple[Mover, ...] = ()  # as of the current frame


@dataclass(frozen=True, eq=False)
class Observation:
    frames: tuple[Frame, ...]  # those of the last few decisions, the current one last
    percept: Percept
    between: tuple[Frame, ...] = ()  # since the last decision, for a policy with a `frame_period_s`

    @property
    def frame(self) -> Frame:
        return self.frames[-1]
