"""How the nodes are joined to one robot: as a command line, and as a profile."""

import json
import shlex
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from preact_nav_core.errors import PreactError
from preact_nav_core.settings import Settings

_TO_MEASURE = {
    "robot.radius_m": "Measure it: a circle round the base that holds the whole robot.",
    "robot.height_m": "Measure it: anything higher is driven under.",
}


@dataclass(frozen=True)
class Setup:
    namespace: str = ""
    remaps: Mapping[str, str] = field(default_factory=dict)
    use_sim_time: bool = False
    changes: Mapping[str, object] = field(default_factory=dict)  # settings that the robot calls for

    @property
    def rules(self) -> list[str]:
        return [f"{old}:={new}" for old, new in self.remaps.items()]

    def expanded(self, name: str) -> str:
        return name if name.startswith("/") else "/".join(["", *filter(None, [self.namespace.strip("/"), name])])

    def resolved(self, name: str) -> str:
        """As ROS does it: the first rule that fits."""
        topic = self.expanded(name)
        return next((self.expanded(new) for old, new in self.remaps.items() if self.expanded(old) == topic), topic)

    def is_remapped(self, name: str) -> bool:
        return any(self.expanded(old) == self.expanded(name) for old in self.remaps)

    def remapped(self, name: str, topic: str) -> "Setup":
        others = {old: new for old, new in self.remaps.items() if self.expanded(old) != self.expanded(name)}
        return replace(self, remaps=others | {name: topic})

    def changed(self, changes: Mapping[str, object]) -> "Setup":
        return replace(self, changes={**self.changes, **changes})

    def command(self, profile: str = "cpu", pairs: tuple[str, ...] = ()) -> str:
        words = ["preact-nav", "up", "robot", *(["--profile", profile] if profile != "cpu" else [])]
        words += ["--namespace", self.namespace] if self.namespace else []
        words += ["--use-sim-time"] if self.use_sim_time else []
        kept = [pair for pair in pairs if pair.partition("=")[0].strip() not in self.changes]
        for pair in (*kept, *(f"{key}={str(value).lower()}" for key, value in self.changes.items())):
            words += ["--set", pair]
        for rule in self.rules:
            words += ["--remap", rule]
        return shlex.join(words)


def write_profile(file: Path, settings: Settings, setup: Setup) -> str:
    """Returns the command that uses it. The file also keeps whatever `settings` has changed from the defaults."""
    defaults, values = Settings().flat(), settings.changed(setup.changes).flat()
    notes = {key: note for key, note in _TO_MEASURE.items() if values[key] == defaults[key]}
    if settings.robot.footprint:
        notes.pop("robot.radius_m", None)
    notes |= dict.fromkeys(setup.changes, "As found.")
    keys = [key for key in values if values[key] != defaults[key] or key in notes or key == "guard.range_source"]

    path = str(file) if file.suffix else str(file.absolute())  # a bare word could name a built-in profile
    command = replace(setup, changes={}).command(path)
    lines = textwrap.indent(f"Written by `preact-nav doctor`. Start the robot with:\n  {command}", "# ").splitlines()
    for section, group in groupby(sorted(keys, key=_section), _section):
        lines += [f"{section}:"] if section else []
        for key in group:
            line = f"{'  ' if section else ''}{key.rpartition('.')[2]}: {json.dumps(values[key], ensure_ascii=False)}"
            lines.append(f"{line}  # {notes[key]}" if key in notes else line)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as opened:
            opened.write("\n".join(lines) + "\n")
    except OSError as error:
        raise PreactError(f"{file} cannot be written: {error.strerror}. Give --write-profile another name.") from error
    return command


def _section(key: str) -> str:
    return key.rpartition(".")[0]
