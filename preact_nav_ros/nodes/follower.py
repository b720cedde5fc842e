"""Turns `waypoints` into `cmd_vel`, and stops the robot when anything is wrong. It needs no torch."""

import math
import time
from functools import partial
from typing import Any, ClassVar

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Path
from preact_nav.msg import FollowerStatus, FreeSpace, Heartbeat
from rcl_interfaces.msg import SetParametersResult
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from preact_nav_core.control.follower import AT_ROAD, HAZARDS, PAUSED, PERIOD_S, Follower
from preact_nav_core.control.watchdogs import Fault
from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action, Pose, length_m
from preact_nav_core.localisation.fence_watch import load_geofence, watch
from preact_nav_core.localisation.locator import Locator
from preact_nav_core.localisation.path_frame import PathFrame
from preact_nav_core.messages import stamp_of
from preact_nav_ros import convert
from preact_nav_ros.latches import EStop, KeptPause
from preact_nav_ros.managed import ERROR, HEARTBEAT_S, OK, WARN, Health, ManagedNode, linger
from preact_nav_ros.nav2 import Nav2Server
from preact_nav_ros.sensors import Packet, Sensors
from preact_nav_ros.shadow import ShadowWatch
from preact_nav_ros.topics import LATEST, STATE, advertise, subscribe, velocity_mismatch

_RANGE_PERIOD_S, _IDLE_RANGE_PERIOD_S = 0.09, 0.5
_HAZARDS_PERIOD_S = 0.5
_CANCEL_S = 0.6  # before the process ends: long enough to ask Nav2 three times
_ORDINARY = ("", "path_done", "goal_ended")
_EXPECTED = (*HAZARDS, PAUSED.cause, "shadow")
_ON_THE_SPOT_M = 0.05
_SPEED_LIMIT = "follower.max_speed_mps"


