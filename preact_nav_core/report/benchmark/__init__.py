"""A benchmark's results: the top of report.html, and Markdown, CSV, LaTeX and SVG files in its results/ folder."""

from collections.abc import Mapping

from preact_nav_core.runs import EpisodeKey, Run

RESULTS = "results"


def summary(run: Run, links: Mapping[EpisodeKey, str]) -> str:
    """Writes the files, and returns the page's part as HTML. `links` lead to the episodes that the page holds."""
    from preact_nav_core.report.benchmark.page import build  # `score` uses the tables without matplotlib

    return build(run, links, run.folder / RESULTS)
