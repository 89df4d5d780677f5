"""A harvest's state, read from its journal."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bibmill.harvest.journal import FORMAT, Journal
from bibmill.harvest.journal_files import Db, explained, is_running, journal_folder, open_journal
from bibmill.loading.summary import Summary


class Problem(NamedTuple):
    """A page that gave nothing."""

    state: str  # failed; skipped, by one of the crawl's rules; or waiting, if its host stopped the crawl at it
    url: str
    reason: str


@dataclass(frozen=True)
class Harvest:
    command: str  # what names it; its other options may change from run to run
    state: Literal["running", "stopped", "finished"]
    records: int  # gathered, stored or not
    total: int | None  # that a service has in all
    unstored: bool  # some are only in the journal, until the command runs again
    pages: dict[str, int]  # a crawl's: done, waiting, failed and skipped
    problems: list[Problem] = field(repr=False)
    remarks: list[str]
    added: int = 0  # to the database, by the run that returned this
    replaced: int = 0
    deleted: int = 0
    duplicates: int = 0  # in the database afterwards, as in a load's summary
    doubtful: int = 0


def describe(journal: Journal, stored: Summary | None = None, running: bool = False) -> Harvest:
    pages = Counter(dict(journal.db.execute("SELECT state, count(*) FROM pages GROUP BY state")))
    pages["waiting"] += pages["taken"]
    problems = journal.db.execute(
        "SELECT replace(state, 'taken', 'waiting'), url, reason FROM pages"
        " WHERE state IN ('failed', 'skipped') OR (postponed AND state != 'done') ORDER BY state, id"
    )
    stopped = journal.get("stopped")
    return Harvest(
        command=journal.get("command"),
        state="running" if running else "finished" if journal.get("finished") else "stopped",
        records=journal.value("SELECT count(*) FROM records"),
        total=journal.get("total"),
        unstored=journal.has_unstored(),
        pages={state: pages[state] for state in ("done", "waiting", "failed", "skipped") if pages.total()},
        problems=[Problem(*problem) for problem in problems],
        remarks=journal.get("remarks", []) + ([f"Stopped: {stopped}"] if stopped else []),
        **(
            {name: getattr(stored, name) for name in ("added", "replaced", "deleted", "duplicates", "doubtful")}
            if stored
            else {}
        ),
    )


def status(db: Db = None, *, prefix: str = "") -> list[Harvest]:
    """The harvests into a database, by their commands. It can be called while they run."""
    harvests = []
    for path in journal_folder(db, prefix).glob("*.sqlite"):
        with explained(path), closing(Journal(path)) as journal:
            if journal.format() not in (None, FORMAT):
                with open_journal(path):  # which upgrades it
                    pass
            journal.db.execute("BEGIN")  # one moment of a running harvest
            if journal.format() and journal.get("command"):
                harvests.append(describe(journal, running=is_running(path)))
    return sorted(harvests, key=lambda harvest: harvest.command)
