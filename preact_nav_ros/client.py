"""Start, watch, pause and cancel a goal from Python.

with Navigator() as robot:
    robot.wait_until_ready()
    robot.start("the red door")
    while (result := robot.result(timeout_s=1.0)) is None:
        print(robot.feedback.summary)
"""

import math
import os
import time
from collections.abc import Callable
from typing import Any

import rclpy
from preact_nav.action import NavigateToGoal
from preact_nav.msg import Heartbeat
from preact_nav.srv import NameSpot
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Image
from preact_nav_core.geometry.geodesy import WGS84
from preact_nav_ros import convert
from preact_nav_ros.topics import LATEST, OWN_ODOMETRY, checked_namespace, subscribe

_SPIN_S = 0.1
_HARNESS_SILENT_S = 8.0
_ASK_AGAIN_S = 1.0


def goal_request(text: str, position_m: tuple[float, float] | None, frame: str, image: Image | None) -> Any:
    request = NavigateToGoal.Goal(text=text)
    if position_m is not None:
        request.position.header.frame_id = frame or OWN_ODOMETRY
        request.position.point = convert.point_to(position_m)
    if image is not None:
        request.image = convert.image_to(image)
    return request


class Navigator:
    """It has a ROS context of its own, so it works with or without `rclpy.init`. Leaving `with` cancels the goal."""

    def __init__(self, namespace: str = "") -> None:
        namespace, self._context = checked_namespace(namespace), rclpy.Context()
        # With rclpy's signal handlers, Ctrl-C would close the context before the goal could be cancelled.
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node(f"navigator_{os.getpid()}", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        self._client = ActionClient(self._node, NavigateToGoal, "navigate_to_goal")
        self._services = {name: self._node.create_client(Trigger, f"follower/{name}") for name in ("pause", "resume")}
        self._name_spot = self._node.create_client(NameSpot, "name_spot")
        self._forget_spot = self._node.create_client(NameSpot, "forget_spot")
        subscribe(self._node, Heartbeat, "harness/heartbeat", self._on_heartbeat, LATEST)
        self._heartbeat = Heartbeat(reason="No harness node was heard. Start one with `preact-nav up robot`.")
        self._heard_s = self._pursued_s = -math.inf
        self._accepted: Any = None
        self._result: Any = None
        self.feedback = NavigateToGoal.Feedback()

    def __enter__(self) -> "Navigator":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait_until_ready(self, timeout_s: float = 120.0) -> None:
        self._spin(lambda: False, _SPIN_S)  # a heartbeat that has been queued may be out of date
        self._heard_s = -math.inf

        def ready() -> bool:
            return self._heard_s > 0 and self._heartbeat.ready and self._client.server_is_ready()

        if not self._spin(ready, timeout_s):
            raise PreactError(f"The graph was not ready within {timeout_s:g} s. {self._heartbeat.reason}")

    def start(
        self,
        text: str = "",
        position_m: tuple[float, float] | None = None,
        frame: str = "",
        image: Image | None = None,
        *,
        lat_lon_deg: tuple[float, float] | None = None,
    ) -> None:
        """Send a goal, in place of any other. An image is RGB.

        A position is (x, y) in the odometry's frame, whatever its name, unless `frame` names another, such as "map".
        `lat_lon_deg` gives it by latitude and longitude instead.
        """
        if lat_lon_deg is not None:
            if position_m is not None or frame:
                raise PreactError("The goal has two positions. Give lat_lon_deg without position_m and frame.")
            position_m, frame = (lat_lon_deg[1], lat_lon_deg[0]), WGS84
        self.feedback, self._result = NavigateToGoal.Feedback(), None
        self._accepted = self._client.send_goal_async(goal_request(text, position_m, frame, image), self._on_feedback)
        self._await_acceptance()
        self._pursued_s = time.monotonic()

    def result(self, timeout_s: float = math.inf) -> Any | None:
        """The action's result, or None while the goal goes on. `outcome` is "stopped" on arrival."""
        if self._result is None:
            raise PreactError("No goal has been started. Call start() first.")
        started_s = time.monotonic()
        self._spin(lambda: self._result.done() or self._is_silent(started_s), timeout_s)
        if self._result.done():
            return self._result.result().result
        if self._is_silent(started_s):
            self._accepted = None
            raise PreactError("The harness went silent: it died, hangs or was restarted. The follower stops the robot.")
        return None

    def cancel(self) -> None:
        """Returns once the goal has ended."""
        if self._accepted is None or (self._result and self._result.done()):
            return
        self._await_acceptance()
        self._accepted.result().cancel_goal_async()
        if not self._spin(self._result.done, _HARNESS_SILENT_S):
            self._accepted = None
            raise PreactError("The harness did not confirm the cancellation. Use the e-stop if the robot moves.")

    def pause(self, timeout_s: float = 10.0) -> str:
        """Hold the robot until `resume`, whoever sent its goal. Returns the follower's answer, once it has braked."""
        return self._ask_follower("pause", timeout_s, " Use the e-stop if the robot moves.")

    def resume(self, timeout_s: float = 10.0) -> str:
        """Go on after a pause. Returns the follower's answer, which names whatever else holds the robot."""
        return self._ask_follower("resume", timeout_s)

    def name_spot(self, name: str, timeout_s: float = 10.0) -> str:
        """Name the spot where the robot stands, so that `start(name)` leads back to it. Returns the answer."""
        return self._ask_harness(self._name_spot, name, timeout_s)

    def forget_spot(self, name: str, timeout_s: float = 10.0) -> str:
        """Forget a named spot, and remove it from the saved ones. Returns the answer."""
        return self._ask_harness(self._forget_spot, name, timeout_s)

    def close(self) -> None:
        try:
            self.cancel()
        finally:
            self._executor.shutdown()
            self._client.destroy()
            self._node.destroy_node()
            self._context.try_shutdown()

    def _ask_harness(self, service: Any, name: str, timeout_s: float) -> str:
        answer = self._ask("harness", service, NameSpot.Request(name=name), timeout_s)
        if not answer.success:
            raise PreactError(answer.message)
        return str(answer.message)

    def _ask_follower(self, name: str, timeout_s: float, advice: str = "") -> str:
        return str(self._ask("follower", self._services[name], Trigger.Request(), timeout_s, advice).message)

    def _ask(self, node: str, service: Any, request: Any, timeout_s: float, advice: str = "") -> Any:
        until_s = time.monotonic() + timeout_s
        # An answer is lost if the node has not yet discovered this client. Asking twice does no harm.
        while self._spin(service.service_is_ready, max(until_s - time.monotonic(), 0.0)):
            answer = service.call_async(request)
            if self._spin(answer.done, _ASK_AGAIN_S):
                return answer.result()
            service.remove_pending_request(answer)
            if time.monotonic() > until_s:
                break
        raise PreactError(
            f"No {node} answered on {self._node.resolve_service_name(service.srv_name)} within {timeout_s:g} s. "
            f"Check the namespace, and that `preact-nav up robot` runs.{advice}"
        )

    def _await_acceptance(self) -> None:
        if not self._spin(self._accepted.done, _HARNESS_SILENT_S):
            self._accepted = None
            raise PreactError("The harness did not answer. Call wait_until_ready() before start().")
        self._result = self._result or self._accepted.result().get_result_async()

    def _is_silent(self, since_s: float) -> bool:
        """Heartbeats that queued up while nobody was spinning are read first."""
        now_s = time.monotonic()
        return now_s - self._pursued_s > _HARNESS_SILENT_S and now_s - since_s > _SPIN_S

    def _spin(self, done: Callable[[], bool], timeout_s: float) -> bool:
        until_s = time.monotonic() + timeout_s
        while not done():
            self._executor.spin_once(timeout_sec=min(_SPIN_S, timeout_s))
            if time.monotonic() > until_s:
                break
        return done()

    def _on_heartbeat(self, heartbeat: Any) -> None:
        self._heartbeat, self._heard_s = heartbeat, time.monotonic()
        # A harness that was restarted beats on, but has forgotten the goal and will never send its result.
        if heartbeat.episode and self.feedback.episode in ("", heartbeat.episode):
            self._pursued_s = self._heard_s

    def _on_feedback(self, message: Any) -> None:
        self.feedback = message.feedback
