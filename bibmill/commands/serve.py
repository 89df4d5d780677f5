"""`bibmill serve`."""

from typing import Annotated

import typer

from bibmill.commands.options import Db, Prefix

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = 8765,
    db: Db = None,
    prefix: Prefix = "",
) -> None:
    """Search, review and load in a browser, on this machine only."""
    from bibmill import web

    web.serve(db, prefix, port, say=lambda notice: typer.echo(notice, err=True))
