"""The real nodes as processes, a stand-in robot and a client: what the ROS tests and benchmarks share."""

import itertools
import math
import os
import re
import signal
import threading
import time
from collections import deque
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import rclpy
from preact_nav.msg import Decision, FollowerStatus
from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from small_models import small_models
from stand_in_robot import StandInRobot, Switches

from preact_nav_core.errors import PreactError
from preact_nav_core.settings import load_settings
from preact_nav_ros import graphs
from preact_nav_ros.client import Navigator
from preact_nav_ros.processes import Graph, private_network
from preact_nav_ros.topics import HISTORY, STATE, ros_arguments

PLAIN = ("policy.name=straight", "harness.mode=off", "guard.range_source=scan")
PATIENCE_S = 90
MOVING_MPS = 0.1  # under the crawl over ground that has never been seen
_numbers = itertools.count()


@contextmanager
def on_private_network():
    """For this process and its children. Children can import the tests' scripted parts."""
    with private_network() as environment:
        paths = filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")])
        with mock.patch.dict(os.environ, environment | {"PYTHONPATH": os.pathsep.join(paths)}):
            yield


def until(condition, what="", timeout_s=PATIENCE_S):
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"Timed out. {what() if callable(what) else what}"
        time.sleep(0.01)
    return value


def memory_mb(pid, kind):
    """`kind` is Anonymous, Rss, or Pss, which counts a shared page once over all processes."""
    found = re.search(rf"^{kind}: +(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
    return int(found[1]) * 1024 / 1e6


class Rig:
    """Each has a namespace of its own. With no `nodes`, it is only the robot and the client."""

    def __init__(self, out, pairs=PLAIN, nodes=("follower", "harness", "policy"), log_level="info", **robot):
        models = () if robot.pop("real_models", False) else small_models()
        self.namespace, self.out = f"robot_{next(_numbers)}", out
        self._settings, self._nodes, self._robot = load_settings("cpu", (*models, *pairs)), nodes, robot
        self._log_level = log_level
        self.status, self.decisions = FollowerStatus(), deque(maxlen=200)

    def __enter__(self):
        with ExitStack() as stack:
            if self._nodes:
                arguments = ros_arguments(self.namespace, (), use_sim_time=self._robot.get("sim_time", False))
                arguments += ["--log-level", self._log_level]
                self.graph = stack.enter_context(
                    Graph(graphs.robot(self.out, self._nodes), self._settings, {}, arguments)
                )
            context = rclpy.Context()
            rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
            stack.callback(context.shutdown)
            self.node = rclpy.create_node("stand_in", namespace=self.namespace, context=context)
            stack.callback(self.node.destroy_node)
            self.robot = StandInRobot(self.node, **self._robot)
            self.node.create_subscription(FollowerStatus, "follower/status", self._on_status, STATE)
            self.node.create_subscription(Decision, "decision", lambda each: self.decisions.append(each), HISTORY)
            self._spin_in_thread(stack, context)
            self.client = stack.enter_context(Navigator(self.namespace))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def reset(self):
        """A healthy robot that stands at the origin, with every node running."""
        restarted = False
        for name, process in self.graph.processes.items():
            process.send_signal(signal.SIGCONT)
            if process.poll() is not None:
                self.graph.start(name)
                restarted = True
        with suppress(PreactError):  # its harness was killed
            self.client.cancel()
        if self.status.cause == "paused":
            self.client.resume(PATIENCE_S)
        self.robot.switches = Switches()
        self.robot.e_stop(False)
        self.robot.send_path([])
        self.robot.x = self.robot.y = self.robot.yaw = 0.0
        time.sleep(1.0 * restarted)  # for the harness to miss the old node
        if "harness" in self._nodes:
            self.client.wait_until_ready()
        self.wait_until_left_alone()
        until(lambda: self.status.cause in ("", "goal_ended") or self.status.state == "aborted", self.describe)
        self.decisions.clear()

    def drive(self, text="the far door"):
        self.client.start(text)
        self.wait_until_moving()

    def wait_until_moving(self):
        since_s = time.monotonic()
        until(lambda: self.robot.last.at_s > since_s and self.robot.last.linear > MOVING_MPS, self.describe)

    def wait_for_stop(self, *causes):
        until(lambda: self.status.cause in causes and self.robot.last.is_zero, self.describe)

    def wait_until_left_alone(self):
        since_s = time.monotonic()
        until(lambda: time.monotonic() - max(self.robot.last.at_s, since_s) > 0.5, self.describe)

    def stays_still(self, seconds=0.8):
        since_s = time.monotonic()
        time.sleep(seconds)
        return all(command.is_zero for command in [self.robot.last, *self.robot.since(since_s)])

    def result(self):
        result = self.client.result(PATIENCE_S)
        assert result, self.describe()
        return result

    def signal(self, name, number):
        self.graph.processes[name].send_signal(number)

    def restart(self, name):
        """As after a crash."""
        self.graph.processes[name].kill()
        self.graph.processes[name].wait()
        self.graph.start(name)

    def call(self, kind, service, **request):
        client = self.node.create_client(kind, service)
        assert client.wait_for_service(PATIENCE_S)
        for _ in range(PATIENCE_S // 5):  # a reply is lost if the server has not yet discovered the client
            future = client.call_async(kind.Request(**request))
            deadline_s = time.monotonic() + 5
            until(lambda: future.done() or time.monotonic() > deadline_s)  # noqa: B023
            if future.done():
                return future.result()
        raise AssertionError(f"{service} did not answer")

    def describe(self):
        return f"Follower: {self.status.state} ({self.status.reason}). Last command: {self.robot.last}."

    def distance_to(self, x_m, y_m):
        return math.hypot(self.robot.x - x_m, self.robot.y - y_m)

    def _on_status(self, status):
        self.status = status

    def _spin_in_thread(self, stack, context):
        executor, over = SingleThreadedExecutor(context=context), threading.Event()
        executor.add_node(self.node)

        def spin():
            while not over.is_set():
                with suppress(InvalidHandle):  # a test may destroy a publisher meanwhile
                    executor.spin_once()

        thread = threading.Thread(target=spin)
        thread.start()
        stack.callback(executor.shutdown)
        stack.callback(thread.join)
        stack.callback(over.set)
