"""Rankings of venues, keywords, institutions and countries, and of authors by their citations.

Spellings are folded here, so the rows are counted in a scratch database, whatever the target.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import numpy as np
import pyarrow as pa

from bibmill.queries import citations
from bibmill.queries.ranking import SHARED_NAMES
from bibmill.queries.reader import ALL, Reader, Sql, joined, limited
from bibmill.queries.selection import Selection
from loaders.errors import writing
from loaders.index.folding import folded
from loaders.merge.scratch_db import ScratchDB
from mr.match.persons.groups import components
from mr.match.works.places import compare_venues
from mr.model.tables import DBLP

_OF_RECORDS = """
SELECT p.id, t.{column} AS name FROM {{{table}}} t JOIN {{publications}} r ON r.id = t.publication_id
JOIN {{works}} p ON p.id = COALESCE(r.duplicate_of, r.id) WHERE {{where}} AND t.{column} IS NOT NULL
"""
# For each subject, the name of its column and the query for each work's `id` with each `name` that it has.
_SUBJECTS = {
    "authors": ("author", "SELECT publication_id AS id, author AS name FROM {credits} c WHERE author IS NOT NULL"),
    "venues": ("venue", "SELECT p.id, p.venue AS name FROM {works} p WHERE {where} AND p.venue IS NOT NULL"),
    "keywords": ("keyword", _OF_RECORDS.format(table="keywords", column="keyword")),
    "institutions": ("institution", _OF_RECORDS.format(table="affiliations", column="institution")),
    "countries": ("country", _OF_RECORDS.format(table="affiliations", column="country")),
}
# Rows of something that names may share, and a name.
_ISSNS = """
SELECT DISTINCT UPPER(REPLACE(e.value, '-', '')) AS link, r.venue FROM {extras} e
JOIN {publications} r ON r.id = e.record_id WHERE LOWER(e.name) LIKE '%issn%' AND r.venue IS NOT NULL
"""
_SAME_WORK = """
SELECT DISTINCT a.venue AS one, b.venue AS other FROM {bibmill_duplicates} d JOIN {publications} a ON a.id = d.id
JOIN {works} b ON b.id = d.duplicate_of WHERE a.venue <> b.venue
"""
_RORS = "SELECT DISTINCT ror, institution FROM {affiliations} WHERE ror IS NOT NULL AND institution IS NOT NULL"
# dblp writes a venue in one way, and its `extras` would take a server long to read.
_OTHER_SOURCE = f"SELECT 1 FROM {{bibmill_tables}} WHERE name = 'publications' AND source <> '{DBLP}'"
_CROWDED = 50  # names with one ISSN, which is then a book series'

# A group is shown under its most frequent spelling.
LABELS = "labels AS (SELECT number, first(name ORDER BY uses DESC, name) AS name FROM spellings GROUP BY number)"
# The h-index is the highest rank with that many citations.
_RANKED = f"""
WITH {LABELS},
counted AS (
    SELECT number, coalesce(cited, 0) AS cited, row_number() OVER (PARTITION BY number ORDER BY cited DESC) AS rank
    FROM (SELECT DISTINCT id, number FROM named JOIN spellings USING (name)) LEFT JOIN cited USING (id)
)
SELECT name, count(*) AS whole, sum(cited)::BIGINT AS citations, max(least(cited, rank))::BIGINT AS "h-index"
FROM counted JOIN labels USING (number) GROUP BY number, name
HAVING "{{by}}" > 0 ORDER BY "{{by}}" DESC, {{then}} DESC, name {{limit}}
"""


def top(selection: Selection, of: str, by: str, kind: citations.Citations | None, limit: int | None) -> pa.Table:
    """`by` is whole, citations or h-index."""
    reader, (column, _) = selection.reader, _SUBJECTS[of]
    names, cited = [column, "papers"], pa.schema({"id": pa.string(), "cited": pa.int64()}).empty_table().to_reader()
    if by != "whole":
        kind, relation = citations.counts(selection, kind)
        names += [f"{kind}_citations", f"{kind}_h_index"]
        cited = reader.stream("SELECT id, cited FROM {it} n", it=relation)
    with scratch_db() as scratch:
        scratch.put("cited", cited.schema, cited)
        spellings = numbered_spellings(selection, of, scratch)
        ranked = _RANKED.format(by=by, then="whole" if by == "whole" else "citations", limit=limited(limit).text)
        return pa.table(scratch.ask(ranked, spellings=spellings).columns[: len(names)], names)


@contextmanager
def scratch_db() -> Iterator[ScratchDB]:
    with writing(gettempdir()), TemporaryDirectory(prefix="bibmill-") as folder, ScratchDB(Path(folder)) as scratch:
        yield scratch


def numbered_spellings(selection: Selection, of: str, scratch: ScratchDB, only: Sql = ALL) -> pa.Table:
    """Stores each work's `id` and `name` in the table `named`. Gives each `name`, its `uses`, and the `number` of what
    it names. `only` is a condition on a row `t` of `keywords` or `affiliations`."""
    reader = selection.reader
    named = reader.stream(_SUBJECTS[of][1], where=joined("AND", [selection.where, only]), credits=selection.credits())
    scratch.put("named", named.schema, named)
    spellings = scratch.ask("SELECT name::TEXT AS name, count(*) AS uses FROM named GROUP BY name")
    if of == "authors":
        numbered = "SELECT *, row_number() OVER () AS number FROM s WHERE name NOT IN (FROM shared)"
        return scratch.ask(numbered, s=spellings, shared=reader.table(SHARED_NAMES))
    numbers = _groups(spellings["name"].combine_chunks(), list(_same(reader, of)))
    return spellings.append_column("number", pa.array(numbers))


def merged_venues(reader: Reader, counts: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """From counts by venue as written, those that `top` would give."""
    counts = sorted(counts, key=lambda count: (-count[1], count[0]))
    numbers = _groups(pa.array([name for name, _ in counts], pa.string()), list(_same(reader, "venues")))
    labels: dict[int, str] = {}
    totals: Counter[str] = Counter()
    for (name, count), number in zip(counts, numbers, strict=True):
        totals[labels.setdefault(number, name)] += count
    return sorted(totals.items(), key=lambda count: (-count[1], count[0]))


def _groups(names: pa.Array, pairs: list[tuple[str, str]]) -> np.ndarray:
    """A number for each name. Names share one if they fold alike, or are linked by pairs."""
    paired = pa.array([name for pair in pairs for name in pair], pa.string())
    keys = folded(pa.concat_arrays([names, paired])).dictionary_encode()
    own, ends = np.split(keys.indices.to_numpy(), [len(names)])
    return components(ends[::2], ends[1::2], len(keys.dictionary))[own]


def _same(reader: Reader, of: str) -> Iterator[tuple[str, str]]:
    """Pairs of names for one thing. An ISSN or a work that two venues share counts if one abbreviates the other."""
    if not reader.rows(_OTHER_SOURCE):
        return
    if of == "institutions":
        yield from ((names[0], name) for names in _sharing(reader.rows(_RORS)) for name in names)
    elif of == "venues":
        groups = (names for names in _sharing(reader.rows(_ISSNS)) if len(names) < _CROWDED)
        pairs = [*reader.rows(_SAME_WORK), *(pair for names in groups for pair in combinations(names, 2))]
        yield from (pair for pair in pairs if compare_venues(*pair, False) == "same")


def _sharing(rows: list[tuple]) -> list[list[str]]:
    names = defaultdict(list)
    for link, name in rows:
        names[link].append(name)
    return list(names.values())
