"""Where one decision's time went, and what went wrong on the way."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

CancelCheck = Callable[[], None]  # raises to abandon the decision


class Trace:
    def __init__(self, checkpoint: CancelCheck | None) -> None:
        self.checkpoint = checkpoint or (lambda: None)
        self.seconds: dict[str, float] = {}
        self.warnings: list[str] = []
        self._start_s = time.perf_counter()

    @property
    def elapsed_s(self) -> float:
        return time.perf_counter() - self._start_s

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.checkpoint()
        start_s = self.elapsed_s
        try:
            yield
        finally:
            self.seconds[name] = self.seconds.get(name, 0.0) + self.elapsed_s - start_s
