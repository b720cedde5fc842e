"""Loads the parts that the settings name."""

from preact_nav_core.harness.loop import Parts
from preact_nav_core.harness.seams import Policy, Reasoner, Sandbox
from preact_nav_core.mapping import Map
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.plugins import build
from preact_nav_core.policies import load_policy
from preact_nav_core.reasoners.grounded import GroundedReasoner
from preact_nav_core.reasoners.paper import PaperReasoner
from preact_nav_core.sandboxes import load_sandbox
from preact_nav_core.settings import Settings
from preact_nav_core.vlm import load_chat
from preact_nav_core.vlm.protocol import Chat


def load_parts(
    settings: Settings,
    *,
    policy: Policy | None = None,
    sandbox: Sandbox | None = None,
    chat: Chat | None = None,
) -> Parts:
    """A part that is passed in, such as a ROS client or a cached VLM, is used instead of loading one."""
    policy = policy or load_policy(settings)
    reasoner = load_reasoner(settings, chat)
    if reasoner and settings.harness.sandbox:
        sandbox = sandbox or load_sandbox(settings)
    perception = Perceiver(settings)
    perception.load()
    return Parts(perception, policy, reasoner, sandbox, Map(settings))


def load_reasoner(settings: Settings, chat: Chat | None = None) -> Reasoner | None:
    if settings.harness.mode == "off":
        return None
    if settings.reasoner.name:
        reasoner: Reasoner = build("reasoner.name", settings.reasoner.name, {}, settings)
        return reasoner
    kind = PaperReasoner if settings.harness.mode == "paper" else GroundedReasoner
    return kind(settings, chat or load_chat(settings))
