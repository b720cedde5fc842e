"""The sections as one tree, read and changed by dotted keys."""

import difflib
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from preact_nav_core.errors import PreactError
from preact_nav_core.settings.bench import BenchSettings
from preact_nav_core.settings.localisation import FenceSettings, GpsSettings, PlacesSettings
from preact_nav_core.settings.navigation import HarnessSettings, PerceptionSettings
from preact_nav_core.settings.policy import PolicySettings
from preact_nav_core.settings.reasoner import ReasonerSettings
from preact_nav_core.settings.replay import ReplaySettings
from preact_nav_core.settings.robot import CameraSettings, FollowerSettings, GuardSettings, RobotSettings
from preact_nav_core.settings.ros import RosSettings, WatchdogSettings
from preact_nav_core.settings.sandbox import SandboxSettings
from preact_nav_core.settings.section import Section
from preact_nav_core.settings.sim import SimSettings
from preact_nav_core.settings.viewer import ViewerSettings


class Settings(Section):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where models run. `auto` takes CUDA when there is one."""
    enable_stamped_cmd_vel: bool = False
    """Publish `cmd_vel` as TwistStamped instead of Twist."""
    shadow: bool = False
    """Decide and record, but never drive."""
    harness: HarnessSettings = HarnessSettings()
    perception: PerceptionSettings = PerceptionSettings()
    policy: PolicySettings = PolicySettings()
    reasoner: ReasonerSettings = ReasonerSettings()
    sandbox: SandboxSettings = SandboxSettings()
    robot: RobotSettings = RobotSettings()
    camera: CameraSettings = CameraSettings()
    follower: FollowerSettings = FollowerSettings()
    guard: GuardSettings = GuardSettings()
    gps: GpsSettings = GpsSettings()
    fence: FenceSettings = FenceSettings()
    places: PlacesSettings = PlacesSettings()
    watchdog: WatchdogSettings = WatchdogSettings()
    ros: RosSettings = RosSettings()
    sim: SimSettings = SimSettings()
    replay: ReplaySettings = ReplaySettings()
    bench: BenchSettings = BenchSettings()
    viewer: ViewerSettings = ViewerSettings()

    @classmethod
    def definitions(cls) -> dict[str, FieldInfo]:
        """Each key's type, default, range and description."""
        keys: dict[str, FieldInfo] = {}
        for name, field in cls.model_fields.items():
            if isinstance(field.default, Section):
                keys |= {f"{name}.{key}": inner for key, inner in type(field.default).model_fields.items()}
            else:
                keys[name] = field
        return keys

    def flat(self) -> dict[str, Any]:
        return flatten(self.model_dump())

    def changed(self, values: Mapping[str, object]) -> "Settings":
        """A copy with these keys set. Text is converted to each key's type."""
        tree, known = self.model_dump(), self.definitions()
        for key, value in values.items():
            if key not in known:
                close = difflib.get_close_matches(key.lower(), known, n=1)
                advice = f"Did you mean '{close[0]}'?" if close else "docs/settings.md lists them all."
                raise PreactError(f"There is no setting '{key}'. {advice}")
            section, _, name = key.rpartition(".")
            if value is None:
                raise PreactError(f"The setting {key} has no value. Give it one, or remove its line.")
            if isinstance(value, bool) and known[key].annotation in (int, float):
                raise PreactError(f"The setting {key} takes a number, not {str(value).lower()}.")
            if key == "robot.footprint" and isinstance(value, list):
                value = str(value)
            if isinstance(value, list):
                raise PreactError(f"The setting {key} takes one value, not a list.")
            # YAML, in profiles and in ROS, reads a bare `off` as false.
            (tree[section] if section else tree)[name] = "off" if key == "harness.mode" and value is False else value
        try:
            return Settings.model_validate(tree)
        except ValidationError as error:
            problem = error.errors()[0]
            key, advice = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
            value = "" if isinstance(problem["input"], dict) else f"={problem['input']!r}"
            raise PreactError(f"The setting {key}{value} is not valid. {advice.rstrip('.')}.") from error


def flatten(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        name = f"{prefix}{key}"
        if name.count(".") > 1:
            raise PreactError(f"There is no setting '{name}'. Keys look like harness.mode.")
        found = flatten(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
        if twice := flat.keys() & found.keys():
            raise PreactError(f"The setting '{min(twice)}' is given twice. Keep one.")
        flat |= found
    return flat
