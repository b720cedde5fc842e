"""Serves `navigate_to_goal` by running the loop against the robot's topics."""

import gc
import time
from functools import partial
from typing import Any

from geometry_msgs.msg import PointStamped, PoseStamped
from nav_msgs.msg import Path
from preact_nav import msg as own
from preact_nav.action import NavigateToGoal
from rclpy.action import ActionServer, CancelResponse
from std_msgs.msg import String
from std_srvs.srv import Trigger

from preact_nav_core.assembly import check_words, load_parts
from preact_nav_core.control.continuity import Continuity
from preact_nav_core.control.follower import E_STOP, INACTIVE, PAUSED, PERIOD_S, shadow_changed
from preact_nav_core.control.watchdogs import Fault, Leaps
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Pose
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.briefing import check_goal
from preact_nav_core.harness.episode import SUCCESS_RADIUS_M, Ending, ending_after, navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.harness.records import Decision
from preact_nav_core.harness.release import Use
from preact_nav_core.vlm import load_chat
from preact_nav_ros import convert, vlm_check
from preact_nav_ros.brake import LAST_WORDS_S, Brake
from preact_nav_ros.lockstep import ExactFrames, LockstepWorld
from preact_nav_ros.managed import HEARTBEAT_S, OK, WARN, Health, ManagedNode, linger
from preact_nav_ros.mission import Mission, new_episode_id, result_of
from preact_nav_ros.peer import Peer
from preact_nav_ros.places import Places, goal_from
from preact_nav_ros.remote import RemotePolicy, RemoteSandbox
from preact_nav_ros.sensors import Packet, Sensors
from preact_nav_ros.topics import HISTORY, LATEST, STATE, advertise, subscribe
from preact_nav_ros.world import GoalWorld, Links, RobotWorld

_FEEDBACK_S = 0.5
_FOLLOWER_SILENT = "The follower is silent: it has died or hangs."
_KEEP_RESULTS_S = 30  # rclpy's 15 minutes would hold every goal's image


class HarnessNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("harness")
        settings = self.settings
        self._parts: Parts | None = None
        self._vlm: vlm_check.VlmCheck | None = None
        self._mission: Mission | None = None
        self._fed_back_s = 0.0
        self._leaps, self._continuity = Leaps(settings), Continuity(settings)
        self._jumps_when_mapped: int | None = None  # the worker thread's
        self._sensors = Sensors(self, settings, ("depth", "scan"), self._on_packet, self._on_pose)
        self._places = Places(self, self._sensors)
        self._policy, self._sandbox = RemotePolicy(self, self._sensors), RemoteSandbox(self, self._sensors)
        self._follower = Peer(self, own.FollowerStatus, "follower/status", STATE)
        self._follower.on_message = self._on_follower

        hazards = Peer(self, own.FreeSpace, "follower/hazards")
        waypoints = advertise(self, Path, "waypoints", overridable=True)
        ask_to_wait = partial(self.create_client(Trigger, "follower/wait_at_road").call_async, Trigger.Request())
        self._links = Links(self, self._sensors, self._follower, hazards, waypoints, ask_to_wait)
        self._replayed = ExactFrames(self) if settings.ros.offline else None
        self._heartbeat = advertise(self, own.Heartbeat, "harness/heartbeat")
        self._free_space = advertise(self, own.FreeSpace, "free_space", LATEST)
        self._decisions = advertise(self, own.Decision, "decision", HISTORY)
        self._episodes = advertise(self, own.Record, "episode", HISTORY)
        self._brake = Brake(self, lambda: self._sensors.base_frame)
        self._brake.follower_shadow.on_message = self._on_shadow

        ActionServer(
            self,
            NavigateToGoal,
            "navigate_to_goal",
            self._serve,
            cancel_callback=self._on_cancel,
            result_timeout=_KEEP_RESULTS_S,
        )
        subscribe(self, String, "goal_text", self._on_goal_text)
        subscribe(self, PoseStamped, "goal_pose", self._on_goal_pose)
        self.every(HEARTBEAT_S, self._beat)
        self._watch = self.every(PERIOD_S, self._look_after_mission)
        self._watch.cancel()

    def load(self) -> None:
        chat = load_chat(self.settings) if vlm_check.is_wanted(self.settings) else None
        self._parts = load_parts(
            self.settings,
            policy=self._policy,
            sandbox=self._sandbox,
            chat=chat,
            real_time=not self.settings.ros.offline,
        )
        self._vlm = vlm_check.VlmCheck(self, chat) if chat else None
        gc.freeze()  # a full collection over the model libraries would stop the heartbeat for a moment

    def unload(self) -> None:
        if self._vlm:
            self._vlm.close()
        self._parts = self._vlm = None
        gc.unfreeze()

    def halt(self, reason: str) -> None:
        mission, exiting = self._mission, self.exit_status is not None
        if mission:
            self._end(mission, Ending("cancelled", f"{reason} {self._why_standing()}".strip()))
        if exiting and mission and not self._brake.may_be_rolling:
            linger(self, LAST_WORDS_S)  # for the result to reach its client, as it does while the brake waits
        elif exiting:
            self._brake.before_exit()

    def health(self) -> Health:
        mission, problem = self._mission, self._problem(self.settings.watchdog.node_timeout_s)
        if mission is None:
            problem = problem or (self._vlm.fault if self._vlm else "")
            return (WARN, problem, {}) if problem else (OK, "waiting for a goal", {})
        values = {
            "decisions": mission.decisions,
            "time_to_act_s": f"{mission.time_to_act_s:.2f}",
            "vlm_failures": mission.vlm_failures,
        }
        return WARN if mission.vlm_failures else OK, f"pursuing {mission.episode}", values

    async def _serve(self, handle: Any) -> Any:
        # A rejection cannot carry a reason, so a bad goal is accepted and aborted at once.
        try:
            mission = self._begin(handle.request, handle)
        except PreactError as error:
            result = result_of("refused", str(error))
        else:
            if handle.is_cancel_requested:
                self._on_cancel(handle)
            result = await mission.done
        if result.outcome == "stopped":
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result

    def _on_cancel(self, handle: Any) -> Any:
        if self._mission and self._mission.handle is handle:
            self._end(self._mission, Ending("cancelled", "The goal was cancelled."))
        return CancelResponse.ACCEPT

    def _on_goal_text(self, message: Any) -> None:
        self._begin_from_topic(NavigateToGoal.Goal(text=message.data))

    def _on_goal_pose(self, message: Any) -> None:
        position = PointStamped(header=message.header, point=message.pose.position)
        self._begin_from_topic(NavigateToGoal.Goal(position=position))

    def _begin_from_topic(self, request: Any) -> None:
        try:
            self._begin(request, None)
        except PreactError as error:
            self.get_logger().error(f"The goal was refused. {error}")

    def _begin(self, request: Any, handle: Any | None) -> Mission:
        """A goal that is refused leaves the current one alone."""
        goal = goal_from(request)
        if problem := self._problem(self.settings.watchdog.give_up_s):  # a hiccup is no reason to refuse
            raise PreactError(problem)
        destination, spot = self._places.destination_of(goal, request.position.header.frame_id)
        goal = destination.goal
        check_goal(goal, self._policy, self.settings.harness.mode)
        check_words(self.settings, goal.text)
        if self._vlm and self._vlm.refusal:
            raise PreactError(self._vlm.refusal)
        if self._follower.last.cause == E_STOP.cause and self._follower.last.state != "aborted":
            raise PreactError(self._follower.last.reason)
        if self._mission:
            self._end(self._mission, Ending("cancelled", "The goal was replaced by a new one."))
        episode = request.episode or new_episode_id()
        world: GoalWorld
        if self._replayed:
            world = LockstepWorld(self._links, episode, self._replayed)
        else:
            world = RobotWorld(
                self._links, episode, self._policy.frame_period_s, destination.why_lost, shadow=self._in_shadow
            )
        mission = self._mission = Mission(episode, request, destination, world, handle, spot)
        self._beat()
        self._watch.reset()
        self.in_background(lambda: self.soon(self._end, mission, self._pursue(mission)))
        return mission

    @property
    def _in_shadow(self) -> bool:
        """The follower knows of every node's `shadow`."""
        return bool(self.settings.shadow or self._brake.follower_shadow.last.data)

    def _problem(self, patience_s: float) -> str:
        """Why no goal can be taken. Sensors are the follower's to judge, once there is a goal."""
        if not self.active:
            return "The harness node is not active."
        if self._follower.quiet_s > patience_s or self._follower.last.cause == INACTIVE.cause:
            return "The follower node is not running, or is not active."
        if self._vlm and self._vlm.pending:
            return "The VLM server has not yet answered its check."
        wants_sandbox = (
            self.settings.ros.offline and self._parts and self._parts.reasoner and self.settings.harness.sandbox
        )
        return self._policy.problem(patience_s) or (self._sandbox.problem if wants_sandbox else "")

    def _pursue(self, mission: Mission) -> Ending:
        """On the worker thread, which finishes with an earlier goal first."""
        settings, world, parts = self.settings, mission.world, self._parts
        use: Use = "shadow" if world.shadow else "driving"
        if settings.ros.offline:  # as `bench` does
            use = "offline"
            settings = settings.changed({"harness.goal_radius_m": SUCCESS_RADIUS_M})
        waits_at_roads = use == "driving" and settings.harness.waits_at_roads

        def on_decision(decision: Decision) -> None:
            world.checkpoint()  # a late answer for an old goal is discarded
            self._decisions.publish(mission.add_decision(decision, self._sensors.odom_frame))
            for warning in decision.warnings:
                self.get_logger().warning(warning, throttle_duration_sec=5)

        try:
            assert parts
            self._policy.episode, self._policy.checkpoint = mission.episode, world.checkpoint
            jumps = self._places.jumps
            keep_map = jumps == self._jumps_when_mapped and not self._replayed
            self._jumps_when_mapped = jumps
            harness = Harness(
                parts,
                settings.harness,
                mission.goal,
                use,
                world.checkpoint,
                self._publish_free_space,
                keep_map=keep_map,
                radius_at_roads_m=settings.robot.outline.radius_m if waits_at_roads else None,
                locate=mission.destination.locate,
            )
            return navigate(world, harness, mission.max_decisions or settings.harness.max_decisions, on_decision)
        except Exception as error:  # noqa: BLE001 - whatever it is, the goal must end and say so
            return Ending("error", self.explain(error))

    def _end(self, mission: Mission, ending: Ending) -> None:
        if mission is not self._mission:
            return
        mission.world.end(ending)
        self._mission = None
        self._beat()
        self.get_logger().info(f"The goal ended ({ending.outcome}): {ending.reason}")
        self._episodes.publish(convert.record_to(mission.record(ending)))
        sensors = self._sensors
        header = convert.header(max(sensors.pose_stamp_s, 0.0), sensors.odom_frame)
        self.resolve(mission.done, mission.result(ending, sensors.pose, header))

    def _abort(self, fault: Fault) -> None:
        if fault.cause in ("odom_jump", "clock_jump"):
            self._places.note_jump()
        if self._mission:
            self._end(self._mission, ending_after(fault.cause, fault.reason))

    def _beat(self) -> None:
        problem = self._problem(self.settings.watchdog.node_timeout_s)
        episode = self._mission.episode if self._mission else ""
        kinds, period_s = sorted(self._policy.goal_kinds), self._policy.frame_period_s or 0.0
        self._heartbeat.publish(
            own.Heartbeat(ready=not problem, reason=problem, episode=episode, goal_kinds=kinds, frame_period_s=period_s)
        )

    def _look_after_mission(self) -> None:
        mission, follower = self._mission, self._follower
        if mission is None:
            self._watch.cancel()
        elif self._follower_is_lost() and follower.last.cause != PAUSED.cause:
            self._end(mission, Ending("error", _FOLLOWER_SILENT))
        elif mission.handle and time.monotonic() - self._fed_back_s > _FEEDBACK_S:
            self._fed_back_s = time.monotonic()
            mission.handle.publish_feedback(mission.feedback(self._why_standing()))

    def _follower_is_lost(self) -> bool:
        """A replay's stand-in for the follower is silent while it reads the recording."""
        limits = self.settings.watchdog
        return not self._replayed and self._follower.quiet_s > max(limits.give_up_s, limits.node_timeout_s)

    def _why_standing(self) -> str:
        if self._follower_is_lost():
            return _FOLLOWER_SILENT
        if self._follower.last.state == "waiting":
            return str(self._follower.last.reason)
        return self._mission.world.why_lost if self._mission else ""

    def _on_follower(self, status: Any) -> None:
        self._brake.hear(status)
        mission = self._mission
        if mission and status.episode == mission.episode and status.state == "aborted":
            self._abort(Fault(status.cause, status.reason))
        elif mission:
            mission.world.add_status(status)

    def _on_shadow(self, message: Any) -> None:
        """A follower that restarts with another setting knows of no change."""
        if self._mission and not self._replayed and self._mission.world.shadow != self._in_shadow:
            self._abort(shadow_changed(self._in_shadow))

    def _on_packet(self, name: str, packet: Packet) -> None:
        if self._mission and name == "camera":
            self._mission.world.add_picture(packet)
        elif self._mission:
            self._mission.world.notify()

    def _on_pose(self, pose: Pose, stamp_s: float) -> None:
        finite = self._sensors.pose
        if finite is None:
            return
        # During a goal this node is busy and misses poses, and the follower watches them instead.
        if self._continuity.is_broken_by(finite, self._sensors.pose_stamp_s) and not self._mission:
            self._places.note_jump()
        # The follower's word would come too late to keep a leap out of the map and the record.
        leap = self._leaps.odometry(finite, self._sensors.pose_stamp_s)
        if leap and not self._replayed:
            self._abort(leap)
        elif self._mission:
            self._mission.add_pose(finite)

    def _publish_free_space(self, space: FreeSpace) -> None:
        self._free_space.publish(convert.free_space_to(space, self._sensors.odom_frame))
