"""`bibmill export`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import with_filters

app = typer.Typer()


@app.command()
@with_filters
def export(
    format: Annotated[
        Literal["bibtex", "ris", "csl", "csv", "xlsx", "graphml", "parquet", "sqlite"] | None,
        typer.Option(help="[default: by the ending of --out]"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A folder for parquet.  [default: stdout; export.xlsx, export.parquet or export.sqlite for those]",
        ),
    ] = None,
    db: Db = None,
    prefix: Prefix = "",
    **filters: Any,
) -> None:
    """Write the works, the co-author graph or the tables for other programs."""
    from bibmill.queries import connect

    with connect(db, prefix) as connection:
        done = connection.export(out, format, **filters)
    counts = ", ".join(f"{name}: {count:,}" for name, count in done.counts.items())
    typer.echo(f"Wrote {done.path or 'to stdout'} ({counts}).", err=True)
