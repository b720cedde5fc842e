"""Tables as people save them: any usual separator, a title, comments, blank rows, decimal commas."""

import csv
import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from preact_nav_core.errors import PreactError

MAX_TEXT_BYTES = 100_000_000
_MAX_TITLE_LINES = 200
_NARROWEST_WITHOUT_HEADER = 8  # TUM
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)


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

    def texts(self, column: str) -> list[str]:
        index = self.columns[column]
        return [cells[index] if index < len(cells) else "" for _, cells in self.rows]

    def numbers(self, column: str) -> list[float]:
        return [self.number(text, line, column) for (line, _), text in zip(self.rows, self.texts(column), strict=True)]

    def number(self, text: str, line: int, column: str) -> float:
        try:
            # A comma that is still in a cell did not separate cells.
            return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            raise PreactError(f"{self.path}, line {line}: {column} is {text[:40]!r}, not a number.") from None


def read_table(path: Path, names: Mapping[str, str], required: frozenset[str], *, strict: bool = False) -> TextTable:
    """`names` maps the spellings of columns, in lower case with underscores, to ours.

    The table starts at a header with the `required` columns, or else at the first row of numbers. A `strict` table
    must have a header, with no column that looks like a misspelling of one that it lacks.
    """
    lines = read_text(path).split("\n")
    for start, line in enumerate(lines[:_MAX_TITLE_LINES]):
        for separator in _separators(line):
            cells = next(_rows(path, [line.lstrip("# ")], separator), (0, []))[1]
            keys = [_key(cell) for cell in cells]
            if required <= {names.get(key) for key in keys}:
                columns = _columns(f"{path}, line {start + 1}", keys, names, strict=strict)
                unread = tuple(key for key in keys if key and key not in names)
                return TextTable(path, columns, _body(path, lines, start + 1, separator, len(cells)), unread)
            if not strict and _is_numbers(cells) and not line.lstrip().startswith("#"):
                return TextTable(path, {}, _body(path, lines, start, separator, len(cells)))
    raise PreactError(f"{path} has no header row with the columns {', '.join(sorted(required))}. Add one.")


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
    others = sum(not _NUMBER.fullmatch(cell) for cell in filled)
    return len(filled) > 2 and others <= (1 if len(filled) >= _NARROWEST_WITHOUT_HEADER else 0)


def _separators(line: str) -> list[str]:
    return [separator for separator in "\t;|, " if separator in line] or [","]


def _key(cell: str) -> str:
    """'Yaw (deg)' is yaw_deg."""
    return "_".join(re.findall(r"[a-z0-9]+", cell.lower().replace("\N{DEGREE SIGN}", "deg")))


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
