"""What another node last said, and how long ago."""

import math
from collections.abc import Callable
from typing import Any

from preact_nav_ros.managed import ManagedNode
from preact_nav_ros.topics import LATEST, subscribe


class Peer:
    def __init__(self, node: ManagedNode, kind: Any, topic: str, qos: Any = LATEST) -> None:
        self._node, self.last, self._heard_s = node, kind(), -math.inf
        self.on_message: Callable[[Any], None] = lambda _: None
        subscribe(node, kind, topic, self._hear, qos)

    @property
    def quiet_s(self) -> float:
        return self._node.nodes_s() - self._heard_s

    def _hear(self, message: Any) -> None:
        self.last, self._heard_s = message, self._node.nodes_s()
        self.on_message(message)
