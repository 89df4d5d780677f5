"""`bibmill export`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import with_filters

app = typer.Typer()


def _bound(help: str, default: str) -> Any:
    return typer.Option(min=0, metavar="N", help=f"{help}; 0 for no bound.  [default: {default}]")


@app.command()
@with_filters
def export(
    format: Annotated[
        Literal["bibtex", "ris", "csl", "csv", "xlsx", "graphml", "vosviewer", "parquet", "sqlite"] | None,
        typer.Option(help="[default: by the ending of --out]"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A folder for parquet.  [default: stdout; export.xlsx, export.parquet or export.sqlite for those]",
        ),
    ] = None,
    network: Annotated[
        Literal["coauthors", "citations", "cocitation", "coupling", "keywords"] | None,
        typer.Option(help="What graphml or vosviewer holds.  [default: coauthors]"),
    ] = None,
    min_weight: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only links of at least this weight, and their nodes.")
    ] = None,
    max_nodes: Annotated[int | None, _bound("Only the largest nodes", "5000; all for coauthors and citations")] = None,
    max_links: Annotated[
        int | None, _bound("Only the heaviest links", "1000000; all for coauthors and citations")
    ] = None,
    max_authors: Annotated[int | None, _bound("A work with more authors makes no co-author links", "200")] = None,
    scheme: Annotated[
        str | None, typer.Option(metavar="WORD", help="Only keywords of this scheme: author, index or mesh.")
    ] = None,
    db: Db = None,
    prefix: Prefix = "",
    **filters: Any,
) -> None:
    """Write the works, a network or the tables for other programs."""
    from bibmill.connection import connect

    with connect(db, prefix) as connection:
        done = connection.export(
            out,
            format,
            network=network,
            min_weight=min_weight,
            max_nodes=max_nodes,
            max_links=max_links,
            max_authors=max_authors,
            scheme=scheme,
            **filters,
        )
    counts = ", ".join(f"{name}: {count:,}" for name, count in done.counts.items())
    typer.echo(f"Wrote {done.path or 'to stdout'} ({counts}).", err=True)
    for sentence in done.left_out:
        typer.echo(sentence, err=True)
