"""Takes a service's list into a journal, a page and its position at a time."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

import numpy as np
import pyarrow as pa

from bibmill.harvest.client import Client, with_retries
from bibmill.harvest.errors import HostStopped, RequestError, TemporaryError
from bibmill.harvest.job import Advance, Say
from bibmill.harvest.journal import Journal
from bibmill.harvest.services.service import Service, Step, keep
from mr.errors import BibmillError
from mr.model.batch import ORDER, Batch
from mr.model.streams import batch_in, to_stream
from mr.model.tables import RECORDS, REJECTS

TIMEOUT = 180
MAX_REPLY_BYTES = 500 << 20  # room for a page of physics collaborations, with thousands of authors each


class Paging:
    def __init__(self, service: Service, say: Say, journal: Journal) -> None:
        self._service, self._say, self._journal = service, say, journal
        self.source = service.source
        if journal.get("finished"):  # a new round
            position = service.next_round(journal.get("position"), journal.get("ended"))
            journal.db.execute("DELETE FROM records")
            journal.set(finished=False, ended=False, total=None, remarks=[], position=position)
        self._count = journal.value("SELECT count(*) FROM records")
        self._total = journal.get("total")

    def advance(self) -> Advance:
        wanted = min(filter(None, (self._total, self._service.limit)), default=None)
        return Advance(self._count, wanted, "records")

    async def gather(self) -> bool:
        service, journal = self._service, self._journal
        async with Client(service.delay, 1, TIMEOUT, MAX_REPLY_BYTES, self._say) as service.client:
            while not journal.get("ended") and not self._is_full():
                try:
                    step = await with_retries(partial(service.step, journal.get("position"), self._count))
                except (RequestError, HostStopped) as error:
                    advice = (
                        "; the same command resumes later" if isinstance(error, TemporaryError | HostStopped) else ""
                    )
                    raise BibmillError(f"{service.name}: {error}{advice}") from None
                with journal.db:
                    self._commit(step)
        with journal.db:
            self._remark(self._shortfall())
        return True

    def _is_full(self) -> bool:
        return self._service.limit is not None and self._count >= self._service.limit

    def _commit(self, step: Step) -> None:
        whole = all(self._add(batch) for batch in step.batches)
        self._total = self._total if step.total is None else step.total
        self._journal.set(total=self._total)
        if whole:
            self._journal.set(position=step.position, ended=step.ends)
        for remark in step.remarks:
            self._remark(remark)

    def _add(self, batch: Batch) -> bool:
        """Add a batch's records as far as the limit allows, and tell whether that was all."""
        if REJECTS.name in batch:
            self._remark("Some records could not be read: see the table rejects.")
            save_rejects(self._journal, batch[REJECTS.name])
            return True
        if self._service.abridged:
            records = batch[RECORDS.name]
            batch = batch | {RECORDS.name: _replaced(records, "abridged", pa.repeat(True, len(records)))}
        db, allowed = self._journal.db, []
        for record in batch[RECORDS.name]["id"].to_pylist():
            allowed.append(not self._is_full())
            if allowed[-1]:
                self._count += db.execute("INSERT OR IGNORE INTO records (id) VALUES (?)", (record,)).rowcount
        if any(allowed):
            save_batch(self._journal, batch if all(allowed) else keep(batch, allowed))
        return all(allowed)

    def _remark(self, remark: str | None) -> None:
        remarks = self._journal.get("remarks", [])
        if remark and remark not in remarks:
            self._journal.set(remarks=[*remarks, remark])

    def _shortfall(self) -> str | None:
        missing = self._total is not None and self._count < self._total
        if self._is_full() and (missing or not self._journal.get("ended")):
            return f"Stopped at --limit {self._service.limit}; --limit 0 takes all."
        return f"{self._service.name} counts {self._total:,} records but gave {self._count:,}." if missing else None

    def unstored(self) -> Iterator[Batch]:
        count = 0
        for batch in saved_batches(self._journal):
            yield _renumbered(batch, count)
            count += len(batch[RECORDS.name])
        # All of them each time, since a load replaces the rejects of its input.
        rejects = [row | {"input": self._journal.get("command")} for row in self._journal.get("rejects", {}).values()]
        yield {REJECTS.name: pa.RecordBatch.from_pylist(rejects, REJECTS.schema)}


def save_batch(journal: Journal, batch: Batch) -> None:
    number = journal.value("SELECT max(rowid) FROM batches") or 0
    parts = [(number, name, to_stream(rows).to_pybytes()) for name, rows in batch.items()]
    journal.db.executemany("INSERT INTO batches VALUES (?, ?, ?)", parts)


def saved_batches(journal: Journal, table: str = "batches") -> Iterator[Batch]:
    parts = journal.db.execute(f"SELECT number, name, rows FROM {table} ORDER BY rowid")
    for _, tables in groupby(parts, key=lambda part: part[0]):
        yield {name: batch_in(rows) for _, name, rows in tables}


def save_rejects(journal: Journal, rejects: pa.RecordBatch) -> None:
    """By their text, since a page may come twice."""
    journal.set(rejects=journal.get("rejects", {}) | {row["text"]: row for row in rejects.to_pylist()})


def _renumbered(batch: Batch, first: int) -> Batch:
    """Each reply orders its records from 0, but of two with one id the later reply's must win."""
    orders = np.sort(batch[RECORDS.name][ORDER].to_numpy())
    return {
        name: _replaced(rows, ORDER, pa.array(first + orders.searchsorted(rows[ORDER].to_numpy())))
        for name, rows in batch.items()
    }


def _replaced(rows: pa.RecordBatch, name: str, column: pa.Array) -> pa.RecordBatch:
    return rows.set_column(rows.schema.get_field_index(name), name, column)
