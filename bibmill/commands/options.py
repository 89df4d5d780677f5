"""The options that several commands share."""

from typing import Annotated

import typer

Db = Annotated[
    str | None,
    typer.Option(
        "--db",
        metavar="DB",
        help="A DuckDB file, mysql://user@host:port/name or postgresql://user@host:port/name.  "
        "[default: $BIBMILL_DB, else bibmill.duckdb]",
    ),
]
Prefix = Annotated[str, typer.Option(metavar="TEXT", help="Goes before every table name.", show_default=False)]
