"""The run folder: what is kept of each decision and episode, and how it is read."""

from preact_nav_core.runs.folder import FORMAT_VERSION, Run, check_unused
from preact_nav_core.runs.records import DecisionRecord, EpisodeRecord
from preact_nav_core.runs.snapshots import (
    DecisionSnapshot,
    EpisodeKey,
    EpisodeSnapshot,
    TopDown,
    episode_snapshot,
    snapshot,
)

__all__ = [
    "FORMAT_VERSION",
    "DecisionRecord",
    "DecisionSnapshot",
    "EpisodeKey",
    "EpisodeRecord",
    "EpisodeSnapshot",
    "Run",
    "TopDown",
    "check_unused",
    "episode_snapshot",
    "snapshot",
]
