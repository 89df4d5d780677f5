"""`bibmill index`."""

import time
from functools import partial
from typing import Annotated

import typer

from bibmill.commands.options import Db, Prefix

app = typer.Typer()


@app.command()
def index(
    drop: Annotated[bool, typer.Option("--drop", help="Remove the index instead.")] = False,
    db: Db = None,
    prefix: Prefix = "",
) -> None:
    """Make search, author, top and report quick on a large database."""
    from bibmill.indexing import index

    start, say = time.monotonic(), partial(typer.echo, err=True)
    index(db, prefix, drop=drop, say=say)
    say(
        "Dropped the index." if drop else f"Built the index in {time.monotonic() - start:.1f} s. Loads keep it current."
    )
