"""`preact-nav bench`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from preact_nav_core.cli.options import Out, Pairs, Profile
from preact_nav_core.cli.progress import ProgressBar
from preact_nav_core.errors import PreactError

if TYPE_CHECKING:
    from preact_nav_core.runs import EpisodeRecord

_JOBS_ON_A_SERVER = 8


def bench(
    suite: Annotated[
        str, typer.Argument(metavar="SUITE", help="sim, a recording, a folder of converted bags, or a suite file.")
    ],
    out: Out,
    methods: Annotated[
        str,
        typer.Option(
            "--methods", metavar="A,B", help="Methods, or the groups baselines, ablations, controls. blind always runs."
        ),
    ] = "policy,full",
    seeds: Annotated[
        str,
        typer.Option(
            "--seeds", metavar="A:B", help="For sim: seeds A to B-1, or a list such as 3,7,10:20. Default: 0:60."
        ),
    ] = "",
    families: Annotated[
        str,
        typer.Option(
            "--families", metavar="A,B", help="For sim: the kinds of goal that seeds take in turn. Default: all."
        ),
    ] = "",
    limit: Annotated[int | None, typer.Option("--limit", min=1, metavar="N", help="Only the first N episodes.")] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", min=1, max=1024, metavar="N", help="Episodes at once. Default: 8 with a VLM server, else 1."
        ),
    ] = None,
    cache: Annotated[
        Path | None,
        typer.Option("--cache", metavar="DIR", help="Folder of the VLM's replies, such as an earlier run's."),
    ] = None,
    ray: Annotated[str, typer.Option("--ray", metavar="ADDRESS", help="Run on this Ray cluster.")] = "",
    retry_errors: Annotated[
        bool, typer.Option("--retry-errors", help="On resuming, repeat episodes with an error or a silent VLM.")
    ] = False,
    bag: Annotated[bool, typer.Option("--bag", help="Also write run.mcap.")] = False,
    profile: Profile = "cpu",
    pairs: Pairs = None,
) -> None:
    """Compare methods on a suite, in closed loop. Repeating the command resumes the run."""
    from preact_nav_core.benchmark import runner
    from preact_nav_core.benchmark.methods import read_methods
    from preact_nav_core.benchmark.suites import load_suite
    from preact_nav_core.report.benchmark import RESULTS, plots  # noqa: F401 - missing matplotlib must fail now
    from preact_nav_core.report.writer import RunWriter
    from preact_nav_core.runs.folder import INFO, families_implied_by, settings_implied_by
    from preact_nav_core.settings import load_settings

    implied = [f"{key}={value}" for key, value in settings_implied_by(out).items()]
    settings = load_settings(profile, [*implied, *(pairs or ())])
    families = families or (families_implied_by(out) if suite == "sim" else "")
    names = read_methods(methods, settings)
    if cache and cache.is_file():
        raise PreactError(f"--cache {cache} is a file. Give a folder, such as an earlier run's.")
    with ProgressBar("Listing the episodes") as progress:
        chosen = load_suite(
            suite, settings, seeds, limit, lambda warning: progress.say(f"Warning: {warning}"), families
        )
        planned = runner.plan(chosen, names)
    if (out / RESULTS).exists() and not (out / INFO).exists():
        raise PreactError(f"{out} already holds '{RESULTS}', a name that a run needs. Give --out a new folder.")
    jobs = jobs or (_JOBS_ON_A_SERVER if settings.reasoner.backend == "openai" else 1)

    with RunWriter(
        out,
        chosen.settings,
        "bench",
        chosen.about,
        bag=bag,
        resume=True,
        may_differ={"suite", "reasoner.url"},
        drop=lambda line: retry_errors and (line["outcome"] == "error" or line.get("unanswered_calls", 0) > 0),
    ) as writer:
        left = [job for job in planned if (job.task.id, job.method) not in writer.finished]
        with ProgressBar("Episodes", len(planned), len(planned) - len(left)) as progress:
            capacity = runner.Capacity(cache or out, jobs, ray)
            runner.run(left, chosen.settings, writer, capacity, lambda line: _show(progress, line))
    _conclude(out, writer.report_path)


def _show(progress: ProgressBar, line: "EpisodeRecord") -> None:
    if line["outcome"] == "error":
        progress.say(f"Warning: {line['method']} failed on {line['id']}: {line['reason']}")
    elif unanswered := line.get("unanswered_calls"):
        progress.say(f"Warning: the VLM was late or dead at {unanswered} calls of {line['method']} on {line['id']}.")
    ending = line["outcome"].replace("stopped", "arrived" if line["success"] else "stopped elsewhere")
    progress.advance(f"{line['id']}, {line['method']}: {ending}")


def _conclude(out: Path, page: Path) -> None:
    from preact_nav_core.report.benchmark import RESULTS
    from preact_nav_core.runs import Run

    # The notices and the first two tables.
    print("\n## ".join((out / RESULTS / "results.md").read_text(encoding="utf-8").split("\n## ")[:3]))
    print(page)
    errors: dict[str, list[str | None]] = {}
    for line in Run(out).episodes():
        errors.setdefault(line["method"], []).append(line["reason"] if line["outcome"] == "error" else None)
    for method, reasons in errors.items():
        if None not in reasons:
            raise PreactError(
                f"Every episode of {method} ended in an error: {reasons[0]} "
                "When that is fixed, repeat the command with --retry-errors."
            )
