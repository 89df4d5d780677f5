"""arXiv's query API."""

import re
from dataclasses import replace
from typing import Any

from bibmill.harvest.faults import Fault, Passing, Unavailable, quoted
from bibmill.harvest.services.replies import read_records, read_xml
from bibmill.harvest.services.service import Step
from bibmill.harvest.services.windows import Slice, Window, WindowedService

_FIELD = re.compile(r"(?:ti|au|abs|co|jr|cat|rn|id|all|submittedDate|lastUpdatedDate):")
_TERM = re.compile(r'[()]|(?:\w+:)?(?:"[^"]*"|\[[^]]*\])|[^\s()"]+')
_OPERATORS = ("AND", "OR", "ANDNOT")


class Arxiv(WindowedService):
    name, source = "arXiv", "arxiv"
    default_address = "https://export.arxiv.org/api/query"
    page_size = 1000  # its manual allows 2,000 but advises this
    cap = 10_000  # well within the 30,000 of its manual, since deep offsets are slow and often fail
    first_year = 1986
    delay = 3.0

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
        terms = search_terms(self.query.words)
        if window:
            terms = f"({terms}) AND submittedDate:[{window[0]:%Y%m%d}0000 TO {window[1]:%Y%m%d}2359]"
        by, order = self._sorting
        reply = await self.ask(
            {"search_query": terms, "start": offset, "max_results": size, "sortBy": by, "sortOrder": order}
        )
        if reply.status == 406:  # one of its ways to throttle
            raise Unavailable("HTTP 406, which means too many requests there")
        feed = read_xml(reply, "feed", record="entry")
        entries = feed.findall("{*}entry")
        if entries and "/api/errors" in entries[0].findtext("{*}id", ""):
            complaint = entries[0].findtext("{*}summary", "")
            reply.check(complaint)
            raise Fault(quoted(complaint))
        reply.check()
        total = feed.findtext("{*}totalResults", "").strip()
        if not total.isdecimal():
            raise Passing("a feed without a number of results")
        return Slice(int(total), len(entries), read_records(reply.body, "arxiv") if entries else [])


def search_terms(words: str) -> str:
    """Words in arXiv's syntax, where bare words would be alternatives.

    >>> search_terms('"graph drawing" (cat:cs.CG OR planar)')
    'all:"graph drawing" AND ( cat:cs.CG OR all:planar )'
    """
    terms: list[str] = []
    for term in _TERM.findall(words):
        if terms and terms[-1] not in (*_OPERATORS, "(") and term not in (*_OPERATORS, ")"):
            terms.append("AND")
        is_word = term not in (*_OPERATORS, "(", ")") and not _FIELD.match(term)
        terms.append("all:" + term.strip(":") if is_word else term)
    return " ".join(terms)
