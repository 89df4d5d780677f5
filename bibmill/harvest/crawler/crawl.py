"""The crawl itself: takes pages from the frontier, visits them, and commits what they gave."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from yarl import URL

from bibmill.harvest.addresses import host_of, web_address
from bibmill.harvest.client import MAX_REDIRECTS, Client, Reply, with_retries
from bibmill.harvest.crawler.frontier import Frontier, Queued
from bibmill.harvest.crawler.papers import Papers
from bibmill.harvest.crawler.robots import Robots
from bibmill.harvest.crawler.scope import Scope
from bibmill.harvest.crawler.workers import Workers
from bibmill.harvest.errors import HostStopped, HostUnavailable, NotAllowed, RequestError, quoted
from bibmill.harvest.job import Advance, Say
from bibmill.harvest.journal import Journal
from bibmill.pages import Site, refresh_address
from bibmill.pages.worker import ParsedPage
from mr.errors import BibmillError
from mr.model.batch import Batch
from mr.model.publication import Publication
from mr.resources import cores

MAX_PAGE_BYTES = 20 << 20
MAX_WITHOUT_LINKS = 25  # pages of pagination in a row without a new link; some sites offer "next" for ever
MAX_UNAVAILABLE = 5  # pages in a row for which a host was down or busy at every try
_HTML = ("text/html", "application/xhtml+xml", "")


@dataclass(frozen=True)
class CrawlOptions:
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

    def __init__(self, options: CrawlOptions, say: Say, journal: Journal) -> None:
        self._options, self._journal, self._scope = options, journal, options.scope
        self._frontier, self._papers = Frontier(journal), Papers(journal)
        self._client = Client(options.delay, options.concurrency, options.timeout, MAX_PAGE_BYTES, say)
        self._robots = Robots(self._client)
        count = 1 if options.delay >= 0.01 else min(options.concurrency, cores())  # one parses 300 pages a second
        self._workers = Workers(options.sites, bool(options.scope.follow), count)
        self._visits: dict[asyncio.Task[tuple[URL, ParsedPage]], Queued] = {}
        self._busy: Counter[str] = Counter()  # the visits under way, by host
        self._parsing: set[int] = set()  # the pages that have come and are with a worker
        self._unavailable: Counter[str] = Counter()
        self._stopped: dict[str, str] = {}  # why, by host
        self._visited = 0

    def advance(self) -> Advance:
        return Advance(self._visited, self._visited + self._frontier.waiting, "pages")

    def unstored(self) -> Iterator[Batch]:
        return self._papers.unstored()

    async def gather(self) -> bool:
        with self._journal.db:
            self._queue_starts()
        self._workers.start()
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
            await self._workers.close()
        return self._conclude()

    def _queue_starts(self) -> None:
        self._scope.hosts.update(self._journal.get("hosts", []))
        if self._options.retry_failed:
            self._frontier.reopen("state IN ('failed', 'skipped')")
        elif self._journal.get("finished"):  # its lists may have grown since
            self._frontier.reopen("state = 'done' AND reason != 'paper'")
        self._frontier.reopen("via IS NULL AND state IN ('failed', 'skipped')")
        for url in self._options.starts:
            self._frontier.add(url, None, 0)
        self._journal.set(finished=False, remarks=[])

    async def _visit_all(self) -> None:
        ended: asyncio.Queue[asyncio.Task[tuple[URL, ParsedPage]]] = asyncio.Queue()
        done: list[asyncio.Task[tuple[URL, ParsedPage]]] = []
        while True:
            with self._journal.db:  # a page's links, its paper and its own state: all or none
                self._papers.add([publication for visit in done if (publication := self._finish(visit))])
                for page in self._next_pages():
                    visit = asyncio.create_task(with_retries(partial(self._visit, page)))
                    visit.add_done_callback(ended.put_nowait)
                    self._visits[visit] = page
            if not self._visits:
                return
            done = [await ended.get()]
            if len(self._visits) > 32:  # there is enough under way for a few more to end and share the commit
                await asyncio.sleep(0.02)
            done += [ended.get_nowait() for _ in range(ended.qsize())]

    def _next_pages(self) -> Iterator[Queued]:
        for host in self._frontier.hosts - self._stopped.keys():
            room = 2 * self._options.concurrency - self._busy[host]  # as many can be read as fetched meanwhile
            if self._options.limit:  # any page may be a paper
                room = min(room, self._options.limit - self._papers.count - len(self._visits))
            if room > 0:
                pages = self._frontier.take(host, room)
                self._busy[host] += len(pages)
                yield from pages

    async def _visit(self, page: Queued) -> tuple[URL, ParsedPage]:
        if page.without_links > MAX_WITHOUT_LINKS:
            raise NotAllowed(f"the {MAX_WITHOUT_LINKS} pages before it had no new link")
        url, via = URL(page.url, encoded=True), page.via
        for _ in range(MAX_REDIRECTS + 1):
            reply = await self._client.get(url, via, partial(self._check, page), _HTML)
            parsed = await self._read(page, reply)
            refresh = refresh_address(str(reply.url), reply.headers.get("Refresh", "")) or parsed.refresh
            if parsed.publication or not (target := web_address(refresh or "")):
                return reply.url, parsed
            url, via = target, reply.url.raw_host
        raise RequestError(f"more than {MAX_REDIRECTS} redirects")

    async def _read(self, page: Queued, reply: Reply) -> ParsedPage:
        if reply.media_type not in _HTML:
            reply.check()
            raise NotAllowed(f"not a web page but {quoted(reply.media_type)}")
        self._parsing.add(page.id)
        try:
            parsed = await self._workers.parse(reply)
        finally:
            self._parsing.remove(page.id)
        if parsed.kind == "captcha" and reply.status not in (404, 410):  # whatever else its status says
            raise HostStopped(
                host := host_of(reply.url),
                f"{host} shows a captcha at {page.url}, so the crawl stopped there. "
                "Try later with a longer --delay, or give saved pages or the site's export to `bibmill load`",
            )
        reply.check()
        if parsed.kind == "login":
            raise RequestError("a login page")
        if parsed.flaw:
            raise RequestError(f"{parsed.flaw}; save it, and give it to `bibmill load`")
        if "nofollow" in reply.headers.get("X-Robots-Tag", "").lower():
            parsed.links.clear()
        return parsed

    async def _check(self, page: Queued, url: URL, via: str | None) -> None:
        if page.via is not None and host_of(url) not in self._scope.hosts:  # a start page may have moved anywhere
            raise NotAllowed(f"it leads to {host_of(url)}, which --host would allow")
        if self._options.robots:
            await self._robots.check(url, via)

    def _finish(self, visit: asyncio.Task[tuple[URL, ParsedPage]]) -> Publication | None:
        page = self._visits.pop(visit)
        self._busy[page.host] -= 1
        if visit.cancelled():
            return None
        try:
            url, parsed = visit.result()
        except HostStopped as stop:
            if page.host not in self._stopped:  # the host that stops may be another, to which this page has moved
                self._frontier.postpone(page, str(stop))
                self._stop_host(stop.host, str(stop))
            return None
        except RequestError as error:
            self._fail(page, error)
            return None
        self._visited += 1
        self._unavailable[page.host] = 0
        self._frontier.finish(page, "done", parsed.kind)
        if page.via is None and host_of(url) not in self._scope.hosts:
            self._scope.hosts.add(host_of(url))
            self._journal.set(hosts=sorted(self._scope.hosts))
        if parsed.links:
            self._queue_links(page, url, parsed)
        return parsed.publication

    def _queue_links(self, page: Queued, url: URL, parsed: ParsedPage) -> None:
        depth, via = self._frontier.depth(page), url.raw_host
        onward, pagination = self._scope.choose(parsed.links, depth, parsed.kind == "paper")
        fresh = [self._frontier.add(link, via, depth + 1) for link in onward]
        for link in pagination:
            self._frontier.add(link, via, depth, 0 if any(fresh) else page.without_links + 1)

    def _fail(self, page: Queued, error: RequestError) -> None:
        self._visited += 1
        self._frontier.finish(page, "skipped" if isinstance(error, NotAllowed) else "failed", str(error))
        if isinstance(error, HostUnavailable):
            self._unavailable[page.host] += 1
            if self._unavailable[page.host] >= MAX_UNAVAILABLE:
                self._stop_host(page.host, f"{page.host} keeps failing ({error})")

    def _stop_host(self, host: str, reason: str) -> None:
        """Ask a host for nothing more in this run. Its pages keep waiting."""
        self._client.limiters[host].stopped = self._stopped.setdefault(host, reason)
        for visit, page in self._visits.items():
            if page.host == host and page.id not in self._parsing:
                visit.cancel()

    def _conclude(self) -> bool:
        if self._stopped:
            raise BibmillError("; ".join(self._stopped.values()))
        if not self._journal.value("SELECT 1 FROM pages WHERE state = 'done' LIMIT 1"):
            url, reason = self._journal.db.execute("SELECT url, reason FROM pages").fetchone()
            raise BibmillError(f"cannot crawl {url}: {reason}")
        remarks = [
            f"Links to {host} were not followed ({count:,}); --host {host} allows them."
            for host, count in self._scope.elsewhere.most_common(3)
            if count > self._papers.count
        ]
        if self._frontier.waiting:
            remarks.append(f"Stopped at --limit {self._options.limit}; with a higher one the same command resumes.")
        elif not self._papers.count:
            remarks.append("No page was a paper. Try --depth 2, --follow PATTERN or --site FILE.")
        with self._journal.db:
            self._journal.set(remarks=remarks)
        return not self._frontier.waiting