class FollowerNode(ManagedNode):
    arguments: ClassVar = {"await_brake": (False, "Stand until the harness or the brake node hears this one.")}
    adjustable: ClassVar = {_SPEED_LIMIT: "While the follower runs: at most the value with which it started."}

    def __init__(self) -> None:
        super().__init__("follower")
        settings, self._source = self.settings, self.settings.guard.range_source
        uses_nav2 = settings.follower.controller == "nav2" and not settings.shadow
        self._nav2 = Nav2Server(self, lambda: self._sensors.odom_frame) if uses_nav2 else None
        advertise(self, String, "follower/nav2", STATE).publish(String(data=self._nav2.action if self._nav2 else ""))
        self._follower = Follower(settings, self.clocks.now, self._nav2)
        ranges = [] if self._source == "camera" else [self._source]
        self._sensors = Sensors(self, settings, ranges, self._on_packet, self._follower.odometry)
        self._locator, self._geofence = Locator(settings, self._sensors), load_geofence(settings)
        self._path_frame, self._follower.on_jump = PathFrame(self._locator), self._locator.note_jump
        if self._geofence and self._geofence.is_on_earth:
            self._sensors.listen_for_fixes(self._locator.add_fix)
        self._measured: Packet | None = None
        self._picture: Packet | None = None
        self._pictures = 0  # that differed from the one before
        self._measured_s = self._reported_s = -math.inf
        self._status = FollowerStatus()
        self._path_stamp = self._status.path_stamp
        self._commanding = False
        self._e_stop, self._kept_pause = EStop(self, self._on_e_stop), KeptPause(self)
        self._follower.e_stop(self._e_stop.engaged, self._e_stop.fault)
        if self._e_stop.engaged:
            self.get_logger().warning(self._e_stop.fault.reason)
        self._follower.deactivate()
        self._shadow = ShadowWatch(self, settings.shadow)
        self._shadow_reason: str | None = None

        kind = TwistStamped if settings.enable_stamped_cmd_vel else Twist
        self._cmd_vel = None if settings.shadow or uses_nav2 else advertise(self, kind, "cmd_vel", overridable=True)
        self._status_publisher = advertise(self, FollowerStatus, "follower/status", STATE)
        self._hazards_publisher = advertise(self, FreeSpace, "follower/hazards", LATEST)
        self._shadow_publisher = advertise(self, Bool, "follower/shadow", STATE)
        subscribe(self, Path, "waypoints", self._on_path, overridable=True)
        subscribe(self, Heartbeat, "harness/heartbeat", self._on_harness)
        subscribe(self, Heartbeat, "policy/heartbeat", self._on_policy, LATEST)
        if self._source == "camera":
            subscribe(self, FreeSpace, "free_space", self._on_free_space, LATEST)
        self._follower.watchdogs.awaits_brake = bool(self.given["await_brake"])
        subscribe(self, Bool, "brake/ready", self._on_brake, STATE)
        self.create_service(Trigger, "follower/pause", partial(self._on_pause, PAUSED.reason))
        self.create_service(Trigger, "follower/wait_at_road", partial(self._on_pause, AT_ROAD))
        self.create_service(Trigger, "follower/resume", self._on_resume)
        self.add_on_set_parameters_callback(self._check_parameters)
        self.add_post_set_parameters_callback(self._apply_parameters)
        self.every(PERIOD_S, self._tick)
        self.every(_HAZARDS_PERIOD_S, self._share_hazards)

    def on_activate(self, state: Any) -> Any:
        self._follower.activate()
        return super().on_activate(state)

    def halt(self, reason: str) -> None:
        self._follower.deactivate(reason)
        self._step()
        if self._commanding:
            self._send(0.0, 0.0)
            time.sleep(PERIOD_S)  # the process may end next, and must not take the zero with it
        if self._nav2 and self._nav2.may_be_driving and self.exit_status is not None:
            linger(self, _CANCEL_S)

    def health(self) -> Health:
        status, ages = self._status, {"odom_age_s": self._sensors.pose_stamp_s}
        for name in {"camera", self._source}:
            packet = self._sensors.latest(name)
            ages[f"{name}_age_s"] = packet.stamp_s if packet else -math.inf
        values = {key: f"{self.now_s() - stamp_s:.2f}" for key, stamp_s in ages.items()}
        level = OK if status.cause in _ORDINARY else WARN if status.cause in _EXPECTED else ERROR
        message = status.reason or status.state
        if mismatch := self._cmd_vel and velocity_mismatch(self, self.settings.enable_stamped_cmd_vel):
            self.get_logger().error(mismatch, throttle_duration_sec=30)
            level, message = ERROR, mismatch
        if self._nav2 and (problem := self._nav2.problem):
            level, message = ERROR, problem
        if unkept := self._e_stop.latch.problem or self._kept_pause.latch.problem:
            level, message = ERROR, unkept
        return level, message, {"state": status.state, "cause": status.cause} | values

    def _tick(self) -> None:
        self._measure()
        self._step()

    def _step(self) -> None:
        self._mind_shadow()
        self._mind_frames()
        if self._follower.nav2:
            self._follower.nav2.is_clock_stopped = self.clocks.is_stopped
        command = self._follower.step()
        self._commanding = command is not None
        if command and self.clocks.is_stopped:
            self._send(0.0, 0.0)  # no watchdog runs out now, and the simulator may only have gone unheard
        elif command:
            self._send(command.linear_mps, command.angular_radps)
        self._kept_pause.keep(self._follower.episode, self._follower.paused)
        self._report()

    def _mind_frames(self) -> None:
        follower = self._follower
        fence, fault = watch(self._geofence, self._locator)
        follower.driver.keep_within(fence)
        follower.unplaced = fault or (self._path_frame.correct(follower.driver) if follower.has_path else None)

    def _mind_shadow(self) -> None:
        reason = self._shadow.reason()
        if reason != self._shadow_reason:
            self._shadow_reason = reason
            self._follower.shadow(bool(reason))
            self._shadow_publisher.publish(Bool(data=bool(reason)))
            if reason:
                self.get_logger().info(reason)

    def _send(self, linear_mps: float, angular_radps: float) -> None:
        stamped = self.settings.enable_stamped_cmd_vel
        head = convert.header(self.now_s(), self._sensors.base_frame) if stamped else None
        if self._cmd_vel:
            self._cmd_vel.publish(convert.velocity_to(linear_mps, angular_radps, head))

    def _report(self) -> None:
        follower, before = self._follower, self._status
        state, fault = follower.status.state, follower.status.fault
        cause, reason = (fault.cause, fault.reason) if fault else ("", self._shadow_reason or "")
        news = (state, cause, follower.episode, self._path_stamp)
        if news == (before.state, before.cause, before.episode, before.path_stamp):
            if time.monotonic() - self._reported_s < 0.9 * HEARTBEAT_S:
                return
        elif (state, cause) != (before.state, before.cause) and fault and (state != "idle" or before.has_path):
            self.get_logger().info(f"Stopped ({cause}): {reason}")
        self._status = FollowerStatus(
            header=convert.header(self.now_s(), self._sensors.odom_frame),
            state=state,
            cause=cause,
            reason=reason,
            episode=follower.episode,
            path_stamp=self._path_stamp,
            has_path=follower.has_path,
            remaining_m=float(follower.driver.remaining_m),
        )
        self._reported_s = time.monotonic()
        self._status_publisher.publish(self._status)

    def _share_hazards(self) -> None:
        if self._follower.busy:
            hazards = self._follower.driver.hazards(self.now_s())
            self._hazards_publisher.publish(convert.free_space_to(hazards, self._sensors.odom_frame))

    def _measure(self) -> None:
        """Give the guard the newest range data or picture, no oftener than it needs."""
        source = self._source
        period_s = _RANGE_PERIOD_S if self._follower.busy else _IDLE_RANGE_PERIOD_S
        if self.steady_s() - self._measured_s < period_s:
            return
        packet = self._sensors.newest_placed(source)
        if packet is None or packet is self._measured:
            return
        pose = self._sensors.pose_at(packet.stamp_s)
        if pose is None:
            return
        self._measured, self._measured_s = packet, self.steady_s()
        try:
            if source != "camera":
                self._follower.see(self._sensors.frames.ranges(source, packet), pose, packet.stamp_s)
                return
            if self._follower.driver.wants_picture(pose, packet.stamp_s):
                self._follower.driver.see_picture(self._sensors.frames.picture(packet, pose))
            self._follower.watchdogs.judged(source, "")  # without a path too, or none would ever be sent again
        except PreactError as error:
            self._follower.watchdogs.judged(source, str(error))

    def _on_packet(self, name: str, packet: Packet) -> None:
        if name == "camera":
            self._pictures += not (self._picture and packet.repeats(self._picture))
            self._picture = packet
            self._follower.watchdogs.picture(self._pictures, packet.stamp_s)
        else:
            self._follower.watchdogs.heard(name, packet.stamp_s)

    def _on_free_space(self, message: Any) -> None:
        self._follower.driver.see(convert.free_space_from(message))

    def _on_path(self, path: Any) -> None:
        self._mind_shadow()
        self._path_stamp = path.header.stamp
        if not path.poses:
            self._follower.stop()
        else:
            try:
                origin, problem = self._path_frame.begin(path.header.frame_id), ""
            except PreactError as error:
                origin, problem = Pose(), f"The path cannot be placed. {error}"
            points_m, yaw_rad = convert.path_from(path, origin)
            if not self._follower.episode and math.isfinite(yaw_rad) and length_m(points_m) > _ON_THE_SPOT_M:
                # Other planners often leave orientations unset, which must not turn the robot round at the end.
                yaw_rad = Action(Pose().to_local(points_m - points_m[0]), Pose(), 0.0).end_pose.yaw_rad
            self._follower.follow(points_m, yaw_rad, stamp_of(path))
            if problem:
                self._follower.abort(Fault("invalid_path", problem))
        self._step()

    def _on_harness(self, heartbeat: Any) -> None:
        self._mind_shadow()
        changed = heartbeat.episode != self._follower.episode
        self._follower.supervise(heartbeat.episode)
        if changed:
            if reason := self._kept_pause.take(heartbeat.episode):
                self._follower.pause(reason)
            self._path_stamp = FollowerStatus().path_stamp
            self._step()

    def _on_policy(self, heartbeat: Any) -> None:
        self._follower.watchdogs.heard("policy")
        self._follower.watchdogs.judged("policy", "" if heartbeat.ready else heartbeat.reason)

    def _on_brake(self, ready: Any) -> None:
        self._follower.watchdogs.awaits_brake = False

    def _on_e_stop(self, engaged: bool) -> None:
        """The status waits for the next step, so that whoever reads it knows that the stop is on disk."""
        self._follower.e_stop(engaged, self._e_stop.fault)
        if engaged and self._commanding:
            self._send(0.0, 0.0)

    def _on_pause(self, reason: str, request: Any, response: Any) -> Any:
        if not self._follower.paused:  # an earlier pause keeps its reason
            self._follower.pause(reason)
        self._step()
        return Trigger.Response(success=True, message="The robot is paused.")

    def _on_resume(self, request: Any, response: Any) -> Any:
        said = "The pause is over." if self._follower.paused else "The robot was not paused."
        self._follower.resume()
        self._kept_pause.forget()
        self._step()
        still = "" if self._status.cause in _ORDINARY else self._status.reason
        return Trigger.Response(success=True, message=f"{said} {still}".strip())

    def _check_parameters(self, parameters: list[Any]) -> Any:
        for parameter in parameters:
            if parameter.name != _SPEED_LIMIT:
                continue
            if not isinstance(parameter.value, float):
                return SetParametersResult(successful=False, reason=f"{_SPEED_LIMIT} cannot be unset. Give a speed.")
            try:
                self._follower.check_speed_limit(parameter.value)
            except PreactError as error:
                return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply_parameters(self, parameters: list[Any]) -> None:
        for parameter in parameters:
            if parameter.name == _SPEED_LIMIT:
                self._follower.limit_speed(parameter.value)
                self.get_logger().info(f"The speed limit is now {parameter.value:g} m/s.")
