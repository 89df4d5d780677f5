"""One work from several sources. `duplicate_of` follows from the stored rows alone, so the order of loading is lost."""

import pyarrow as pa
import pyarrow.compute as pc

from loaders.merge.scratch_db import ScratchDB
from loaders.merge.titles import PLAIN_NAME_SQL, letters
from loaders.target import Tables, authorships_of, only
from mr.model.tables import PUBLICATIONS

# The row of the first of these counts for its work. dblp tells namesakes apart, and the last three are the least tidy.
PRECEDENCE = ["dblp", "pubmed", "crossref", "openalex", "arxiv", "oai", "file", "web"]

_NO_WORKS = pa.schema(
    dict.fromkeys(("id", "source", "doi", "duplicate_of", "title", "author"), pa.string()) | {"year": pa.int32()}
).empty_table()
_FIELDS = only(PUBLICATIONS, "id", "source", "doi", "duplicate_of", "title", "year")
_WORKS = f"""
SELECT id, source, doi, duplicate_of, nullif(title, '') AS title, {PLAIN_NAME_SQL} AS author, year
FROM publications LEFT JOIN (FROM authorships WHERE role = 'author' AND position = 1) ON id = publication_id
"""
_FURTHER = "FROM found ANTI JOIN seeds USING (title, author, year) WHERE doi IS NOT NULL"

# A row without a DOI joins the rows with its title, first author and year if these can all be one work: no two of one
# source, and no two DOIs. A work takes one row of each source; any further one stays a work of its own.
_CHANGES = f"""
WITH works AS (
    SELECT DISTINCT * FROM found
    WHERE doi IN (FROM dois) OR EXISTS (
        FROM sought s WHERE s.title = found.title AND s.author = found.author AND s.year = found.year
    )
), alike AS (
    SELECT title, author, year, coalesce('doi ' || min(doi), 'id ' || min(id)) AS work FROM works
    GROUP BY title, author, year HAVING count(*) = count(DISTINCT source) AND count(DISTINCT doi) <= 1
), placed AS (
    SELECT works.*, coalesce('doi ' || doi, alike.work, 'id ' || id) AS work
    FROM works LEFT JOIN alike USING (title, author, year)
), members AS (
    FROM placed QUALIFY row_number() OVER (PARTITION BY work, source ORDER BY doi IS NULL, id) = 1
), marked AS (
    SELECT id, first_value(id) OVER (PARTITION BY work ORDER BY list_position({PRECEDENCE}, source), source) AS kept
    FROM members
)
SELECT id, nullif(kept, id) AS duplicate_of FROM works LEFT JOIN marked USING (id)
WHERE nullif(kept, id) IS DISTINCT FROM works.duplicate_of AND (doi IS NULL OR doi IN (FROM dois))
"""


def works(tables: Tables, scratch_db: ScratchDB, keys: pa.Table) -> pa.Table:
    """What the rule asks of the publications that the keys pick."""
    return _with_authors(tables, scratch_db, tables.fetch(_FIELDS, keys))


def _with_authors(tables: Tables, scratch_db: ScratchDB, publications: pa.Table) -> pa.Table:
    return described(scratch_db, publications, authorships_of(publications, tables.fetch))


def described(scratch_db: ScratchDB, publications: pa.Table, authorships: pa.Table) -> pa.Table:
    """The same of rows that are at hand."""
    if not publications:
        return _NO_WORKS
    place = publications.schema.get_field_index("title")
    publications = publications.set_column(place, "title", letters(publications["title"]))
    return scratch_db.ask(_WORKS, publications=publications, authorships=authorships)


def changes(tables: Tables, scratch_db: ScratchDB, seeds: pa.Table) -> pa.Table:
    """The `id` and the right `duplicate_of` of the rows whose mark is wrong now that some `works` came or went.

    A seed bears on the rows alike to it and, through theirs and its own DOI, on the rows with those DOIs and the rows
    alike to these. There it ends: a row with another DOI belongs to another work.
    """
    near = _lookalikes(tables, seeds)
    dois = pa.concat_tables([seeds.select(["doi"]), near.select(["doi"])]).drop_null()
    same_doi = tables.fetch(_FIELDS, dois)
    same_doi = same_doi.filter(pc.invert(pc.is_in(same_doi["id"], near["id"])))
    found = _with_authors(tables, scratch_db, pa.concat_tables([near, same_doi]))
    further = scratch_db.ask(_FURTHER, found=found, seeds=seeds)
    found = pa.concat_tables([found, _with_authors(tables, scratch_db, _lookalikes(tables, further))])
    return scratch_db.ask(_CHANGES, found=found, dois=dois, sought=pa.concat_tables([seeds, further]))


def mark(tables: Tables, changes: pa.Table) -> None:
    rows = tables.take(PUBLICATIONS, changes.select(["id"]))
    marks = changes["duplicate_of"].take(pc.index_in(rows["id"], changes["id"]))
    tables.fill(
        PUBLICATIONS, rows.set_column(PUBLICATIONS.names.index("duplicate_of"), "duplicate_of", marks).to_batches()
    )


def _lookalikes(tables: Tables, seeds: pa.Table) -> pa.Table:
    return tables.fetch(_FIELDS, seeds.select(["year"]).drop_null())
