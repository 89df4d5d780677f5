"""The steps that every load shares, whether its rows come from files, from a job's output or from a harvest."""

import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import loaders
from bibmill.loading.options import Address, LoadOptions
from bibmill.loading.summary import Summary
from bibmill.progress import Progress
from loaders.flattened.remembered import with_keys
from loaders.flattened.schema import stored_design
from mr.errors import BibmillError
from mr.flatten.schema import is_record_table
from mr.mappers.base import FILTERED
from mr.model.batch import Batch
from mr.model.output import Origin, Output
from mr.model.spool import Spool
from mr.model.tables import RECORDS
from mr.pipeline.reducers import Reduced
from mr.resources import limited_to


class Course:
    """`choose` the inputs that are due, then `store` their rows. The `summary` follows both."""

    def __init__(self, target: loaders.Target, options: LoadOptions, progress: Progress) -> None:
        self.target, self.options, self.progress = target, options, progress
        self.summary = Summary(str(target))
        self._due: Sequence[Origin] = ()

    def choose(self, origins: Sequence[Origin], together: bool = False) -> set[int]:
        """The numbers of the inputs that would change the database. Inputs that are `together` are all due or none."""
        origins = with_keys(origins, stored_design(self.target), self.options.key_paths)
        due = loaders.pending(self.target, origins, self.options.mode)
        numbers = {origin.number for origin in (origins if together and due else due)}
        self._due = [origin for origin in origins if origin.number in numbers]
        self.summary.inputs = len(numbers)
        self.summary.skipped = len({origin.number for origin in origins} - numbers)
        return numbers

    def keep_only(self, numbers: set[int]) -> None:
        """The other inputs turned out to hold no record, and leave no trace."""
        self._due = [origin for origin in self._due if origin.number in numbers]
        self.summary.inputs = len(numbers)

    def store(self, output: Output, records: int, rejected: int = 0, outside: Mapping[str, int] = {}) -> None:
        """`records` were read, the `rejected` among them, and something lay `outside` them."""
        if not records:
            raise BibmillError("The input has no record, so nothing was loaded.")
        if records == rejected:  # with --replace it would leave nothing
            raise BibmillError("Every record is bad, so nothing was loaded. Leave out --skip-bad to see why.")
        outside = dict(outside)
        filtered = outside.pop(FILTERED, 0)
        if self.options.replace and records == rejected + filtered:
            raise BibmillError("No record meets --years and --keep, so --replace would leave none. Nothing was loaded.")
        written, lock = 0, threading.Lock()

        def count(_table: str, rows: int) -> None:
            nonlocal written
            with lock:
                written += rows
                self.progress.advance("Storing", written, None)

        stored = loaders.store(self.target, output, self._due, self.options.mode, count)
        summary = self.summary
        if any(origin.kind == "flattened" for origin in self._due):
            summary.record_tags = [table.path for table in output.tables if is_record_table(table)]
        summary.records, summary.rejected, summary.outside, summary.rows = records, rejected, outside, stored.rows
        summary.added, summary.replaced, summary.deleted = stored.added, stored.replaced, stored.deleted
        summary.filtered, summary.supplements = filtered, stored.supplements
        taken = records - rejected - filtered - stored.supplements
        summary.deletions = 0 if stored.offered is None else taken - stored.offered
        summary.repeated = taken - summary.deletions - stored.added - stored.replaced
        summary.duplicates, summary.doubtful = stored.duplicates, stored.doubtful

    def store_batches(self, origin: Origin, batches: Iterable[Batch]) -> None:
        """Load the records that a harvest has gathered, if there are any."""
        self.choose([origin])
        with self.target.explained():
            spool = Spool(self.target.scratch)
            for batch in batches:
                spool.add(batch)
            if records := sum(map(len, spool.read(RECORDS.name))):
                self.store(Reduced(spool), records)


@contextmanager
def open_course(db: Address | None, options: LoadOptions, progress: Progress) -> Iterator[Course]:
    """The database is locked against other loads meanwhile."""
    started = time.monotonic()
    with limited_to(options.memory), loaders.open_target(db, options.prefix, progress.say) as target:
        yield (course := Course(target, options, progress))
    course.summary.seconds = round(time.monotonic() - started, 2)
