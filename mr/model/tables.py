"""Each table, declared once. Arrow schemas, every target's DDL and the table reference derive from here."""

from dataclasses import asdict, dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any

import pyarrow as pa

MAX_ID_LENGTH = 500
DBLP = "dblp"  # the one source that has persons of its own
EXPORTS = ("file", "web")  # the sources whose records have no ids of their own; all others are catalogues
XML_MARK = "#xml"  # ends the path of the column that has a prose element's XML
TEXT_MARK = "#text"  # and of the one that has a timestamp as it was written


class Kind(Enum):
    """What a column holds."""

    ID = "id"  # text of at most MAX_ID_LENGTH characters, which every target can index whole
    WORD = "word"  # text of any length with few distinct values
    TEXT = "text"
    INTEGER = "integer"
    BIGINT = "bigint"
    DOUBLE = "double"
    BOOLEAN = "boolean"
    DATE = "date"
    TIMESTAMP = "timestamp"

    @property
    def arrow(self) -> pa.DataType:
        return _ARROW.get(self, pa.string())


_ARROW = {
    Kind.INTEGER: pa.int32(),
    Kind.BIGINT: pa.int64(),
    Kind.DOUBLE: pa.float64(),
    Kind.BOOLEAN: pa.bool_(),
    Kind.DATE: pa.date32(),
    Kind.TIMESTAMP: pa.timestamp("us"),
}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    doc: str = ""
    # Of a flattened or mapped table's column:
    path: str = ""  # what it is known by from load to load
    blank: bool = False  # it has had no value yet, so its kind is still open


@dataclass(frozen=True)
class Table:
    name: str
    doc: str
    columns: tuple[Column, ...]
    indexes: tuple[str, ...] = ()  # for joins and look-ups in the targets that want them: "a", or "a, b" for two
    # Of a flattened or mapped table:
    path: str = ""  # what it is known by from load to load
    parent: str = ""  # the path of the table that `_parent_id` points to
    source: str = ""
    last_id: int = 0  # no `_id` is higher
    key: tuple[str, ...] = ()  # the columns by which a later record takes an earlier one's place
    is_mapped: bool = False
    # Of a table of records:
    shape: str = ""  # if flattened: what has been seen at each path, as JSON
    mapping: str = ""  # if mapped: the TOML
    roots: tuple[str, ...] = ()  # the root elements of its inputs
    key_paths: tuple[str, ...] = ()  # as --key gave them
    inputs: tuple[int, ...] = field(default=(), compare=False)  # in a reducer's output: its rows from each input

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.kind.arrow) for column in self.columns])


def table_data(table: Table) -> dict[str, Any]:
    """A declaration as JSON can hold it."""
    return asdict(table) | {"columns": [asdict(column) | {"kind": column.kind.value} for column in table.columns]}


def table_from(data: dict[str, Any]) -> Table:
    columns = tuple(Column(**column | {"kind": Kind(column["kind"])}) for column in data["columns"])
    fields: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
    return replace(Table(**fields), columns=columns)


PUBLICATIONS = Table(
    "publications",
    "A row per record: what one input says of a publication.",
    (
        Column(
            "id",
            Kind.ID,
            "dblp's key, or the source's id with a prefix (`pmid:123`), or `hash:…` of an export's content",
        ),
        Column("source", Kind.WORD, "`dblp`, `pubmed`, `crossref`, `openalex`, `arxiv`, `oai`, `web` or `file`"),
        Column("type", Kind.WORD, "dblp's word for the kind of work: `article`, `inproceedings`, `book`, …"),
        Column("subtype", Kind.WORD, "such as `informal`, `survey` or `retracted`"),
        Column("title", Kind.TEXT),
        Column("year", Kind.INTEGER, "NULL when it cannot be read; its text is then in `extras`"),
        Column("venue", Kind.WORD, "the journal, else the book or conference, the school or the publisher"),
        Column("venue_key", Kind.WORD, "the start of a dblp key of a conference or journal, such as `conf/vldb`"),
        Column("volume", Kind.WORD),
        Column("number", Kind.WORD),
        Column("pages", Kind.TEXT),
        Column("doi", Kind.TEXT, "lower case, percent-decoded, without a resolver"),
        Column("url", Kind.TEXT),
        Column("abstract", Kind.TEXT),
        Column("modified", Kind.DATE, "when the source last changed the record"),
        Column("duplicate_of", Kind.ID, "the record of the same work that counts in this one's place"),
        Column("cited_by", Kind.INTEGER, "the count of citations that the source gave"),
    ),
    indexes=("id", "doi", "venue", "venue_key"),
)
AUTHORSHIPS = Table(
    "authorships",
    "A row per author or editor of a publication, with the name as written.",
    (
        Column("publication_id", Kind.ID),
        Column("role", Kind.WORD, "`author` or `editor`"),
        Column("position", Kind.INTEGER, "from 1 within a role"),
        Column("name", Kind.TEXT),
        Column("orcid", Kind.TEXT),
        Column("affiliation", Kind.TEXT, "as written"),
        Column("family", Kind.TEXT, "where the source states it; an organisation's whole name"),
        Column("given", Kind.TEXT, "where the source states it; NULL for an organisation"),
        Column("author_id", Kind.TEXT, "the source's id of the author, with a prefix: `scopus:123`"),
    ),
    indexes=("publication_id", "name"),
)
KEYWORDS = Table(
    "keywords",
    "A row per keyword of a publication.",
    (
        Column("publication_id", Kind.ID),
        Column("position", Kind.INTEGER, "from 1"),
        Column("keyword", Kind.TEXT),
        Column("scheme", Kind.WORD, "`author`, `mesh`, …"),
    ),
    indexes=("publication_id",),
)
AFFILIATIONS = Table(
    "affiliations",
    "A row per institution of an author or of a whole publication.",
    (
        Column("publication_id", Kind.ID),
        Column("position", Kind.INTEGER, "the author's; NULL where the source does not say whose it is"),
        Column("institution", Kind.TEXT),
        Column("country", Kind.WORD, "ISO 3166, two capital letters"),
        Column("ror", Kind.TEXT, "the institution's ROR id, without `https://ror.org/`"),
    ),
    indexes=("publication_id",),
)

