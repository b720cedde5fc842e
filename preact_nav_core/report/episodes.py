"""A run's episodes, each joined to its decisions."""

from dataclasses import dataclass
from urllib.parse import urlencode

from preact_nav_core.errors import PreactError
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


def find_episodes(run: Run, only: str | None = None) -> list[EpisodeEntry]:
    """All of them, or those with one id."""
    offsets, episodes = dict(run.offsets), []
    for ending, line in run.episodes_with_offsets():
        key, failed = episode_key(line), not line.get("success", line["outcome"] == "stopped")
        # Decisions name their method only where several methods share an id.
        episodes.append(EpisodeEntry(key, offsets.pop(key, []) or offsets.pop((key[0], ""), []), ending, failed))
    episodes += [EpisodeEntry(key, each) for key, each in offsets.items()]
    chosen = [episode for episode in episodes if only in (None, episode.key[0])]
    if only is not None and not chosen:
        some = ", ".join(list(dict.fromkeys(episode.key[0] for episode in episodes))[:5])
        raise PreactError(f"{run.folder} has no episode '{only}'. Name one of its ids, such as: {some}.")
    return chosen
