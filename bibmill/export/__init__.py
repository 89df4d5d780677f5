"""A database, or a part of it, as a file for another program. A format is a module with a `write` function."""

import os
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, TypeAlias

from bibmill.export.destination import STDOUT, text_file, whole_or_not
from bibmill.queries.selection import Selection
from mr.errors import UsageError

Format: TypeAlias = Literal["bibtex", "ris", "csl", "csv", "xlsx", "graphml", "parquet", "sqlite"]
_TEXT = {".bib": "bibtex", ".ris": "ris", ".json": "csl", ".csv": "csv", ".graphml": "graphml"}
_BINARY = {".xlsx": "xlsx", ".parquet": "parquet", ".sqlite": "sqlite", ".sqlite3": "sqlite"}
_ENDINGS = _TEXT | _BINARY


@dataclass(frozen=True)
class Exported:
    path: Path | None  # None is stdout
    counts: dict[str, int]  # of the papers, of the authors and links, or of each table's rows


def export(selection: Selection, out: str | os.PathLike | None, format: Format | None) -> Exported:
    name = format or _ENDINGS.get(Path(out or "").suffix.lower())
    if name not in _ENDINGS.values():
        raise UsageError(f"Say with --format what to write: {', '.join(dict.fromkeys(_ENDINGS.values()))}.")
    is_text = name in _TEXT.values()
    path = Path(out or (STDOUT if is_text else f"export.{name}")).expanduser()
    if path == STDOUT and not is_text:
        raise UsageError(f"{name} cannot go to stdout. Give --out a name.")
    if selection.labels or name not in ("parquet", "sqlite"):
        selection.require_some()

    write = import_module(f"bibmill.export.{name}").write
    destination = text_file(path, selection) if is_text else whole_or_not(path, selection, folder=name == "parquet")
    with destination as target:
        return Exported(None if path == STDOUT else path, write(selection, target))
