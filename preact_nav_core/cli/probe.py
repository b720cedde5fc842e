"""`preact-nav probe`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.cli.options import Pairs, Profile
from preact_nav_core.cli.progress import ProgressBar

if TYPE_CHECKING:
    from preact_nav_core.benchmark.grading import Grades


def probe(
    towns: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Each town gives eleven questions.")] = 10,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The first town.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    profile: Profile = "cpu",
    pairs: Pairs = None,
) -> None:
    """Grade the VLM on simulated views with known answers, and recommend a mode for it."""
    from preact_nav_core.benchmark.grading import Examiner
    from preact_nav_core.settings import load_settings
    from preact_nav_core.vlm import load_chat
    from preact_nav_core.worlds.sim.staged import stages

    settings = load_settings(profile, pairs or ())
    with ProgressBar("Loading the VLM"):
        examiner = Examiner(settings, load_chat(settings))
    with ProgressBar("Towns", towns) as progress:
        for _, stage in zip(range(towns), stages(settings, seed), strict=False):
            examiner.examine(stage)
            progress.advance()
    print(json.dumps(examiner.grades.summary(), indent=2) if as_json else _report(examiner.grades))


def _report(grades: "Grades") -> str:
    from preact_nav_core.benchmark.grading import POINTING, SKILLS
    from preact_nav_core.report.benchmark.table import Table

    skills = [
        [title, f"{sum(grades.answers[skill])} of {len(grades.answers[skill])}", f"{bar:.0%}" if bar else ""]
        for skill, (title, bar) in (SKILLS | POINTING).items()
    ]
    note = "The first bars are for paper mode, and the last two for leading. Between, only a confident answer counts."
    answers = Table("", "Answers", note, ("Skill", "Right", "Needed"), skills)
    seconds: list[list[str | float]] = [[name, *each] for name, each in grades.latencies_s.items()]
    note = f"Valid replies to the paper's operations: {grades.valid_share:.0%}."
    latency = Table("", "Latency", note, ("Operation", "Median s", "P90 s"), seconds)
    if grades.shortfalls:
        advice = ["Use harness.mode=grounded. For paper mode this VLM falls short:", *grades.shortfalls]
    else:
        advice = ["This VLM is good enough for harness.mode=paper. On a robot, grounded mode adds a measured veto."]
    lead = "It may lead: set reasoner.role=lead." if grades.may_lead else "It does not point well enough to lead."
    return "\n".join([answers.markdown(), latency.markdown(), "\n- ".join(advice), "", lead])
