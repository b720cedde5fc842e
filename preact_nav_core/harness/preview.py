"""One action's rollout, which can run beside its first review and be cancelled."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor

from preact_nav_core.geometry import Action
from preact_nav_core.harness.records import Rollout
from preact_nav_core.harness.seams import Sandbox
from preact_nav_core.harness.trace import Trace
from preact_nav_core.observation import Observation


class Preview:
    """If `early`, it is begun at once, on a thread that `close` waits for."""

    def __init__(self, sandbox: Sandbox, observation: Observation, action: Action, trace: Trace, early: bool) -> None:
        self._unwanted = threading.Event()

        def progress(_: float) -> None:
            trace.checkpoint()
            if self._unwanted.is_set():
                raise CancelledError

        def predict() -> Rollout:
            return sandbox.predict(observation, action, progress)

        self._thread = ThreadPoolExecutor(1, "preview")
        self.result: Callable[[], Rollout] = self._thread.submit(predict).result if early else predict

    def cancel(self) -> None:
        self._unwanted.set()

    def close(self) -> None:
        """A sandbox serves one call at a time, so the next may not start before this one has ended."""
        self.cancel()
        self._thread.shutdown()
