"""Tables as LaTeX, for a document that loads booktabs and graphicx."""

import re
from collections.abc import Iterable, Sequence

from preact_nav_core.report.benchmark.table import Table
from preact_nav_core.text import printable

_PREAMBLE = r"% Needs \usepackage{booktabs,graphicx}"
_AT_MOST_A_LINE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_SPELLINGS = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    # After a row's end, a bare star or bracket would be read as its option.
    | {character: f"{{{character}}}" for character in "*[]"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"{\ttfamily\char34}",
        "Δ": r"$\Delta$",
        "≥": r"$\geq$",
        "°": r"\textdegree{}",
    }
)


def latex(tables: Iterable[Table]) -> str:
    return "\n\n".join([_PREAMBLE, *map(_float, tables)]) + "\n"


def _float(table: Table) -> str:
    is_text = table.is_text
    rows = [_row(row, is_text) for row in table.text_rows]
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_escaped(table.title)}. {_escaped(table.note)}}}",
            rf"\label{{tab:{table.name}}}",
            r"\smallskip",
            _AT_MOST_A_LINE,
            rf"\begin{{tabular}}{{{''.join('l' if each else 'r' for each in is_text)}}}",
            r"\toprule",
            _row(table.header, [True] * len(is_text)),
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    )


def _row(cells: Sequence[str], is_text: Sequence[bool]) -> str:
    spelt = (_escaped(cell) if text else cell.replace("-", "$-$") for cell, text in zip(cells, is_text, strict=True))
    return " & ".join(spelt) + r" \\"


def _escaped(text: str) -> str:
    """Names come from users' files: they must not become commands, or ligatures such as a dash."""
    return re.sub(r"([-',])(?=\1)", r"\1{}", printable(text).translate(_SPELLINGS))
