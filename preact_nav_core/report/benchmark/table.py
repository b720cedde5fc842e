"""One table, as Markdown, CSV or rows of text."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from preact_nav_core.benchmark.statistics import Estimate
from preact_nav_core.text import printable

TableCell = str | int | float | Estimate


@dataclass(frozen=True)
class Table:
    name: str  # of its CSV file
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[TableCell]]

    @property
    def is_text(self) -> list[bool]:
        """For each column. The others hold numbers."""
        return [isinstance(cell, str) for cell in self.rows[0]]

    @property
    def text_rows(self) -> list[list[str]]:
        return [[_text(cell) for cell in row] for row in self.rows]

    def markdown(self) -> str:
        """Padded, so that it also reads well in a terminal."""
        header, *rows = ([inert(cell) for cell in row] for row in (self.header, *self.text_rows))
        widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
        lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in (header, ["-" * n for n in widths], *rows)]
        return "\n".join([f"## {self.title}", "", *lines, "", self.note, ""])

    def csv(self) -> str:
        """At full precision. An estimate takes three columns."""
        header = []
        for name, cell in zip(self.header, self.rows[0], strict=True):
            header += [name, f"{name} low", f"{name} high"] if isinstance(cell, Estimate) else [name]
        file = io.StringIO()
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_spreadsheet_value, header))
        for row in self.rows:
            values = [value for cell in row for value in (cell[1:] if isinstance(cell, Estimate) else [cell])]
            writer.writerow(map(_spreadsheet_value, values))
        return file.getvalue()


def _text(cell: TableCell) -> str:
    if isinstance(cell, Estimate):
        digits = 1 if cell.high - cell.low > 5 else 2
        mean, low, high = (_number(value, digits) for value in cell[1:])
        return mean if math.isnan(cell.low) else f"{mean} [{low}, {high}]"
    return _number(cell, 2) if isinstance(cell, float) else str(cell)


def _number(value: float, digits: int) -> str:
    return "n/a" if math.isnan(value) else f"{round(value, digits) + 0.0:.{digits}f}"


def inert(text: str) -> str:
    """Names come from users' files: they must not become markup, links or terminal codes."""
    return re.sub(r"[\\|<>*`]|\](?=[(\[])", r"\\\g<0>", printable(text))


def _spreadsheet_value(value: str | float) -> str | float:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value  # or it would be a formula
    return "" if math.isnan(value) else value
