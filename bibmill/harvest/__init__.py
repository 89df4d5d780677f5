"""Literature from the web into the bibliographic tables: `search`, `oai`, `crawl`, and `status` for their state.

Each can be stopped at any moment, and the same call then resumes. `restart` begins again.
"""

import datetime
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bibmill.harvest.addresses import host_of, typed_address
from bibmill.harvest.crawler.crawl import Crawl, CrawlOptions
from bibmill.harvest.crawler.scope import Scope
from bibmill.harvest.journal_files import Db
from bibmill.harvest.run import run_job
from bibmill.harvest.services import search_service
from bibmill.harvest.services.paging import Paging
from bibmill.harvest.services.service import Query
from bibmill.harvest.states import Harvest, Problem, status
from bibmill.pages import load_sites
from bibmill.progress import Progress
from mr.clean.years import Years, year_range
from mr.errors import UsageError

__all__ = ["Harvest", "Problem", "crawl", "oai", "search", "status"]

_SILENT = Progress()


def search(
    words: str,
    source: str,
    db: Db = None,
    *,
    prefix: str = "",
    years: Years | None = None,
    limit: int | None = 1000,
    restart: bool = False,
    progress: Progress = _SILENT,
) -> Harvest:
    """Store the best hits of crossref, openalex, arxiv, pubmed or dblp, or with `limit=None` all of them.

    `years` is 2020, "2018-2020", "2018-" or "-2020".
    """
    words, (first, last) = " ".join(words.split()), year_range(years or None)
    if not words:
        raise UsageError("give some words to search for")
    service = search_service(source, Query(words, first, last, _limit(limit)))
    span = f"{first or ''}-{last or ''}" if first or last else None
    command = ["search", words, *_options(source=service.source, years=span)]
    return run_job(command, partial(Paging, service, progress.say), db, prefix, restart, progress)


def oai(
    url: str,
    db: Db = None,
    *,
    prefix: str = "",
    set_spec: str | None = None,
    metadata_prefix: str | None = None,
    since: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
    limit: int | None = None,
    delay: float = 1.0,
    restart: bool = False,
    progress: Progress = _SILENT,
) -> Harvest:
    """Store the records of an OAI-PMH repository, and after the first time only what has changed there.

    `since` and `until` are days on which the repository changed a record, not those of publication.
    """
    from bibmill.harvest.services.oai import Repository, base_and_selection

    given = {"metadataPrefix": metadata_prefix, "set": set_spec, "from": _day(since), "until": _day(until)}
    base, selection = base_and_selection(typed_address(url), given)
    names = ("metadata_prefix", "set", "from", "until")
    command = ["oai", str(base), *_options(**dict(zip(names, selection.values(), strict=True)))]
    service = Repository(base, selection, _limit(limit), delay)
    return run_job(command, partial(Paging, service, progress.say), db, prefix, restart, progress)


def crawl(
    urls: str | Sequence[str],
    db: Db = None,
    *,
    prefix: str = "",
    depth: int = 1,
    follow: str | Sequence[str] = (),
    hosts: str | Sequence[str] = (),
    sites: Sequence[str | Path] = (),
    limit: int | None = None,
    delay: float = 1.0,
    concurrency: int = 8,
    timeout: float = 30.0,
    robots: bool = True,
    retry_failed: bool = False,
    restart: bool = False,
    progress: Progress = _SILENT,
) -> Harvest:
    """Store the papers that are at most `depth` links from some start pages. Pagination does not count as a link.

    `follow` has regular expressions for the links to take, `hosts` the hosts to visit besides those of `urls`, and
    `limit` is a number of papers.
    """
    starts = list(dict.fromkeys(map(typed_address, _several(urls))))
    if not starts or concurrency < 1 or not timeout > 0 or not min(delay, depth) >= 0:
        raise UsageError("a crawl needs an address, a concurrency and timeout above 0, and no negative delay or depth")
    others = sorted({host_of(typed_address(host)) for host in _several(hosts)})
    scope = Scope([*map(host_of, starts), *others], depth, _several(follow))
    settings = CrawlOptions(
        starts, scope, load_sites(sites), delay, concurrency, timeout, _limit(limit), robots, retry_failed
    )
    options = _options(depth=None if depth == 1 else str(depth), follow=sorted(_several(follow)), host=others)
    command = ["crawl", *sorted(map(str, starts)), *options]
    return run_job(command, partial(Crawl, settings, progress.say), db, prefix, restart, progress)


def _several(texts: str | Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def _options(**values: str | Sequence[str] | None) -> list[str]:
    pairs = [(name, value) for name, given in values.items() if given for value in _several(given)]
    return [word for name, value in pairs for word in ("--" + name.replace("_", "-"), value)]


def _limit(limit: int | None) -> int | None:
    if limit is not None and limit < 0:
        raise UsageError("the limit cannot be negative")
    return limit or None


def _day(day: str | datetime.date | None) -> str | None:
    try:
        return f"{datetime.datetime.fromisoformat(str(day).strip()):%Y-%m-%d}" if day else None
    except ValueError:
        raise UsageError(f"cannot read the day {day!r}; write it as 2024-12-31") from None
