"""Stops the robot for a dead follower, on a computer where no harness runs to do so."""

from preact_nav.msg import FollowerStatus

from preact_nav_ros.brake import Brake
from preact_nav_ros.managed import ManagedNode
from preact_nav_ros.topics import STATE, subscribe


class BrakeNode(ManagedNode):
    """It acts in every lifecycle state, as a manager may not know of it."""

    def __init__(self) -> None:
        super().__init__("brake")
        self._brake = Brake(self, lambda: "base_link")
        subscribe(self, FollowerStatus, "follower/status", self._brake.hear, STATE)

    def halt(self, reason: str) -> None:
        if self.exit_status is not None:
            self._brake.before_exit()
