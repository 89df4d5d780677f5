"""`bibmill search`."""

from typing import Annotated, Any

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import Format, Limit, skip_numpy, with_filters

app = typer.Typer()


@app.command()
@with_filters
def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS", help="""All must occur. '"A phrase"' is one term.""")],
    limit: Limit = 20,
    format: Format = "table",
    db: Db = None,
    prefix: Prefix = "",
    **filters: Any,
) -> None:
    """Find publications by words in their title, abstract or keywords."""
    skip_numpy()
    from bibmill.queries import connect, formats

    with connect(db, prefix) as connection:
        # One more hit shows whether the list is whole.
        hits = connection.search(" ".join(words), limit=limit and limit + 1, **filters)
    shown = hits.slice(0, limit or None)
    if format != "table":
        formats.show(shown, format)
    elif len(hits):
        formats.show(shown.select(["year", "title", "authors", "venue", "id"]))
    if not len(hits):
        advice = ", or drop a filter" if any(filters.values()) else ""
        typer.echo(f"No publication has {' '.join(words)!r}. Try fewer words or their beginnings{advice}.", err=True)
    elif len(hits) > len(shown):
        typer.echo(f"These are the first {limit} hits. --limit 0 gives them all.", err=True)
