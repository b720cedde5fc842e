"""Runs each method on each episode of a suite into a run folder, going on from where an earlier run ended."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from preact_nav_core.benchmark.cache import ReplyStore
from preact_nav_core.benchmark.suites import Suite
from preact_nav_core.benchmark.worker import Finished, Job, Worker
from preact_nav_core.errors import PreactError
from preact_nav_core.runs import DecisionSnapshot, EpisodeRecord, EpisodeSnapshot
from preact_nav_core.settings import Settings

RunJob = Callable[[Job], Finished]

MAX_ERRORS_IN_A_ROW = 20


class Writer(Protocol):
    def add_decision(self, decision: DecisionSnapshot) -> None: ...

    def add_episode(self, episode: EpisodeSnapshot) -> None: ...


@dataclass(frozen=True)
class Capacity:
    """Where episodes run. None of it changes a result, so a run may resume with another."""

    cache: Path
    jobs: int = 1  # concurrent episodes for each worker
    ray_address: str = ""


def plan(suite: Suite, methods: Sequence[str]) -> list[Job]:
    """Episode by episode, so that a partial run is already paired and later methods find replies in the cache."""
    others = _other_sentences(suite) if "wrong_sentence" in methods else []
    return [
        Job(task, method, others[index] if method == "wrong_sentence" else "")
        for index, task in enumerate(suite.tasks)
        for method in methods
    ]


def _other_sentences(suite: Suite) -> list[str]:
    """For each episode, the next sentence in the suite that differs from its own."""
    own = [task.sentence() for task in suite.tasks]
    distinct = list(dict.fromkeys(own))
    if len(distinct) < 2 or "" in distinct:
        raise PreactError(
            "The method 'wrong_sentence' needs a sentence in every episode, and two that differ. "
            "Leave it out, or use a suite with more text goals."
        )
    following = dict(zip(distinct, [*distinct[1:], distinct[0]], strict=True))
    return [following[sentence] for sentence in own]


def run(
    jobs: Sequence[Job],
    settings: Settings,
    writer: Writer,
    capacity: Capacity,
    on_episode: Callable[[EpisodeRecord], None],
) -> None:
    """Each episode is written as it ends, its line in episodes.jsonl last, so a kill loses only those under way."""
    errors: Counter[str] = Counter()
    with closing(_as_finished(jobs, settings, capacity)) as episodes:
        for finished in episodes:
            for decision in finished.decisions:
                writer.add_decision(decision)
            writer.add_episode(finished.episode)
            on_episode(line := finished.episode.line)
            errors[line["method"]] = errors[line["method"]] + 1 if line["outcome"] == "error" else 0
            if errors[line["method"]] >= MAX_ERRORS_IN_A_ROW:
                raise PreactError(
                    f"The run was stopped after {MAX_ERRORS_IN_A_ROW} errors in a row of {line['method']}: "
                    f"{line['reason']} When that is fixed, repeat the command with --retry-errors."
                )


def _as_finished(jobs: Sequence[Job], settings: Settings, capacity: Capacity) -> Generator[Finished, None, None]:
    waiting = deque(jobs)
    running: dict[Future[Finished], RunJob] = {}
    # The pool is left last, so that it does not wait for whole episodes.
    with ExitStack() as later, _workers(settings, capacity) as workers:
        free = deque(workers * capacity.jobs)
        pool = later.enter_context(ThreadPoolExecutor(len(free), "episode"))
        while waiting or running:
            while waiting and free:
                running[pool.submit(free[0], waiting.popleft())] = free[0]
                free.popleft()
            future = next(as_completed(running))
            free.append(running.pop(future))
            yield future.result()


@contextmanager
def _workers(settings: Settings, capacity: Capacity) -> Iterator[list[RunJob]]:
    """Leaving the block ends the episodes under way."""
    if capacity.ray_address:
        from preact_nav_core.benchmark.cluster import remote_workers

        with remote_workers(settings, capacity.ray_address, capacity.cache, capacity.jobs) as workers:
            yield workers
    else:
        with closing(ReplyStore(capacity.cache)) as replies, closing(Worker(settings, replies)) as worker:
            yield [worker.run]
