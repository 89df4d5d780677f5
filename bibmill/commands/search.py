"""`bibmill search`."""

from typing import Annotated, Any

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import Format, Limit, connect_with_advice, with_filters

app = typer.Typer()


@app.command()
@with_filters
def search(
    words: Annotated[
        list[str],
        typer.Argument(metavar="WORDS", help="""All must occur, unless joined by OR or NOT: '(a OR b) "c d" NOT e'."""),
    ],
    limit: Limit = 20,
    page: Annotated[int, typer.Option(min=1, metavar="N", help="Which page of --limit hits to give.")] = 1,
    format: Format = "table",
    db: Db = None,
    prefix: Prefix = "",
    **filters: Any,
) -> None:
    """Find publications by words in their title, abstract or keywords."""
    from bibmill.queries import formats

    with connect_with_advice(db, prefix) as connection:
        hits = connection.search(" ".join(words), limit=limit, page=page, **filters)
    total, before = int(hits.schema.metadata[b"hits"]), (page - 1) * limit
    if format != "table":
        formats.show(hits, format)
    elif len(hits):
        formats.show(hits.select(["year", "title", "authors", "venue", "id"]))
    if not total:
        advice = ", or drop a filter" if any(filters.values()) else ""
        typer.echo(f"No publication has {' '.join(words)!r}. Try fewer words or their beginnings{advice}.", err=True)
    elif not len(hits):
        typer.echo(f"The {total:,} hits end on page {-(-total // (limit or total)):,}.", err=True)
    elif len(hits) < total:
        more = f"--page {page + 1} gives the next, and " * (before + len(hits) < total)
        typer.echo(f"Hits {before + 1:,} to {before + len(hits):,} of {total:,}. {more}--limit 0 gives all.", err=True)
