"""What the tasks do. The mappers and reducers are those of `bibmill load`; this only feeds them and keeps count.

| step | its mappers read | its reducers get | and write |
| by id | splits | a partition of ids | the tables of records |
| by key | a partition of those | the records that share a key | the matches |
| by name | a partition of those | the authorships of some names | the clusters |
| by author | the credits of the step before | the credits of some authors | `author_year` |

dblp alone needs only the first step and the last. Between the steps the client groups the matches into works, and the
clusters into persons. Tasks write into the folder that Hadoop gives each attempt, of which it keeps one for each task.
"""

import json
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from mr.errors import BibmillError
from mr.job.folder import Folder
from mr.job.manifest import Part, declared, to_json
from mr.job.parts import PartFiles
from mr.job.shuffle import Pair, Partitioner, from_line, pack, partition_in, unpack
from mr.job.splits import Report, Split
from mr.model.derived import CLUSTERS, CREDITS, DECISIONS, KEYS, MATCHES
from mr.model.spool import Spool
from mr.model.streams import chunks, table_in, to_stream
from mr.model.tables import AUTHOR_YEAR, AUTHORSHIPS, PERSON_NAMES, PUBLICATIONS, RECORDS, Table
from mr.pipeline.author_year import SHARE
from mr.pipeline.mapper import Mapped, Mapper
from mr.pipeline.partitions import Keyed, RecordSets, partition_of
from mr.pipeline.reducers import Reduced
from mr.pipeline.runner import Runner

BY_ID, BY_KEY, BY_NAME, BY_AUTHOR = range(4)
# Folders in a step's output. Hadoop does not take a name that starts with `_` for the next step's input.
REPORTS, TASKS, TABLES, LISTINGS, DESCRIPTIONS = "_reports", "_tasks", "_tables", "_listings", "_descriptions"
PERSONS = "_persons"
SHARED = "shared-by-tasks"  # a file that the client puts in every task's working folder
NO_DECISIONS = DECISIONS.schema.empty_table()  # they are the database's, so the loader applies them
_LINE = 100_000  # rows in a line between the steps, at most


@dataclass
class Shared:
    """The data that the client sends to every task of a step."""

    stored: Sequence[Table] = ()  # see `Reduced`
    is_dblp_alone: bool = False
    tables: dict[str, pa.Table] = field(default_factory=dict)  # the works or the aliases
    persons: Folder | None = None  # has the person of each cluster, in a file per partition of names


@dataclass
class TaskReport:
    """What a reducer, or a mapper of a partition, got and wrote."""

    received: int = 0  # rows
    sent: int = 0
    credits: int = 0  # passed on to the last step, or received in it
    sources: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    listings: list[Part] = field(default_factory=list)  # the names of the persons who have several

    @staticmethod
    def read(text: bytes) -> "TaskReport":
        report = TaskReport(**(fields := json.loads(text)))
        report.tables = list(map(declared, fields["tables"]))
        report.parts, report.listings = ([Part(**part) for part in fields[name]] for name in ("parts", "listings"))
        return report


class StepResult:
    """What the tasks of a step left in its folder."""

    def __init__(self, folder: Folder, format: str) -> None:
        self.folder, self.files = folder, PartFiles(folder / TABLES, format)
        self.reports = [TaskReport.read((folder / TASKS / name).read()) for name in (folder / TASKS).sizes()]
        self.parts = [part for report in self.reports for part in report.parts]

    def total(self, count: str) -> int:
        return sum(getattr(report, count) for report in self.reports)

    def rows(self, table: Table) -> pa.RecordBatchReader:
        return self.files.read(table, self.parts)


