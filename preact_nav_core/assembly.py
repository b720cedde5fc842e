"""Loads the parts that the settings name."""

from collections.abc import Callable
from functools import partial

from preact_nav_core.harness.loop import Parts
from preact_nav_core.harness.seams import Leader, Policy, Reasoner, Sandbox
from preact_nav_core.language import Instruction, read_instruction
from preact_nav_core.mapping import Map
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.planning.abilities import as_followed
from preact_nav_core.plugins import build
from preact_nav_core.policies import load_policy
from preact_nav_core.reasoners.grounded import GroundedReasoner
from preact_nav_core.reasoners.leader import PointingLeader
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
    real_time: bool = False,
) -> Parts:
    """A part that is passed in, such as a ROS client or a cached VLM, is used instead of loading one.

    With `real_time`, the world goes on while a VLM thinks.
    """
    policy = policy or load_policy(settings)
    if reads_by_vlm(settings) or is_led_by_vlm(settings):
        chat = chat or load_chat(settings)
    reasoner = load_reasoner(settings, chat)
    if reasoner and settings.harness.sandbox:
        sandbox = sandbox or load_sandbox(settings)
    perception = Perceiver(settings)
    perception.load()
    leader = load_leader(settings, chat, real_time=real_time)
    return Parts(perception, policy, reasoner, sandbox, Map(settings), load_reader(settings, chat), leader)


def is_led_by_vlm(settings: Settings) -> bool:
    return settings.harness.mode == "grounded" and settings.reasoner.role == "lead" and not settings.reasoner.name


def load_leader(settings: Settings, chat: Chat | None, *, real_time: bool = False) -> Leader | None:
    return PointingLeader(settings, chat, real_time=real_time) if chat and is_led_by_vlm(settings) else None


def uses_vlm(settings: Settings) -> bool:
    mode = settings.harness.mode
    return mode == "paper" or (mode == "grounded" and settings.reasoner.duty != "none")


def reads_by_vlm(settings: Settings) -> bool:
    """`paper` mode asks the VLM only what the paper does."""
    is_served = settings.reasoner.backend == "openai" and not settings.reasoner.name
    return is_served and settings.harness.mode == "grounded" and uses_vlm(settings)


def load_reader(settings: Settings, chat: Chat | None) -> Callable[[str], Instruction]:
    read_instruction("the gate")  # loads the dictionary, which would hold up a node's heartbeat at its first goal
    if reads_by_vlm(settings):
        return partial(read_instruction, settings=settings, chat=chat)
    return read_instruction


def check_words(settings: Settings, text: str) -> None:
    """Refuses at once what the first decision would, where that is known without a model."""
    if text.strip() and settings.policy.name == "zero_shot" and not reads_by_vlm(settings):
        as_followed(read_instruction(text))


def load_reasoner(settings: Settings, chat: Chat | None = None) -> Reasoner | None:
    if settings.harness.mode == "off":
        return None
    if settings.reasoner.name:
        reasoner: Reasoner = build("reasoner.name", settings.reasoner.name, {}, settings)
        return reasoner
    if settings.harness.mode == "paper":
        return PaperReasoner(settings, chat or load_chat(settings))
    if settings.reasoner.role in ("none", "lead"):  # the robot would have to wait for advice
        return GroundedReasoner(settings, None)
    return GroundedReasoner(settings, chat or (load_chat(settings) if uses_vlm(settings) else None))
