"""Reports a load's progress: not at all, in plain lines, or with a bar in a terminal."""

import sys
import threading
import time
from typing import Any, Self

from mr.errors import printable


class Progress:
    """Reports nothing. Pass a subclass to `bibmill.load` to follow a load; its methods are called from any thread."""

    def say(self, notice: str) -> None:
        """Something that the user should know."""

    def advance(self, stage: str, done: int, total: int | None, records: int | None = None, unit: str = "rows") -> None:
        """A stage has got to `done` of `total`. These count the `unit`, or bytes if `records` is given."""


class Console(Progress):
    """Writes to stderr. A load that ends within a second shows no progress, and does not wait for Rich's import."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._pause = 0.1 if self._terminal else 10
        self._due = time.monotonic() + (1 if self._terminal else self._pause)
        self._stage, self._since = "", 0.0
        self._bar: Any = None
        self._lock = threading.Lock()

    def say(self, notice: str) -> None:
        print(printable(notice), file=sys.stderr)

    def advance(self, stage: str, done: int, total: int | None, records: int | None = None, unit: str = "rows") -> None:
        with self._lock:
            now = time.monotonic()
            if stage != self._stage:
                self._stage, self._since = stage, now
            if now < self._due or now == self._since:
                return
            self._due = now + self._pause
            seconds = now - self._since
            parts = [f"{done:,} {unit}" if records is None else f"{done / 1e6:,.0f} MB"]
            if total and records is not None:
                parts[0] += f" of {total / 1e6:,.0f} MB"
            if records:
                parts.append(f"{records / seconds:,.0f} records/s")
            if total and done:
                left = round(seconds * max(total - done, 0) / done)
                parts.append(f"{left // 60}:{left % 60:02} left")
            if self._terminal:
                self._draw(stage, done, total, ", ".join(parts))
            else:
                self.say(f"{stage}: {', '.join(parts)}")

    def _draw(self, stage: str, done: int, total: int | None, detail: str) -> None:
        if self._bar is None:
            from rich import console, progress

            columns = (progress.TextColumn("{task.description}", markup=False), progress.BarColumn(24))
            self._bar = progress.Progress(
                *columns, "{task.fields[detail]}", console=console.Console(stderr=True), transient=True
            )
            self._bar.add_task(stage, detail=detail)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=stage, completed=done, total=total, detail=detail)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar:
            self._bar.stop()


def some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
