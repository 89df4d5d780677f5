"""A database, or a part of it, as a file for another program. A format is a module with a `write` function."""

import os
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from bibmill.export.destination import STDOUT, atomic_path, text_file
from bibmill.queries.network_options import Kind, NetworkOptions
from bibmill.queries.selection import Selection
from mr.errors import UsageError

Format: TypeAlias = Literal["bibtex", "ris", "csl", "csv", "xlsx", "graphml", "vosviewer", "parquet", "sqlite"]
_NETWORKS = {".graphml": "graphml", ".json": "vosviewer"}
_BINARY = {".xlsx": "xlsx", ".parquet": "parquet", ".sqlite": "sqlite", ".sqlite3": "sqlite"}
_ENDINGS = _NETWORKS | {".bib": "bibtex", ".ris": "ris", ".json": "csl", ".csv": "csv"} | _BINARY


@dataclass(frozen=True)
class Exported:
    path: Path | None  # None is stdout
    counts: dict[str, int]  # of the papers, of the nodes and links, or of each table's rows
    left_out: tuple[str, ...] = ()  # a sentence for each bound that cut a network


def export(
    selection: Selection,
    out: str | os.PathLike | None,
    format: Format | None,
    network: Kind | None = None,
    options: NetworkOptions | None = None,
) -> Exported:
    name = _format(Path(out or "").suffix.lower(), format, wants_network=bool(network or options))
    is_text = name not in _BINARY.values()
    path = Path(out or (STDOUT if is_text else f"export.{name}")).expanduser()
    if path == STDOUT and not is_text:
        raise UsageError(f"{name} cannot go to stdout. Give --out a name.")
    if selection.labels or name not in ("parquet", "sqlite"):
        selection.require_some()

    write = import_module(f"bibmill.export.{name}").write
    written = None if path == STDOUT else path
    destination = text_file(path, selection) if is_text else atomic_path(path, selection, folder=name == "parquet")
    with destination as target:
        if name not in _NETWORKS.values():
            return Exported(written, write(selection, target))
        from bibmill.networks import build  # which needs NumPy

        built = build(selection, network or "coauthors", options or {})
        write(built, target)
        return Exported(written, {built.noun: len(built.nodes), "links": len(built.links)}, built.left_out)


def _format(ending: str, given: str | None, wants_network: bool) -> str:
    if wants_network:
        name = given or (_ENDINGS | _NETWORKS).get(ending, "graphml")
        if name not in _NETWORKS.values():
            raise UsageError(f"--network and its options go with --format graphml or vosviewer, not with {name}.")
        return name
    name = given or _ENDINGS.get(ending, "")
    if name not in get_args(Format):
        raise UsageError(f"Say with --format what to write: {', '.join(get_args(Format))}.")
    return name
