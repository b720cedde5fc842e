"""The five operations of appendix C."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from preact_nav_core.geometry import Action
from preact_nav_core.harness.records import (
    Attempt,
    Context,
    Feedback,
    Listener,
    Review,
    Revision,
    Rollout,
    Subgoal,
    Transition,
    Verdict,
)
from preact_nav_core.reasoners.paper import message
from preact_nav_core.reasoners.paper.replies import FeedbackReply, ReviewReply, RevisionReply, SubgoalReply
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.asking import Asker
from preact_nav_core.vlm.protocol import Chat, ChatError, Reading
from preact_nav_core.vlm.replies import fields_so_far
from preact_nav_core.vlm.templates import Templates

PROMPTS = Path(__file__).parent / "prompts"
_ASKED_FOR_A_PREVIEW = Review("UNRESOLVED", "The VLM asked for a preview.", query_useful=True)


class PaperReasoner:
    def __init__(self, settings: Settings, chat: Chat) -> None:
        templates = Templates(PROMPTS, settings.reasoner.prompts_dir, text_only=True)
        self._settings, self._vlm = settings, Asker(settings, chat, templates)
        self.previews_early = settings.reasoner.preview_early

    def reset(self) -> None:
        """Nothing to forget: the harness keeps the memory."""

    def prepare(self, guesses: Sequence[tuple[Context, Context, Transition]]) -> None:
        seen = guesses[0][2].before.rgb
        assessments = [message.assess_fields(before, self._settings, move) for before, _, move in guesses]
        self._vlm.prefill("assess", assessments, [seen])
        reviews = [message.review_fields(after, self._settings, move.action, ()) for _, after, move in guesses]
        self._vlm.prefill("review", reviews)

    def establish(self, context: Context) -> Subgoal | None:
        fields = message.context_fields(context, self._settings)
        reply = self._vlm.ask(context.calls, "establish", message.images(context), SubgoalReply, **fields)
        return None if isinstance(reply, ChatError) else Subgoal(**reply.model_dump())

    def review(self, context: Context, action: Action, earlier: Sequence[Attempt], rollout: Rollout | None) -> Review:
        operation = "review_rollout" if rollout else "review"
        images = message.images(context, rollout)
        fields = message.review_fields(context, self._settings, action, earlier)
        if context.listener:
            watch = partial(_tell, context.listener)
            reply = self._vlm.stream(context.calls, operation, images, ReviewReply, watch, **fields)
        else:
            reply = self._vlm.ask(context.calls, operation, images, ReviewReply, **fields)
        if reply is None:
            return _ASKED_FOR_A_PREVIEW
        if isinstance(reply, ChatError):
            return Review("UNRESOLVED", str(reply), failure=reply.failure)
        if rollout:
            return Review(**reply.model_dump(), source="preview")
        return Review(**reply.model_dump(exclude={"prediction_quality"}))

    def revise(self, context: Context, contradicted: Attempt, earlier: Sequence[Attempt]) -> Revision | None:
        reply = self._vlm.ask(
            context.calls,
            "revise",
            message.images(context, contradicted.rollout),
            RevisionReply,
            **message.context_fields(context, self._settings),
            **message.action_fields(context, contradicted.action, earlier),
            max_range_cm=f"{100 * self._settings.harness.max_revision_range_m:.0f}",
            action_assessment=message.to_json(message.review_record(contradicted.review)),
        )
        if isinstance(reply, ChatError) or reply.decision == "ABSTAIN":
            return None
        frame = context.observation.frame
        action = Action(reply.waypoints_m, frame.pose, frame.stamp_s)
        return Revision(action, reply.confidence, reply.grounding, reply.reason, reply.expected)

    def assess(self, context: Context, transition: Transition) -> Feedback:
        images = [transition.before.rgb, context.observation.frame.rgb]
        fields = message.assess_fields(context, self._settings, transition)
        reply = self._vlm.ask(context.calls, "assess", images, FeedbackReply, **fields)
        # This reason is shown to the model in later prompts, so the error itself stays in the log.
        if isinstance(reply, ChatError):
            return Feedback("UNRESOLVED", f"Not assessed: the VLM was {reply.failure}.")
        return Feedback(reply.verdict, reply.reason)


def _tell(listener: Listener, reply_so_far: str) -> Reading:
    fields = fields_so_far(reply_so_far)
    verdict, useful = fields.get("verdict"), fields.get("query_useful")
    if verdict not in get_args(Verdict):
        verdict = None
    if not isinstance(useful, bool):
        useful = None
    return listener(verdict, useful)
