"""`bibmill info`: what a database holds, and the counts that a PRISMA flow diagram needs."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from bibmill.queries.reader import Reader, Sql
from loaders.metadata import FORMAT
from mr.model.output import BIBLIOGRAPHIC_KINDS

# A row per input and record. A path that was loaded several times has a record as often as its fullest load had it.
_HAD = """(
SELECT place, record_id, MAX(times) AS times FROM (
    SELECT COALESCE(l.path, l.input, '') AS place, r.record_id, COUNT(*) AS times
    FROM {record_inputs} r LEFT JOIN {loads} l ON l.number = r.load_number
    GROUP BY l.path, l.input, r.load_number, r.record_id
) each_load GROUP BY place, record_id
)"""
_WORKS = """(
SELECT place, COALESCE(p.duplicate_of, p.id) AS work, SUM(times) AS records
FROM {had} h JOIN {publications} p ON p.id = h.record_id GROUP BY place, COALESCE(p.duplicate_of, p.id)
)"""
_BY_INPUT = """
SELECT place, SUM(records), COUNT(*), COUNT(CASE WHEN inputs = 1 THEN 1 END)
FROM (SELECT place, records, COUNT(*) OVER (PARTITION BY work) AS inputs FROM {works} w) counted GROUP BY place
"""
_UNKNOWN = "(inputs that release 0.1 loaded)"


@dataclass
class InputCounts:
    """One path or address. Flattened XML has only `records`. A count is None where release 0.1 did not note it."""

    input: str  # as it was last given
    sources: list[str]
    loads: list[int]
    records: int | None = None
    works: int | None = None
    only_here: int | None = None  # works that no other input has


@dataclass
class Info:
    """`records` is the sum of the bibliographic inputs', and of `duplicates` and `works`."""

    database: str  # without a password
    format: int = FORMAT
    records: int = 0  # a record that several inputs have counts for each
    duplicates: int = 0
    works: int = 0
    doubtful: int = 0  # pairs of works that may be one
    decisions: int = 0
    inputs: list[InputCounts] = field(default_factory=list)
    tables: dict[str, int] = field(default_factory=dict)  # rows


def input_works(reader: Reader) -> Sql:
    """A relation of each input's path or address, `place`, with each `work` that it had and its `records` of it."""
    return reader.sql(_WORKS, had=reader.sql(_HAD))


def info(reader: Reader, all_tables: bool = True) -> Info:
    """A server takes long to count the rows of `all_tables`. Without them it counts `publications` and `rejects`."""

    def count(table: str, where: str = "1 = 1") -> int:
        name = Sql(reader.database.name(table))
        return reader.column(f"SELECT COUNT(*) FROM {{table}} WHERE {where}", table=name)[0]

    names = [name for name in reader.tables if all_tables or name in ("publications", "rejects")]
    found = Info(str(reader.database), tables={name: count(name) for name in names})
    loads: dict[str, list[Any]] = defaultdict(list)
    for load in reader.table("SELECT * FROM {loads} ORDER BY number").to_pylist():
        loads[load["path"] or load["input"]].append(load)
    inputs = {
        place: InputCounts(own[-1]["input"], sorted({x["source"] for x in own}), [x["number"] for x in own])
        for place, own in loads.items()
    }
    if "publications" in found.tables:
        stored = found.tables["publications"]
        found.works = stored - count("bibmill_duplicates")
        found.doubtful, found.decisions = count("bibmill_doubtful"), count("bibmill_decisions")
        dumps = [place for place, own in loads.items() for load in own if load["unlisted"]]
        if len(dumps) == 1 and not count("bibmill_traces"):  # all records are that one dump's
            counts = [(dumps[0], stored, found.works, found.works)]
        else:
            counts = reader.rows(_BY_INPUT, works=input_works(reader))
        for place, records, works, only_here in counts:
            own = inputs.setdefault(place, InputCounts(_UNKNOWN, [], []))
            own.records, own.works, own.only_here = int(records), works, only_here
            found.records += own.records
        found.duplicates = found.records - found.works
    for place, same_path in loads.items():
        if inputs[place].records is None:
            inputs[place].records = _flattened_records(same_path)
    found.inputs = list(inputs.values())
    return found


def _flattened_records(loads: list[dict[str, Any]]) -> int | None:
    """The flattened and mapped records of one path: of each kind, as many as its fullest load had."""
    most: Counter[str] = Counter()
    for load in loads:
        if load["kind"] in BIBLIOGRAPHIC_KINDS or load["records"] is None:
            return None
        most[load["source"]] = max(most[load["source"]], load["records"])
    return most.total()
