"""Parts that are shown the simulator's truth. They are for benchmarks alone."""

from abc import ABC, abstractmethod

from preact_nav_core.errors import PreactError
from preact_nav_core.harness.episode import World
from preact_nav_core.worlds.sim.simulator import Simulator
from preact_nav_core.worlds.sim.world import SimWorld


class Oracle(ABC):
    """Built as `Class(settings)`, for one episode."""

    @abstractmethod
    def watch(self, simulator: Simulator) -> None: ...


def show_the_truth(world: World, *parts: object) -> None:
    for oracle in (part for part in parts if isinstance(part, Oracle)):
        if not isinstance(world, SimWorld):
            raise PreactError("An oracle needs the simulator's truth. Use it with the suite sim.")
        oracle.watch(world.simulator)
