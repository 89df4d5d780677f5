"""`bibmill harvest`."""

import dataclasses
import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bibmill.commands.load import duplicates_line
from bibmill.commands.options import Db, Prefix
from bibmill.progress import Console, some
from mr.errors import printable

if TYPE_CHECKING:
    from bibmill.harvest import Harvest

app = typer.Typer()
group = typer.Typer(help="Gather literature from the web. After any stop the same command resumes.")
app.add_typer(group, name="harvest", no_args_is_help=True)

SHOWN = 10  # problems of one harvest

Restart = Annotated[bool, typer.Option("--restart", help="Start this harvest from the beginning. Stored records stay.")]
Delay = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="From one request to a host to the next.")]
Limit = Annotated[int, typer.Option(min=0, metavar="N", help="Stop at N records; 0 takes all.")]
Json = Annotated[bool, typer.Option("--json", help="Print the outcome as JSON on stdout.")]


@group.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS...", help="In the service's own syntax.")],
    source: Annotated[str, typer.Option(metavar="NAME", help="crossref, openalex, arxiv, pubmed or dblp.")],
    years: Annotated[str | None, typer.Option(metavar="RANGE", help="2020, 2018-2020, 2018- or -2020.")] = None,
    limit: Limit = 1000,
    db: Db = None,
    prefix: Prefix = "",
    restart: Restart = False,
    as_json: Json = False,
) -> None:
    """Store the best hits of a search service."""
    _run("search", as_json, db, prefix, words=" ".join(words), source=source, years=years, limit=limit, restart=restart)


@group.command()
def oai(
    url: Annotated[str, typer.Argument(metavar="URL", help="The repository's OAI-PMH address.")],
    set_spec: Annotated[str | None, typer.Option("--set", metavar="SPEC", help="Only this set.")] = None,
    metadata_prefix: Annotated[
        str | None, typer.Option(metavar="NAME", help="oai_dc, or arXiv's arXiv.  [default: oai_dc]")
    ] = None,
    since: Annotated[str | None, typer.Option("--from", metavar="DAY", help="Changed on or after this day.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="Changed on or before this day.")] = None,
    limit: Limit = 0,
    delay: Delay = 1.0,
    db: Db = None,
    prefix: Prefix = "",
    restart: Restart = False,
    as_json: Json = False,
) -> None:
    """Store an OAI-PMH repository, then only its changes."""
    selection = {"set_spec": set_spec, "metadata_prefix": metadata_prefix, "since": since, "until": until}
    _run("oai", as_json, db, prefix, url=url, **selection, limit=limit, delay=delay, restart=restart)


@group.command()
def crawl(
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="Search or contents pages, or papers.")],
    depth: Annotated[int, typer.Option(min=0, metavar="N", help="Links to follow in a row. Pagination adds none.")] = 1,
    follow: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Follow only pagination and the links that match this regex. Repeatable."),
    ] = None,
    host: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Visit this host too. Repeatable.")] = None,
    site: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A site's own selectors. Repeatable.")] = None,
    limit: Limit = 0,
    delay: Delay = 1.0,
    concurrency: Annotated[int, typer.Option(min=1, metavar="N", help="Requests under way at once.")] = 8,
    timeout: Annotated[float, typer.Option(min=0.001, metavar="SECONDS", help="For a whole reply.")] = 30.0,
    ignore_robots: Annotated[bool, typer.Option("--ignore-robots", help="For a site that allows you to.")] = False,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Try failed and skipped pages again.")] = False,
    db: Db = None,
    prefix: Prefix = "",
    restart: Restart = False,
    as_json: Json = False,
) -> None:
    """Go from start pages, through their pagination, to the papers."""
    scope = {"depth": depth, "follow": follow or (), "hosts": host or (), "sites": site or (), "limit": limit}
    politeness = {"delay": delay, "concurrency": concurrency, "timeout": timeout, "robots": not ignore_robots}
    _run("crawl", as_json, db, prefix, urls=urls, **scope, **politeness, retry_failed=retry_failed, restart=restart)


@group.command()
def status(
    db: Db = None,
    prefix: Prefix = "",
    every: Annotated[bool, typer.Option("--all", help=f"List every failed page, not {SHOWN} a harvest.")] = False,
    as_json: Json = False,
) -> None:
    """Show the state of the harvests into a database, and why pages failed."""
    from bibmill import harvest

    harvests = harvest.status(db, prefix=prefix)
    if as_json:
        print(json.dumps([_as_json(found) for found in harvests]))
    elif not harvests:
        typer.echo("Nothing has been harvested into this database. See `bibmill harvest --help`.", err=True)
    else:
        print(printable("\n\n".join(_paragraph(found, None if every else SHOWN) for found in harvests)))


def _run(name: str, as_json: bool, db: str | None, prefix: str, **options: Any) -> None:
    import loaders
    from bibmill import harvest

    with Console() as console:
        try:
            done: Harvest = getattr(harvest, name)(db=db, prefix=prefix, progress=console, **options)
        except KeyboardInterrupt:
            console.say("Interrupted. The same command resumes.")
            raise
    if as_json:
        print(json.dumps(_as_json(done)))
        return
    place = str(loaders.locate(db))
    where = [*(["--db", place] if db else []), *(["--prefix", prefix] if prefix else [])]
    changes = f"{done.added:,} added, {done.replaced:,} replaced, {done.deleted:,} deleted"
    lines = [f"Harvested {_records(done)} into {place}: {changes}.", *_details(done, 3)]
    if done.duplicates or done.doubtful:
        lines.append(duplicates_line(done.duplicates, done.doubtful))
    if done.added or done.replaced:
        lines.append(f"Try: {shlex.join(['bibmill', 'top', *where])}")
    console.say("\n".join(lines))


def _paragraph(harvest: "Harvest", shown: int | None) -> str:
    lines = [f"{harvest.state}: {_records(harvest)}", *_details(harvest, shown)]
    if harvest.state == "stopped":
        lines.append("The same command resumes" + (", and stores what is not stored yet." if harvest.unstored else "."))
    return "\n  ".join([harvest.command, *lines])


def _records(harvest: "Harvest") -> str:
    if harvest.total in (None, harvest.records):
        return some(harvest.records, "record")
    return f"{harvest.records:,} of {harvest.total:,} records"


def _details(harvest: "Harvest", shown: int | None) -> list[str]:
    counts = ", ".join(f"{count:,} {state}" for state, count in harvest.pages.items())
    lines = [f"Pages: {counts}."] if counts else []
    lines += [f"  {state} {url}: {reason}" for state, url, reason in harvest.problems[:shown]]
    if shown and len(harvest.problems) > shown:
        lines.append(f"  and {len(harvest.problems) - shown:,} more, which `bibmill harvest status --all` lists")
    if harvest.pages.get("failed"):
        lines.append("Add --retry-failed to try the failed pages again.")
    return lines + harvest.remarks


def _as_json(harvest: "Harvest") -> dict[str, Any]:
    return dataclasses.asdict(harvest) | {"problems": [problem._asdict() for problem in harvest.problems]}
