"""What the commands that read a database share: their options, and advice for a slow question."""

import inspect
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from bibmill.connection import Connection

SLOW = 3.0  # seconds

Format = Annotated[
    Literal["table", "csv", "tsv", "json", "jsonl"], typer.Option(help="A table is for people, the others for pipes.")
]
Limit = Annotated[int, typer.Option(min=0, metavar="N", help="How many rows to give; 0 for all.")]


def _repeatable(metavar: str, help: str) -> object:
    return Annotated[list[str] | None, typer.Option(metavar=metavar, help=f"{help} Repeatable.")]


_FILTERS = {
    "years": Annotated[str | None, typer.Option(metavar="RANGE", help="Only these: 2020, 2010-2019, 2010- or -1999.")],
    "venue": _repeatable("NAME", "Only this venue, by name or key (conf/vldb)."),
    "author": _repeatable("NAME", "Only this author's papers."),
    "type": _repeatable("WORD", "Only this type, such as article."),
    "subtype": _repeatable("WORD", "Only this subtype, such as retracted."),
    "source": _repeatable("WORD", "Only this source, such as dblp."),
}


def with_filters(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that takes `**filters` an option for each filter."""
    *own, _ = inspect.signature(command).parameters.values()
    filters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _FILTERS.items()
    ]
    command.__signature__ = inspect.Signature([*own, *filters])  # type: ignore[attr-defined]
    command.__annotations__ |= _FILTERS
    return command


@contextmanager
def connect_with_advice(db: str | None, prefix: str) -> Iterator["Connection"]:
    """A connection. If the block is slow and the database has no index, it says so while the user waits."""
    from bibmill.connection import connect
    from loaders import index

    with connect(db, prefix) as connection:
        advice = "This is slow without an index. `bibmill index` builds one, and loads keep it current."
        timer = threading.Timer(SLOW, typer.echo, [advice], {"err": True})
        if not index.exists(connection.database):
            timer.start()
        try:
            yield connection
        finally:
            timer.cancel()
