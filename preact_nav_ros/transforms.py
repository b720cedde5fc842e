"""Hears /tf and /tf_static.

/tf may carry a thousand messages a second, nearly all about wheels and arms. rclpy's executor would wake for each, and
build several objects for every transform. So they wait in the middleware's queue, and are read in batches, as bytes.
"""

import math
import struct
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from tf2_msgs.msg import TFMessage

from preact_nav_core.messages.links import SPACING_S, Sample
from preact_nav_core.messages.tree import TransformTree
from preact_nav_ros.clocks import NeverExecuted
from preact_nav_ros.topics import subscribe

_QUEUE = 400  # 4 kHz, between two messages of slow odometry
_MOVING = QoSProfile(depth=_QUEUE, reliability=ReliabilityPolicy.BEST_EFFORT)
_FIXED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)  # as tf2's listener
_START = 4  # CDR aligns from the end of its own header
_LAYOUTS = [tuple(struct.Struct(order + each) for each in ("I", "iII", "7d")) for order in "><"]


class TransformListener:
    def __init__(self, node: Any, tree: TransformTree) -> None:
        self._links, self._lock = tree.links, threading.Lock()
        # tf2 publishes on the global topics, and Nav2 remaps those into the robot's namespace.
        for topic in {node.resolve_topic_name(name) for name in ("/tf_static", "tf_static")}:
            subscribe(node, TFMessage, topic, tree.fixed.add, _FIXED)
        self._queues = [
            node.create_subscription(
                TFMessage, topic, lambda _: None, _MOVING, callback_group=NeverExecuted(), raw=True
            )
            for topic in {node.resolve_topic_name(name) for name in ("/tf", "tf")}
        ]

    def catch_up(self) -> None:
        """Take in what has arrived. Any thread may call it."""
        with self._lock:
            for queue in self._queues:
                for data in thinned(_waiting_in(queue)):
                    for parent, child, sample in transforms_in(data):
                        self._links.add(parent, child, sample)


def _waiting_in(queue: Any) -> list[bytes]:
    found: list[bytes] = []
    with suppress(InvalidHandle), queue.handle:  # a worker may outlive the node
        # A flood must not keep the caller here.
        while len(found) < _QUEUE and (taken := queue.handle.take_message(TFMessage, True)):
            found.append(taken[0])
    return found


def thinned(batch: Iterable[bytes]) -> Iterator[bytes]:
    """No closer in time than they would be kept, but with the newest of each kind.

    Messages of one size that begin with the same link are taken to hold the same links.
    """
    given_s: dict[tuple[int, str], float] = {}
    newest: dict[tuple[int, str], bytes] = {}
    for data in batch:
        for _, child, sample in islice(transforms_in(data), 1):
            kind = len(data), child
            newest[kind] = data
            if abs(sample.stamp_s - given_s.get(kind, -math.inf)) >= SPACING_S:
                given_s[kind] = sample.stamp_s
                yield newest.pop(kind)
    yield from newest.values()


def transforms_in(data: bytes) -> Iterator[tuple[str, str, Sample]]:
    """Parent, child and value of each transform of a TFMessage in CDR form."""
    count, head, numbers = _LAYOUTS[data[1] & 1]
    at = _START + count.size
    for _ in range(count.unpack_from(data, _START)[0]):
        seconds, nanoseconds, size = head.unpack_from(data, at)
        at += head.size
        parent = data[at : at + size - 1]
        at += size + -size % 4
        (size,) = count.unpack_from(data, at)
        at += count.size
        child = data[at : at + size - 1]
        at += size
        at += (_START - at) % 8
        sample = Sample(seconds + nanoseconds / 1e9, numbers.unpack_from(data, at))
        at += numbers.size
        yield parent.decode(errors="replace").lstrip("/"), child.decode(errors="replace").lstrip("/"), sample
