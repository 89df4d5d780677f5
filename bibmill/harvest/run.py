"""One run of a harvest: check the database, gather into the journal, and store whatever that gave."""

import asyncio
import shlex
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import pyarrow as pa

import loaders
from bibmill.harvest.job import Holdings, Job
from bibmill.harvest.journal import Db, Journal, journal_path, open_journal
from bibmill.harvest.states import Harvest, describe
from bibmill.progress import Progress
from mr.errors import BibmillError
from mr.model import nul
from mr.model.output import Origin
from mr.model.spool import Spool
from mr.model.tables import PUBLICATIONS, RECORDS, Table
from mr.pipeline.reducers import Reduced

WITNESSES = 100  # how many of the ids last stored must still be there for a harvest to go on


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
            journal.note(command=command, stopped=None)
            job = make_job(journal)
        try:
            finished = _gather(job, progress)
        except (BibmillError, KeyboardInterrupt) as stop:
            with journal.db:
                journal.note(stopped=str(stop) or "interrupted")
            if stored := _store(job, journal, db, prefix, progress):
                progress.say(f"Stored the {stored.added + stored.replaced:,} records that came before the stop.")
            raise
        try:
            stored = _store(job, journal, db, prefix, progress)
        except BibmillError as error:
            raise BibmillError(f"{error}\nWhat was harvested is kept, and the same command stores it.") from error
        with journal.db:
            journal.note(finished=finished)
        return describe(journal, stored)


def _is_outdated(journal: Journal, db: Db, prefix: str, progress: Progress) -> bool:
    """After the database was deleted, replaced or restored, going on would leave out what it has lost."""
    witnesses = journal.recall("witnesses")
    if not witnesses:
        return False
    with loaders.open_target(db, prefix, progress.say) as target:
        if len(_holdings(target)(PUBLICATIONS, witnesses)) == len(witnesses):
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
        # On Windows a notebook sets another kind of loop, which cannot start processes.
        with asyncio.Runner(loop_factory=getattr(asyncio, "ProactorEventLoop", None)) as runner:
            return runner.run(watched())

    with ThreadPoolExecutor(1) as thread:
        try:
            outcome = thread.submit(run)
            while not wait([outcome], 0.1).done:
                done, total, unit = job.advance()
                progress.advance("Harvesting", done, total, unit=unit)
        finally:
            stop.set()
            while working.locked():  # a second Ctrl-C must not hand the journal on in the middle of a commit
                with suppress(KeyboardInterrupt):
                    time.sleep(0.01)
    return outcome.result()


def _store(job: Job, journal: Journal, db: Db, prefix: str, progress: Progress) -> loaders.Stored | None:
    """Merging by id can be done twice, so a stop between the two commits does no harm."""
    if not journal.has_unstored():
        return None
    witnesses = dict.fromkeys(journal.recall("witnesses", []))
    with loaders.open_target(db, prefix, progress.say) as target, target.explained():
        spool = Spool(target.scratch)
        for batch in job.unstored(_holdings(target)):
            if not target.stores_nul:
                batch, reasons = nul.without_nul(batch)
                if reasons:
                    spool.add(nul.rejects(journal.recall("command"), list(reasons.values())))
            spool.add(batch)
            for record in batch[RECORDS.name].to_pylist() if RECORDS.name in batch else ():
                witnesses.pop(record["id"], None)
                if not record["deleted"]:
                    witnesses[record["id"]] = None
            witnesses = dict.fromkeys(list(witnesses)[-WITNESSES:])
        origin = Origin(journal.recall("command"), job.source, additive=True)
        stored = loaders.store(target, Reduced(spool), [origin], None) if spool.names else None
    with journal.db:
        journal.note(witnesses=list(witnesses))
        journal.forget_unstored()
    journal.shrink()
    return stored


def _holdings(target: loaders.Target) -> Holdings:
    existing = set(map(str.casefold, target.existing()))

    def rows(table: Table, ids: Sequence[str]) -> list[dict[str, Any]]:
        known = (target.prefix + table.name).casefold() in existing
        with target.explained():
            return target.stored.fetch(table, pa.table({table.names[0]: ids})).to_pylist() if known and ids else []

    return rows
