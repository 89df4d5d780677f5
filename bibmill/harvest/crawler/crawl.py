"""The crawl itself: takes pages from the frontier, visits them, and commits what they gave."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from yarl import URL

from bibmill.harvest.addresses import host_of, web_address
from bibmill.harvest.client import MAX_REDIRECTS, Client, Reply, patiently
from bibmill.harvest.crawler.frontier import Frontier, Queued
from bibmill.harvest.crawler.papers import Papers
from bibmill.harvest.crawler.readers import InputSpec, Readers
from bibmill.harvest.crawler.robots import Robots
from bibmill.harvest.crawler.scope import Scope
from bibmill.harvest.faults import Fault, Halt, Refused, Unavailable, quoted
from bibmill.harvest.job import Advance, Holdings, Say
from bibmill.harvest.journal import Journal
from bibmill.pages import Site, refresh_address
from mr.errors import BibmillError
from mr.model.batch import Batch
from mr.model.publication import Publication

MAX_PAGE_BYTES = 20 << 20
MAX_BARREN = 25  # pages of pagination in a row without a new link; some sites offer "next" for ever
MAX_UNAVAILABLE = 5  # pages in a row for which a host was down or busy at every try
_HTML = ("text/html", "application/xhtml+xml", "")


@dataclass(frozen=True)
class Plan:
    starts: Sequence[URL]
    scope: Scope
    sites: Sequence[Site]
    delay: float
    concurrency: int
    timeout: float
    limit: int | None
    robots: bool
    retry_failed: bool


class Crawl:
    source = "web"

    def __init__(self, plan: Plan, say: Say, journal: Journal) -> None:
        self._plan, self._journal, self._scope = plan, journal, plan.scope
        self._frontier, self._papers = Frontier(journal), Papers(journal)
        self._client = Client(plan.delay, plan.concurrency, plan.timeout, MAX_PAGE_BYTES, say)
        self._robots = Robots(self._client)
        self._readers = Readers(plan.sites, bool(plan.scope.follow), plan.concurrency)
        self._visits: dict[asyncio.Task[tuple[URL, InputSpec]], Queued] = {}
        self._busy: Counter[str] = Counter()  # the visits under way, by host
        self._reading: set[int] = set()  # the pages that have come and are with a reader
        self._unavailable: Counter[str] = Counter()
        self._halted: dict[str, str] = {}  # why, by host
        self._visited = 0

    def advance(self) -> Advance:
        return Advance(self._visited, self._visited + self._frontier.waiting, "pages")

    def unstored(self, holdings: Holdings) -> Iterator[Batch]:
        return self._papers.unstored(holdings)

    async def gather(self) -> bool:
        with self._journal.db:
            self._queue_starts()
        self._readers.start(1 if self._plan.delay else self._plan.concurrency)
        try:
            async with self._client:
                try:
                    await self._visit_all()
                finally:
                    unfinished = (*self._visits, *self._robots.requests)
                    for task in unfinished:
                        task.cancel()
                    await asyncio.gather(*unfinished, return_exceptions=True)
        finally:
            self._frontier.seen.save()
            await self._readers.close()
        return self._conclude()

    def _queue_starts(self) -> None:
        self._scope.hosts.update(self._journal.recall("hosts", []))
        if self._plan.retry_failed:
            self._frontier.reopen("state IN ('failed', 'skipped')")
        elif self._journal.recall("finished"):  # its lists may have grown since
            self._frontier.reopen("state = 'done' AND reason != 'paper'")
        self._frontier.reopen("via IS NULL AND state IN ('failed', 'skipped')")
        for url in self._plan.starts:
            self._frontier.add(url, None, 0)
        self._journal.note(finished=False, remarks=[])

    async def _visit_all(self) -> None:
        ended: asyncio.Queue[asyncio.Task[tuple[URL, InputSpec]]] = asyncio.Queue()
        done: list[asyncio.Task[tuple[URL, InputSpec]]] = []
        while True:
            with self._journal.db:  # a page's links, its paper and its own state: all or none
                self._papers.add([work for visit in done if (work := self._settle(visit))])
                for page in self._next_pages():
                    visit = asyncio.create_task(patiently(partial(self._visit, page)))
                    visit.add_done_callback(ended.put_nowait)
                    self._visits[visit] = page
            if not self._visits:
                return
            done = [await ended.get()]
            if len(self._visits) > 32:  # there is work enough under way for a few more to end and share the commit
                await asyncio.sleep(0.02)
            done += [ended.get_nowait() for _ in range(ended.qsize())]

    def _next_pages(self) -> Iterator[Queued]:
        for host in self._frontier.hosts - self._halted.keys():
            room = 2 * self._plan.concurrency - self._busy[host]  # as many can be read as fetched meanwhile
            if self._plan.limit:  # any page may be a paper
                room = min(room, self._plan.limit - self._papers.count - len(self._visits))
            if room > 0:
                pages = self._frontier.take(host, room)
                self._busy[host] += len(pages)
                yield from pages

    async def _visit(self, page: Queued) -> tuple[URL, InputSpec]:
        if page.barren > MAX_BARREN:
            raise Refused(f"the {MAX_BARREN} pages before it had no new link")
        url, via = URL(page.url, encoded=True), page.via
        for _ in range(MAX_REDIRECTS + 1):
            reply = await self._client.get(url, via, partial(self._vet, page), _HTML)
            reading = await self._read(page, reply)
            refresh = refresh_address(str(reply.url), reply.headers.get("Refresh", "")) or reading.refresh
            if reading.work or not (target := web_address(refresh or "")):
                return reply.url, reading
            url, via = target, reply.url.raw_host
        raise Fault(f"more than {MAX_REDIRECTS} redirects")

    async def _read(self, page: Queued, reply: Reply) -> InputSpec:
        if reply.media_type not in _HTML:
            reply.check()
            raise Refused(f"not a web page but {quoted(reply.media_type)}")
        self._reading.add(page.id)
        try:
            reading = await self._readers.read(reply)
        finally:
            self._reading.remove(page.id)
        if reading.kind == "captcha" and reply.status not in (404, 410):  # whatever else its status says
            raise Halt(
                host := host_of(reply.url),
                f"{host} shows a captcha at {page.url}, so the crawl stopped there. "
                "Try later with a longer --delay, or give saved pages or the site's export to `bibmill load`",
            )
        reply.check()
        if reading.kind == "login":
            raise Fault("a login page")
        if reading.flaw:
            raise Fault(f"{reading.flaw}; save it, and give it to `bibmill load`")
        if "nofollow" in reply.headers.get("X-Robots-Tag", "").lower():
            reading.links.clear()
        return reading

    async def _vet(self, page: Queued, url: URL, via: str | None) -> None:
        if page.via is not None and host_of(url) not in self._scope.hosts:  # a start page may have moved anywhere
            raise Refused(f"it leads to {host_of(url)}, which --host would allow")
        if self._plan.robots:
            await self._robots.check(url, via)

    def _settle(self, visit: asyncio.Task[tuple[URL, InputSpec]]) -> Publication | None:
        page = self._visits.pop(visit)
        self._busy[page.host] -= 1
        if visit.cancelled():
            return None
        try:
            url, reading = visit.result()
        except Halt as halt:
            if page.host not in self._halted:  # the host that halts may be another, to which this page has moved
                self._frontier.postpone(page, str(halt))
                self._halt(halt.host, str(halt))
            return None
        except Fault as fault:
            self._fail(page, fault)
            return None
        self._visited += 1
        self._unavailable[page.host] = 0
        self._frontier.settle(page, "done", reading.kind)
        if page.via is None and host_of(url) not in self._scope.hosts:
            self._scope.hosts.add(host_of(url))
            self._journal.note(hosts=sorted(self._scope.hosts))
        if reading.links:
            self._queue_links(page, url, reading)
        return reading.work

    def _queue_links(self, page: Queued, url: URL, reading: InputSpec) -> None:
        depth, via = self._frontier.depth(page), url.raw_host
        onward, pagination = self._scope.choose(reading.links, depth, reading.kind == "paper")
        fresh = [self._frontier.add(link, via, depth + 1) for link in onward]
        for link in pagination:
            self._frontier.add(link, via, depth, 0 if any(fresh) else page.barren + 1)

    def _fail(self, page: Queued, fault: Fault) -> None:
        self._visited += 1
        self._frontier.settle(page, "skipped" if isinstance(fault, Refused) else "failed", str(fault))
        if isinstance(fault, Unavailable):
            self._unavailable[page.host] += 1
            if self._unavailable[page.host] >= MAX_UNAVAILABLE:
                self._halt(page.host, f"{page.host} keeps failing ({fault})")

    def _halt(self, host: str, reason: str) -> None:
        """Ask a host for nothing more in this run. Its pages go on waiting."""
        self._client.paces[host].halted = self._halted.setdefault(host, reason)
        for visit, page in self._visits.items():
            if page.host == host and page.id not in self._reading:
                visit.cancel()

    def _conclude(self) -> bool:
        if self._halted:
            raise BibmillError("; ".join(self._halted.values()))
        if not self._journal.value("SELECT 1 FROM pages WHERE state = 'done' LIMIT 1"):
            url, reason = self._journal.db.execute("SELECT url, reason FROM pages").fetchone()
            raise BibmillError(f"cannot crawl {url}: {reason}")
        remarks = [
            f"Links to {host} were not followed ({count:,}); --host {host} allows them."
            for host, count in self._scope.elsewhere.most_common(3)
            if count > self._papers.count
        ]
        if self._frontier.waiting:
            remarks.append(f"Stopped at --limit {self._plan.limit}; with a higher one the same command goes on.")
        elif not self._papers.count:
            remarks.append("No page was a paper. Try --depth 2, --follow PATTERN or --site FILE.")
        with self._journal.db:
            self._journal.note(remarks=remarks)
        return not self._frontier.waiting
