"""The tables of the index.

A work has a number, and a person the `key` of their label. A *facet* is one value of one filter. That of a year is the
year, so that a range of them is stored together; any other is a `key` such as that of `venue:vldb` (folded).
"""

from hashlib import md5

from mr.model.tables import Column, Kind, Table

# The columns of `publications` that each filter compares. A work has the year and the type of the view `works`, and
# the other values of all its records.
FILTERS = {"type": ("type",), "venue": ("venue", "venue_key"), "subtype": ("subtype",), "source": ("source",)}
EVERYTHING = -(2**40)  # the facet that every work has
SHARED = 0  # in NAMES, marks the person of a disambiguation page

KEY_SQL = "(md5_number_lower({}) >> 1)::BIGINT"


def key(text: str) -> int:
    """A 63-bit hash, the same as KEY_SQL gives in DuckDB."""
    return int.from_bytes(md5(text.encode(), usedforsecurity=False).digest()[8:], "little") >> 1


_PROFILE = (
    Column("year", Kind.INTEGER),
    Column("type", Kind.WORD),
    Column("source", Kind.WORD),
    Column("team", Kind.INTEGER, "the number of authors"),
    Column("present", Kind.INTEGER, "a bit for each of REPORTED that is not NULL"),
)
_COUNT = Column("works", Kind.BIGINT)

WORKS = Table(
    "bibmill_index_works",
    "A row per work, with what it adds to the totals, so that a merge can subtract that again.",
    (
        Column("work", Kind.INTEGER, "from 0; a work that changes gets a new number"),
        Column("id", Kind.ID),
        *_PROFILE,
        Column("venue", Kind.WORD),
        Column("facets", Kind.WORD, "a JSON list of filter, column and value"),
    ),
    indexes=("work", "id"),
)
CREDITS = Table(
    "bibmill_index_credits",
    "The view `credits`, with integer keys.",
    (
        Column("work", Kind.INTEGER),
        Column("position", Kind.INTEGER),
        Column("person", Kind.BIGINT),
        Column("author", Kind.TEXT),
    ),
    indexes=("work", "person"),
)
AUTHORS = Table(
    "bibmill_index_authors",
    "A row per person who has, or once had, a work.",
    (Column("person", Kind.BIGINT), Column("author", Kind.TEXT), Column("name", Kind.BIGINT, "of the folded label")),
    indexes=("person", "name"),
)
NAMES = Table(
    "bibmill_index_names",
    "A row per work or home page, person, and other name or ORCID that it gives them.",
    (Column("name", Kind.BIGINT), Column("person", Kind.BIGINT), Column("id", Kind.ID)),
    indexes=("name", "id"),
)
WORDS = Table(
    "bibmill_index_words",
    "The postings of each word and facet, in several rows. Merges only add rows; see `postings.py`.",
    (Column("word", Kind.ID), Column("postings", Kind.TEXT)),
    indexes=("word",),
)

# In each of these the last columns are sums, and the others their key.
TOTALS = Table(
    "bibmill_index_totals",
    "A row per facet and person.",
    (
        Column("person", Kind.BIGINT),
        Column("facet", Kind.BIGINT),
        Column("papers", Kind.INTEGER),
        Column("first_author_papers", Kind.INTEGER),
        Column("billionths", Kind.BIGINT, "of the fractional count"),
    ),
    indexes=("person, facet", "facet, papers, person"),
)
FACETS = Table(
    "bibmill_index_facets",
    "A row per value that a filter can find.",
    (Column("facet", Kind.BIGINT), Column("field", Kind.WORD), Column("value", Kind.TEXT), _COUNT),
    indexes=("facet", "field"),
)
PROFILES = Table("bibmill_index_profiles", "The works that the report tells apart.", (*_PROFILE, _COUNT), ("year",))
VENUES = Table("bibmill_index_venues", "A row per venue of `works`.", (Column("venue", Kind.WORD), _COUNT), ("venue",))
SUMS = {TOTALS: 3, FACETS: 1, PROFILES: 1, VENUES: 1}  # how many columns are sums

TABLES = (WORKS, CREDITS, AUTHORS, NAMES, WORDS, *SUMS)
