"""Tries a served VLM with the largest request of a run, in the background, until the server takes it."""

import threading

from preact_nav_core.assembly import uses_vlm
from preact_nav_core.reasoners.preflight import preflight
from preact_nav_core.settings import Settings
from preact_nav_core.vlm.protocol import Chat, ChatError
from preact_nav_ros.managed import ManagedNode

_RETRY_S = 10.0


def is_wanted(settings: Settings) -> bool:
    """A replay sends only what `bench` does, and there a dead VLM is already the episode's error."""
    served = settings.reasoner.backend == "openai" and not settings.reasoner.name
    return served and uses_vlm(settings) and not settings.ros.offline


class VlmCheck:
    """Only paper mode waits for it or is refused by it. Grounded mode can drive without the VLM."""

    def __init__(self, node: ManagedNode, chat: Chat) -> None:
        self._node, self._chat, self._closed = node, chat, threading.Event()
        self.pending = self._required = node.settings.harness.mode == "paper"
        self.fault = ""
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def refusal(self) -> str:
        return self.fault if self._required else ""

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        while not self._closed.is_set():
            said, log = self.fault, self._node.get_logger()
            try:
                log.info(f"{preflight(self._node.settings, self._chat)}.")
                self.fault = ""
            except Exception as error:  # noqa: BLE001 - whatever it is, `pending` must end
                fault = f"The VLM failed its check. {self._node.explain(error)}"
                # One unreadable reply says little about the next, and the loop never drives on one.
                unanswered = isinstance(error, ChatError) and error.failure != "unreadable"
                self.fault = fault if unanswered else ""
                if fault != said:
                    log.warning(fault)
            self.pending = False
            if not self.fault:
                return
            self._closed.wait(_RETRY_S)
