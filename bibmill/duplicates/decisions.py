"""The user's decisions. Each call stores all of its decisions and matches again, or changes nothing."""

import os
from collections.abc import Callable, Iterable
from typing import TypeAlias

import pyarrow as pa

import loaders
from bibmill.duplicates import lists, sheet
from bibmill.persons import person_decisions
from bibmill.queries.reader import Reader
from mr.errors import BibmillError, UsageError
from mr.match.works.schema import EXPORTS
from mr.model.derived import DECISIONS

Db: TypeAlias = str | os.PathLike | None
Row: TypeAlias = dict[str, str | int | bool | None]  # of DECISIONS, without its number


def join(a: str, b: str, db: Db = None, *, prefix: str = "") -> None:
    """Say that two records are one work, or that two persons (by id, name or ORCID) are one person."""
    _decide(db, prefix, lambda reader: _rows(reader, True, a, b))


def split(a: str, b: str, db: Db = None, *, prefix: str = "") -> None:
    """Say that two records are not one work, two persons not one, or the publication `b` not the person `a`'s."""
    _decide(db, prefix, lambda reader: _rows(reader, False, a, b))


def read_decisions(path: str | os.PathLike, db: Db = None, *, prefix: str = "") -> int:
    """Take the decisions of a table with the columns `decision`, `id_a` and `id_b`, and count them."""

    def rows(reader: Reader) -> list[Row]:
        found: list[Row] = []
        for place, row in sheet.read(path):
            try:
                # A saved decision is taken as it stands, since its records may be loaded later.
                found += [row] if row["subject"] else _rows(reader, row["same"], row["id_a"], row["id_b"])
            except BibmillError as error:
                raise BibmillError(f"{place}: {error}") from error
        return found

    return _decide(db, prefix, rows)


def take_back(numbers: int | Iterable[int], db: Db = None, *, prefix: str = "") -> None:
    """Forget some decisions, by the numbers that `Connection.decisions` gives."""
    _decide(db, prefix, lambda reader: [], [numbers] if isinstance(numbers, int) else list(numbers))


def _decide(db: Db, prefix: str, ask: Callable[[Reader], list[Row]], numbers: list[int] | None = None) -> int:
    with loaders.connect(db, prefix) as database:
        reader = Reader(database)
        stored = {row["number"]: _pair(row) for row in lists.decisions(reader).to_pylist()}
        rows = ask(reader)
    if unknown := set(numbers or ()) - stored.keys():
        raise UsageError(f"There is no decision {min(unknown)}. `bibmill decisions` lists them.")
    # A decision replaces any earlier one on the same pair.
    latest: dict[frozenset, Row] = {}
    for row in rows:
        latest.pop(_pair(row), None)
        latest[_pair(row)] = row
    gone = [number for number, pair in stored.items() if pair in latest or number in (numbers or ())]
    with loaders.open_target(db, prefix) as target:
        loaders.decide(target, pa.Table.from_pylist(list(latest.values()), DECISIONS.schema.remove(0)), gone)
    return len(latest)


def _pair(row: Row) -> frozenset:
    return frozenset((row["subject"], row[f"id_{end}"], row.get(f"position_{end}")) for end in "ab")


def _rows(reader: Reader, same: bool, a: str, b: str) -> list[Row]:
    works = dict(reader.rows("SELECT id, COALESCE(duplicate_of, id) FROM {publications} WHERE id IN {ids}", ids=[a, b]))
    if a not in works and not (same and b in works):  # a person is split from a record, but never joined to one
        try:
            return person_decisions(reader, same, a, b).to_pylist()
        except BibmillError as error:
            raise BibmillError(f"No record has the id {a!r}, so it is taken for a person. {error}") from error
    if unknown := [id for id in (a, b) if id not in works]:
        raise BibmillError(f"No record has the id {unknown[0]!r}. `bibmill duplicates` and `bibmill search` show ids.")
    if a == b:
        raise UsageError(f"{a} is given twice. Name two records.")
    if same and works[a] != works[b]:
        _check_catalogues(reader, list(works.values()))
    return [{"subject": "work", "same": same, "id_a": min(a, b), "id_b": max(a, b)}]


def _check_catalogues(reader: Reader, works: list[str]) -> None:
    members = """
    SELECT source, id FROM {publications} WHERE id IN {works}
    UNION ALL SELECT p.source, p.id FROM {bibmill_duplicates} d JOIN {publications} p ON p.id = d.id
    WHERE d.duplicate_of IN {works}
    """
    seen: dict[str, str] = {}
    for source, id in sorted(reader.rows(members, works=works)):
        if source not in EXPORTS and seen.setdefault(source, id) != id:
            raise BibmillError(
                f"That would put {seen[source]} and {id} into one work, and two records of {source} are never one. "
                "If one of them was matched wrongly, split it from its work first."
            )
