"""The services that page by offset and give no more than so many hits of one query.

A longer list is taken in windows of time, each halved until it fits, the newest first.
"""

import datetime
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from bibmill.harvest.errors import TemporaryError
from bibmill.harvest.services.service import SearchService, Step
from mr.model.batch import Batch

Window: TypeAlias = tuple[datetime.date, datetime.date]  # both days count


class Slice(NamedTuple):
    total: int  # the hits in the window
    size: int  # how far the offset moves
    batches: Sequence[Batch]
    remarks: Sequence[str] = ()


class WindowedService(SearchService):
    cap: int
    first_year: int  # no record is older
    whole_years = False  # it cannot search by day

    @abstractmethod
    async def slice(self, window: Window | None, offset: int, size: int) -> Slice:
        """Up to `size` hits from an offset on. No window means all time."""

    async def step(self, position: Any, gathered: int) -> Step:
        """A position is the windows left, as pairs of day numbers; the offset in the first; and its hits if known."""
        windows, offset, expected = position or ([self._whole()], 0, 0)
        first, last = map(datetime.date.fromordinal, windows[0])
        if first > last:
            return Step([], None, True, 0)
        is_whole = list(windows[0]) == self._whole()
        window = None if is_whole and not (self.query.first_year or self.query.last_year) else (first, last)
        wanted = self.limit - gathered if self.limit else self.cap
        hits = await self.slice(window, offset, min(self.page_size, self.cap - offset, wanted))
        expected = hits.total or expected
        left = min(expected, self.cap) - offset
        # An empty page is a temporary error, unless it stays so where a count that is a little high explains it.
        if not hits.size and left > 0 and (left >= self.page_size or not self.is_stuck(gathered)):
            raise TemporaryError(f"an empty page at hit {offset + 1:,} of {expected:,}")

        total, remarks = expected if is_whole else None, list(hits.remarks)
        if hits.total > self.cap and (self.limit is None or self.limit > self.cap):
            if halves := self._halves(first, last):
                return Step(hits.batches, [halves + windows[1:], 0, 0], False, total, remarks)
            when = first.year if self.whole_years else first
            remarks.append(
                f"{self.name} gives only {self.cap:,} of the {hits.total:,} hits of {when}; use narrower words."
            )
        if 0 < hits.size < left:
            return Step(hits.batches, [windows, offset + hits.size, hits.total], False, total, remarks)
        return Step(hits.batches, [windows[1:], 0, 0], len(windows) == 1, total, remarks)

    def _whole(self) -> list[int]:
        latest = datetime.date.today().year + 2  # issues are dated ahead
        first = max(self.query.first_year or 1, self.first_year)
        last = min(self.query.last_year or latest, latest)
        return [datetime.date(first, 1, 1).toordinal(), datetime.date(last, 12, 31).toordinal()]

    def _halves(self, first: datetime.date, last: datetime.date) -> list[list[int]]:
        if self.whole_years:
            middle = datetime.date((first.year + last.year) // 2, 12, 31)
        else:
            middle = first + (last - first) // 2
        start, end = first.toordinal(), last.toordinal()
        return [[middle.toordinal() + 1, end], [start, middle.toordinal()]] if middle < last else []
