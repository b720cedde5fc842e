"""A suite is a list of tasks, and a task opens into a world with its goal and its limit of decisions."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol, get_args

from preact_nav_core.errors import PreactError
from preact_nav_core.geometry.free_space import FreeSpace
from preact_nav_core.harness.episode import SUCCESS_RADIUS_M, World
from preact_nav_core.observation import Goal, GoalKind
from preact_nav_core.settings import Settings
from preact_nav_core.settings.sim import Family
from preact_nav_core.worlds.replay import Episode, ReplayWorld, list_episodes
from preact_nav_core.worlds.replay.episodes import open_recording
from preact_nav_core.worlds.sim import episode as sim
from preact_nav_core.worlds.sim.graphics import open_context
from preact_nav_core.worlds.sim.scenario import make_scenario
from preact_nav_core.worlds.sim.simulator import with_simulated_sensors
from preact_nav_core.worlds.sim.world import SimWorld

DEFAULT_SEEDS = "0:60"
MAX_SEEDS = 100_000


@dataclass(frozen=True)
class Trial:
    world: World
    goal: Goal
    max_decisions: int
    details: Callable[[], dict[str, Any]]  # at the end: the paths and the rest of `episode_snapshot`'s arguments
    on_free_space: Callable[[FreeSpace], None] = lambda _: None  # for a guard that has only the camera


class Task(Protocol):
    """Small and picklable."""

    @property
    def id(self) -> str: ...

    @property
    def source(self) -> str:
        """What the bootstrap draws: episodes with one source are not independent."""

    def sentence(self) -> str:
        """The goal's words, if it has any."""

    def open(
        self, settings: Settings, kinds: frozenset[GoalKind], frame_period_s: float | None
    ) -> AbstractContextManager[Trial]:
        """For a policy with these goal kinds and this frame period. Use it in one thread."""


@dataclass(frozen=True)
class Suite:
    tasks: Sequence[Task]
    settings: Settings  # to run it with
    about: dict[str, object]  # for run.json: a run resumes only if this is unchanged


def load_suite(
    name: str,
    settings: Settings,
    seeds: str = "",
    limit: int | None = None,
    warn: Callable[[str], None] = lambda _: None,
    families: str = "",
) -> Suite:
    """`name` is `sim`, a recording, a folder of recordings or a suite file. `limit` keeps the first episodes."""
    # Simulated odometry drifts, so a robot that stops on the rim of success is often truly outside it.
    if not (name == "sim" and settings.sim.exact_goal):
        settings = settings.changed({"harness.goal_radius_m": SUCCESS_RADIUS_M})
    if name == "sim":
        numbers = read_seeds(seeds or DEFAULT_SEEDS)[:limit]
        open_context().free()  # a machine that cannot draw is told once, not at every episode
        chosen = read_families(families)
        about = {"suite": name, "seeds": _as_ranges(numbers), "episodes": len(numbers)}
        if chosen != ["position"]:
            about["families"] = ",".join(chosen)
        tasks = [SimTask(seed, chosen[seed % len(chosen)], settings.sim.held_out) for seed in numbers]
        return Suite(tasks, with_simulated_sensors(settings), about)
    path = Path(name).expanduser()
    if not path.exists():
        raise PreactError(f"There is no suite '{name}'. Give sim, a recording, a folder of bags or a suite file.")
    if seeds or families:
        raise PreactError(f"--seeds and --families are for the suite sim. Use --limit to run fewer episodes of {name}.")
    episodes = list_episodes(path, settings, warn)[:limit]
    content = [(each.id, each.goal.text, each.reference_m.round(3).tolist()) for each in episodes]
    about = {
        "suite": name,
        "episodes": len(episodes),
        "episodes_digest": hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16],
        "protocol": asdict(episodes[0].protocol),
    }
    return Suite([ReplayTask(episode) for episode in episodes], settings, about)


def read_seeds(text: str) -> list[int]:
    """Numbers and half-open ranges, separated by commas."""
    seeds: set[int] = set()
    for part in text.split(","):
        if not (found := re.fullmatch(r"\s*(\d{1,15})\s*(?::\s*(\d{1,15})\s*)?", part)):
            raise PreactError(f"--seeds {text} cannot be read. Write A:B for seeds A to B-1, or a list: 3,7,10:20.")
        span = range(int(found[1]), int(found[2] or int(found[1]) + 1))
        if not 0 < len(span) <= MAX_SEEDS - len(seeds):
            raise PreactError(f"--seeds {part} has {len(span)} seeds. Give 1 to {MAX_SEEDS:,}; A:B stops before B.")
        seeds.update(span)
    return sorted(seeds)


def read_families(text: str) -> list[Family]:
    """Names separated by commas, or nothing for all. They come back in one order, however they were typed."""
    known: tuple[Family, ...] = get_args(Family)
    typed = text.lower().replace(",", " ").split()
    if unknown := [name for name in typed if name not in known]:
        raise PreactError(f"There is no family '{unknown[0]}'. Choose from: {', '.join(known)}.")
    return [family for family in known if family in typed or not typed]


def _as_ranges(seeds: Sequence[int]) -> str:
    present = set(seeds)
    firsts, lasts = ([seed for seed in seeds if seed + step not in present] for step in (-1, 1))
    return ",".join(f"{first}:{last + 1}" for first, last in zip(firsts, lasts, strict=True))


@dataclass(frozen=True)
class SimTask:
    seed: int
    family: Family = "position"
    held_out: bool = False

    @property
    def id(self) -> str:
        return sim.episode_id(self.seed)

    @property
    def source(self) -> str:
        return self.id  # each seed has a town of its own

    def sentence(self) -> str:
        return make_scenario(self.seed, self.family, held_out=self.held_out).text

    @contextmanager
    def open(self, settings: Settings, kinds: frozenset[GoalKind], frame_period_s: float | None) -> Iterator[Trial]:
        def details() -> dict[str, Any]:
            stops = {"guard_stops": world.guard_stops.count, "guard_stops_for_people": world.guard_stops.for_people}
            return {
                "reference_m": world.reference_m,
                "path_m": world.path_m,
                "top_down": sim.top_down(world.simulator),
                "odometry_origin": world.simulator.scenario.start,
                "measures": sim.measures(world.simulator) | stops,
            } | sim.task_fields(world.simulator, goal)

        with closing(SimWorld(settings.changed({"sim.family": self.family}), self.seed, frame_period_s)) as world:
            goal = world.simulator.goal(kinds)
            yield Trial(world, goal, settings.sim.max_decisions, details, world.on_free_space)


@dataclass(frozen=True)
class ReplayTask:
    episode: Episode

    @property
    def id(self) -> str:
        return self.episode.id

    @property
    def source(self) -> str:
        return self.episode.source

    def sentence(self) -> str:
        return self.episode.goal.text

    @contextmanager
    def open(self, settings: Settings, kinds: frozenset[GoalKind], frame_period_s: float | None) -> Iterator[Trial]:
        protocol, world = self.episode.protocol, ReplayWorld(self.episode, frame_period_s)
        yield Trial(
            world,
            self._goal(kinds),
            protocol.max_decisions,
            lambda: {"reference_m": world.reference_m, "path_m": world.path_m, "protocol": protocol},
        )

    def _goal(self, kinds: frozenset[GoalKind]) -> Goal:
        """A policy that takes only pictures, as NoMaD does, gets the recorded view at the goal."""
        episode = self.episode
        if kinds != {"image"}:
            return episode.goal
        recording = open_recording(episode.path, episode.settings)
        return Goal(image=recording.frame(int(abs(recording.trajectory.stamps_s - episode.end_s).argmin())).rgb)
