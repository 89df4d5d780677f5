"""`bibmill author`."""

from typing import Annotated

import typer

from bibmill.commands.options import Db, Prefix
from bibmill.commands.query_options import Format, connect_with_advice

app = typer.Typer()


@app.command()
def author(
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="Any spelling, a person_id or an ORCID.")],
    format: Format = "table",
    db: Db = None,
    prefix: Prefix = "",
) -> None:
    """Show an author's papers, years, co-authors and venues."""
    from bibmill.queries import author_page, formats
    from bibmill.queries.reader import Reader

    typed = " ".join(name)
    with connect_with_advice(db, prefix) as connection:
        page = list(author_page.page(Reader(connection.database), typed)) if format == "table" else None
        papers = None if page else connection.author(typed)
    if page:
        formats.write(page)
    else:
        formats.show(papers, format)
