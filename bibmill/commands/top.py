"""`bibmill top`."""

from typing import Annotated, Any, Literal

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import Format, Limit, connect_with_advice, with_filters

app = typer.Typer()


@app.command()
@with_filters
def top(
    of: Annotated[
        Literal["authors", "papers", "venues", "keywords", "institutions", "countries"],
        typer.Option(help="What to rank."),
    ] = "authors",
    by: Annotated[
        Literal["whole", "first", "fractional", "citations", "h-index"] | None,
        typer.Option(
            help="Count each paper whole, only for its first author, as 1 / its authors, or by its citations."
            "  [default: whole; citations for papers]"
        ),
    ] = None,
    citations: Annotated[
        Literal["source", "local"] | None,
        typer.Option(help="As the sources count them, or among the stored works.  [default: source, if it gave any]"),
    ] = None,
    limit: Limit = 20,
    format: Format = "table",
    db: Db = None,
    prefix: Prefix = "",
    **filters: Any,
) -> None:
    """Rank authors, papers, venues, keywords, institutions or countries."""
    from bibmill.queries import formats

    with connect_with_advice(db, prefix) as connection:
        ranked = connection.top(of=of, by=by, citations=citations, limit=limit, **filters)
    if len(ranked) or format != "table":
        formats.show(ranked, format, decimals=2)
    if not len(ranked):
        advice = " that meets the filters. Widen or drop one of them" if any(filters.values()) else ""
        typer.echo(f"No {ranked.column_names[0]} has a paper{advice}.", err=True)
