"""The counts for a PRISMA flow diagram, and the overlap of the inputs. They are of the whole database."""

from collections import Counter
from dataclasses import dataclass
from pathlib import PureWindowsPath

from bibmill.contents import Info, InputCounts, info, input_works
from bibmill.queries.reader import Reader
from bibmill.report.facts import Facts, file_name
from mr.model.tables import DBLP

_SCREENED = 100_000  # more records than that are a dump, not the result of a search
_LISTED, _CROSSED = 20, 10  # inputs in the table, and in its columns of overlap

_RECORDS = f"SELECT COUNT(*) FROM (SELECT 1 AS one FROM {{publications}} LIMIT {_SCREENED + 1}) some_records"
_LOADS = "SELECT number, COALESCE(path, input) FROM {loads}"
_SHARED = """
SELECT a.place AS one, b.place AS other, COUNT(*) FROM {works} a JOIN {works} b ON b.work = a.work
GROUP BY a.place, b.place
"""


@dataclass
class Input:
    name: str
    counts: InputCounts
    shared: list[int]  # works, with each listed input; empty if those are one or too many


@dataclass
class Prisma:
    totals: Info
    inputs: list[Input]  # the largest first
    unlisted: int  # the inputs beyond those


def prisma(reader: Reader, facts: Facts) -> Prisma | None:
    """None for a dump, and for one input without duplicates, which leaves nothing to account for."""
    if (facts.sources.keys() == {DBLP} and not facts.duplicates) or reader.column(_RECORDS)[0] > _SCREENED:
        return None
    totals = info(reader)
    counted = sorted((each for each in totals.inputs if each.works), key=lambda each: -(each.records or 0))
    if len(counted) < 2 and not totals.duplicates:
        return None
    loaded = dict(reader.rows(_LOADS))
    places = [loaded[each.loads[0]] if each.loads else "" for each in counted[:_LISTED]]
    crossed = places if 1 < len(counted) <= _CROSSED else []
    shared = Counter({(a, b): n for a, b, n in reader.rows(_SHARED, works=input_works(reader))} if crossed else {})
    inputs = [
        Input(_name(place or each.input), each, [shared[place, other] for other in crossed])
        for each, place in zip(counted, places, strict=False)
    ]
    return Prisma(totals, inputs, len(counted) - len(inputs))


def _name(place: str) -> str:
    """A file's name, an address without its query, or a harvest's command."""
    if PureWindowsPath(place).root:
        return file_name(place)
    return place.partition("?")[0] if "://" in place else place
