"""Starts the robot on a verdict, while the rest of the reply is still being written."""

from collections.abc import Callable

from preact_nav_core.geometry import Action
from preact_nav_core.harness.preview import Preview
from preact_nav_core.harness.records import Listener, Verdict
from preact_nav_core.harness.trace import Trace
from preact_nav_core.vlm.protocol import Reading

Start = Callable[[Action], None]


class EarlyRelease:
    """For one decision. Without `start` nothing moves early, but a reply is still cut short to get its preview."""

    def __init__(self, start: Start | None, trace: Trace) -> None:
        self._start, self._trace = start, trace
        self._started: Action | None = None
        self._started_s = 0.0
        self.cut_short = False  # the last review was ended once it had asked for a preview

    def listener(self, action: Action, preview: Preview | None, *, is_policys: bool) -> Listener:
        """For one review. It releases the action once equation 10 can select no other that would be driven."""
        self.cut_short = False

        def listen(verdict: Verdict | None, query_useful: bool | None) -> Reading:
            self._trace.checkpoint()
            may_preview = preview is not None and verdict == "UNRESOLVED"
            if verdict is None or (may_preview and query_useful is None):
                return Reading.GO_ON
            if may_preview and query_useful:
                self.cut_short = True
                return Reading.CUT_SHORT
            if preview:
                preview.cancel()
            if verdict == "SUPPORTED" or (verdict == "UNRESOLVED" and is_policys):
                return self._release(action)
            return Reading.GO_ON

        return listen

    def has_started(self, action: Action | None) -> bool:
        return action is not None and action is self._started

    def time_to_act_s(self, action: Action | None) -> float:
        """Until the world was given this action. If it has not been, that happens now."""
        return self._started_s if self.has_started(action) else self._trace.elapsed_s

    def _release(self, action: Action) -> Reading:
        if self._start is None:
            return Reading.GO_ON
        if not self.has_started(action):
            self._started, self._started_s = action, self._trace.elapsed_s
            self._start(action)
        return Reading.ACTED
