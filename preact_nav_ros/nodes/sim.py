"""The simulated robot, in real time, on a real robot's topics. It sends the seed's goal and ends with the episode."""

import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, ClassVar

from geometry_msgs.msg import Twist, TwistStamped
from rosgraph_msgs.msg import Clock

from preact_nav_core.cli.progress import ProgressBar
from preact_nav_core.errors import PreactError
from preact_nav_core.harness.episode import Ending
from preact_nav_core.observation import Goal
from preact_nav_core.worlds.sim.episode import SimResult, episode_id
from preact_nav_core.worlds.sim.simulator import Simulator
from preact_nav_ros import convert
from preact_nav_ros.graphs import DEMO_SEED
from preact_nav_ros.topics import LATEST, advertise, subscribe
from preact_nav_ros.world_node import CAMERA_FRAME, WorldNode

_STEP_S = 0.05
_STEPS_PER_FRAME = 4
_STEPS_BEFORE_GOAL = 12  # so that the first decision has every sensor
_COMMAND_TIMEOUT_S = 0.5  # as a real base must have
_LONGEST_STEP_S = 0.25  # an overloaded computer slows the town instead of throwing the robot forward


class SimNode(WorldNode):
    arguments: ClassVar = {"seed": (DEMO_SEED, "Which town and goal."), "goal": ("", "Other words for the goal.")}

    def __init__(self) -> None:
        super().__init__("sim")
        settings = self.settings
        self._parts = ["camera_info", *(["depth_info", "depth"] if settings.sim.depth else [])]
        self._parts += [*(["scan"] if settings.guard.range_source == "scan" else []), "image"]
        self.advertise_frame_topics(["pose", *self._parts], LATEST)
        self._clock_publisher = advertise(self, Clock, "/clock") if self.get_parameter("use_sim_time").value else None
        subscribe(self, TwistStamped if settings.enable_stamped_cmd_vel else Twist, "cmd_vel", self._on_command)
        self._command, self._commanded_s, self._stepped_s = Twist(), 0.0, time.monotonic()
        self._steps = self._shown = 0
        self._started_s = 0.0
        self._goal: Goal | None = None
        self._collision: Ending | None = None
        self._stack = ExitStack()
        self.every(_STEP_S, self._step)

    def load(self) -> None:
        if self.settings.guard.range_source == "cloud":
            raise PreactError(
                "The simulator publishes no point cloud. Use `preact-nav sim`, or another guard.range_source."
            )
        self._simulator = Simulator(self.settings, int(self.given["seed"]))
        self._stack.callback(self._simulator.close)
        self._simulator.frame()  # a computer that cannot draw is told now
        words = str(self.given["goal"])
        self._own_words = "" if words in ("", self._simulator.scenario.text) else Goal(words).text
        self._progress = self._stack.enter_context(ProgressBar("Deciding"))
        self._progress.say(f"Goal: {self._own_words or self._simulator.scenario.text}")
        self._progress.say("Waiting for the models to load")

    def unload(self) -> None:
        self._stack.close()
        super().unload()

    def _on_command(self, message: Any) -> None:
        self._command, self._commanded_s = getattr(message, "twist", message), time.monotonic()

    def _step(self) -> None:
        step_s, self._stepped_s = min(time.monotonic() - self._stepped_s, _LONGEST_STEP_S), time.monotonic()
        # Drawing waits for the models, which load sooner without it.
        if not (self.active and (self._steps or self.harness_is_ready)):
            return
        simulator = self._simulator
        command = self._command if self._stepped_s - self._commanded_s < _COMMAND_TIMEOUT_S else Twist()
        simulator.step(command.linear.x, command.angular.z, step_s)

        stamp_s = simulator.time_s if self._clock_publisher else self.now_s()
        if self._clock_publisher:
            self._clock_publisher.publish(Clock(clock=convert.header(stamp_s, "").stamp))
        self.frame_publishers["pose"].publish(convert.odometry_to(simulator.odometry, stamp_s))
        if self._steps % _STEPS_PER_FRAME == 0:
            self.publish_frame(replace(simulator.frame(), stamp_s=stamp_s), self._parts)
            self._show_progress()
        elif self._steps % _STEPS_PER_FRAME == _STEPS_PER_FRAME // 2:
            self._publish_for_guard(stamp_s)
        self._steps += 1
        if self._steps == _STEPS_BEFORE_GOAL:
            self._start()
        caused = [collision for collision in simulator.collisions if collision.by_robot]
        if caused and self.settings.sim.end_on_collision:
            self._collision = Ending("collided", f"The robot had a collision ({caused[0].what}).")
            self.cancel_goal()

    def _publish_for_guard(self, stamp_s: float) -> None:
        """Between pictures, a small depth image or a scan: it costs a tenth of a frame."""
        source = self.settings.guard.range_source
        if source == "scan":
            self.frame_publishers[source].publish(
                convert.scan_to(self._simulator.scan(), convert.header(stamp_s, "base_link"))
            )
        elif source == "depth" and self.settings.sim.depth:
            head = convert.header(stamp_s, CAMERA_FRAME)
            self.frame_publishers[source].publish(convert.depth_to(self._simulator.depth().metres, head))

    def _start(self) -> None:
        self._goal = self._simulator.goal(frozenset(self.harness.last.goal_kinds), self._own_words)
        self._started_s = self._simulator.time_s
        # Thinking on the move decides about twice as often as `preact-nav sim` does.
        limit = self.settings.sim.max_decisions * (2 if self.settings.ros.think_while_driving else 1)
        self.send_goal(self._goal, episode_id(self._simulator.scenario.seed), limit)

    def _show_progress(self) -> None:
        if self._goal and self.feedback.episode:
            note = f"{self.feedback.distance_travelled_m:.1f} m. {self.feedback.summary}"
            self._progress.advance(note, self.feedback.decisions - self._shown)
            self._shown = self.feedback.decisions

    def finish(self, ending: Ending, decisions: int) -> None:
        goal, self._goal = self._goal, None
        if goal is None:
            return
        result = SimResult(self._simulator, goal, self._collision or ending)
        episode = result.snapshot(self.method, scored=not self._own_words)
        trip_s = max(self._simulator.time_s - self._started_s, _STEP_S)
        episode.line["moving_share"] = round(self._simulator.moving_s / trip_s, 3)
        self.record(episode, decisions)
        self._stack.close()
        self.active = False
        arrived = result.ending.outcome == "stopped" if self._own_words else result.arrived
        verdict = result.unscored_verdict if self._own_words else result.verdict
        print(verdict, file=sys.stdout if arrived else sys.stderr, flush=True)
        self.succeeded, self.exit_status = arrived, int(not arrived)
