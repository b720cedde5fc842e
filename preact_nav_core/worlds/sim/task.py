"""One episode's task: a town, a start, a sentence and the shortest route."""

from dataclasses import dataclass

from preact_nav_core.geometry import Floats, Pose
from preact_nav_core.worlds.sim import people
from preact_nav_core.worlds.sim.animals import Animal
from preact_nav_core.worlds.sim.ground import Ground
from preact_nav_core.worlds.sim.terrain import Terrain
from preact_nav_core.worlds.sim.town import Town


@dataclass(frozen=True, eq=False)
class Scenario:
    """Points are in the town's frame."""

    seed: int
    town: Town
    ground: Ground
    people: list[people.Person]  # as they are at the start
    start: Pose
    text: str
    hint_m: Floats | None  # the rough position; None for words alone
    reference_m: Floats
    terrain: Terrain
    animals: tuple[Animal, ...] = ()
    stops_m: tuple[tuple[float, float], ...] = ()  # to be visited first, in this order
    is_absent: bool = False  # nothing fits the words. The route leads to what is most like them.
