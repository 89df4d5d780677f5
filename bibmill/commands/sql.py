"""`bibmill sql`."""

import sys
from typing import Annotated

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import Format

app = typer.Typer()


@app.command()
def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="In the database's own SQL; - reads it from stdin.")],
    format: Format = "table",
    db: Db = None,
    prefix: Prefix = "",
) -> None:
    """Run a query on the database, read-only."""
    from bibmill.connection import connect
    from bibmill.queries import formats

    with connect(db, prefix) as connection:
        formats.show(connection.stream(sys.stdin.read().lstrip("\ufeff") if query == "-" else query), format)
