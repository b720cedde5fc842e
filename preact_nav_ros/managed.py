"""What every node shares: its settings, the lifecycle, diagnostics and an orderly end."""

import queue
import signal
import threading
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from types import FrameType
from typing import Any, ClassVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from lifecycle_msgs.srv import ChangeState
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from rclpy.time import Time

from preact_nav_core.errors import PreactError
from preact_nav_ros.bond import Bond
from preact_nav_ros.clocks import NodeClocks
from preact_nav_ros.parameters import Arguments, declare_parameters
from preact_nav_ros.shadow import announce_shadow
from preact_nav_ros.topics import advertise

HEARTBEAT_S = 0.1
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
Health = tuple[bytes, str, Mapping[str, object]]  # level, message, values

_FINALIZED_S = 2.0  # Nav2's manager asks each node for its state after the shutdown, and stops at one that is gone


class ManagedNode(LifecycleNode):
    """All callbacks run on one thread, so anything slow goes through `in_background`."""

    arguments: ClassVar[Arguments] = {}
    # Settings that can be changed while this node runs, each with its constraint. The node checks and applies them.
    adjustable: ClassVar[Mapping[str, str]] = {}

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.clocks = NodeClocks(self)
        self.settings, self.given = declare_parameters(self, self.arguments, self.adjustable)
        announce_shadow(self, self.settings.shadow)
        self.active = False
        self.exit_status: int | None = None
        self.failure: BaseException | None = None
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._asked_for: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()
        self._diagnostics = advertise(self, DiagnosticArray, "/diagnostics")
        self.every(1.0, self._diagnose)
        self._bond = Bond(self)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(self._change_state, service.callback)

    def load(self) -> None:
        """On configure: load models and open files."""

    def unload(self) -> None:
        """On cleanup, and before the process ends."""

    def halt(self, reason: str) -> None:
        """On deactivate, and before the process ends: stop whatever is under way."""

    def health(self) -> Health:
        return OK, "active", {}

    def now_s(self) -> float:
        return self.clocks.now().ros_s

    def steady_s(self) -> float:
        """For timing the robot and its world."""
        return self.clocks.now().steady_s

    def nodes_s(self) -> float:
        """For timing other nodes."""
        return self.clocks.now().nodes_s

    def every(self, period_s: float, callback: Callable[[], None]) -> Any:
        """A timer that keeps going while a simulated clock stands still."""
        return self.create_timer(period_s, callback, clock=self._steady)

    def soon(self, callback: Callable[..., None], *arguments: object) -> None:
        """From another thread: run this on the node's own, after whatever was asked for earlier."""
        # Jazzy's executor runs its newest task first, so each task takes the oldest callback instead of its own.
        self._asked_for.put(partial(callback, *arguments))
        self.executor.create_task(lambda: self._asked_for.get_nowait()())

    def in_background(self, work: Callable[[], object]) -> Any:
        """A future for `work`, which runs on the node's one worker thread, after earlier jobs."""
        future = Future()

        def job() -> None:
            try:
                self.soon(self.resolve, future, work())
            except Exception as error:  # noqa: BLE001 - raised again where the future is awaited
                self.soon(future.set_exception, error)
                self.soon(self.executor.wake)

        self._jobs.put(job)
        return future

    def resolve(self, future: Any, result: object) -> None:
        future.set_result(result)
        self.executor.wake()  # or its coroutine would sleep until the next message

    def explain(self, error: Exception) -> str:
        """One line for the caller. A bug also leaves its traceback in the log."""
        if isinstance(error, PreactError):
            return str(error)
        self.get_logger().error("".join(traceback.format_exception(error)))
        return f"The {self.get_name()} node failed with {error!r}."

    def on_configure(self, state: Any) -> Any:
        try:
            self.load()
        except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001 - rclpy would swallow it
            self.failure = error
            if not self.settings.ros.autostart:
                self.get_logger().error(str(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> Any:
        self.active = True
        self._bond.form()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        self.active = False
        self.halt(f"The {self.get_name()} node was deactivated.")
        self._bond.end()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> Any:
        self.unload()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> Any:
        if self.settings.ros.autostart or self.active:
            self._leave()
        else:
            self.every(_FINALIZED_S, self._leave)
        return TransitionCallbackReturn.SUCCESS

    def _change_state(self, change: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
        """rclpy dies of a transition that its state lacks. Nav2's manager asks for those of a node that restarted."""
        try:
            return change(request, response)
        except rclpy_implementation.RCLError:
            advice = " Under a lifecycle manager, set ros.autostart=false." if self.settings.ros.autostart else ""
            self.get_logger().warning(f"Transition {request.transition.id} is not possible in this state.{advice}")
            return ChangeState.Response(success=False)

    def _leave(self) -> None:
        self.exit_status = self.exit_status or 0

    def _work(self) -> None:
        while True:
            self._jobs.get()()

    def _diagnose(self) -> None:
        level, message, values = self.health() if self.active else (WARN, "not active", {})
        pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        name = self.get_fully_qualified_name()
        report = DiagnosticArray(
            status=[DiagnosticStatus(level=level, name=name, message=message, hardware_id="preact_nav", values=pairs)]
        )
        report.header.stamp = Time(seconds=self.now_s()).to_msg()
        self._diagnostics.publish(report)


def run(kind: Callable[[], ManagedNode]) -> int:
    # rclpy's own handlers close the context before a last zero could be sent.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    executor, node = SingleThreadedExecutor(), None
    try:
        node = kind()
        executor.add_node(node)
        if node.settings.ros.autostart:
            node.trigger_configure()
            if node.failure:
                raise node.failure
            node.trigger_activate()
        _spin(node, executor)
    finally:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)  # `ros2 launch` may send a second one
        if node:
            node.active = False
            node.halt(f"The {node.get_name()} node was shut down.")
            node.unload()
            for waitable in list(node.waitables):
                waitable.destroy()
            node.clocks.close()
            node.destroy_node()
        executor.shutdown()
        rclpy.shutdown()
    return node.exit_status or 0


def _spin(node: ManagedNode, executor: Any) -> None:
    def leave(number: int, frame: FrameType | None) -> None:
        node.exit_status = node.exit_status or 0

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)
    while node.exit_status is None:
        executor.spin_once()


def linger(node: ManagedNode, seconds: float) -> None:
    """Handle callbacks a little longer, so that last messages get in and out. Not from inside a callback."""
    over = threading.Event()
    timer = node.every(seconds, over.set)
    while not over.is_set():
        node.executor.spin_once()
    node.destroy_timer(timer)
