"""Tables as people save them: any usual separator, a title, comments, blank rows, decimal commas."""

import csv
import difflib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from preact_nav_core.errors import PreactError

MAX_TEXT_BYTES = 100_000_000
_MAX_TITLE_LINES = 200
_NARROWEST_WITHOUT_HEADER = 8  # TUM
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")  # 1,005 is about one, or about a thousand
_GROUPED = {  # by decimal mark
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_COMMENT = re.compile(r'^\s*("?)[#%][#% ]*')  # a spreadsheet may put the sign inside the first cell's quotes
_FEWEST_NAMES = 3  # known columns, that make a line a header and no title


def read_text(path: Path) -> str:
    if path.is_dir():
        raise PreactError(f"{path} is a folder. Name a file.")
    if not path.is_file():
        raise PreactError(f"There is no file {path}.")
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise PreactError(f"{path} is over the limit of {MAX_TEXT_BYTES // 10**6} MB. Split it, or thin it out.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise PreactError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error


@dataclass(frozen=True)
class TextTable:
    path: Path
    columns: dict[str, int]  # empty without a header
    rows: list[tuple[int, list[str]]]  # line number and cells
    unread: tuple[str, ...] = ()  # the header's other columns
    spellings: dict[str, str] = field(default_factory=dict)  # of the columns in the header, with their units

    def texts(self, column: str) -> list[str]:
        index = self.columns[column]
        return [cells[index] if index < len(cells) else "" for _, cells in self.rows]

    def numbers(self, column: str) -> list[float]:
        return [self.number(text, line, column) for (line, _), text in zip(self.rows, self.texts(column), strict=True)]

    def number(self, text: str, line: int, column: str) -> float:
        plain = text.replace("\N{MINUS SIGN}", "-")
        mark = _decimal_mark(plain)
        if _EITHER_WAY.fullmatch(plain):
            if self._decimal_mark is None and "," in plain:
                raise PreactError(
                    f"{self.path}, line {line}: {column} is {text!r}, whose comma may mark decimals or thousands. "
                    "Write numbers with a decimal point, and nothing between thousands."
                )
            mark = self._decimal_mark
        if mark and _GROUPED[mark].fullmatch(plain):
            plain = plain.replace("," if mark == "." else ".", "")
        try:
            # A comma that is still in a cell did not separate cells.
            return float(plain.replace(",", "."))
        except ValueError:
            raise PreactError(f"{self.path}, line {line}: {column} is {text[:40]!r}, not a number.") from None

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The one that the table's other numbers use, if they agree."""
        cells = (text.replace("\N{MINUS SIGN}", "-") for column in self.columns for text in self.texts(column))
        marks = set(map(_decimal_mark, cells)) - {None}
        return marks.pop() if len(marks) == 1 else None


def _decimal_mark(text: str) -> str | None:
    """None where the text does not show it."""
    if _EITHER_WAY.fullmatch(text):
        return None
    for mark, grouped in _GROUPED.items():
        if grouped.fullmatch(text) or (mark in text and _NUMBER.fullmatch(text)):
            return mark
    return None


def read_table(
    path: Path,
    names: Mapping[str, str],
    required: frozenset[str],
    *,
    strict: bool = False,
    respell: Callable[[str], str] = str,
) -> TextTable:
    """`names` maps the spellings of columns, in lower case with underscores and after `respell`, to ours.

    The table starts at a header with the `required` columns, or else at the first row of numbers. A `strict` table
    must have a header, with no column that looks like a misspelling of one that it lacks.
    """
    lines = read_text(path).split("\n")
    for start, line in enumerate(lines[:_MAX_TITLE_LINES]):
        for separator in _separators(line):
            cells = _header_cells(path, line, separator)
            keys = [respell(_key(cell)) for cell in cells]
            if required <= {names.get(key) for key in keys}:
                columns = _columns(f"{path}, line {start + 1}", keys, names, strict=strict)
                unread = tuple(key for key in keys if key and key not in names)
                spellings = {name: keys[index] for name, index in columns.items()}
                return TextTable(path, columns, _body(path, lines, start + 1, separator, len(cells)), unread, spellings)
            if not strict and _is_numbers(cells) and not _COMMENT.match(line):
                _refuse_unread_header(path, lines[:start], sum(map(bool, cells)), names, required)
                return TextTable(path, {}, _body(path, lines, start, separator, len(cells)))
    raise PreactError(
        f"{path} has no header row with the columns {', '.join(sorted(required))}. Add one, or rename its columns."
    )


def _header_cells(path: Path, line: str, separator: str) -> list[str]:
    if separator == " ":  # the unit in 'x [m]' is no column
        line = re.sub(r"\s+(?=[\[(])", "", line)
    return next(_rows(path, [_COMMENT.sub(r"\1", line).lstrip(" ")], separator), (0, []))[1]


def _refuse_unread_header(
    path: Path, lines: list[str], width: int, names: Mapping[str, str], required: frozenset[str]
) -> None:
    """Above bare numbers, a header would pass for a title, and its columns be read in some other order."""
    for number, line in enumerate(lines, 1):
        for separator in _separators(line):
            cells = [cell for cell in _header_cells(path, line, separator) if cell]
            known = {names[key] for key in map(_key, cells) if key in names}
            if len(cells) == width or len(known) >= _FEWEST_NAMES:
                raise PreactError(
                    f"{path}, line {number}: the header {line.strip()[:100]!r} is not understood, as it lacks "
                    f"{' and '.join(sorted(required - known))}. Rename its columns, or remove it if it is a title."
                )


def _columns(place: str, keys: list[str], names: Mapping[str, str], *, strict: bool) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, key in enumerate(keys):
        if key in names and columns.setdefault(names[key], index) != index:
            raise PreactError(f"{place}: '{keys[columns[names[key]]]}' and '{key}' mean the same. Remove one column.")
        if strict and key not in names and (close := difflib.get_close_matches(key, names.keys() - keys, n=1)):
            raise PreactError(f"{place}: there is no column '{key}'. Did you mean '{close[0]}'?")
    return columns


def _is_numbers(cells: list[str]) -> bool:
    """A long row with one damaged cell counts. As a title it would be skipped, and shift every row after it."""
    filled = [cell for cell in cells if cell]
    others = sum(not (_NUMBER.fullmatch(cell) or _decimal_mark(cell)) for cell in filled)
    return len(filled) > 2 and others <= (1 if len(filled) >= _NARROWEST_WITHOUT_HEADER else 0)


def _separators(line: str) -> list[str]:
    return [separator for separator in "\t;|, " if separator in line] or [","]


def _key(cell: str) -> str:
    """'Yaw (deg)' is yaw_deg."""
    signs = str.maketrans({"\N{DEGREE SIGN}": " deg", "\N{MICRO SIGN}": "u", "\N{GREEK SMALL LETTER MU}": "u"})
    return "_".join(re.findall(r"[a-z0-9]+", cell.lower().translate(signs)))


def _rows(path: Path, lines: list[str], separator: str, skipped: int = 0) -> Iterator[tuple[int, list[str]]]:
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    end = 0
    try:
        for row in reader:
            start, end = end, reader.line_num
            if end > start + 1 and not _quotes_close(lines[start:end], separator):
                raise PreactError(f"{path}, line {skipped + start + 1}: a quote is not closed. Close or remove it.")
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells) and not cells[0].startswith("#"):
                yield skipped + end, cells
    except csv.Error as error:
        raise PreactError(f"{path} is not a table ({error}). Save it as CSV in UTF-8.") from error


def _quotes_close(lines: list[str], separator: str) -> bool:
    """Tells a line break within a text from a stray quote, which swallows the rows below it."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _body(path: Path, lines: list[str], start: int, separator: str, width: int) -> list[tuple[int, list[str]]]:
    rows = list(_rows(path, lines[start:], separator, start))
    if not rows:
        raise PreactError(f"{path} has a header and no rows.")
    for line, cells in rows:
        if any(cells[width:]):
            raise PreactError(
                f"{path}, line {line}: there are {len(cells)} cells, not {width}. "
                f"Put text that holds {separator!r} in quotes, and write decimals with a point."
            )
    return rows
