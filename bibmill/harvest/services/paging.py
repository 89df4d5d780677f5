"""Takes a service's list into a journal, a page and its position at a time."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from bibmill.harvest.client import Client, patiently
from bibmill.harvest.faults import Fault, Halt, Passing
from bibmill.harvest.job import Advance, Holdings, Say
from bibmill.harvest.journal import Journal
from bibmill.harvest.services.service import Service, Step, keep
from mr.errors import BibmillError
from mr.model.batch import ORDER, Batch, first_order
from mr.model.streams import batch_in, to_stream
from mr.model.tables import RECORDS, REJECTS

TIMEOUT = 180
MAX_REPLY_BYTES = 500 << 20  # room for a page of physics collaborations, with thousands of authors each


class Paging:
    def __init__(self, service: Service, say: Say, journal: Journal) -> None:
        self._service, self._say, self._journal = service, say, journal
        self.source = service.source
        if journal.recall("finished"):  # a new round
            position = service.renewed(journal.recall("position"), journal.recall("ended"))
            journal.db.execute("DELETE FROM records")
            journal.note(finished=False, ended=False, total=None, remarks=[], position=position)
        self._count = journal.value("SELECT count(*) FROM records")
        self._total = journal.recall("total")

    def advance(self) -> Advance:
        wanted = min(filter(None, (self._total, self._service.limit)), default=None)
        return Advance(self._count, wanted, "records")

    async def gather(self) -> bool:
        service, journal = self._service, self._journal
        async with Client(service.delay, 1, TIMEOUT, MAX_REPLY_BYTES, self._say) as service.client:
            while not journal.recall("ended") and not self._is_full():
                try:
                    step = await patiently(partial(service.step, journal.recall("position"), self._count))
                except (Fault, Halt) as fault:
                    advice = "; the same command goes on later" if isinstance(fault, Passing | Halt) else ""
                    raise BibmillError(f"{service.name}: {fault}{advice}") from None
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
        self._journal.note(total=self._total)
        if whole:
            self._journal.note(position=step.position, ended=step.ends)
        self._remark(step.remark)

    def _add(self, batch: Batch) -> bool:
        """Add a batch's records as far as the limit allows, and tell whether that was all."""
        if REJECTS.name in batch:
            self._remark("Some records could not be read: see the table rejects.")
            rows = [row | {"input": self._journal.recall("command")} for row in batch[REJECTS.name].to_pylist()]
            self._save({REJECTS.name: pa.RecordBatch.from_pylist(rows, REJECTS.schema)})
            return True
        db, allowed = self._journal.db, []
        for record in batch[RECORDS.name]["id"].to_pylist():
            allowed.append(not self._is_full())
            if allowed[-1]:
                self._count += db.execute("INSERT OR IGNORE INTO records (id) VALUES (?)", (record,)).rowcount
        if any(allowed):
            self._save(batch if all(allowed) else keep(batch, allowed))
        return all(allowed)

    def _save(self, batch: Batch) -> None:
        number = self._journal.value("SELECT max(rowid) FROM batches") or 0
        parts = [(number, name, to_stream(rows).to_pybytes()) for name, rows in batch.items()]
        self._journal.db.executemany("INSERT INTO batches VALUES (?, ?, ?)", parts)

    def _remark(self, remark: str | None) -> None:
        remarks = self._journal.recall("remarks", [])
        if remark and remark not in remarks:
            self._journal.note(remarks=[*remarks, remark])

    def _shortfall(self) -> str | None:
        missing = self._total is not None and self._count < self._total
        if self._is_full() and (missing or not self._journal.recall("ended")):
            return f"Stopped at --limit {self._service.limit}; --limit 0 takes all."
        return f"{self._service.name} counts {self._total:,} records but gave {self._count:,}." if missing else None

    def unstored(self, holdings: Holdings) -> Iterator[Batch]:
        parts = self._journal.db.execute("SELECT number, name, rows FROM batches ORDER BY rowid")
        # A page that is asked for again brings its bad records again.
        rejected = {row["text"] for row in holdings(REJECTS, [self._journal.recall("command")])}
        for place, (_, tables) in enumerate(groupby(parts, key=lambda part: part[0])):
            batch = {name: batch_in(rows) for _, name, rows in tables}
            if RECORDS.name in batch:
                batch = self._service.to_store({name: _placed(rows, place) for name, rows in batch.items()}, holdings)
            else:
                new = {row["text"]: row for row in batch[REJECTS.name].to_pylist() if row["text"] not in rejected}
                rejected.update(new)
                batch = {REJECTS.name: pa.RecordBatch.from_pylist(list(new.values()), REJECTS.schema)}
            yield batch


def _placed(rows: pa.RecordBatch, place: int) -> pa.RecordBatch:
    """Each reply counts its records from 0, but of two with one id the later reply's must win."""
    return rows.set_column(rows.schema.get_field_index(ORDER), ORDER, pc.add(rows[ORDER], first_order(place)))
