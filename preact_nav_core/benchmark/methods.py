"""What a benchmark can compare. Each method is the one loop with other settings or other parts."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field

from preact_nav_core.errors import PreactError
from preact_nav_core.settings import Settings

_OFF = {"harness.mode": "off"}
_BASELINES = "preact_nav_core.benchmark.baselines"
_CONTROLS = "preact_nav_core.benchmark.controls"
_ORACLE = "preact_nav_core.benchmark.oracle_vlm:OracleVlm"
_TRUE_FUTURE = "preact_nav_core.benchmark.oracle_sandbox:OracleSandbox"


@dataclass(frozen=True)
class Method:
    summary: str
    changes: Mapping[str, object] = field(default_factory=dict)
    reasoner: str = ""  # a class built as `Class(settings, chat)`, in place of the harness's reasoner
    chat: str = ""  # a class that stands in for the VLM
    sandbox: str = ""  # and one, built for each episode, that stands in for the sandbox
    needs_grounded: bool = False


def _tools(*, memory: bool, sandbox: bool) -> dict[str, object]:
    return {"harness.memory": memory, "harness.sandbox": sandbox}


_FULL = _tools(memory=True, sandbox=True)
_LED = _FULL | {"reasoner.role": "lead"}
_NO_TOOLS = _tools(memory=False, sandbox=False)
_SUBGOAL_ALONE = _tools(memory=True, sandbox=False) | {"harness.costmap": False}
_CHOOSING = _NO_TOOLS | {"harness.mode": "paper", "harness.budget": 2, "harness.observed_frames": 3}

METHODS = {
    "blind": Method("Straight ahead, with the policy's stop rule", _OFF),
    "policy": Method("The policy alone", _OFF),
    "direct_vlm": Method("Direct VLM baseline", _CHOOSING, f"{_BASELINES}:DirectVlm"),
    "navgpt": Method("NavGPT baseline", _CHOOSING, f"{_BASELINES}:NavGpt"),
    "open_nav": Method("Open-Nav baseline", _CHOOSING, f"{_BASELINES}:OpenNav"),
    "discussnav": Method("DiscussNav baseline", _CHOOSING, f"{_BASELINES}:DiscussNav"),
    "evonav": Method("EvoNav baseline", _CHOOSING, f"{_BASELINES}:EvoNav"),
    "harness": Method("Review and revision, without memory or previews", _NO_TOOLS),
    "harness_subgoal": Method("The harness with its subgoal, without the costmap or previews", _SUBGOAL_ALONE),
    "harness_memory": Method("The harness with memory, without previews", _tools(memory=True, sandbox=False)),
    "harness_sandbox": Method("The harness with previews, without memory", _tools(memory=False, sandbox=True)),
    "full": Method("The harness with memory and previews", _FULL),
    "no_vlm": Method("full, with a VLM that always abstains", _FULL, chat=f"{_CONTROLS}:Abstains", needs_grounded=True),
    "random_vlm": Method("full, with a VLM that answers at random", _FULL, chat=f"{_CONTROLS}:Guesses"),
    "silent_vlm": Method("full, with a VLM that never answers", _FULL, chat=f"{_CONTROLS}:Silent", needs_grounded=True),
    "oracle_vlm": Method(
        "full, led by an oracle in place of a VLM (an upper bound)", _LED, chat=_ORACLE, needs_grounded=True
    ),
    "oracle_sandbox": Method("full, with previews of the true future (an upper bound)", _FULL, sandbox=_TRUE_FUTURE),
    "wrong_sentence": Method("full, given another episode's sentence", _FULL),
}
GROUPS = {
    "baselines": ("policy", "direct_vlm", "navgpt", "open_nav", "discussnav", "evonav", "full"),
    "ablations": ("policy", "harness", "harness_memory", "harness_sandbox", "full"),
    "controls": ("policy", "full", "no_vlm", "random_vlm", "silent_vlm", "wrong_sentence"),
}


def read_methods(names: str, settings: Settings) -> list[str]:
    """Methods and groups, separated by commas. `blind` always runs, so that an easy suite does not pass for skill."""
    chosen = {"blind"}
    for typed in names.replace(",", " ").split():
        name = typed.lower().replace("-", "_")
        if name not in METHODS and name not in GROUPS:
            known = [*METHODS, *GROUPS]
            guess = "".join(f"Did you mean '{close}'? " for close in difflib.get_close_matches(name, known, n=1))
            raise PreactError(f"There is no method '{typed}'. {guess}Choose from: {', '.join(known)}.")
        chosen.update(GROUPS.get(name, [name]))
    methods = [name for name in METHODS if name in chosen]
    for name in methods:
        method, mode = METHODS[name], settings.harness.mode
        if mode != "grounded" and (method.needs_grounded or (mode == "off" and "harness.mode" not in method.changes)):
            raise PreactError(f"The method '{name}' cannot run with harness.mode={mode}. Set harness.mode=grounded.")
    return methods


def in_order(names: set[str]) -> list[str]:
    """Built-in methods as in the paper's tables, then others by name."""
    return [name for name in METHODS if name in names] + sorted(names - METHODS.keys())
