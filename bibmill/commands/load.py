"""`bibmill load`."""

import dataclasses
import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.progress import Console, some
from mr.errors import BibmillError

if TYPE_CHECKING:
    from bibmill.loading.summary import Summary

app = typer.Typer()
_NAMED = 20


@app.command()
def load(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...", help="Files, folders, globs, -, http(s)://, s3:// or hdfs://, or a job's output."
        ),
    ],
    db: Db = None,
    prefix: Prefix = "",
    replace: Annotated[
        bool,
        typer.Option(
            "--replace", help="Drop the stored records of the input's source; of an export, those that its path gave."
        ),
    ] = False,
    merge: Annotated[
        bool, typer.Option("--merge", help="Keep the stored records, and replace those that come again.")
    ] = False,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Set bad records aside in the table rejects.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Read only the first N records.")] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Parse on N cores.  [default: all, up to 8]")
    ] = None,
    memory: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Keep within SIZE, from 1GB.  [default: the container's limit]")
    ] = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read the input as dblp, pubmed, ris, ...")
    ] = None,
    record: Annotated[list[str] | None, typer.Option(metavar="TAG", help="Flatten these elements. Repeatable.")] = None,
    key: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A flattened record replaces the one with this value. Repeatable."),
    ] = None,
    mapping: Annotated[Path | None, typer.Option(metavar="FILE", help="Fill the tables of a TOML mapping.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The input's encoding, such as gb18030.")] = None,
    site: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Selectors for saved pages, in TOML.")] = None,
    years: Annotated[
        str | None, typer.Option(metavar="FROM-TO", help="Load only these years: 2020, 2010-2019, 2010- or -1999.")
    ] = None,
    keep: Annotated[
        str | None,
        typer.Option(metavar="CONDITION", help="Load only the records that meet it, in SQL: \"'NL' IN countries\"."),
    ] = None,
    runner: Annotated[
        str, typer.Option("-r", "--runner", metavar="NAME", help="local, or hadoop for a cluster.")
    ] = "local",
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the summary, or the error, as JSON on stdout.")
    ] = False,
) -> None:
    """Load XML and JSON dumps, reference exports or saved pages into a database."""
    from bibmill.loading.load import load as run

    with _failure_as_json(as_json), Console() as console:
        summary = run(
            inputs,
            db,
            prefix=prefix,
            replace=replace,
            merge=merge,
            skip_bad=skip_bad,
            limit=limit,
            workers=workers,
            memory=memory,
            profile=profile,
            record=record or (),
            key=key or (),
            mapping=mapping,
            encoding=encoding,
            sites=site or (),
            years=years,
            keep=keep,
            runner=runner,
            progress=console,
        )
    if as_json:
        print(json.dumps(dataclasses.asdict(summary)))
    else:
        where = [*(["--db", summary.database] if db else []), *(["--prefix", prefix] if prefix else [])]
        console.say("\n".join([*_lines(summary), *_next_command(summary, prefix, where)]))


@contextmanager
def _failure_as_json(is_wanted: bool) -> Iterator[None]:
    try:
        yield
    except BibmillError as error:
        if is_wanted:
            print(json.dumps({"error": str(error)}))
        raise


def _lines(summary: "Summary") -> list[str]:
    if not summary.inputs:
        return [f"Already loaded: {summary.database} has the same content. Nothing changed."]
    kinds = [f"<{tag}>" for tag in summary.record_tags] + [name for name in summary.profiles if name != "flat"]
    lines = [
        f"Read {some(summary.records, 'record')} ({', '.join(kinds)}) from {some(summary.inputs, 'file')} "
        f"into {summary.database} in {summary.seconds:.1f} s: "
        f"{summary.added:,} added, {summary.replaced:,} replaced, {summary.deleted:,} deleted."
    ]
    if summary.repeated:
        lines.append(f"{some(summary.repeated, 'record')} came again, unchanged or in an earlier state.")
    if summary.supplements:
        lines.append(f"{some(summary.supplements, 'record')} held only an abstract or a reference of another.")
    if summary.filtered:
        lines.append(f"{some(summary.filtered, 'record')} did not meet --years or --keep.")
    if summary.deletions:
        lines.append(f"{some(summary.deletions, 'record')} ordered deletions or fell under one.")
    rows = {name: count for name, count in summary.rows.items() if count}
    width = max(map(len, rows), default=0)
    lines += [f"  {name:<{width}} {count:>12,}" for name, count in rows.items()]
    if summary.skipped:
        lines.append(f"Skipped {some(summary.skipped, 'file')} already loaded.")
    if summary.rejected:
        lines.append(f"Set aside {some(summary.rejected, 'bad record')}: see the table rejects.")
    if summary.outside:
        commonest = sorted(summary.outside.items(), key=lambda item: (-item[1], item[0]))
        names = [f"{name} ({count:,})" for name, count in commonest[:_NAMED]]
        names += [f"and {len(summary.outside) - _NAMED:,} more, which --json lists"] * (len(summary.outside) > _NAMED)
        lines.append(f"In the input but not loaded: {', '.join(names)}.")
    if summary.duplicates or summary.doubtful:
        lines.append(duplicates_line(summary.duplicates, summary.doubtful))
    return lines


def duplicates_line(duplicates: int, doubtful: int) -> str:
    counts = f"{some(duplicates, 'duplicate')} and {some(doubtful, 'doubtful pair')}"
    return f"The database has {counts}: see `bibmill duplicates{' --doubtful' * bool(doubtful)}`."


def _next_command(summary: "Summary", prefix: str, where: list[str]) -> list[str]:
    table = next((name for name, count in summary.rows.items() if count), None)
    if table is None:
        return []
    command = ["top"] if summary.rows.get("authorships") else ["sql", f"SELECT * FROM {prefix}{table} LIMIT 5"]
    return [f"Try: {shlex.join(['bibmill', *command, *where])}"]
