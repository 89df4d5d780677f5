"""One work: its records, its references and the works that cite it."""

from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

from bibmill.queries.reader import Reader, Sql
from loaders.views import PLACE_SQL, VIEWS
from mr.errors import BibmillError
from mr.model.tables import DBLP

Row: TypeAlias = dict[str, Any]

_IDENTIFIERS = ("pmid", "accession")  # the extras by which a reference can name an export's record
_PREFIXES = ("pmid:", "openalex:", "dimensions:", "lens:")  # and what it puts before them
_PEOPLE = "SELECT publication_id, role, name FROM {authorships} WHERE publication_id IN {ids} ORDER BY position"
_EXTRAS = "SELECT record_id, name, value FROM {extras} WHERE record_id IN {ids} ORDER BY position"
_INPUTS = "SELECT record_id, input FROM {record_inputs} WHERE record_id IN {ids} ORDER BY load_number"
_DUPLICATES = "SELECT d.id, d.reason FROM {bibmill_duplicates} d WHERE d.duplicate_of = {id} ORDER BY d.rank"
# A database would compute all of `work_citations` before it picked one work, so the view is given fewer rows to read.
_NARROWED = """
WITH some_citations AS (SELECT * FROM {citations} WHERE {references}),
     some_extras AS (SELECT * FROM {extras} WHERE {identifiers}),
     some_texts AS (SELECT * FROM {bibmill_references} WHERE {texts})
SELECT {wanted} FROM ({view}) w WHERE {known} = {id}
"""
_NARROWER = {"citations": Sql("some_citations"), "extras": Sql("some_extras"), "bibmill_references": Sql("some_texts")}
_ANY = """
(SELECT 1 FROM {citations} WHERE {references} LIMIT 1)
UNION ALL (SELECT 1 FROM {bibmill_references} WHERE {texts} LIMIT 1)
"""


class NoSuchWork(BibmillError):
    pass


class Work(NamedTuple):
    fields: Row  # of the view `works`
    records: list[Row]  # the one that counts first; the others have the `reason` why they are its duplicates
    references: list[Row]  # as the record with the most of them has them
    cited: list[str]  # the ids of stored works
    citing: list[str]


def work(reader: Reader, id: str, with_extras: bool = False) -> Work:
    """The work that a record belongs to."""
    found = reader.column("SELECT COALESCE(duplicate_of, id) FROM {publications} WHERE id = {id}", id=id)
    if not found:
        raise NoSuchWork(f"No record has the id {id!r}. Its input may have been removed.")
    (id,) = found
    reasons = {id: None} | dict(reader.rows(_DUPLICATES, id=id))
    own = [row | {"reason": reasons[row["id"]]} for row in records(reader, list(reasons), with_extras)]
    (fields,) = reader.table("SELECT * FROM {works} WHERE id = {id}", id=id).to_pylist()
    query = "SELECT * FROM {citations} WHERE publication_id IN {ids} ORDER BY publication_id, position"
    lists = defaultdict(list)
    for row in (references := reader.table(query, ids=list(reasons)).to_pylist()):
        lists[row["publication_id"]].append(row)
    longest = max(lists.values(), key=len, default=[])
    return Work(fields, own, longest, _cited(reader, id, references), _citing(reader, id, own))


def records(reader: Reader, ids: list[str], with_extras: bool = False) -> list[Row]:
    """Rows of `publications` in the order of the ids, with the lists `author`, `editor`, `inputs` and `extras`.
    dblp's extras hold no identifiers and take DuckDB long to scan, so they are read only if asked for."""
    found = {
        row["id"]: row | {name: [] for name in ("author", "editor", "inputs", "extras")}
        for row in reader.table("SELECT * FROM {publications} WHERE id IN {ids}", ids=ids).to_pylist()
    }
    for id, role, name in reader.rows(_PEOPLE, ids=ids):
        found[id][role] += [name] if name else []
    for id, input in reader.rows(_INPUTS, ids=ids):
        found[id]["inputs"] += [input] if input else []
    if wanted := [id for id in ids if with_extras or found[id]["source"] != DBLP]:
        for id, name, value in reader.rows(_EXTRAS, ids=wanted):
            found[id]["extras"] += [(name, value)] if value else []
    return [found[id] for id in ids]


def _cited(reader: Reader, id: str, references: list[Row]) -> list[str]:
    if not references:
        return []
    values = [row["cited_id"].partition(":")[2] for row in references if (row["cited_id"] or "").startswith(_PREFIXES)]
    own = reader.sql("publication_id IN {ids}", ids=list({row["publication_id"] for row in references}))
    identifiers = reader.sql("value IN {values}", values=values) if values else Sql("1 = 0")
    return _linked(reader, "cited", "citing", id, own, identifiers, own)


def _citing(reader: Reader, id: str, own: list[Row]) -> list[str]:
    ids, dois = ([row[column] for row in own if row[column]] for column in ("id", "doi"))
    values = [value for row in own for name, value in row["extras"] if name in _IDENTIFIERS]
    names = ids + [prefix + value for value in values for prefix in _PREFIXES]
    references = reader.sql("cited_id IN {names} OR doi IN {dois}", names=names, dois=dois)
    places = reader.column(f"SELECT {PLACE_SQL} FROM {{publications}} p WHERE id IN {{ids}}", ids=ids)
    texts = reader.sql("place IN {places}", places=[place for place in places if place])
    if not reader.rows(_ANY, references=references, texts=texts):
        return []
    identifiers = reader.sql("record_id IN {ids}", ids=ids) if values else Sql("1 = 0")
    return _linked(reader, "citing", "cited", id, references, identifiers, texts)


def _linked(
    reader: Reader, wanted: str, known: str, id: str, references: Sql, identifiers: Sql, texts: Sql
) -> list[str]:
    view = reader.sql(VIEWS["work_citations"], **_NARROWER)
    parts = {"references": references, "identifiers": identifiers, "wanted": Sql(wanted), "known": Sql(known)}
    return sorted(reader.column(_NARROWED, view=view, id=id, texts=texts, **parts))
