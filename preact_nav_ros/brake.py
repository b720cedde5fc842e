"""Sends the zero that a follower cannot send once it is killed or hangs, whoever's path it drove.

Where Nav2 drives, it cancels the follower's goal instead, and leaves `cmd_vel` alone.
"""

import math
import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from std_msgs.msg import Bool, String

from preact_nav_core.control.follower import PAUSED, PERIOD_S
from preact_nav_ros import convert
from preact_nav_ros.managed import HEARTBEAT_S, ManagedNode, linger
from preact_nav_ros.nav2_cancel import Canceller
from preact_nav_ros.peer import Peer
from preact_nav_ros.topics import STATE, advertise, subscribe

_MISSED_S = 2.5 * HEARTBEAT_S  # two statuses in a row did not come
_RESTART_S = 0.5  # less than any node takes to start
_DISCOVERY_S = 2.0
LAST_WORDS_S = 3 * HEARTBEAT_S


class Brake:
    """Call `hear` with each of the follower's statuses."""

    def __init__(self, node: ManagedNode, base_frame: Callable[[], str]) -> None:
        settings, self._node, self._base_frame = node.settings, node, base_frame
        kind = TwistStamped if settings.enable_stamped_cmd_vel else Twist
        uses_nav2 = settings.follower.controller == "nav2"
        self._velocity_kind = None if settings.shadow or settings.ros.offline else kind
        self._cmd_vel = advertise(node, kind, "cmd_vel") if self._velocity_kind and not uses_nav2 else None
        self._cancellers: dict[str, Canceller] = {}
        self._started_s = node.nodes_s()
        self.follower_shadow = Peer(node, Bool, "follower/shadow", STATE)
        self._ready = advertise(node, Bool, "brake/ready", STATE)
        self._commanding, self._heard_s = False, -math.inf
        self._timer = node.every(PERIOD_S, self._watch)
        self._timer.cancel()
        if uses_nav2 and not settings.ros.offline:
            self._watch_nav2(node.resolve_topic_name(settings.follower.nav2_action))
        subscribe(node, String, "follower/nav2", self._on_controller, STATE)

    @property
    def may_be_rolling(self) -> bool:
        """Whether the follower's last word, not long ago, was that the wheels are its own, or Nav2 has its goal."""
        if any(each.goals for each in self._cancellers.values()):
            return True
        limits = self._node.settings.watchdog
        return self._commanding and self._quiet_s < limits.node_timeout_s + limits.give_up_s

    def hear(self, status: Any) -> None:
        if self._heard_s == -math.inf:
            self._ready.publish(Bool(data=True))  # discovery can take seconds, and the follower waits for it
        busy = status.has_path or (status.episode and status.state != "aborted")
        commanding = bool(busy and status.cause != PAUSED.cause)
        if not commanding:
            self._zero_after(_RESTART_S)  # a follower that was restarted within the timeout knows of no motion
        self._commanding, self._heard_s = commanding, self._node.nodes_s()
        if commanding and self._timer.is_canceled():
            self._timer.reset()

    def before_exit(self) -> None:
        """`ros2 launch` ends this node the moment that the follower dies, too soon for the timeout."""
        if self.may_be_rolling:
            linger(self._node, LAST_WORDS_S)
            self._zero_after(_MISSED_S)
            self._cancel_after(_MISSED_S)
            time.sleep(PERIOD_S)  # the process must not take the zero with it

    @property
    def _quiet_s(self) -> float:
        return self._node.nodes_s() - self._heard_s

    def _watch(self) -> None:
        self._zero_after(self._node.settings.watchdog.node_timeout_s)
        self._cancel_after(self._node.settings.watchdog.node_timeout_s)
        if not (self.may_be_rolling or self._cancellers):
            self._timer.cancel()

    def _on_controller(self, action: Any) -> None:
        """The follower's word counts, as another computer may have other settings."""
        if action.data:
            self._watch_nav2(action.data)
        if action.data and self._cmd_vel:
            self._node.destroy_publisher(self._cmd_vel)
            self._cmd_vel = None
        elif not action.data and self._velocity_kind and not self._cmd_vel:
            self._cmd_vel = advertise(self._node, self._velocity_kind, "cmd_vel")

    def _watch_nav2(self, action: str) -> None:
        if action not in self._cancellers:
            self._cancellers[action] = Canceller(self._node, action)
            self._timer.reset()

    def _cancel_after(self, quiet_s: float) -> None:
        # This node may have just restarted, and have discovered Nav2 before the follower.
        is_starting = self._heard_s == -math.inf and self._node.nodes_s() - self._started_s < _DISCOVERY_S
        if self._quiet_s <= quiet_s or is_starting:
            return
        for canceller in self._cancellers.values():
            if canceller.goals:
                canceller.cancel()
                self._node.get_logger().warning(
                    "The follower went silent, so its goal in Nav2 was cancelled.", throttle_duration_sec=30
                )

    def _zero_after(self, quiet_s: float) -> None:
        if self._cmd_vel and self.may_be_rolling and self._quiet_s > quiet_s and not self.follower_shadow.last.data:
            stamped = self._node.settings.enable_stamped_cmd_vel
            head = convert.header(self._node.now_s(), self._base_frame()) if stamped else None
            self._cmd_vel.publish(convert.velocity_to(0.0, 0.0, head))
            self._node.get_logger().warning("The follower went silent, so zero was sent.", throttle_duration_sec=30)
