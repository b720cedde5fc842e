"""Runs one simulated episode, and tells what truly happened in it."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from preact_nav_core.harness.episode import SUCCESS_RADIUS_M, Ending, has_visited, navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.harness.records import Decision
from preact_nav_core.harness.release import Use
from preact_nav_core.observation import Goal
from preact_nav_core.runs import EpisodeSnapshot, TopDown, episode_snapshot
from preact_nav_core.runs.false_stops import false_stop
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.simulator import Simulator
from preact_nav_core.worlds.sim.stock import House
from preact_nav_core.worlds.sim.world import SimWorld


def episode_id(seed: int) -> str:
    return f"sim-{seed}"


def top_down(simulator: Simulator) -> TopDown:
    scenario = simulator.scenario
    return TopDown(scenario.ground.picture(), (0.0, 0.0, *scenario.town.streets.size_m))


def measures(simulator: Simulator) -> dict[str, float]:
    by_robot = sum(collision.by_robot for collision in simulator.collisions)
    return {
        "collisions": by_robot,
        "collisions_by_others": len(simulator.collisions) - by_robot,
        "road_s": simulator.road_s,
        "moving_s": simulator.moving_s,
        "simulated_s": simulator.time_s,
    }


def task_fields(simulator: Simulator, goal: Goal) -> dict[str, object]:
    """What scoring needs beside the reference route. Stops and absence are in the words alone."""
    scenario, has_words = simulator.scenario, "text" in goal.kinds
    return {
        "family": simulator.settings.sim.family,
        "stops_m": scenario.stops_m if has_words else (),
        "is_absent": scenario.is_absent and has_words,
    }


@dataclass(frozen=True)
class SimResult:
    simulator: Simulator
    goal: Goal
    ending: Ending

    @property
    def distance_m(self) -> float:
        """From where the robot ended to the seed's destination."""
        return self.simulator.pose.distance_to(self.simulator.scenario.reference_m[-1])

    @property
    def arrived(self) -> bool:
        scenario = self.simulator.scenario
        is_there = self.ending.outcome == "stopped" and self.distance_m <= SUCCESS_RADIUS_M
        if "text" not in self.goal.kinds:
            return is_there
        return is_there and not scenario.is_absent and has_visited(self.simulator.path_m, scenario.stops_m)

    @property
    def success(self) -> bool:
        return self.ending.outcome == "not_found" if self._is_absent else self.arrived

    @property
    def _is_absent(self) -> bool:
        return self.simulator.scenario.is_absent and "text" in self.goal.kinds

    @property
    def unscored_verdict(self) -> str:
        """For other words than the seed's."""
        return f"{self._whereabouts} Only the seed's own goal is scored."

    @property
    def _whereabouts(self) -> str:
        """Where the robot really is, by the nearest shop or landmark and the nearest door."""
        pose, town = self.simulator.pose, self.simulator.scenario.town
        places = [place for place in town.places if not isinstance(place.use.what, House)]
        place = min(places, key=lambda each: pose.distance_to(each.pen.origin_m))
        doors_m = [pose.distance_to(door.origin_m) for door in town.doors]
        door_m, number = min(zip(doors_m, town.numbers, strict=True))
        ending = "The robot stopped" if self.ending.outcome == "stopped" else f"{self.ending.reason} The robot is"
        near = f"{pose.distance_to(place.pen.origin_m):.1f} m from the {place.use.words}"
        return f"{ending} {near}, and {door_m:.1f} m from door {number}."

    @property
    def verdict(self) -> str:
        if self.arrived:
            return f"Arrived: stopped {self.distance_m:.1f} m from the goal."
        if self._is_absent:
            return f"The town has no such place. {self._whereabouts}"
        if self.ending.outcome == "stopped":
            return f"Did not arrive. {false_stop(self.distance_m, is_absent=False).detail}"
        return f"Did not arrive: ended {self.distance_m:.1f} m from the goal. {self.ending.reason}"

    def snapshot(self, method: str, *, scored: bool = True) -> EpisodeSnapshot:
        """An episode that followed other words than the seed's is not `scored`: it has no reference route."""
        simulator, scenario = self.simulator, self.simulator.scenario
        return episode_snapshot(
            episode_id(scenario.seed),
            source="sim",
            method=method,
            ending=self.ending,
            goal=self.goal,
            reference_m=scenario.reference_m if scored else None,
            path_m=simulator.path_m,
            top_down=top_down(simulator),
            odometry_origin=scenario.start,
            **measures(simulator),
            **(task_fields(simulator, self.goal) | {"success": self.success} if scored else {}),
        )


def run_episode(
    settings: Settings,
    parts: Parts,
    seed: int,
    on_decision: Callable[[Decision], None] = lambda _: None,
    *,
    use: Use = "driving",
    text: str = "",
) -> SimResult:
    """`text` takes the place of the seed's sentence and rough position."""
    with closing(SimWorld(settings, seed, parts.policy.frame_period_s)) as world:
        goal = world.simulator.goal(parts.policy.goal_kinds, text)
        harness = Harness(parts, settings.harness, goal, use, on_free_space=world.on_free_space)
        return SimResult(world.simulator, goal, navigate(world, harness, settings.sim.max_decisions, on_decision))
