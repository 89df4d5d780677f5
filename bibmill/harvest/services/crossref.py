"""Crossref's REST API."""

import re
from typing import Any

from bibmill.harvest.addresses import host_of
from bibmill.harvest.client import Reply, contact
from bibmill.harvest.errors import TemporaryError
from bibmill.harvest.services.replies import expected_shape, read_items, read_json
from bibmill.harvest.services.service import SearchService, Step


class Crossref(SearchService):
    """Its cursor can be the same on every page, with the place kept by the server, and it expires in minutes.

    So a reply that was lost, or a run that was stopped, may have used up a page. Who wants the best hits starts again
    then; who wants all continues, and makes another pass if the list turns out short.
    """

    name, source = "Crossref", "crossref"
    default_address = "https://api.crossref.org"
    page_size = 1000
    delay = 1.0  # until its headers say
    _cursor_is_safe = False  # the last request of this run was answered

    async def step(self, position: Any, gathered: int) -> Step:
        cursor, read, total = position or ("*", 0, 0)
        if not cursor:
            return self._again(gathered, total)
        if not self._cursor_is_safe and self.limit and self.limit < total:
            cursor, read = "*", 0
        self._cursor_is_safe = False
        years = {"from-pub-date": self.query.first_year, "until-pub-date": self.query.last_year}
        parameters = {
            "query": self.query.words,
            "filter": ",".join(f"{name}:{year}" for name, year in years.items() if year) or None,
            "sort": "score",  # not the default once there is a cursor
            "order": "desc",
            "rows": self.page_size,
            "cursor": cursor,
            "mailto": contact(),
        }
        reply = await self.get(parameters, "works")
        self._obey_rate(reply)
        self._cursor_is_safe = reply.status == 429  # turned away before the cursor moved
        if reply.status in (400, 404) and cursor != "*":
            return self._again(gathered, total)
        answer = read_json(reply)
        message = answer.get("message") if isinstance(answer, dict) else None
        reply.check(_complaint(message))
        if not isinstance(message, dict) or "items" not in message:
            raise TemporaryError("a reply without a list of works")
        self._cursor_is_safe = True
        with expected_shape():
            items, cursor, counted = message["items"], message.get("next-cursor"), int(message["total-results"])
            batches = read_items(items, self.source)
        read, total = read + len(items), counted if items else max(total, counted)
        if not items and max(read, gathered) < total:
            return self._again(gathered, total)
        return Step(batches, [cursor, read, total], not items or read >= total, total)

    def _again(self, gathered: int, total: int) -> Step:
        return Step([], ["*", 0, total], gathered >= total or self.is_stuck(gathered), total)

    def _obey_rate(self, reply: Reply) -> None:
        limit = reply.headers.get("x-rate-limit-limit", "")
        interval = re.fullmatch(r"([0-9]+)s", reply.headers.get("x-rate-limit-interval", ""))
        if interval and limit.isdecimal() and int(limit):
            self.client.limiters[host_of(reply.url)].delay = int(interval[1]) / int(limit)


def _complaint(message: object) -> str:
    if isinstance(message, list):
        return "; ".join(str(part.get("message", "")) for part in message if isinstance(part, dict))
    return message if isinstance(message, str) else ""
