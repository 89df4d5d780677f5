"""The `bibmill` command: gathers the commands and turns errors into messages and exit statuses."""

import atexit
import errno
import gc
import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from bibmill.commands import (
    author,
    duplicates,
    export,
    harvest,
    index,
    info,
    inspect,
    load,
    remove,
    report,
    search,
    serve,
    sql,
    top,
)
from mr.errors import BibmillError, UsageError, printable
from mr.resources import shortage

app = typer.Typer(
    help="Bibliographic XML dumps and web pages into SQL.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Rich's help takes longer to import than all the rest
    pretty_exceptions_enable=False,
)
_COMMANDS = (load, inspect, harvest, info, remove, duplicates, sql, search, author, top, report, export, index, serve)
for module in _COMMANDS:
    app.add_typer(module.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"bibmill {version('bibmill')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle BLAS threads spin on the cores that parse
    if sys.platform == "linux":  # Arrow then reuses what NumPy frees: a load takes 200 MB and up to a tenth less time
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    gc.set_threshold(100_000)  # imports make objects that stay, and the data lies in arrays
    atexit.register(gc.freeze)  # so that the way out is not a search through all of them
    try:
        try:
            app(prog_name="bibmill")
        finally:
            with suppress(BrokenPipeError):
                sys.stdout.flush()
    except Exception as error:
        if (known := _explained(error)) is None:
            raise
        typer.echo(printable(f"bibmill: {known}"), err=True)
        sys.exit(2 if isinstance(known, UsageError) else 1)


def _explained(error: Exception) -> BibmillError | None:
    """None for a bug."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would fail once more, as it flushes on its way out
        return BibmillError(f"Cannot write {error.filename or 'the output'}: {error.strerror}.")
    if isinstance(error, UnicodeEncodeError) and error.reason == "surrogates not allowed":
        return UsageError(f"{error.object[:80]!r} has bytes that are not UTF-8. Set your terminal's encoding to UTF-8.")
    if isinstance(error, BibmillError):
        return (shortage(error.__cause__) if error.__cause__ else None) or error
    return shortage(error)
