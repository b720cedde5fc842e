"""Writes tables and figures, as files and as the summary of a page."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from preact_nav_core.report.benchmark.latex import latex
from preact_nav_core.report.benchmark.table import Table, inert

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Summary:
    notices: Sequence[str]
    main: Sequence[Table]
    more: Sequence[Table]  # folded away on the page
    figures: dict[str, tuple[str, bytes]]  # by file name: the caption and the SVG

    def write(self, folder: Path) -> None:
        for table in (*self.main, *self.more):
            (folder / f"{table.name}.csv").write_text(table.csv(), encoding="utf-8")
            (folder / f"{table.name}.tex").write_text(latex([table]), encoding="utf-8")
        parts = ["# Results\n", *(f"{inert(notice)}\n" for notice in self.notices)]
        parts += [table.markdown() for table in self.main]
        for name, (caption, svg) in self.figures.items():
            (folder / name).write_bytes(svg)
            parts.append(f"![{inert(caption)}]({name})\n")
        parts += [table.markdown() for table in self.more]
        (folder / "results.md").write_text("\n".join(parts), encoding="utf-8")

    def html(self, template: str, **fields: object) -> str:
        loader = jinja2.FileSystemLoader([_HERE, _HERE.parent / "templates"])
        figures = [(caption, base64.b64encode(svg).decode()) for caption, svg in self.figures.values()]
        page = jinja2.Environment(loader=loader, autoescape=True).get_template(template)
        return page.render(fields, notices=self.notices, main=self.main, more=self.more, figures=figures)
