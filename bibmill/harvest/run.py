"""One run of a harvest: check the database, gather into the journal, and store whatever that gave."""

import asyncio
import shlex
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import pyarrow as pa

import loaders
from bibmill.harvest.job import Job
from bibmill.harvest.journal import Journal
from bibmill.harvest.journal_files import Db, journal_path, open_journal
from bibmill.harvest.states import Harvest, describe
from bibmill.loading.course import open_course
from bibmill.loading.options import LoadOptions
from bibmill.loading.summary import Summary
from bibmill.progress import Progress
from mr.errors import BibmillError
from mr.model import nul
from mr.model.batch import Batch
from mr.model.output import Origin
from mr.model.tables import EXPORTS, PUBLICATIONS, RECORDS

CHECKED_IDS = 100  # how many of the ids last stored must still be there for a harvest to resume


def run_job(
    words: Sequence[str], make_job: Callable[[Journal], Job], db: Db, prefix: str, restart: bool, progress: Progress
) -> Harvest:
    """`words` are the part of the command that says what to harvest, and so name the journal."""
    command = shlex.join(["bibmill", "harvest", *words])
    with loaders.open_target(db, prefix, progress.say):
        pass  # a database that cannot be written shows now, before a journal is made beside it
    with open_journal(journal_path(db, prefix, command)) as journal:
        with journal.db:
            if restart or _is_outdated(journal, db, prefix, progress):
                journal.clear()
            journal.set(command=command, stopped=None)
            job = make_job(journal)
        try:
            finished = _gather(job, progress)
        except (BibmillError, KeyboardInterrupt) as stop:
            with journal.db:
                journal.set(stopped=str(stop) or "interrupted")
            if stored := _store(job, journal, db, prefix, progress):
                progress.say(f"Stored the {stored.records:,} records that came before the stop.")
            raise
        try:
            stored = _store(job, journal, db, prefix, progress)
        except BibmillError as error:
            raise BibmillError(f"{error}\nWhat was harvested is kept, and the same command stores it.") from error
        with journal.db:
            journal.set(finished=finished)
        return describe(journal, stored)


def _is_outdated(journal: Journal, db: Db, prefix: str, progress: Progress) -> bool:
    """After the database was deleted, replaced or restored, resuming would leave out what it has lost."""
    last_stored = journal.get("last_stored")
    if not last_stored:
        return False
    with loaders.open_target(db, prefix, progress.say) as target:
        if _count_stored(target, last_stored) == len(last_stored):
            return False
    progress.say("The database lacks records that this harvest stored before, so it starts afresh.")
    return True


def _gather(job: Job, progress: Progress) -> bool:
    """In a thread of its own: Ctrl-C then never cuts into a commit, and a notebook's event loop is no obstacle."""
    stop, working = threading.Event(), threading.Lock()

    async def watched() -> bool:
        with working, suppress(asyncio.CancelledError):
            gathering = asyncio.create_task(job.gather())
            while not gathering.done() and not stop.is_set():
                await asyncio.wait([gathering], timeout=0.1)
            gathering.cancel()
            return await gathering
        return False

    def run() -> bool:
        if hasattr(signal, "pthread_sigmask"):  # so that Ctrl-C does not reach a page worker even while it starts
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        return asyncio.run(watched())

    with ThreadPoolExecutor(1) as thread:
        try:
            outcome = thread.submit(run)
            while not wait([outcome], 0.1).done:
                done, total, unit = job.advance()
                progress.advance("Harvesting", done, total, unit=unit)
        finally:
            stop.set()
            while working.locked():  # a second Ctrl-C must not release the journal in the middle of a commit
                with suppress(KeyboardInterrupt):
                    time.sleep(0.01)
    return outcome.result()


def _store(job: Job, journal: Journal, db: Db, prefix: str, progress: Progress) -> Summary | None:
    """Storing a record twice changes nothing, so a stop between the two commits does no harm."""
    if not journal.has_unstored():
        return None
    last_stored = dict.fromkeys(journal.get("last_stored", []))
    origin = Origin(journal.get("command"), job.source, True, kind="export" if job.source in EXPORTS else "catalogue")

    def batches(target: loaders.Target) -> Iterator[Batch]:
        for batch in job.unstored():
            if not target.stores_nul:
                batch, reasons = nul.without_nul(batch)
                if reasons:
                    yield nul.rejects(origin.name, list(reasons.values()))
            yield batch
            for record in batch[RECORDS.name].to_pylist() if RECORDS.name in batch else ():
                last_stored.pop(record["id"], None)
                if not record["deleted"]:
                    last_stored[record["id"]] = None
            for old in list(last_stored)[:-CHECKED_IDS]:
                del last_stored[old]

    with open_course(db, LoadOptions(prefix=prefix), progress) as course:
        course.store_batches(origin, batches(course.target))
    with journal.db:
        journal.set(last_stored=list(last_stored))
        journal.forget_unstored()
    journal.shrink()
    return course.summary


def _count_stored(target: loaders.Target, ids: Sequence[str]) -> int:
    if (target.prefix + PUBLICATIONS.name).casefold() not in map(str.casefold, target.existing()):
        return 0
    with target.explained():
        return len(target.stored.fetch(PUBLICATIONS, pa.table({"id": ids})))