@dataclass
class Task:
    output: Folder
    format: str  # of the parts
    partitions: int
    threads: int
    mapper: Mapper
    count: Callable[[str, int], None]  # adds to a counter, which also tells Hadoop that the task is alive
    _persons: dict[int, pa.Table] = field(default_factory=dict, init=False)

    def map_split(self, split: Split) -> Iterator[Pair]:
        report = Report()
        try:
            yield from self.shuffle(split.map(Runner(self.mapper, self.threads)), report)
        except BibmillError as error:
            # Only the client can tell if a guess was right. A failed read is for Hadoop to try again.
            if split.exact or isinstance(error.__cause__, OSError):
                raise
            report.failed = True
        self.write_report(split.name, report)

    def shuffle(self, results: Iterable[Mapped], report: Report) -> Iterator[Pair]:
        partitioner = Partitioner(self.partitions)
        for mapped in results:
            report.add(mapped)
            self.count("records", mapped.records.total())
            for batch in mapped.batches:
                yield from partitioner.by_id(batch)
        yield from partitioner.flush()
        report.rows = partitioner.rows

    def write_report(self, name: str, report: Report) -> None:
        self.count("rejected records", report.rejected)
        (self.output / REPORTS / name).write(pickle.dumps(report))

    def reduce_by_id(self, key: bytes, lines: Iterable[bytes]) -> Iterator[Pair]:
        with self._reducing(key, lines) as (spool, report):
            reduced = Reduced(spool, self.threads, self._shared.stored)
            report.tables = list(reduced.tables)
            self._write(key, reduced.rows, [t for t in (*reduced.tables, RECORDS) if t is not AUTHOR_YEAR], report)
            sources = (pc.unique(rows["source"]).to_pylist() for rows in spool.read(RECORDS.name))
            report.sources = sorted({source for some in sources for source in some})
            for rows in chunks(reduced.winners(AUTHORSHIPS.name) if self._shared.is_dblp_alone else (), SHARE):
                rows = rows.filter(rows["_team"].is_valid())
                report.credits += len(rows)
                yield from _lines(key, AUTHORSHIPS.name, rows)
            names = reduced.rows(PERSON_NAMES).read_all()
            if len(names):
                others = names.filter(pc.greater(names["position"], 1))
                listings = names.filter(pc.is_in(names["person_id"], others["person_id"])).to_batches()
                part = PartFiles(self.output / LISTINGS, self.format).write(PERSON_NAMES, partition_in(key), listings)
                report.listings = [part] if part else []
                yield from _lines(key, PERSON_NAMES.name, names.cast(PERSON_NAMES.schema))

    def map_keys(self, files: PartFiles, parts: list[Part]) -> Iterator[Pair]:
        from mr.pipeline import by_work  # the matchers take time to import, and dblp alone needs neither

        with self._mapping(files, parts) as (sets, report, _):
            for records in sets:
                yield from self._send(by_work.map_by_key(records, by_work.keys_of(records), self.partitions), report)

    def reduce_by_key(self, key: bytes, lines: Iterable[bytes]) -> None:
        from mr.pipeline import by_work

        with self._reducing(key, lines) as (spool, report):
            partition = {name: pa.Table.from_batches(spool.read(name)) for name in spool.names}
            matches, descriptions = by_work.reduce_by_key(partition)
            rows = {KEYS: by_work.stored_keys(partition[KEYS.name]), MATCHES: matches}
            self._write(key, lambda table: rows[table].to_batches(), list(rows), report)
            (self.output / DESCRIPTIONS / str(partition_in(key))).write(to_stream(descriptions, True).to_pybytes())

    def map_names(self, files: PartFiles, parts: list[Part]) -> Iterator[Pair]:
        """Also writes the partition's publications again, with `duplicate_of`, if there are duplicates."""
        from mr.pipeline import by_person, by_work

        works = by_work.Works(*self._shared.tables.values())
        with self._mapping(files, parts) as (sets, report, _):
            yield from self._send(by_person.map_by_name(sets, works, NO_DECISIONS, self.partitions), report)
            if works.duplicates:
                marked = by_work.with_duplicate_of(files.read(PUBLICATIONS, parts), works.duplicates)
                report.parts += filter(None, [self._files.write(PUBLICATIONS, parts[0].partition, marked)])

    def reduce_by_name(self, key: bytes, lines: Iterable[bytes]) -> Iterator[Pair]:
        from mr.pipeline.by_person import MEMBERS, MENTIONS, SHARES, reduce_by_name

        with self._reducing(key, lines) as (spool, report):
            for shares in chunks(spool.read(SHARES), SHARE):
                report.credits += len(shares)
                yield from _lines(key, AUTHORSHIPS.name, shares)
            if MENTIONS in spool.names:
                members, clusters = reduce_by_name(pa.Table.from_batches(spool.read(MENTIONS)), NO_DECISIONS)
                self._write(key, lambda _: clusters.to_batches(), [CLUSTERS], report)
                report.credits += len(members) - members["cluster"].null_count
                yield from _lines(key, MEMBERS, members)

    def map_credits(self, line: bytes) -> Iterator[Pair]:
        """Only persons with several names can rename anyone. `aliases` has the names that just one of those lists.

        Such a name goes where that person's primary name goes, and so does every listing of it. The reducer thus sees
        if a person with no other name lists it too, which makes it no alias. Any other name goes by itself.
        """
        aliases, report = self._shared.tables["aliases"], TaskReport()
        for name, rows in self._credits(line):
            if name == CREDITS.name:
                yield from self._send([Keyed(name, rows, partition_of(rows["name_key"], self.partitions))], report)
                continue
            author = aliases["author"].take(pc.index_in(rows["name"], aliases["name"]))
            if name == PERSON_NAMES.name:  # of a name that two persons list, a reducer must not see just one
                matters = pc.or_(author.is_valid(), pc.equal(rows["position"], 1))
                rows, author = rows.filter(matters), author.filter(matters)
            partitions = partition_of(pc.coalesce(author, rows["name"]), self.partitions)
            yield from self._send([Keyed(name, rows, partitions)], report)

    def _credits(self, line: bytes) -> Iterator[tuple[str, pa.Table]]:
        for batch in unpack(line):
            for name, rows in batch.items():
                if name in (AUTHORSHIPS.name, PERSON_NAMES.name):
                    yield name, pa.table(rows)
                    continue
                from mr.pipeline import by_person

                credits = by_person.credits_of(pa.table(rows), self._persons_of(rows))
                yield CREDITS.name, credits.select(CREDITS.names)
                yield AUTHORSHIPS.name, by_person.shares_of(credits)

    def _persons_of(self, members: pa.RecordBatch) -> pa.Table:
        """Members come a partition at a time, so only the last one's file is kept."""
        partition = partition_of(members["name_key"][:1], self.partitions)[0]
        if partition not in self._persons and self._shared.persons:
            self._persons = {partition: table_in((self._shared.persons / str(partition)).read())}
        return self._persons[partition]

    def reduce_by_author(self, key: bytes, lines: Iterable[bytes]) -> None:
        with self._reducing(key, lines) as (spool, report):
            report.credits = sum(map(len, spool.read(AUTHORSHIPS.name)))
            self._write(key, Reduced(spool, self.threads).rows, [AUTHOR_YEAR, CREDITS], report)

    @cached_property
    def _shared(self) -> Shared:
        return from_line(Path(SHARED).read_bytes())

    @property
    def _files(self) -> PartFiles:
        return PartFiles(self.output / TABLES, self.format)

    def _send(self, keyed: Iterable[Keyed], report: TaskReport) -> Iterator[Pair]:
        partitioner = Partitioner(self.partitions)
        for name, rows, partitions in keyed:
            for start in range(0, len(rows), _LINE):
                (batch,) = rows.slice(start, _LINE).combine_chunks().to_batches()
                yield from partitioner.send(name, batch, partitions[start : start + _LINE])
        report.sent += partitioner.rows

    @contextmanager
    def _mapping(self, files: PartFiles, parts: list[Part]) -> Iterator[tuple[RecordSets, TaskReport, Path]]:
        """The records in one partition's parts."""
        with self._reporting(f"mapper-{parts[0].partition}") as (folder, report):
            size = sum(part.rows for part in parts if part.table == PUBLICATIONS.name)
            yield RecordSets(folder, partial(files.read, parts=parts), size), report, folder

    @contextmanager
    def _reducing(self, key: bytes, lines: Iterable[bytes]) -> Iterator[tuple[Spool, TaskReport]]:
        with self._reporting(f"reducer-{partition_in(key)}") as (folder, report):
            spool = Spool(folder)
            for line in lines:
                for batch in unpack(line):
                    report.received += sum(map(len, batch.values()))
                    spool.add(batch)
            yield spool, report

    @contextmanager
    def _reporting(self, name: str) -> Iterator[tuple[Path, TaskReport]]:
        # A task's working folder is on the disks that the cluster means for it, and is removed after a kill too.
        # Windows does not let go of a file while it is mapped.
        with tempfile.TemporaryDirectory(dir=Path.cwd(), ignore_cleanup_errors=True) as folder:
            yield Path(folder), (report := TaskReport())
        (self.output / TASKS / name).write(to_json(report))

    def _write(
        self, key: bytes, rows: Callable[[Table], Iterable[pa.RecordBatch]], tables: list[Table], report: TaskReport
    ) -> None:
        with ThreadPoolExecutor(self.threads) as pool:
            for part in filter(None, pool.map(lambda t: self._files.write(t, partition_in(key), rows(t)), tables)):
                report.parts.append(part)
                self.count("rows written", part.rows)


def _lines(key: bytes, name: str, rows: pa.Table) -> Iterator[Pair]:
    """A reducer's rows for the next step."""
    return ((key, pack([(name, batch)])) for batch in rows.combine_chunks().to_batches(_LINE) if len(batch))
