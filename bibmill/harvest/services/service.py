"""What a service must provide, and what the services have in common."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, urlencode

import pyarrow as pa
import pyarrow.compute as pc
from yarl import URL

from bibmill.harvest.addresses import host_of, typed_address
from bibmill.harvest.client import Client, Reply
from bibmill.harvest.errors import HostStopped
from mr.model.batch import ORDER, Batch
from mr.model.tables import RECORDS


@dataclass(frozen=True)
class Query:
    words: str
    first_year: int | None
    last_year: int | None
    limit: int | None


@dataclass(frozen=True)
class Step:
    """A page of a list."""

    batches: Sequence[Batch]
    position: Any  # JSON from which the list continues
    ends: bool
    total: int | None = None  # of the whole list, if this page tells it
    remarks: Sequence[str] = ()  # for the user


class Service(ABC):
    name: str  # in messages
    source: str
    address: URL
    delay: float  # seconds between requests
    limit: int | None
    key: str | None = None
    abridged = False  # its records may be poorer than the same source's in a dump
    blocks_with_406 = False
    client: Client  # set for the length of a run
    _failures = (0, 0)  # how many there were at which number of records

    @abstractmethod
    async def step(self, position: Any, gathered: int) -> Step:
        """The page at a position, None being the start. After a `TemporaryError` it is called again."""

    def next_round(self, position: Any, ended: bool) -> Any:
        """Where the next round starts, after one that reached its end or its limit at a position."""
        return None

    def is_stuck(self, gathered: int) -> bool:
        """Count a failure, and tell whether it is the third without a new record in between."""
        self._failures = (self._failures[0] + 1 if self._failures[1] == gathered else 1, gathered)
        return self._failures[0] >= 3

    async def get(self, parameters: Mapping[str, object], path: str = "") -> Reply:
        url = self.address / path if path else self.address
        fields = urlencode({name: value for name, value in parameters.items() if value is not None}, quote_via=quote)
        # Encoded here, since yarl would leave a cursor's `/`, `:` and `?` as they are, which OAI-PMH forbids.
        reply = await self.client.get(URL(f"{url}{'&' if url.query_string else '?'}{fields}", encoded=True))
        if reply.status == 406 and self.blocks_with_406:
            raise HostStopped(host_of(url), "HTTP 406, by which it blocks a client; more requests would prolong that")
        # A service may quote the key, and what it says is shown or stored.
        return replace(reply, body=reply.body.replace(self.key.encode(), b"...")) if self.key else reply


class SearchService(Service):
    abridged = True
    default_address: str
    page_size: int  # the most that it gives at once

    def __init__(self, query: Query) -> None:
        self.query, self.limit = query, query.limit
        self.address = typed_address(os.environ.get(f"BIBMILL_{self.source.upper()}_URL") or self.default_address)
        self.page_size = min(self.page_size, query.limit or self.page_size)


def keep(batch: Batch, records: pa.Array | list[bool]) -> Batch:
    """The rows of those of a batch's records that are marked true."""
    orders = batch[RECORDS.name][ORDER].filter(records)
    return {name: rows.filter(pc.is_in(rows[ORDER], orders)) for name, rows in batch.items()}
