"""The referee's file: where each goal starts, its words, and where it truly lies. Points are in the world's frame."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import cv2
import numpy as np
from pydantic import Field, StringConstraints, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.settings.section import Section

Point = tuple[float, float]
Name = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[\w.-]*$", max_length=60)]
Decisions = Annotated[int, Field(ge=1, le=100_000)]


class Start(Section):
    x_m: float
    y_m: float
    yaw_deg: float = 0.0
    z_m: float = 0.0

    @property
    def pose(self) -> Pose:
        return Pose(self.x_m, self.y_m, math.radians(self.yaw_deg))


class ListedGoal(Section):
    id: Name
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    start: Start
    point_m: Point | None = None
    box_m: tuple[Point, Point] | None = None
    polygon_m: Annotated[tuple[Point, ...], Field(min_length=3)] | None = None
    absent: bool = False
    via_m: tuple[Point, ...] = ()
    rough_position_m: Point | None = None
    may_cross: bool = False
    max_decisions: Decisions | None = None

    @model_validator(mode="after")
    def _lies_in_one_place(self) -> Self:
        if sum(map(bool, (self.point_m, self.box_m, self.polygon_m, self.absent))) != 1:
            raise ValueError("give exactly one of point_m, box_m, polygon_m and `absent: true`")
        return self

    def distance_m(self, position_m: Floats) -> float | None:
        """To the nearest part of the goal, so 0 inside it. None if it is absent."""
        if self.point_m:
            return math.dist(self.point_m, position_m)
        corners_m = self.polygon_m
        if self.box_m:
            (x0, y0), (x1, y1) = self.box_m
            corners_m = (x0, y0), (x1, y0), (x1, y1), (x0, y1)
        if corners_m is None:
            return None
        # Measured from the position, as OpenCV's single precision is too coarse for map coordinates.
        outline_m = (np.array(corners_m) - position_m).astype(np.float32)
        return max(0.0, -cv2.pointPolygonTest(outline_m, (0.0, 0.0), measureDist=True))


class GoalList(Section):
    goals: Annotated[tuple[ListedGoal, ...], Field(min_length=1)]
    robot: Name = "robot"
    max_decisions: Decisions = 60


def read_goal_list(path: Path, only: Sequence[str] = ()) -> GoalList:
    """With `only`, the goals of those ids, in the file's order."""
    if not path.is_file():
        raise PreactError(f"There is no goals file '{path}'. Name a YAML file like gazebo/street_goals.yaml.")
    try:
        tree = YAML(typ="safe", pure=True).load(path)
    except (YAMLError, ValueError) as error:  # the latter for a value that looks like a date and is none
        raise PreactError(f"The goals file {path} is not valid YAML: {error}") from error
    if not isinstance(tree, dict):
        raise PreactError(f"The goals file {path} must have a list under 'goals:'. See docs/gazebo.md.")
    try:
        listed = GoalList.model_validate(tree)
    except ValidationError as error:
        raise PreactError(f"The goals file {path} is wrong. {_problems(error)} See docs/gazebo.md.") from error

    ids = Counter(goal.id for goal in listed.goals)
    if twice := [name for name, count in ids.items() if count > 1]:
        raise PreactError(f"The id '{twice[0]}' is given to several goals in {path}. Give each its own.")
    if unknown := [name for name in only if name not in ids]:
        raise PreactError(f"{path} has no goal '{unknown[0]}'. Choose among: {', '.join(ids)}.")
    return listed.model_copy(update={"goals": tuple(goal for goal in listed.goals if not only or goal.id in only)})


def _problems(error: ValidationError) -> str:
    """Those of the first goal that has any. The rest are likely the same."""
    first, *_ = problems = error.errors()
    return " ".join(_described(each) for each in problems if each["loc"][:2] == first["loc"][:2])


def _described(problem: Any) -> str:
    keys = [str(key + 1) if isinstance(key, int) else key for key in problem["loc"]]
    if keys[0] == "goals" and len(keys) > 1:
        keys[:2] = [f"goal {keys[1]}"]
    value = "" if isinstance(problem["input"], dict) else f" (found {problem['input']!r})"
    return f"At {', '.join(keys)}: {problem['msg'].removeprefix('Value error, ')}{value}."
