"""Progress of long work, on standard error: a live bar on a terminal, plain lines elsewhere."""

import time
from typing import TYPE_CHECKING

from preact_nav_core.text import printable

if TYPE_CHECKING:
    from preact_nav_core.runs import DecisionSnapshot

_PLAIN_PERIOD_S = 5.0


class ProgressBar:
    """Use it in a `with` block. Without a `total` it only counts. Notes are text, never markup."""

    def __init__(self, label: str, total: int | None = None, done: int = 0) -> None:
        from rich import progress
        from rich.console import Console
        from rich.table import Column

        self._label, self._total, self._done = printable(label), total, done
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._printed_s = -_PLAIN_PERIOD_S
        note = Column(ratio=1, no_wrap=True, overflow="ellipsis")
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            *([progress.BarColumn(20), progress.TimeRemainingColumn()] if total else []),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.fields[note]}", markup=False, table_column=note),
            console=self._console,
            expand=True,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task(self._label, total=total, completed=done, note="")

    def __enter__(self) -> "ProgressBar":
        if self._console.is_terminal:
            self._bar.start()
        else:
            self.say(self._label)
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def advance(self, note: str = "", steps: int = 1) -> None:
        self._done += steps
        heading = f"{self._label} {self._done}" + (f"/{self._total}" if self._total else "")
        self._bar.update(self._task, description=heading, completed=self._done, note=printable(note))
        is_due = time.monotonic() - self._printed_s >= _PLAIN_PERIOD_S or self._done == self._total
        if is_due and not self._console.is_terminal:
            self._printed_s = time.monotonic()
            self.say(f"{heading}: {note}" if note else heading)

    def decided(self, decision: "DecisionSnapshot") -> None:
        """Count a decision, with its story in a few words, and show its warnings."""
        from preact_nav_core.report.story import headline

        for warning in decision.line["warnings"]:
            self.say(f"Warning: {warning}")
        self.advance(headline(decision.line))

    def say(self, text: str) -> None:
        """A line that stays."""
        self._console.print(printable(text), soft_wrap=True)
