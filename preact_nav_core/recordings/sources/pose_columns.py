"""What people and their tools call the columns of a pose table."""

import re

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "ft": 0.3048}
TICKS_PER_S = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_UNITS = {
    **dict.fromkeys(("sec", "secs", "seconds"), "s"),
    **dict.fromkeys(("msec", "millis", "milliseconds"), "ms"),
    **dict.fromkeys(("usec", "micros", "microseconds"), "us"),
    "nanoseconds": "ns",
    **dict.fromkeys(("metres", "meters"), "m"),
    "radians": "rad",
    "degrees": "deg",
}
# Prefixes that exporters put before an axis or a name, and ours for them.
_EXPORTED = (
    (r"p_[a-z]{2}_[a-z]_(?=[xyz])", ""),  # EuRoC and TUM-VI: p_RS_R_x [m]
    (r"q_[a-z]{2}_(?=[xyzw])", "q"),
    (r"(\w+_)?(pose_position|transform_translation)_", ""),  # rostopic echo -p, PlotJuggler and bagpy
    (r"(\w+_)?(pose_orientation|transform_rotation)_", "q"),
    (r"(\w+_)?header_stamp$", "header_stamp"),
    (r"field_", ""),
)
_TIMES = ("t", "time", "stamp", "timestamp", "time_stamp")
_YAWS = ("yaw", "theta")
_AXES = {form.format(axis): axis for axis in "xyz" for form in ("{}", "t{}", "p{}", "pos_{}", "position_{}")}

NAMES = {
    **dict.fromkeys(("image", "img", "file", "filename", "file_name", "name", "image_name", "image_path"), "image"),
    **dict.fromkeys(_TIMES, "time"),
    **{f"{name}_{unit}": f"time_{unit}" for name in _TIMES for unit in TICKS_PER_S},
    "header_stamp": "header_stamp",
    **_AXES,
    **{f"{name}_{unit}": axis for name, axis in _AXES.items() for unit in METRES_PER_UNIT},
    **{form.format(axis): f"q{axis}" for axis in "xyzw" for form in ("q{}", "q_{}", "quat_{}", "orientation_{}")},
    **dict.fromkeys(_YAWS, "yaw"),
    **{f"{name}_{unit}": f"yaw_{unit}" for name in _YAWS for unit in ("rad", "deg")},
    "compass_deg": "compass_deg",
}


def respelled(key: str) -> str:
    """A column's name, in lower case with underscores, as `NAMES` would have it."""
    for pattern, ours in _EXPORTED:
        key = re.sub(f"^{pattern}", ours, key)
    name, _, unit = key.rpartition("_")
    return f"{name}_{_UNITS[unit]}" if name and unit in _UNITS else key
