"""`bibmill author`."""

from typing import Annotated

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import Format, skip_numpy

app = typer.Typer()


@app.command()
def author(
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="Any alias; case and accents do not count.")],
    format: Format = "table",
    db: Db = None,
    prefix: Prefix = "",
) -> None:
    """Show an author's papers, years, co-authors and venues."""
    skip_numpy()
    from bibmill.queries import author_page, authors, connect, formats
    from bibmill.queries.reader import Reader

    with connect(db, prefix) as connection:
        if format == "table":
            reader = Reader(connection.database)
            formats.write(author_page.portraits(reader, authors.find(reader, " ".join(name))))
        else:
            formats.show(connection.author(" ".join(name)), format)