CITATIONS = Table(
    "citations",
    "A row per reference of a publication.",
    (
        Column("publication_id", Kind.ID, "the citing record"),
        Column("position", Kind.INTEGER, "from 1"),
        Column("cited_id", Kind.ID, "such as `pmid:123`, where the source gives one"),
        Column("doi", Kind.TEXT, "as in `publications`"),
        Column("text", Kind.TEXT, "as written"),
    ),
    indexes=("publication_id",),
)

PERSONS = Table(
    "persons",
    "A row per dblp home page.",
    (
        Column("id", Kind.ID),
        Column("name", Kind.TEXT, "the primary name"),
        Column("subtype", Kind.WORD, "`disambiguation` for a name that covers many people"),
    ),
    indexes=("id", "name", "subtype"),
)
PERSON_NAMES = Table(
    "person_names",
    "A row per name of a person.",
    (
        Column("person_id", Kind.ID),
        Column("position", Kind.INTEGER, "1 is the primary name"),
        Column("name", Kind.TEXT),
    ),
    indexes=("person_id", "name"),
)
EXTRAS = Table(
    "extras",
    "Every field of a publication or person that has no other place.",
    (
        Column("record_id", Kind.ID),
        Column("position", Kind.INTEGER, "of the field in its record, from 1"),
        Column("name", Kind.WORD),
        Column("value", Kind.TEXT),
        Column("attributes", Kind.WORD, "a JSON object, or NULL"),
    ),
    indexes=("record_id",),
)
AUTHOR_YEAR = Table(
    "author_year",
    "A row per author and year of `credits`.",
    (
        Column("author", Kind.TEXT),
        Column("year", Kind.INTEGER, "NULL for publications without a year"),
        Column("papers", Kind.INTEGER, "each once, even if it lists the author twice"),
        Column("first_author_papers", Kind.INTEGER),
        Column("fractional_papers", Kind.DOUBLE, "the sum of 1 / authors of the publication, each to 9 places"),
    ),
    indexes=("author, year",),
)
# The one definition of `author_year`, for every database. `{shares}` is a relation with a row per credit:
# author, year, position, paper, which tells publications apart, and team, their number of authors. Each share is a
# whole number of billionths, which doubles add exactly, so the order of summing does not matter.
AUTHOR_YEAR_SQL = """
SELECT author, year, COUNT(DISTINCT paper) AS papers, COUNT(CASE WHEN position = 1 THEN 1 END) AS first_author_papers,
       SUM(FLOOR(1e9 / team + 0.5)) / 1e9 AS fractional_papers
FROM {shares} GROUP BY author, year
"""
ALIASES = Table(
    "bibmill_aliases",
    "A row per name that `credits` replaces: exactly one person lists it, after another.",
    (Column("name", Kind.TEXT), Column("author", Kind.TEXT, "that person's primary name")),
    indexes=("name", "author"),
)
ALIASES_SQL = """
SELECT DISTINCT listed.name, main.name AS author
FROM {person_names} main JOIN (
    SELECT name, MIN(person_id) AS person_id FROM {person_names}
    WHERE name IN (SELECT name FROM {person_names} WHERE position > 1)
    GROUP BY name HAVING MIN(person_id) = MAX(person_id)
) listed USING (person_id)
WHERE main.position = 1
"""
REJECTS = Table(
    "rejects",
    "The records that `--skip-bad` left out.",
    (
        Column("input", Kind.TEXT),
        Column("offset", Kind.BIGINT, "in bytes, after decompression"),
        Column("reason", Kind.TEXT),
        Column("text", Kind.TEXT),
    ),
)
SUPPLEMENTS = Table(
    "supplements",
    "A row per abstract or reference that came apart from its record. The loader adds it there; it is not stored.",
    (
        Column("id", Kind.ID, "the record's"),
        Column("abstract", Kind.TEXT),
        Column("cited_id", Kind.ID),
        Column("input", Kind.INTEGER, "as in RECORDS"),
    ),
)
RECORDS = Table(
    "records",
    "A row per record read. It passes between the stages and is not stored.",
    (
        Column("id", Kind.ID),
        Column("source", Kind.WORD),
        Column("version", Kind.INTEGER, "1 where the source has no versions"),
        Column("deleted", Kind.BOOLEAN, "the record is an order to drop what came before under its id"),
        Column("abridged", Kind.BOOLEAN, "it is a poorer form, and keeps what it lacks from the state it replaces"),
        Column("modified", Kind.DATE, "as in `publications`"),
        Column("input", Kind.INTEGER, "the number of its input in the load; the reducer fills this and the next"),
        Column("lost", Kind.BOOLEAN, "another state of it in the load wins"),
    ),
)

# The tables whose rows belong to a record. The first column of each holds the record's id.
RECORD_TABLES = (PUBLICATIONS, AUTHORSHIPS, KEYWORDS, AFFILIATIONS, CITATIONS, PERSONS, PERSON_NAMES, EXTRAS)
BIBLIOGRAPHIC = (*RECORD_TABLES, AUTHOR_YEAR)
