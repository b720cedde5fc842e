"""Runs one simulated episode, and tells what truly happened in it."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from preact_nav_core.harness.episode import SUCCESS_RADIUS_M, Ending, navigate
from preact_nav_core.harness.loop import Harness, Parts
from preact_nav_core.harness.records import Decision
from preact_nav_core.harness.release import Use
from preact_nav_core.observation import Goal
from preact_nav_core.runs import EpisodeSnapshot, TopDown, episode_snapshot
from preact_nav_core.settings import Settings
from preact_nav_core.worlds.sim.simulator import Simulator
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
        "simulated_s": simulator.time_s,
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
        return self.ending.outcome == "stopped" and self.distance_m <= SUCCESS_RADIUS_M

    @property
    def unscored_verdict(self) -> str:
        """For other words than the seed's: where the robot really is, by the nearest shop or landmark."""
        pose = self.simulator.pose
        place = min(self.simulator.scenario.town.places, key=lambda each: pose.distance_to(each.pen.origin_m))
        where = f"{pose.distance_to(place.pen.origin_m):.1f} m from the {place.colour} {place.name}"
        ending = "The robot stopped" if self.ending.outcome == "stopped" else f"{self.ending.reason} The robot is"
        return f"{ending} {where}. Only the seed's own goal is scored."

    @property
    def verdict(self) -> str:
        if self.arrived:
            return f"Arrived: stopped {self.distance_m:.1f} m from the goal."
        why = "The robot stopped at the wrong place." if self.ending.outcome == "stopped" else self.ending.reason
        return f"Did not arrive: ended {self.distance_m:.1f} m from the goal. {why}"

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
