"""The harness's side of positions: where a goal is, the fence round it, and the spots that have names."""

from functools import partial
from pathlib import Path
from typing import Any

from preact_nav.srv import NameSpot

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.geodesy import Anchor, InFrame
from preact_nav_core.localisation.destination import Destination
from preact_nav_core.localisation.fence_watch import load_geofence
from preact_nav_core.localisation.locator import Locator
from preact_nav_core.localisation.naming import anchors_here, best_anchor
from preact_nav_core.mapping.spots import Spots
from preact_nav_core.observation import Goal
from preact_nav_ros import convert
from preact_nav_ros.latches import robot_folder
from preact_nav_ros.managed import ManagedNode
from preact_nav_ros.sensors import Sensors
from preact_nav_ros.topics import OWN_ODOMETRY


class Places:
    def __init__(self, node: ManagedNode, sensors: Sensors) -> None:
        """Raises if the fence or the saved places cannot be read."""
        self._node, self._sensors, settings = node, sensors, node.settings
        self._locator, self._geofence = Locator(settings, sensors), load_geofence(settings)
        self._spots = Spots(Path(settings.places.file or robot_folder(node) / "places.json").expanduser())
        self._spots.saved()
        sensors.listen_for_fixes(self._locator.add_fix)
        node.create_service(NameSpot, "name_spot", partial(_answer, self._name))
        node.create_service(NameSpot, "forget_spot", partial(_answer, self._forget))

    @property
    def jumps(self) -> int:
        """Of the odometry."""
        return self._locator.jumps

    def note_jump(self) -> None:
        self._locator.note_jump()
        self._spots.lose()

    def destination_of(self, goal: Goal, frame: str) -> tuple[Destination, str]:
        """With the name of the spot that the words mean, or "". `frame` is that of the goal's position."""
        anchor: Anchor | None = None
        spot = None if self._node.settings.ros.offline else self._spots.find(goal)
        if spot:
            goal, anchor = Goal(position_m=(0.0, 0.0)), best_anchor(spot.name, spot.anchors, self._locator)
        elif goal.position_m and frame == OWN_ODOMETRY:
            anchor = InFrame(self._sensors.odom_frame, *goal.position_m)
        elif goal.position_m and not frame:
            raise PreactError(f"The goal's position has no frame_id. Give one, such as '{self._sensors.odom_frame}'.")
        elif goal.position_m:
            anchor = self._locator.anchor(frame, *goal.position_m)
        return Destination(goal, anchor, self._locator, self._geofence), spot.name if spot else ""

    def _name(self, name: str) -> str:
        node, pose = self._node, self._sensors.pose
        age_s = node.now_s() - self._sensors.pose_stamp_s
        if not (node.active and pose and age_s < node.settings.watchdog.give_up_s):
            raise PreactError("The robot's place is not known: the harness is not active, or has no odometry.")
        anchors, problem = anchors_here(self._locator)
        if anchors:
            name = self._spots.add(name, anchors)
            where = ", at ".join(map(str, anchors))
            return f'The spot {where} is now "{name}". It is saved in {self._spots.file}.'
        here = InFrame(self._sensors.odom_frame, pose.x_m, pose.y_m)
        name = self._spots.add(name, [here], why_unsaved=problem)
        return f'The spot {here} is now "{name}". It is not saved, so it is lost at a restart. {problem}'

    def _forget(self, name: str) -> str:
        """No spot is no failure, as a client asks again when an answer is lost."""
        return f'The spot "{name}" is forgotten.' if self._spots.forget(name) else f'There is no spot "{name}".'


def goal_from(request: Any) -> Goal:
    """Its position is still in the request's frame."""
    frame, point = request.position.header.frame_id, request.position.point
    position = (point.x, point.y) if frame or point.x or point.y else None
    return Goal(request.text, position, convert.optional_image_from(request.image))


def _answer(act: Any, request: Any, _: Any) -> Any:
    try:
        return NameSpot.Response(success=True, message=act(request.name))
    except PreactError as error:
        return NameSpot.Response(success=False, message=str(error))
