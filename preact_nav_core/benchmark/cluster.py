"""Workers on a Ray cluster that is already running. Only the machine that started the run writes files."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from preact_nav_core.benchmark.cache import ReplyStore
from preact_nav_core.benchmark.worker import Finished, Job, Worker
from preact_nav_core.errors import PreactError, needs_extra
from preact_nav_core.settings import Settings

with needs_extra("ray"):
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy


@contextmanager
def remote_workers(
    settings: Settings, address: str, cache: Path, jobs: int
) -> Iterator[list[Callable[[Job], Finished]]]:
    """One worker for each GPU, or for each node without one. Each loads the models once."""
    advice = "Start one with `ray start`, and give --ray its HOST:PORT, or auto."
    if address != "auto" and ("://" in address or not address.rpartition(":")[2].isdigit()):
        raise PreactError(f"--ray {address} is not the address of a Ray cluster. {advice}")
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise PreactError(f"The Ray cluster at {address} could not be joined: {error} {advice}") from error
    actors: list[Any] = []
    try:
        store = _actor(ReplyStore, ray.get_runtime_context().get_node_id(), num_cpus=0).remote(cache.resolve())
        for node in ray.nodes():
            cpus, gpus = (int(node["Resources"].get(name, 0)) for name in ("CPU", "GPU"))
            count = max(gpus, 1) if node["Alive"] and cpus else 0
            for _ in range(count):
                share = {"num_cpus": cpus // count, "num_gpus": min(gpus, 1), "max_concurrency": jobs}
                actors.append(_actor(Worker, node["NodeID"], **share).remote(settings, _RemoteReplies(store)))
        if not actors:
            raise PreactError(f"The Ray cluster at {address} has no node with a CPU. Add one with `ray start`.")
        yield [partial(_run_on, actor) for actor in actors]
    finally:
        for actor in actors:
            ray.kill(actor)


class _RemoteReplies:
    def __init__(self, store: Any) -> None:
        self._store = store

    def get(self, key: str) -> str | None:
        entry: str | None = ray.get(self._store.get.remote(key))
        return entry

    def keep(self, key: str, entry: str) -> str:
        return str(ray.get(self._store.keep.remote(key, entry)))


def _actor(kind: type, node: str, **options: int) -> Any:
    return ray.remote(kind).options(scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=False), **options)


def _run_on(actor: Any, job: Job) -> Finished:
    try:
        finished: Finished = ray.get(actor.run.remote(job))
    except ray.exceptions.RayError as error:
        cause = str(getattr(error, "cause", None) or error).strip()
        raise PreactError(
            f"A Ray worker failed: {cause} Every node needs this package, the models and the suite at the same "
            "paths. Repeat the command to resume."
        ) from error
    return finished
