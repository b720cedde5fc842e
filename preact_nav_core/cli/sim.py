"""`preact-nav sim`: one simulated episode, without ROS."""

from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.cli.options import Live, Out, Pairs, Profile
from preact_nav_core.cli.progress import ProgressBar
from preact_nav_core.errors import PreactError

if TYPE_CHECKING:
    from preact_nav_core.harness.records import Decision


def sim(
    out: Out,
    seed: Annotated[int, typer.Option(metavar="N", help="Which town, start and goal.")] = 0,
    goal: Annotated[str | None, typer.Option(metavar="TEXT", help="Your own words, in place of the seed's.")] = None,
    profile: Profile = "cpu",
    pairs: Pairs = None,
    live: Live = False,
) -> None:
    """Drive to a goal in a simulated town, without ROS."""
    from preact_nav_core.assembly import check_words, load_parts
    from preact_nav_core.observation import Goal
    from preact_nav_core.report.writer import RunWriter
    from preact_nav_core.runs import snapshot
    from preact_nav_core.settings import load_settings
    from preact_nav_core.worlds.sim.episode import episode_id, run_episode
    from preact_nav_core.worlds.sim.graphics import open_context
    from preact_nav_core.worlds.sim.scenario import scenario_for
    from preact_nav_core.worlds.sim.simulator import with_simulated_sensors

    # Everything that can be refused is, before the models load.
    settings = with_simulated_sensors(load_settings(profile, pairs or ()))
    own_text = scenario_for(seed, settings.sim).text
    text = own_text if goal is None else Goal(goal).text
    scored, method = text == own_text, settings.harness.method
    check_words(settings, text)
    open_context().free()

    with RunWriter(out, settings, "sim", {"seed": seed}, live=live) as writer:
        with ProgressBar("Loading the models"):
            parts = load_parts(settings)
        with ProgressBar("Deciding") as progress:
            progress.say(f"Goal: {text}")

            def record(decision: "Decision") -> None:
                taken = snapshot(decision, episode_id(seed), method)
                writer.add_decision(taken)
                if decision.context.step == 0 and (understood := taken.line.get("understood")):
                    progress.say(f"Understood: {understood}")
                progress.decided(taken)

            result = run_episode(settings, parts, seed, record, text="" if scored else text)
        writer.add_episode(result.snapshot(method, scored=scored))

    ending = result.ending
    if ending.outcome != "error":
        print(result.verdict if scored else result.unscored_verdict)
    print(f"Report: {writer.report_path}")
    if ending.outcome == "error":
        raise PreactError(ending.reason)
