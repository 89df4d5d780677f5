"""`bibmill report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import connect_with_advice, with_filters

app = typer.Typer()


@app.command()
@with_filters
def report(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where it goes; - is stdout.")] = Path("report.html"),
    db: Db = None,
    prefix: Prefix = "",
    **filters: Any,
) -> None:
    """Draw the database, or a part of it, in one HTML file."""
    with connect_with_advice(db, prefix) as connection:
        connection.report(out, **filters)
    if str(out) != "-":
        typer.echo(f"Wrote {out}. Open it in a browser: {out.resolve().as_uri()}", err=True)
