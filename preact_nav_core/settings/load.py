"""Settings from a profile and `key=value` pairs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from preact_nav_core.errors import PreactError
from preact_nav_core.settings.parameter_files import is_parameter_file, settings_in
from preact_nav_core.settings.tree import Settings, flatten

PROFILES_DIR = Path(__file__).parent / "profiles"
_MAX_PROFILE_BYTES = 100_000


def load_settings(profile: str = "cpu", pairs: Iterable[str] = ()) -> Settings:
    """`profile` is a built-in name, a YAML file of settings, or a ROS parameter file."""
    values = _read_profile(profile)
    if "profile" in values:  # the nodes' own parameter, whose values the others replace
        base = str(values.pop("profile"))
        values = _read_profile(base) | values
        if "profile" in values:
            raise PreactError(f"The profile {profile} builds on {base}, which builds on another. Use at most two.")
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise PreactError(f"'{pair}' has no value. Write it as key=value, such as harness.mode=paper.")
        values[key.strip()] = value.strip()
    return Settings().changed(values)


def _read_profile(profile: str) -> dict[str, Any]:
    built_in = {path.stem: path for path in sorted(PROFILES_DIR.glob("*.yaml"))}
    path = built_in.get(profile) or Path(profile).expanduser()
    if not path.is_file():
        raise PreactError(f"There is no profile '{profile}'. Name a YAML file, or one of: {', '.join(built_in)}.")
    if path.stat().st_size > _MAX_PROFILE_BYTES:
        raise PreactError(f"{path} is over {_MAX_PROFILE_BYTES // 1000} kB, too large for a profile.")
    try:
        # Unlike PyYAML, this parser refuses a key that is given twice.
        tree = YAML(typ="safe", pure=True).load(path) or {}
    except (YAMLError, ValueError) as error:  # the latter for a value that looks like a date and is none
        raise PreactError(f"The profile {path} is not valid YAML: {error}") from error
    if not isinstance(tree, dict):
        raise PreactError(f"The profile {path} must hold 'key: value' lines, such as 'harness.mode: paper'.")
    values = settings_in(tree, path) if is_parameter_file(tree) else flatten(tree)
    # A section whose lines are all commented out reads as null.
    known = Settings.definitions()
    return {key: value for key, value in values.items() if value is not None or "." in key or key in known}
