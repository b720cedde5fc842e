"""Reads an image from its raw topic or from the compressed one below it, as image_transport names them."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from sensor_msgs.msg import CompressedImage, Image

from preact_nav_ros.topics import SENSOR, subscribe

SUFFIXES = {"camera": "/compressed", "depth": "/compressedDepth"}
_LOOK_PERIOD_S = 0.5
_PATIENT_LOOKS = 6  # a driver's topics are not all discovered at once


def compressed_topic(node: Any, topic: str, suffix: str) -> str:
    """It moves with the raw topic, unless it is remapped itself: usb_cam and Clearpath put it elsewhere."""
    own: str = node.resolve_topic_name(topic + suffix)
    if own != node.resolve_topic_name(topic + suffix, only_expand=True):
        return own
    return str(node.resolve_topic_name(node.resolve_topic_name(topic) + suffix))


class ImageReader:
    """Listens to the second choice only while the first is silent: each listener costs the driver or the link.

    `on_image` gets the type and the message in CDR form.
    """

    def __init__(
        self,
        node: Any,
        topic: str,
        suffix: str,
        transport: Literal["auto", "raw", "compressed"],
        on_image: Callable[[Any, bytes], None],
    ) -> None:
        self._node, self._on_image = node, on_image
        self.topic: str = node.resolve_topic_name(topic)
        self._topics = {Image: topic, CompressedImage: compressed_topic(node, topic, suffix)}
        self._first = CompressedImage if transport == "compressed" else Image
        self._second: Any = None  # its subscription
        self._heard_first, self._looks = False, 0
        self._listen(self._first)
        if transport == "auto":
            self._try_compressed()
            node.create_timer(_LOOK_PERIOD_S, self._try_compressed)
        elif transport == "compressed" and suffix == SUFFIXES["depth"]:
            node.create_timer(_LOOK_PERIOD_S, self._try_raw)

    def _listen(self, kind: Any) -> Any:
        callback = partial(self._hear, kind)
        return subscribe(self._node, kind, self._topics[kind], callback, SENSOR, raw=True, overridable=True)

    def _hear(self, kind: Any, data: bytes) -> None:
        if kind is self._first:
            self._heard_first = True
            if self._second:
                self._node.destroy_subscription(self._second)
                self._second = None
        self._on_image(kind, data)

    def _try_compressed(self) -> None:
        if not (self._heard_first or self._second):
            self._second = self._listen(CompressedImage)
        self._heard_first = False

    def _try_raw(self) -> None:
        """Many drivers compress only colour. Going on without depth would be worse than loading the link."""
        compressed = self._topics[CompressedImage]
        is_raw_only = self._node.count_publishers(self.topic) and not self._node.count_publishers(compressed)
        self._looks = self._looks + 1 if is_raw_only else 0
        if self._looks >= _PATIENT_LOOKS and not self._second:
            self._second = self._listen(Image)
            self._node.get_logger().warning(
                f"Nothing publishes {compressed}, so depth is read raw, which can fill a wireless link. "
                "Install compressed_depth_image_transport beside the camera's driver."
            )
