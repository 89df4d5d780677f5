"""OpenAlex's API."""

import os
import re
from contextlib import suppress
from functools import partial
from typing import Any

from bibmill.harvest.addresses import host_of
from bibmill.harvest.client import Reply, with_retries
from bibmill.harvest.errors import HostStopped, RequestError, TemporaryError
from bibmill.harvest.services.replies import expected_shape, read_items, read_json
from bibmill.harvest.services.service import Query, SearchService, Step

_LISTED_AUTHORS = 100  # of a work in a list, at most


class OpenAlex(SearchService):
    name, source = "OpenAlex", "openalex"
    default_address = "https://api.openalex.org"
    page_size = 100
    delay = 0.1

    def __init__(self, query: Query) -> None:
        super().__init__(query)
        self.key = os.environ.get("OPENALEX_API_KEY", "").strip() or None

    async def step(self, position: Any, gathered: int) -> Step:
        first, last = self.query.first_year, self.query.last_year
        parameters = {
            "search": self.query.words,
            "filter": f"publication_year:{first or 1}-{last or 9999}" if first or last else None,
            "per_page": self.page_size,
            "cursor": position or "*",
        }
        answer = await self._request(parameters, "works", "results")
        with expected_shape():
            items, cursor = list(answer["results"]), answer["meta"].get("next_cursor")
            total = int(answer["meta"]["count"])
        batches = read_items([await self._with_all_authors(item) for item in items], self.source)
        return Step(batches, cursor, not items or not cursor, total)

    async def _with_all_authors(self, item: Any) -> Any:
        """A single work has them all. If it cannot be had, the record says that its list is cut."""
        authors = item.get("authorships") if isinstance(item, dict) else None
        if not isinstance(authors, list) or len(authors) != _LISTED_AUTHORS:
            return item
        if found := re.search(r"/(W[0-9]+)$", str(item.get("id"))):
            with suppress(RequestError):
                whole = await with_retries(partial(self._request, {}, f"works/{found[1]}", "authorships"))
                if whole.get("id") == item["id"]:
                    return whole
        return item | {"is_authors_truncated": True}

    async def _request(self, parameters: dict[str, Any], path: str, wanted: str) -> dict[str, Any]:
        reply = await self.get(parameters | {"api_key": self.key}, path)
        if reply.status == 429 and _is_spent(reply):
            advice = "" if self.key else ", and a free key in OPENALEX_API_KEY has a larger one"
            raise HostStopped(host_of(reply.url), f"today's budget is spent; it is renewed at midnight UTC{advice}")
        answer = read_json(reply)
        answer = answer if isinstance(answer, dict) else {}
        reply.check(str(answer.get("message") or answer.get("error") or ""))
        if wanted not in answer:
            raise TemporaryError(f"a reply without {wanted}")
        return answer


def _is_spent(reply: Reply) -> bool:
    """Status 429 stands both for a spent budget and for too many requests in a second."""
    return b"insufficient budget" in reply.body.lower() or reply.headers.get("x-ratelimit-remaining") == "0"
