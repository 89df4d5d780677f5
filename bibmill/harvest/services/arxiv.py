"""arXiv's query API."""

from dataclasses import replace
from typing import Any

from bibmill.harvest.errors import RequestError, TemporaryError, quoted
from bibmill.harvest.services.arxiv_query import search_query
from bibmill.harvest.services.replies import read_records, read_xml
from bibmill.harvest.services.service import Query, Step
from bibmill.harvest.services.windows import Slice, Window, WindowedService

DELAY = 3.0  # its terms of use allow one request in 3 s, to the API and to OAI-PMH alike


class Arxiv(WindowedService):
    name, source = "arXiv", "arxiv"
    default_address = "https://export.arxiv.org/api/query"
    page_size = 1000  # its manual allows 2,000 but advises this
    cap = 10_000  # well within the 30,000 of its manual, since deep offsets are slow and often fail
    first_year = 1986
    delay = DELAY
    blocks_with_406 = True

    def __init__(self, query: Query) -> None:
        super().__init__(query)
        self._terms = search_query(query.words)

    @property
    def _sorting(self) -> list[str]:
        """By date, a paper that is added meanwhile moves no other."""
        return ["relevance", "descending"] if self.limit else ["submittedDate", "ascending"]

    async def step(self, position: Any, gathered: int) -> Step:
        """The limit may change from run to run, and an offset holds only in the order in which it was reached."""
        sorting, place = position or (None, None)
        step = await super().step(place if sorting == self._sorting else None, gathered)
        return replace(step, position=[self._sorting, step.position])

    async def slice(self, window: Window | None, offset: int, size: int) -> Slice:
        terms = self._terms
        if window:
            terms = f"({terms}) AND submittedDate:[{window[0]:%Y%m%d}0000 TO {window[1]:%Y%m%d}2359]"
        by, order = self._sorting
        reply = await self.get(
            {"search_query": terms, "start": offset, "max_results": size, "sortBy": by, "sortOrder": order}
        )
        feed = read_xml(reply, "feed", record="entry")
        entries = feed.findall("{*}entry")
        if entries and "/api/errors" in entries[0].findtext("{*}id", ""):
            complaint = entries[0].findtext("{*}summary", "")
            reply.check(complaint)
            raise RequestError(quoted(complaint))
        reply.check()
        total = feed.findtext("{*}totalResults", "").strip()
        if not total.isdecimal():
            raise TemporaryError("a feed without a number of results")
        return Slice(int(total), len(entries), read_records(reply.body, "arxiv") if entries else [])
