"""`bibmill top`."""

from typing import Annotated, Any, Literal

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import Format, Limit, skip_numpy, with_filters

app = typer.Typer()


@app.command()
@with_filters
def top(
    by: Annotated[
        Literal["whole", "first", "fractional"],
        typer.Option(help="Count each paper whole, only as its first author, or as 1 / its authors."),
    ] = "whole",
    limit: Limit = 20,
    format: Format = "table",
    db: Db = None,
    prefix: Prefix = "",
    **filters: Any,
) -> None:
    """List the authors with the most papers."""
    skip_numpy()
    from bibmill.queries import connect, formats

    with connect(db, prefix) as connection:
        ranked = connection.top(by=by, limit=limit, **filters)
    if len(ranked) or format != "table":
        formats.show(ranked, format, decimals=2)
    if not len(ranked):
        typer.echo("No author has a paper that meets the filters. Widen or drop one of them.", err=True)
