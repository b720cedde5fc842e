"""The inner loop of section 3.4: review an action, preview it when unsure, and revise it when it is contradicted."""

from contextlib import closing
from dataclasses import replace

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry import Action
from preact_nav_core.harness.early_release import EarlyRelease
from preact_nav_core.harness.preview import Preview
from preact_nav_core.harness.records import Attempt, Context, Review, Revision, Rollout
from preact_nav_core.harness.revision import objection
from preact_nav_core.harness.seams import Anticipating, Reasoner, Sandbox
from preact_nav_core.harness.trace import Trace
from preact_nav_core.settings.navigation import HarnessSettings


class Deliberation:
    """For one decision. Without `early`, each reply is awaited whole."""

    def __init__(
        self,
        reasoner: Reasoner,
        sandbox: Sandbox | None,
        settings: HarnessSettings,
        context: Context,
        trace: Trace,
        early: EarlyRelease | None,
    ) -> None:
        self._reasoner, self._sandbox, self._settings = reasoner, sandbox, settings
        self._context, self._trace, self._early = context, trace, early
        self._previews_early = bool(early and isinstance(reasoner, Anticipating) and reasoner.previews_early)
        self._attempts: list[Attempt] = []

    def run(self, proposed: Action) -> tuple[Attempt, ...]:
        attempts = self._attempts
        attempts.append(self._attempt(proposed))
        while attempts[-1].review.verdict == "CONTRADICTED" and len(attempts) < self._settings.budget:
            revision = self._revise()
            if revision is None:
                break
            attempts.append(replace(self._attempt(revision.action), revision=revision))
        return tuple(attempts)

    def _attempt(self, action: Action) -> Attempt:
        """Equations 6 to 8."""
        if self._sandbox is None:
            return Attempt(action, (self._review(action),))

        observation = self._context.observation
        with closing(Preview(self._sandbox, observation, action, self._trace, self._previews_early)) as preview:
            first = self._review(action, preview=preview)
            if not (first.verdict == "UNRESOLVED" and first.query_useful):
                return Attempt(action, (first,))
            rollout = self._rollout(preview)

        if rollout:
            return Attempt(action, (first, self._review(action, rollout)), rollout)
        if self._early and self._early.cut_short:
            first = self._review(action)  # nothing is driven on a reply that was not read to its end
        return Attempt(action, (first,))

    def _review(self, action: Action, rollout: Rollout | None = None, preview: Preview | None = None) -> Review:
        """`preview` is the one that this review may ask for."""
        context = self._context
        if self._early:
            context = replace(context, listener=self._early.listener(action, preview, is_policys=not self._attempts))
        with self._trace.stage("review"):
            return self._reasoner.review(context, action, tuple(self._attempts), rollout)

    def _rollout(self, preview: Preview) -> Rollout | None:
        try:
            with self._trace.stage("preview"):
                return preview.result()
        except PreactError as error:
            self._trace.warnings.append(f"No preview: {error}")
            return None

    def _revise(self) -> Revision | None:
        """Equations 9 and 11."""
        *earlier, contradicted = self._attempts
        with self._trace.stage("revise"):
            revision = self._reasoner.revise(self._context, contradicted, earlier)
        if revision is None:
            return None
        tried = [attempt.action for attempt in self._attempts]
        if fault := objection(revision, tried, self._settings.max_revision_range_m):
            self._trace.warnings.append(f"The revision was dropped: {fault}.")
            return None
        return revision
