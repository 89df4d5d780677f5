"""Which references are to the same thing, whether or not that is a stored work."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from bibmill.queries.selection import Selection
from loaders.index.folding import folded
from loaders.merge.scratch_db import ScratchDB
from loaders.views import CITED_RECORDS_SQL

_WRITTEN = """
SELECT p.id, c.publication_id, c.position, c.cited_id, c.doi, c.text FROM {citations} c
JOIN {publications} r ON r.id = c.publication_id JOIN {works} p ON p.id = COALESCE(r.duplicate_of, r.id) WHERE {where}
"""
_TEXTS = dict.fromkeys(("cited_id", "doi", "text", "plain"), pa.string())
_SCHEMA = pa.schema({"citing": pa.string(), "record": pa.string(), "position": pa.int32()} | _TEXTS)
_STORED = f"""
SELECT found.publication_id AS record, found.position, COALESCE(b.duplicate_of, b.id) AS work
FROM {CITED_RECORDS_SQL} JOIN {{publications}} b ON b.id = found.id
JOIN {{publications}} r ON r.id = found.publication_id JOIN {{works}} p ON p.id = COALESCE(r.duplicate_of, r.id)
WHERE {{where}}
"""


def _only(known: str, implied: str, table: str) -> str:
    """A query for each value of one column that comes with just one value of another."""
    return f"SELECT {known}, min({implied}) AS it FROM {table} GROUP BY {known} HAVING min({implied}) = max({implied})"


# A reference that lacks an identifier takes the one that the same id or text has elsewhere. Two databases write one
# reference in two ways, so of a work's records only the one with the best list counts.
_CITES = f"""
CREATE TABLE cites AS WITH identified AS (
    SELECT written.*, coalesce('doi:' || coalesce(doi, of_id.it), cited_id) AS identifier
    FROM written LEFT JOIN ({_only("cited_id", "doi", "written")}) of_id USING (cited_id)
), keyed AS (
    SELECT citing, record, text, work, coalesce(identifier, of_text.it, 'text:' || plain) AS key
    FROM identified LEFT JOIN ({_only("plain", "identifier", "identified")}) of_text USING (plain)
    LEFT JOIN (SELECT record, position, min(work) AS work FROM stored GROUP BY ALL) USING (record, position)
), best AS (
    SELECT record FROM written GROUP BY citing, record QUALIFY 1 = row_number() OVER (
        PARTITION BY citing ORDER BY count(coalesce(doi, cited_id)) DESC, count(*) DESC, record
    )
)
SELECT citing, coalesce(work, of_key.it, key) AS cited, text
FROM keyed SEMI JOIN best USING (record) LEFT JOIN ({_only("key", "work", "keyed")}) of_key USING (key)
"""
_PLACEHOLDERS = r"\b(anonymous|no title captured|ibid|op cit)\b"


def store_references(selection: Selection, scratch: ScratchDB) -> list[str]:
    """Fills the table `cites`: the `citing` work, the `cited` thing, and the `text` as written. `cited` is a stored
    work's id, else a DOI, else the source's id, else the folded text. Says what it could not use."""
    reader = selection.reader
    scratch.put("written", _SCHEMA, _with_plain_text(reader.stream(_WRITTEN, where=selection.where)))
    stored = reader.stream(_STORED, where=selection.where)
    scratch.put("stored", stored.schema, stored)
    scratch.ask(_CITES)
    vague = scratch.ask("SELECT count(*) FROM cites WHERE cited IS NULL")[0][0].as_py()
    scratch.ask("DELETE FROM cites WHERE cited IS NULL OR cited = citing")
    return [f"Left out references that have no identifier and too little text to compare: {vague:,}."] if vague else []


def _with_plain_text(rows: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    """`Burt R. S., 1992, HOLES, DOI 10.1/x` gives `burtrs1992holes`. Under three words give NULL."""
    for batch in rows:
        words = folded(pc.replace_substring_regex(batch["text"].cast(pa.string()), r", DOI \[?10\..*", ""))
        words = pc.replace_substring_regex(words, _PLACEHOLDERS, "")
        plain = pc.if_else(pc.match_substring_regex(words, r"\S +\S+ +\S"), pc.replace_substring(words, " ", ""), None)
        yield pa.record_batch([*batch.columns, plain], _SCHEMA.names).cast(_SCHEMA)
