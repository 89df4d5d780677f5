"""Publications that have some words in their title, abstract or keywords."""

import re
from collections.abc import Iterator

import pyarrow as pa

from bibmill.queries import lookup
from bibmill.queries.reader import Sql, joined, limited
from bibmill.queries.selection import Selection
from mr.errors import UsageError

SCHEMA = pa.schema(
    {"id": pa.string(), "year": pa.int32(), "title": pa.string(), "venue": pa.string(), "type": pa.string()}
)

# Both databases put NULL last when they sort downwards.
_HITS = "SELECT id, year, title, venue, type FROM {works} p WHERE {where} AND {words} ORDER BY year DESC, id {limit}"
_SAMPLED = "SELECT COUNT(*) FROM (SELECT title FROM {publications} LIMIT 2000) p WHERE {it}"
COMMON = 20  # of those titles
_AUTHORS = "SELECT publication_id, role, name FROM {authorships} WHERE publication_id IN {ids} ORDER BY position"


def search(selection: Selection, words: str, limit: int | None = 20) -> pa.Table:
    """The hits with every word in the title, then the others; within each, the newest first."""
    reader, terms = selection.reader, _terms(words)
    reader.require_publications()
    hits = SCHEMA.empty_table()
    for condition in _ranks(selection, terms):
        more = reader.table(_HITS, where=selection.where, words=condition, limit=limited(limit and limit - len(hits)))
        hits = pa.concat_tables([hits, more.cast(SCHEMA)])
        if limit and len(hits) == limit:
            break

    authors: dict[str, list[str]] = {id: [] for id in hits["id"].to_pylist()}
    for id, role, name in reader.rows(_AUTHORS, ids=list(authors)):
        if role == "author":  # as a condition it would make DuckDB read the roles of all publications
            authors[id].append(name)
    return hits.add_column(3, "authors", pa.array(authors.values(), pa.list_(pa.string())))


def _ranks(selection: Selection, terms: list[str]) -> Iterator[Sql]:
    """The conditions for hits, the best first. With a common word, the titles of the latest years fill the list."""
    reader = selection.reader
    in_title = lookup.containing(reader, "p.title", terms)
    # A server reads whole rows, so it gains nothing from taking a part first.
    if reader.indexed or reader.column(_SAMPLED, it=in_title)[0] < COMMON:
        yield in_title
    else:
        lately = (reader.column("SELECT MAX(year) FROM {publications}")[0] or 0) - 1
        for years in ("year >= {lately}", "COALESCE(year < {lately}, TRUE)"):
            yield reader.sql(years + " AND {it}", lately=lately, it=in_title)
    if anywhere := _anywhere(selection, terms):
        yield reader.sql("{anywhere} AND ({it}) IS NOT TRUE", anywhere=anywhere, it=in_title)


def _anywhere(selection: Selection, terms: list[str]) -> Sql | None:
    """Whether each term is in the title, the abstract or a keyword. None for dblp, which has only titles."""
    reader = selection.reader
    if selection.sources == ["dblp"]:
        return None
    has_keywords = reader.rows("SELECT 1 FROM {keywords} LIMIT 1")

    def found(term: str) -> Sql:
        places = [lookup.containing(reader, column, [term]) for column in ("p.title", "p.abstract")]
        if has_keywords:
            keyword = "p.id IN (SELECT publication_id FROM {keywords} WHERE {it})"
            places.append(reader.sql(keyword, it=lookup.containing(reader, "keyword", [term])))
        return selection.any_source(joined("OR", places))

    return joined("AND", map(found, terms))


def _terms(words: str) -> list[str]:
    """The words, without the punctuation of a sentence around them; what stands in double quotes is one term."""
    terms = re.findall(r'["“„]([^"“”]+)["”“]|([^\s"“”，、；。：？！]+)', words)
    found = [term for phrase, word in terms if (term := phrase.strip() or word.lstrip("(['‘-–—").rstrip(")]'’,;:.?!"))]
    if not found:
        raise UsageError("There is no word to search for.")
    return found
