"""Decisions as standard ROS messages, made without ROS: the same bytes go to run.mcap, Foxglove and ROS topics."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np
import PIL.Image
from PIL import ImageDraw

from preact_nav_core.geometry import Image, Pose
from preact_nav_core.geometry.free_space import CELL_M, Cell, FreeSpace
from preact_nav_core.pictures import shrink
from preact_nav_core.recordings import fields
from preact_nav_core.recordings.cdr import Encoder
from preact_nav_core.recordings.fields import Fields
from preact_nav_core.report.endings import ending_of
from preact_nav_core.report.markers import markers
from preact_nav_core.report.overlay import blank, camera_overlay, predicted_frames
from preact_nav_core.report.sketch import font
from preact_nav_core.report.story import COLOURS, headline, instruction_text, subgoal_text
from preact_nav_core.runs.folder import decision_key
from preact_nav_core.runs.snapshots import DecisionSnapshot, EpisodeSnapshot

# RViz shows only raw images without a plugin, so these are kept small.
VIEW_TOPICS = {
    "views/camera": "sensor_msgs/msg/Image",
    "views/predicted": "sensor_msgs/msg/Image",
    "views/markers": "visualization_msgs/msg/MarkerArray",
    "views/free_space": "nav_msgs/msg/OccupancyGrid",
    "views/costmap": "nav_msgs/msg/OccupancyGrid",
    "views/instruction": "std_msgs/msg/String",
    "views/trail": "nav_msgs/msg/Path",
    "views/subgoal": "std_msgs/msg/String",
    "views/status": "std_msgs/msg/String",
}
# A robot publishes its own, so these are only for the bag and the websocket.
SENSOR_TOPICS = {
    "camera/image_raw/compressed": "sensor_msgs/msg/CompressedImage",
    "camera/camera_info": "sensor_msgs/msg/CameraInfo",
    "odom": "nav_msgs/msg/Odometry",
    "tf": "tf2_msgs/msg/TFMessage",
    "tf_static": "tf2_msgs/msg/TFMessage",
}
TOPICS = VIEW_TOPICS | SENSOR_TOPICS

_BASE_FRAME, _CAMERA_FRAME = "base_link", "camera_optical_frame"
_CAMERA_PX, _STRIP_PX = 480, 800
_TRAIL_POSES = 500
_OCCUPANCY = {Cell.UNKNOWN: -1, Cell.FREE: 0, Cell.BLOCKED: 100, Cell.DROP: 70, Cell.ASSUMED: 20, Cell.NO_RETURN: 85}


class ViewMessage(NamedTuple):
    topic: str  # relative, a key of TOPICS
    stamp_s: float
    data: bytes  # CDR


class Views:
    def __init__(self) -> None:
        self._encoder = Encoder()
        self._last: DecisionSnapshot | None = None
        self._trail: deque[Fields] = deque(maxlen=_TRAIL_POSES)
        self._story, self._standing = "Waiting for a goal", ""
        self._stamp_s = self._shift_s = 0.0

    @property
    def has_clock(self) -> bool:
        return self._last is not None

    def decision(self, decision: DecisionSnapshot) -> list[ViewMessage]:
        """The messages of VIEW_TOPICS."""
        line = decision.line
        if self._last and decision_key(self._last.line) != decision_key(line):
            self._trail.clear()
        # Each simulated or replayed episode restarts its clock, and viewers discard what goes back in time.
        if self._last and line["stamp_s"] < self._last.line["stamp_s"]:
            self._shift_s = self._stamp_s + 1.0 - line["stamp_s"]
        self._last, self._stamp_s = decision, line["stamp_s"] + self._shift_s
        self._story = headline(line)
        header, camera = self._header(decision), fields.header(self._stamp_s, _CAMERA_FRAME)
        self._trail.append({"header": header, "pose": fields.pose(decision.pose)})
        predicted = predicted_frames(decision)
        views = {
            "views/camera": _image(camera, camera_overlay(decision, _CAMERA_PX)),
            "views/predicted": _image(camera, shrink(np.hstack(predicted), _STRIP_PX) if predicted else _no_preview()),
            "views/trail": {"header": header, "poses": list(self._trail)},
            "views/instruction": {"data": instruction_text(line)},
            "views/subgoal": {"data": subgoal_text(line)},
        }
        if free_space := decision.free_space:
            views["views/free_space"] = _grid(header, free_space)
            views["views/costmap"] = _grid(header, decision.costmap or free_space)
        return self._encoded(views) + self.status(self._standing)

    def sensors(self, decision: DecisionSnapshot) -> list[ViewMessage]:
        """The messages of SENSOR_TOPICS, for the decision that was just drawn."""
        stamp_s, camera, pose = self._stamp_s, decision.camera, decision.pose
        odom = self._header(decision)["frame_id"]
        mount = fields.transform(stamp_s, _BASE_FRAME, _CAMERA_FRAME, camera.mount.transform(optical=True))
        sensors = {
            "tf_static": {"transforms": [mount]},
            "tf": {"transforms": [fields.transform(stamp_s, odom, _BASE_FRAME, pose)]},
            "odom": fields.odometry(stamp_s, pose, odom, _BASE_FRAME),
            "camera/camera_info": fields.camera_info(stamp_s, _CAMERA_FRAME, camera),
        }
        if view := decision.images.get("view.jpg"):
            sensors["camera/image_raw/compressed"] = fields.compressed_image(stamp_s, _CAMERA_FRAME, view)
        return self._encoded(sensors)

    def status(self, why_standing: str) -> list[ViewMessage]:
        """Shown in place of the decision's own story, until it is called with ""."""
        self._standing = why_standing
        text = why_standing or self._story
        views: dict[str, Fields] = {"views/status": {"data": text}}
        if self._last:
            views["views/markers"] = {"markers": markers(self._last, text, self._header(self._last))}
        return self._encoded(views)

    def episode(self, episode: EpisodeSnapshot) -> list[ViewMessage]:
        self._story = str(ending_of(episode.line))
        return self.status(self._standing)

    def _header(self, decision: DecisionSnapshot) -> Fields:
        return fields.header(self._stamp_s, decision.line.get("odom_frame") or "odom")

    def _encoded(self, views: dict[str, Fields]) -> list[ViewMessage]:
        return [
            ViewMessage(name, self._stamp_s, self._encoder.encode(TOPICS[name], each)) for name, each in views.items()
        ]


def _image(header: Fields, rgb: Image) -> Fields:
    height, width = rgb.shape[:2]
    return {"header": header, "height": height, "width": width, "encoding": "rgb8", "step": 3 * width, "data": rgb}


def _no_preview() -> Image:
    """An empty picture would look like a broken panel."""
    picture = PIL.Image.fromarray(blank(480, 72))
    ImageDraw.Draw(picture).text((240, 36), "No preview for this decision", COLOURS["plain"], font(15), "mm")
    return np.asarray(picture)


def _grid(header: Fields, free_space: FreeSpace) -> Fields:
    """An occupancy grid starts at a corner, and its x axis runs along a row: to the robot's right."""
    x_m, y_m = free_space.pose.to_world([-free_space.reach_m - CELL_M / 2] * 2)
    origin = fields.pose(Pose(x_m, y_m, free_space.pose.yaw_at(math.pi / 2)))
    info = {"resolution": CELL_M, "width": free_space.size, "height": free_space.size, "origin": origin}
    occupancy = np.array([_OCCUPANCY[cell] for cell in sorted(_OCCUPANCY)], np.int8)
    return {"header": header, "info": info, "data": occupancy[free_space.cells]}
