"""A run's episodes, each joined to its decisions."""

from dataclasses import dataclass
from urllib.parse import urlencode

from preact_nav_core.errors import PreactError
from preact_nav_core.report.endings import Stop, Told, ending_of, ending_without_a_line, has_failed
from preact_nav_core.runs.folder import Run, episode_key
from preact_nav_core.runs.snapshots import EpisodeKey, EpisodeSnapshot


@dataclass(frozen=True)
class EpisodeEntry:
    """Only where its lines lie, since a benchmark has tens of thousands."""

    key: EpisodeKey
    offsets: list[int]  # of its decisions, for `Run.decisions_at`
    ending: int | None = None  # of its own line; None for a replay, and for an episode that was cut off
    failed: bool = False

    @property
    def link(self) -> str:
        return "#" + urlencode({"episode": self.key[0], "method": self.key[1]})

    def record(self, run: Run) -> EpisodeSnapshot | None:
        return None if self.ending is None else run.episode_at(self.ending)

    def told(self, run: Run) -> Told:
        """How it ended."""
        if record := self.record(run):
            return ending_of(record.line)
        lines = [(line["step"], line["stamp_s"], line["stopped"]) for line in run.lines_at(self.offsets)]
        stops = [Stop(step, stamp_s - lines[0][1]) for step, stamp_s, stopped in lines if stopped]
        return ending_without_a_line(run, stops)


def find_episodes(run: Run, only: str | None = None) -> list[EpisodeEntry]:
    """All of them, or those with one id."""
    offsets, episodes = dict(run.offsets), []
    for ending, line in run.episodes_with_offsets():
        key, failed = episode_key(line), has_failed(line)
        # Decisions name their method only where several methods share an id.
        episodes.append(EpisodeEntry(key, offsets.pop(key, []) or offsets.pop((key[0], ""), []), ending, failed))
    episodes += [EpisodeEntry(key, each) for key, each in offsets.items()]
    chosen = [episode for episode in episodes if only in (None, episode.key[0])]
    if only is not None and not chosen:
        some = ", ".join(list(dict.fromkeys(episode.key[0] for episode in episodes))[:5])
        raise PreactError(f"{run.folder} has no episode '{only}'. Name one of its ids, such as: {some}.")
    return chosen
