"""Stand-ins that show how much of a result is owed to seeing, or to the VLM."""

import json
import random
from collections.abc import Mapping, Sequence
from typing import Any

from preact_nav_core.benchmark.cache import fingerprint
from preact_nav_core.harness.records import Proposal
from preact_nav_core.harness.seams import Policy
from preact_nav_core.observation import Goal, Observation
from preact_nav_core.policies.straight import Straight
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import ChatError, Part, Reply

_WIDEST_RANGE = 300  # in centimetres, near enough for a random revision to be valid
_WORDS = ("door", "corner", "kerb", "left", "right", "ahead", "wall", "sign")


class Blind(Straight):
    """Straight ahead, stopping when `policy` would."""

    def __init__(self, settings: Settings, policy: Policy) -> None:
        self._policy = policy
        self.goal_kinds, self.frame_period_s = policy.goal_kinds, policy.frame_period_s

    def reset(self) -> None:
        self._policy.reset()

    def propose(self, observation: Observation, goal: Goal) -> Proposal:
        # The goal checker itself stops at a position.
        stop_score = 0.0 if goal.exact_position_m else self._policy.propose(observation, goal).stop_score
        return Proposal(super().propose(observation, goal).action, stop_score)


class Abstains:
    def complete(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int) -> Reply:
        raise ChatError("unreadable", "This control has no VLM.")

    def choose(self, message: Sequence[Part], options: Sequence[str]) -> Reply:
        return Reply(options[0], probabilities=dict.fromkeys(options, 1 / len(options)))


class Silent:
    """Misses every deadline, without making the run wait for it."""

    def complete(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int) -> Reply:
        return self.choose(message, ())

    def choose(self, message: Sequence[Part], options: Sequence[str]) -> Reply:
        raise ChatError("late", "This control's VLM never answers.")


class Guesses:
    """Gives no probabilities, so it is taken at its word. The question seeds the answer, so that runs repeat."""

    def complete(self, message: Sequence[Part], schema: Mapping[str, Any], max_tokens: int) -> Reply:
        return Reply(json.dumps(random_instance(schema, random.Random(fingerprint(message, schema)))))

    def choose(self, message: Sequence[Part], options: Sequence[str]) -> Reply:
        return Reply(random.Random(fingerprint(message, options)).choice(options))


def random_instance(schema: Mapping[str, Any], chance: random.Random, root: Mapping[str, Any] | None = None) -> Any:
    """A value that fits a JSON schema of the kind that pydantic writes."""
    root = root or schema
    if "$ref" in schema:
        return random_instance(root["$defs"][schema["$ref"].rpartition("/")[2]], chance, root)
    if "anyOf" in schema:
        return random_instance(chance.choice(schema["anyOf"]), chance, root)
    if "enum" in schema or "const" in schema:
        return chance.choice(schema.get("enum") or [schema["const"]])
    match schema.get("type"):
        case "object":
            return {name: random_instance(inner, chance, root) for name, inner in schema["properties"].items()}
        case "array":
            # Lists are empty or full: a path has no waypoints or all of them.
            count = chance.choice([schema.get("minItems", 0), schema.get("maxItems", 3)])
            items = schema.get("prefixItems") or [schema["items"]] * count
            return [random_instance(item, chance, root) for item in items]
        case "integer" | "number":
            least = int(schema.get("minimum", 0))
            return chance.randint(least, min(int(schema.get("maximum", 90)), least + _WIDEST_RANGE))
        case "boolean":
            return chance.random() < 0.5
    return chance.choice(_WORDS)
