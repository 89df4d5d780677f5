"""What the tasks do. The mapper and the reducers are those of `bibmill load`; this only feeds them and keeps count.

Step 1 maps splits and reduces by record id, which gives every table but `author_year`. Step 2 sends each credit to
the partition of the author that it may count for, and reduces by author.

Tasks write their files into the folder that Hadoop gives each attempt, and of which it keeps one for each task.
"""

import json
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from mr.errors import BibmillError
from mr.job.folder import Folder
from mr.job.manifest import Part, declared, to_json
from mr.job.parts import write_part
from mr.job.shuffle import Pair, Partitioner, from_line, pack, partition_of, unpack
from mr.job.splits import Report, Split
from mr.model.spool import Spool
from mr.model.tables import AUTHOR_YEAR, AUTHORSHIPS, PERSON_NAMES, RECORDS, Table
from mr.pipeline.mapper import Mapped, Mapper
from mr.pipeline.reducers import Reduced
from mr.pipeline.runner import Runner

# Folders in a step's output. Hadoop does not take a name that starts with `_` for the next step's input.
REPORTS, RECEIPTS, TABLES, LISTINGS = "_reports", "_receipts", "_tables", "_listings"
ALIASES, STORED = "aliases", "stored-tables"  # files that the client puts in the tasks' working folder
_CREDIT = ["name", "position", "_year", "_team", "_folds"]
_LINE = 250_000  # rows in a line between the steps, about


@dataclass
class ReducerReport:
    """What a reducer got and wrote."""

    rows: int = 0  # received
    credits: int = 0  # passed on in step 1, received in step 2
    tables: list[Table] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    listings: Part | None = None  # the names of the persons who have several

    @staticmethod
    def read(text: bytes) -> "ReducerReport":
        rows, credits, tables, parts, listings = json.loads(text).values()
        parts = [Part(**part) for part in parts]
        return ReducerReport(rows, credits, list(map(declared, tables)), parts, listings and Part(**listings))


@dataclass
class Task:
    output: Folder
    partitions: int
    threads: int
    mapper: Mapper
    count: Callable[[str, int], None]  # adds to a counter, which also tells Hadoop that the task is alive

    def map_split(self, split: Split) -> Iterator[Pair]:
        report = Report()
        try:
            yield from self.deal(split.map(Runner(self.mapper, self.threads)), report)
        except BibmillError as error:
            # Only the client can tell if a guess was right. A failed read is for Hadoop to try again.
            if split.exact or isinstance(error.__cause__, OSError):
                raise
            report.failed = True
        self.hand_in(split.name, report)

    def deal(self, results: Iterable[Mapped], report: Report) -> Iterator[Pair]:
        partitioner = Partitioner(self.partitions)
        for mapped in results:
            report.add(mapped)
            self.count("records", mapped.records.total())
            for batch in mapped.batches:
                yield from partitioner.by_id(batch)
        yield from partitioner.flush()
        report.rows = partitioner.rows

    def hand_in(self, name: str, report: Report) -> None:
        self.count("rejected records", report.rejected)
        (self.output / REPORTS / name).write(pickle.dumps(report))

    def reduce_by_id(self, key: bytes, lines: Iterable[bytes]) -> Iterator[Pair]:
        with self._reducing(key, lines) as (reduced, written):
            written.tables = list(reduced.tables)
            self._write(key, reduced, [t for t in (*reduced.tables, RECORDS) if t is not AUTHOR_YEAR], written)

            for rows in _regrouped(reduced.winners(AUTHORSHIPS.name), _CREDIT):
                rows = rows.filter(rows["_team"].is_valid())
                written.credits += len(rows)
                yield key, pack([(AUTHORSHIPS.name, rows)])

            names = reduced.rows(PERSON_NAMES).read_all()
            if len(names):
                others = names.filter(pc.greater(names["position"], 1))
                listings = names.filter(pc.is_in(names["person_id"], others["person_id"])).to_batches()
                written.listings = write_part(self.output / LISTINGS, PERSON_NAMES.name, partition_of(key), listings)
                for rows in _regrouped(names.to_batches(), PERSON_NAMES.names):
                    yield key, pack([(PERSON_NAMES.name, rows)])

    def map_names(self, line: bytes) -> Iterator[Pair]:
        """Only persons with several names can rename anyone. `ALIASES` has the names that just one of those lists.

        Such a name goes where that person's primary name goes, and so does every listing of it. The reducer thus sees
        if a person with no other name lists it too, which makes it no alias. Any other name goes by itself.
        """
        aliases, partitioner = self._aliases, self._partitioner
        for batch in unpack(line):
            for table, rows in batch.items():
                author = aliases["author"].take(pc.index_in(rows["name"], aliases["name"]))
                if table == PERSON_NAMES.name:  # of a name that two persons list, a reducer must not see just one
                    matters = pc.or_(author.is_valid(), pc.equal(rows["position"], 1))
                    rows, author = rows.filter(matters), author.filter(matters)
                yield from partitioner.deal(table, rows, partitioner.hashed(pc.coalesce(author, rows["name"])))

    def reduce_by_author(self, key: bytes, lines: Iterable[bytes]) -> None:
        with self._reducing(key, lines) as (reduced, written):
            written.credits = sum(map(len, reduced.winners(AUTHORSHIPS.name)))
            self._write(key, reduced, [AUTHOR_YEAR], written)

    @cached_property
    def _aliases(self) -> pa.RecordBatch:
        return next(unpack(Path(ALIASES).read_bytes()))[ALIASES]

    @cached_property
    def _partitioner(self) -> Partitioner:
        return Partitioner(self.partitions)

    @contextmanager
    def _reducing(self, key: bytes, lines: Iterable[bytes]) -> Iterator[tuple[Reduced, ReducerReport]]:
        # A task's working folder is on the disks that the cluster means for it, and is removed after a kill too.
        # Windows does not let go of a file while it is mapped.
        with tempfile.TemporaryDirectory(dir=Path.cwd(), ignore_cleanup_errors=True) as folder:
            spool, written = Spool(Path(folder)), ReducerReport()
            for line in lines:
                for batch in unpack(line):
                    written.rows += sum(map(len, batch.values()))
                    spool.add(batch)
            yield Reduced(spool, self.threads, stored=from_line(Path(STORED).read_bytes())), written
        (self.output / RECEIPTS / str(partition_of(key))).write(to_json(written))

    def _write(self, key: bytes, reduced: Reduced, tables: list[Table], written: ReducerReport) -> None:
        def write(table: Table) -> Part | None:
            return write_part(self.output / TABLES, table.name, partition_of(key), reduced.rows(table))

        with ThreadPoolExecutor(self.threads) as pool:
            for part in filter(None, pool.map(write, tables)):
                written.parts.append(part)
                self.count("rows written", part.rows)


def _regrouped(batches: Iterable[pa.RecordBatch], columns: list[str]) -> Iterator[pa.RecordBatch]:
    """Some columns, in batches that are worth a line each."""
    held: list[pa.RecordBatch] = []
    count = 0
    for rows in batches:
        held.append(rows.select(columns))
        if (count := count + len(rows)) >= _LINE:
            yield pa.concat_batches(held)
            held, count = [], 0
    if count:
        yield pa.concat_batches(held)
