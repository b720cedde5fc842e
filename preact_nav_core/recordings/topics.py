"""Finds a bag's camera, poses and range sensors by their types. The user chooses only when there are several."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from preact_nav_core.errors import PreactError
from preact_nav_core.messages.images import is_depth, is_video
from preact_nav_core.recordings.streams import IMAGES, ODOMETRY, POSES, SCANS, Stream, Streams
from preact_nav_core.settings.replay import ReplaySettings

_TRANSPORTS = ("/compressed", "/compressedDepth", "/ffmpeg", "/foxglove", "/theora", "/h264")
_DRAWN = "/views/"  # overlays in the bag of a run
# The messages of Foxglove and of the ffmpeg, Theora and H.264 image transports.
_VIDEO_TYPE = re.compile(r"CompressedVideo$|FFMPEGPacket$|(theora|h26[45]).*Packet$", re.IGNORECASE)


class PoseSource(NamedTuple):
    stream: Stream
    frame: str  # the odometry frame
    base: str
    is_transform: bool = False


def camera_stream(streams: Streams, settings: ReplaySettings) -> Stream:
    options = _images(streams, settings.camera_topic, depth=False)
    wanted, videos = settings.camera_topic.strip("/"), _videos(streams)
    for name, kind in videos.items():
        if name.strip("/") == wanted or (not options and wanted not in (each.strip("/") for each in videos)):
            raise PreactError(
                f"{name} is video ({kind}), which cannot be read frame by frame. Record the camera's raw or JPEG "
                "topic, or play the bag through a decoder, such as image_transport's republish, and record that."
            )
        if not wanted and _base_name(name) not in options:
            streams.bag.warnings.append(f"{name} is left out: it is video ({kind}).")
    if not options:
        raise PreactError(
            f"{streams.bag.path} has no colour camera. Record a sensor_msgs/Image or CompressedImage topic; "
            "`preact-nav inspect` lists what the bag holds."
        )
    return options[_chosen(options, "camera_topic", settings.camera_topic)]


def depth_stream(streams: Streams, settings: ReplaySettings) -> Stream | None:
    return optional(_images(streams, settings.depth_topic, depth=True), "depth_topic", settings.depth_topic)


def scan_stream(streams: Streams, settings: ReplaySettings) -> Stream | None:
    return optional(streams.of_type(SCANS), "scan_topic", settings.scan_topic)


def pose_source(streams: Streams, settings: ReplaySettings) -> PoseSource:
    """Odometry if there is some, else a pose topic, else /tf."""
    wanted = settings.pose_topic
    odometry, poses = streams.of_type(ODOMETRY), streams.of_type(POSES)
    # RViz's goal and start buttons publish poses too.
    tracked = {name: each for name, each in poses.items() if "goal" not in name and "initialpose" not in name}
    options = odometry | poses if wanted else odometry or tracked
    if options and ":" not in wanted and wanted.strip("/") != "tf":
        stream = options[_chosen(options, "pose_topic", wanted)]
        base = getattr(stream.sample, "child_frame_id", "") or "base_link"
        return PoseSource(stream, stream.sample.header.frame_id.lstrip("/"), base.lstrip("/"))

    edges = {f"{parent}:{child}": (parent, child) for parent, child in streams.moving_transforms}
    if ":" not in wanted:
        # map to odom holds only corrections (REP 105), and a wheel's joint hangs from the base.
        from_odometry = {name: edge for name, edge in edges.items() if "odom" in edge[0]}
        from_world = {name: edge for name, edge in edges.items() if edge[0].endswith(("map", "world"))}
        edges, wanted = from_odometry or from_world, ""
    if not edges:
        raise PreactError(
            f"{streams.bag.path} has no poses. Record nav_msgs/Odometry or geometry_msgs/PoseStamped, "
            "or name a transform on /tf, as in --set replay.pose_topic=odom:base_link."
        )
    edge = edges[_chosen(edges, "pose_topic", wanted)]
    return PoseSource(streams.moving_transforms[edge], *edge, is_transform=True)


def calibration_of(streams: Streams, image: Stream) -> Any | None:
    """The CameraInfo that shares the image's frame or sits beside it; or the only one, if there is one camera."""
    name, frame = _base_name(image.topic.name), image.sample.header.frame_id
    beside = f"{name.rpartition('/')[0]}/camera_info"
    infos = streams.calibrations
    fitting = [topic for topic, info in infos.items() if topic == beside or (frame and info.header.frame_id == frame)]
    if not fitting and len({_base_name(each) for each in _stills(streams)}) == len(infos) == 1:
        fitting = list(infos)
    return infos[beside if beside in fitting else fitting[0]] if fitting else None


def _images(streams: Streams, wanted: str, *, depth: bool) -> dict[str, Stream]:
    """A topic and its compressed twin are one camera: the fuller is taken."""
    cameras: dict[str, Stream] = {}
    for name, stream in sorted(_stills(streams).items(), key=lambda item: len(item[1])):
        if name.strip("/") == wanted.strip("/"):
            return {name: stream}
        if name.startswith(_DRAWN):
            continue
        # Some drivers call 16-bit depth mono16, and some publishers give a compressed image no encoding.
        form = _format_of(stream.sample)
        if depth == (is_depth(stream.sample) or ("depth" in name.lower() and form.startswith(("mono16", "png")))):
            cameras[_base_name(name)] = stream
    return cameras


def _stills(streams: Streams) -> dict[str, Stream]:
    return {name: stream for name, stream in streams.of_type(IMAGES).items() if not is_video(stream.sample)}


def _videos(streams: Streams) -> dict[str, str]:
    """Each video topic's type or format."""
    videos = {topic.name: topic.type for topic in streams.bag.topics if _VIDEO_TYPE.search(topic.type)}
    for name, stream in streams.of_type(IMAGES).items():
        if is_video(stream.sample):
            videos[name] = f"in the format '{_format_of(stream.sample)}'"
    return videos


def _format_of(image: Any) -> str:
    return str(getattr(image, "encoding", None) or getattr(image, "format", ""))


def _base_name(topic: str) -> str:
    return topic.rpartition("/")[0] if topic.endswith(_TRANSPORTS) else topic


def optional(options: Mapping[str, Stream], key: str, wanted: str) -> Stream | None:
    """The one topic that the setting `replay.KEY` allows, if any."""
    return options[_chosen(options, key, wanted)] if allowed(options, key, wanted) else None


def allowed(options: Mapping[str, Stream], key: str, wanted: str) -> list[Stream]:
    """All of them if the setting is empty."""
    if not wanted:
        return [options[name] for name in sorted(options)]
    return [] if wanted.lower() == "none" else [options[_chosen(options, key, wanted)]]


def _chosen(options: Mapping[str, object], key: str, wanted: str) -> str:
    found = [name for name in options if not wanted or name.strip("/") == wanted.strip("/")]
    if len(found) == 1:
        return found[0]
    fault = f"no such topic as '{wanted}'" if wanted else "several topics"
    raise PreactError(
        f"The bag has {fault} for replay.{key}. "
        f"Choose with --set replay.{key}=NAME among: {', '.join(sorted(options)) or 'none'}."
    )
