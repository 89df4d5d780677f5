"""A crawl's queue: every page that it knows of, each once, in the journal."""

from typing import NamedTuple

from yarl import URL

from bibmill.harvest.addresses import host_of, page_key
from bibmill.harvest.crawler.seen import Seen
from bibmill.harvest.journal import Journal


class Queued(NamedTuple):
    id: int
    url: str
    host: str
    via: str | None
    depth: int
    without_links: int


_NEXT = """
SELECT id, url, host, via, depth, without_links FROM pages
WHERE host = ? AND state = 'waiting' ORDER BY postponed, id LIMIT ?
"""


class Frontier:
    """The caller commits."""

    def __init__(self, journal: Journal) -> None:
        self._journal, self._db = journal, journal.db
        self.seen = Seen(journal)
        self.hosts: set[str] = set()  # those that may have waiting pages
        self.waiting = 0  # with the pages that are taken
        self.reopen("state = 'taken'")  # by a run that was stopped

    def reopen(self, condition: str) -> None:
        """Let the pages that meet an SQL condition wait again."""
        self._db.execute(f"UPDATE pages SET state = 'waiting', without_links = 0 WHERE {condition}")
        counts = dict(self._db.execute("SELECT host, count(*) FROM pages WHERE state = 'waiting' GROUP BY host"))
        self.hosts, self.waiting = set(counts), sum(counts.values())

    def add(self, url: URL, via: str | None, depth: int, without_links: int = 0) -> bool:
        """Queue a page, and tell whether it is new."""
        key, host = page_key(url), host_of(url)
        if key in self.seen:
            known = self._db.execute("SELECT id, depth, state, reason FROM pages WHERE key = ?", (key,)).fetchone()
            if known:
                self._lower_depth(host, depth, *known)
                return False
        new = self._db.execute(
            "INSERT OR IGNORE INTO pages (key, url, host, via, depth, without_links) VALUES (?, ?, ?, ?, ?, ?)",
            (key, str(url), host, via, depth, without_links),
        ).rowcount
        if new:
            self.seen.add(key)
            self.hosts.add(host)
            self.waiting += 1
        return bool(new)

    def _lower_depth(self, host: str, depth: int, page_id: int, old_depth: int, state: str, reason: str) -> None:
        """A shorter way to a page lets its links reach further, so what is found does not depend on timing."""
        if depth < old_depth:
            if state == "done" and reason != "paper":
                state = "waiting"
                self.hosts.add(host)
                self.waiting += 1
            self._db.execute("UPDATE pages SET depth = ?, state = ? WHERE id = ?", (depth, state, page_id))

    def take(self, host: str, count: int) -> list[Queued]:
        """A host's oldest waiting pages."""
        pages = [Queued(*row) for row in self._db.execute(_NEXT, (host, count))]
        self._db.executemany("UPDATE pages SET state = 'taken' WHERE id = ?", [(page.id,) for page in pages])
        if len(pages) < count:
            self.hosts.discard(host)
        return pages

    def depth(self, page: Queued) -> int:
        """A page's depth now, which may be less than when it was taken."""
        return self._journal.value("SELECT depth FROM pages WHERE id = ?", page.id)

    def finish(self, page: Queued, state: str, reason: str) -> None:
        self._db.execute("UPDATE pages SET state = ?, reason = ? WHERE id = ?", (state, reason, page.id))
        self.waiting -= 1

    def postpone(self, page: Queued, reason: str) -> None:
        """Leave a page for the end of a later run, so that it cannot block the others."""
        self._db.execute("UPDATE pages SET reason = ?, postponed = postponed + 1 WHERE id = ?", (reason, page.id))
