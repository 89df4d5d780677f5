"""Clear errors for the files that a load writes, itself or through DuckDB, whatever its target."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from loaders.target import NotWritable
from mr.errors import BibmillError


@contextmanager
def writing(place: object) -> Iterator[None]:
    """Explain what goes wrong when DuckDB or Python writes files."""
    try:
        with interruptible():
            yield
    except (duckdb.OperationalError, duckdb.FatalException, duckdb.PermissionException) as error:
        raise BibmillError(f"Cannot write to {place}: {reason(error)}") from error
    except OSError as error:
        message = f"Cannot write to {place}: {os.strerror(error.errno) if error.errno else error}."
        if isinstance(error, PermissionError) or error.errno == errno.EROFS:
            raise NotWritable(f"{message} A load must be able to make files in that folder.") from error
        raise BibmillError(message) from error


@contextmanager
def interruptible() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, OSError, duckdb.Error) as error:
        # DuckDB passes Ctrl-C on as text: the first while it runs, the second when it calls back into Python.
        if re.search(r"^Query interrupted$|(: |\n)KeyboardInterrupt\b", str(error)):
            raise KeyboardInterrupt from None
        raise


def reason(error: Exception) -> str:
    """DuckDB's message on one line, without its echo of the statement."""
    return " ".join(str(error).partition("\nLINE ")[0].split())
