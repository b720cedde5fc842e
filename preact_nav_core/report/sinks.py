"""Where the views go: a bag, Foxglove's websocket, ROS topics, or any mix."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from preact_nav_core.recordings.writer import BagWriter
from preact_nav_core.report.episodes import find_episodes
from preact_nav_core.report.views import TOPICS, VIEW_TOPICS, ViewMessage, Views
from preact_nav_core.runs.folder import Run
from preact_nav_core.runs.snapshots import DecisionSnapshot, EpisodeSnapshot
from preact_nav_core.settings.load import PROFILES_DIR

if TYPE_CHECKING:
    from preact_nav_core.report.live import OnGoal

Sink = Callable[[ViewMessage], None]


class Sinks:
    """`publish` gets the messages of VIEW_TOPICS. With nowhere to go, nothing is drawn."""

    def __init__(self, bag: Path | None, live: bool, publish: Sink | None, on_goal: "OnGoal | None") -> None:
        self._views = Views()
        self._sinks: list[Sink] = []
        with ExitStack() as stack:
            if live:
                from preact_nav_core.report.live import LiveServer

                server = LiveServer(on_goal)
                stack.callback(server.close)
                self._sinks.append(server.send)
                print(f"Live views: in Foxglove, open a connection to {server.url}", file=sys.stderr)
                print(f"Its layout: {(PROFILES_DIR / 'preact_nav.foxglove.json').resolve()}", file=sys.stderr)
                if on_goal:
                    print("Warning: any program or web page on this computer can send a goal there.", file=sys.stderr)
            if bag:
                self._bag = stack.enter_context(BagWriter(bag, compress=True))
                self._sinks.append(self._record)
            if publish:
                self._sinks.append(lambda message: publish(message) if message.topic in VIEW_TOPICS else None)
            self.close = stack.pop_all().close

    def add_decision(self, decision: DecisionSnapshot) -> None:
        if self._sinks:
            views = self._views.decision(decision)
            self._send(self._views.sensors(decision) + views)  # transforms first, or a viewer cannot place the rest

    def add_episode(self, episode: EpisodeSnapshot) -> None:
        self._send(self._views.episode(episode))

    def add_run(self, run: Run) -> None:
        for episode in find_episodes(run):
            for decision in run.decisions_at(episode.offsets):
                self.add_decision(decision)

    def add_status(self, why_standing: str) -> None:
        self._send(self._views.status(why_standing))

    def _send(self, messages: list[ViewMessage]) -> None:
        for message in messages:
            for sink in self._sinks:
                sink(message)

    def _record(self, message: ViewMessage) -> None:
        topic, stamp_s, data = message
        # Before the first decision there is no clock, and a stamp of zero would stretch the bag back to 1970.
        if self._views.has_clock:
            self._bag.write(f"/{topic}", TOPICS[topic], stamp_s, data, latched=topic in (*VIEW_TOPICS, "tf_static"))
