"""The heartbeat that Nav2's lifecycle manager expects from each node that it has activated.

bondpy beats from a thread of its own, which would hide a node that hangs, and it gives up when the manager is late.
Nav2's own nodes never give up on the manager, so this side only has to speak.
"""

import uuid
from typing import Any

from preact_nav_ros.topics import advertise

_PERIOD_S = 0.25  # the manager waits for half of its bond_timeout, 2 s by default, for the first
_TIMEOUT_S = 4.0


class Bond:
    """It does nothing in a node that starts itself, or where the package `bond`, which comes with Nav2, is missing."""

    def __init__(self, node: Any) -> None:
        self._node, self._instance = node, ""
        self._publisher: Any = None
        if node.settings.ros.autostart:
            return
        try:
            from bond.msg import Status
        except ImportError:
            node.get_logger().info("The package bond is missing, so Nav2's lifecycle manager needs bond_timeout: 0.0.")
            return
        self._kind = Status
        self._publisher = advertise(node, Status, "bond")
        node.every(_PERIOD_S, self._beat)

    def form(self) -> None:
        if self._publisher:
            self._instance = str(uuid.uuid4())
            self._beat()

    def end(self) -> None:
        self._beat(active=False)
        self._instance = ""

    def _beat(self, *, active: bool = True) -> None:
        if not self._instance:
            return
        status = self._kind(id=self._node.get_name(), instance_id=self._instance, active=active)
        status.header.stamp = self._node.get_clock().now().to_msg()
        status.heartbeat_period, status.heartbeat_timeout = _PERIOD_S, _TIMEOUT_S
        self._publisher.publish(status)
