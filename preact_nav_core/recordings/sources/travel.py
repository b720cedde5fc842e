"""Checks a pose table against its own travel, which shows wrong units and wrong conventions."""

import math
from collections.abc import Mapping

import numpy as np

from preact_nav_core.geometry import Floats

_LEG_M = 0.3  # long enough that a few centimetres of noise leave its direction alone
_FEWEST_LEGS = 2
# The Oxford, Lund and KITTI walks face a mean of up to 6 degrees from their way.
_WOBBLE_RAD, _ASKEW_RAD = math.radians(10), math.radians(30)
_NOTICEABLE_RAD = math.radians(2)
_MOST = 0.6  # of the legs; a robot may back out of all that it drove into
_STEEPEST = 0.5  # rise over distance, as on stairs all the way
_SLOWEST_MPS = 0.02  # what milliseconds make of 20 m/s
_BRISK_MPS = 5.0  # delivery robots and runners stay below this
FASTEST_MPS = 20.0  # what centimetres make of a slow robot's 0.2 m/s
FASTEST_CAR_MPS = 60.0
_LONGEST_STEP_M = 20.0  # beyond it, one frame shares little with the next
_SCALES = "--scale 0.01 for centimetres or 0.001 for millimetres"


def heading_fault(places: Floats, rivals: Mapping[str, Floats], as_degrees: Floats | None = None) -> str | None:
    """`places` are rows of x, y and yaw. `rivals` are other readings of the table, by the advice that goes with each.

    `as_degrees` is the reading of a yaw column without a unit as degrees.
    """
    errors_rad = _heading_errors_rad(places)
    if len(errors_rad) < _FEWEST_LEGS:
        return None
    error_rad = float(errors_rad.mean())
    fault = f"the headings are a mean of {math.degrees(error_rad):.0f} degrees from the way travelled."
    if as_degrees is not None:
        advice = "They fit as degrees: name the column yaw_deg, or else yaw_rad."
        rivals = {advice: as_degrees, **rivals}
        # Small degrees are all near zero, so they count only if they follow the bends of the route.
        as_zero_rad = _mean_error_rad(places * [1, 1, 0])
        if error_rad > _NOTICEABLE_RAD and _mean_error_rad(as_degrees) < min(error_rad, as_zero_rad) / 3:
            return f"{fault} {advice}"
    if rivals and error_rad > _WOBBLE_RAD:
        best = min(rivals, key=lambda each: round(_mean_error_rad(rivals[each]), 6))
        if _mean_error_rad(rivals[best]) < error_rad / 3:
            return f"{fault} {best}"
    if (errors_rad > _ASKEW_RAD).mean() > _MOST:
        return (
            f"{fault} Give the pose of a frame that faces forward along x or z, with yaw counter-clockwise from "
            "the x axis, or remove the orientation's columns."
        )
    return None


def climb_fault(positions_m: Floats) -> str | None:
    """`positions_m` are in the world that was taken to have z up."""
    legs_m = np.diff(positions_m[_leg_ends(positions_m)], axis=0)
    if len(legs_m) < _FEWEST_LEGS:
        return None
    steepness = float((np.abs(legs_m[:, 2]) / np.linalg.norm(legs_m, axis=1)).mean())
    if steepness <= _STEEPEST:
        return None
    return (
        f"{steepness:.0%} of the travel is up or down. Give x and y on the ground with z up, "
        "and any quaternion for a robot's base (x forward, z up) or a camera (z forward, y down)."
    )


def speed_fault(positions_m: Floats, stamps_s: Floats, fastest_mps: float) -> str | None:
    speed_mps = _usual_speed_mps(positions_m, stamps_s)
    if speed_mps is None or _SLOWEST_MPS <= speed_mps <= fastest_mps:
        return None
    fault = f"the poses move at {speed_mps:.3g} m/s."
    if speed_mps < _SLOWEST_MPS:
        return f"{fault} If the times are not seconds, name their column time_ms, time_us or time_ns; or give --scale."
    return f"{fault} Give {_SCALES}, or times in seconds."


def step_fault(positions_m: Floats) -> str | None:
    """For poses without times."""
    steps_m = np.linalg.norm(np.diff(positions_m[_leg_ends(positions_m)], axis=0), axis=1)
    if len(steps_m) < _FEWEST_LEGS or np.median(steps_m) <= _LONGEST_STEP_M:
        return None
    return f"the frames are {np.median(steps_m):.3g} m apart. Give {_SCALES}."


def doubt(positions_m: Floats, stamps_s: Floats) -> str | None:
    """What is possible, but more often a wrong unit."""
    extent_m = float(np.ptp(positions_m, axis=0).max())
    if 0 < extent_m < _LEG_M:
        return f"The poses span only {extent_m:.2g} m. Give x and y in metres, not in degrees, or give --scale."
    speed_mps = _usual_speed_mps(positions_m, stamps_s)
    if speed_mps is not None and speed_mps > _BRISK_MPS:
        return f"The poses move at {speed_mps:.3g} m/s. If they did not, give {_SCALES}."
    return None


def _usual_speed_mps(positions_m: Floats, stamps_s: Floats) -> float | None:
    """The median, which neither waits nor jumps disturb."""
    ends = _leg_ends(positions_m)
    if len(ends) <= _FEWEST_LEGS:
        return None
    legs_m = np.linalg.norm(np.diff(positions_m[ends], axis=0), axis=1)
    return float(np.median(legs_m / np.diff(stamps_s[ends])))


def _mean_error_rad(places: Floats) -> float:
    errors_rad = _heading_errors_rad(places)
    return float(errors_rad.mean()) if len(errors_rad) else math.pi


def _heading_errors_rad(places: Floats) -> Floats:
    """For each leg, from its direction to the nearest heading between those of its ends."""
    ends = places[_leg_ends(places[:, :2])]
    legs_m = np.diff(ends[:, :2], axis=0)
    ways_rad = np.arctan2(legs_m[:, 1], legs_m[:, 0])
    before_rad, after_rad = (np.angle(np.exp(1j * (each[:, 2] - ways_rad))) for each in (ends[:-1], ends[1:]))
    # A turn on the spot may come before or after the leg. One that sweeps over a right angle proves nothing.
    is_between = (before_rad * after_rad <= 0) & (np.abs(after_rad - before_rad) <= math.pi / 2)
    return np.asarray(np.where(is_between, 0.0, np.minimum(np.abs(before_rad), np.abs(after_rad))))


def _leg_ends(positions_m: Floats) -> list[int]:
    points, ends = positions_m.tolist(), [0]
    for index, point in enumerate(points):
        if math.dist(point, points[ends[-1]]) >= _LEG_M:
            ends.append(index)
    return ends
