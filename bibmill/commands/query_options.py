"""What the commands that read a database share: their options, and a quick start."""

import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Literal

import typer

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


def skip_numpy() -> None:
    """For a command that has no use for NumPy. Arrow imports it if it can, which takes a fifth of the start."""
    if "numpy" not in sys.modules:
        sys.modules["numpy"] = None  # type: ignore[assignment]
        import pyarrow  # noqa: F401

        del sys.modules["numpy"]
