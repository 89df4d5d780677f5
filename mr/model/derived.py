"""The tables that matching derives from the records and from the user's decisions."""

from collections.abc import Collection

import pyarrow as pa

from mr.model.tables import ALIASES, EXPORTS, PUBLICATIONS, Column, Kind, Table

NAMESAKES = "namesakes"
DECISIONS = Table(
    "bibmill_decisions",
    "A row per `join` or `split`. It stays while its records are absent, and applies again when they return.",
    (
        Column("number", Kind.INTEGER, "rises in the order of deciding; the later of two that contradict wins"),
        Column(
            "subject", Kind.WORD, "`work` or `person`; `namesakes` for a `split` of two persons, who both stay whole"
        ),
        Column("same", Kind.BOOLEAN, "true for `join`"),
        Column("id_a", Kind.ID, "a record"),
        Column("position_a", Kind.INTEGER, "for a person: the author's place in that record"),
        Column("id_b", Kind.ID),
        Column("position_b", Kind.INTEGER),
    ),
)

KEYS = Table(
    "bibmill_match_keys",
    "The keys by which a merge finds a record's possible duplicates. Empty while one catalogue is the only source.",
    (Column("key", Kind.BIGINT), Column("id", Kind.ID)),
    indexes=("key",),
)

_PAIR = (
    Column("id_a", Kind.ID, "the lower id"),
    Column("id_b", Kind.ID),
    Column("score", Kind.DOUBLE, "from 0 to 1"),
    Column("reason", Kind.WORD),
)

MATCHES = Table(
    "bibmill_matches",
    "A row per key and pair of its records that are, or may be, one work.",
    (Column("key", Kind.BIGINT), *_PAIR, Column("sure", Kind.BOOLEAN)),
    indexes=("key", "id_a", "id_b"),
)

DUPLICATES = Table(
    "bibmill_duplicates",
    "A row per record that has `duplicate_of`.",
    (
        Column("id", Kind.ID),
        Column("duplicate_of", Kind.ID),
        Column("reason", Kind.WORD),
        Column("rank", Kind.INTEGER, "2 for the best record of its work after the one that counts"),
    ),
    indexes=("id", "duplicate_of"),
)

DOUBTFUL = Table(
    "bibmill_doubtful", "A row per two works that may be one, by their most similar records.", _PAIR, indexes=("id_a",)
)

WORK_FIELDS = Table(
    "bibmill_filled",
    "A row per work that takes a field from one of its duplicates. NULL where the record that counts has the value.",
    tuple(column for column in PUBLICATIONS.columns if column.name not in ("source", "type", "duplicate_of")),
    indexes=("id",),
)

CREDITS = Table(
    "bibmill_credits",
    "A row per author and person. dblp's records have rows only if they have duplicates, and no persons in them.",
    (
        Column("publication_id", Kind.ID),
        Column("position", Kind.INTEGER),
        Column("name_key", Kind.BIGINT, "the partition of names that it is in"),
        Column("cluster", Kind.BIGINT),
        Column("person_id", Kind.ID),
        Column("author", Kind.TEXT),
    ),
    indexes=("publication_id", "name_key", "cluster", "author"),
)

CLUSTERS = Table(
    "bibmill_clusters",
    "A cluster is one person's authorships within one partition of names. A row per cluster, link and spelling.",
    (
        Column("cluster", Kind.BIGINT),
        Column("name_key", Kind.BIGINT),
        Column("link", Kind.BIGINT, "clusters that share one are judged together"),
        Column("kind", Kind.WORD, "`name`, `variant`, `dblp`, `id`, `place`, `join`, `split` or `split off`"),
        Column("spelling", Kind.TEXT, "a name as written"),
        Column("identifier", Kind.TEXT, "for `id`: `orcid:0000-…` or the source's id of the author"),
        Column("authorships", Kind.INTEGER, "how many have this spelling and link"),
        Column("reason", Kind.WORD, "for `name`: what first joined this spelling to another in its cluster"),
        Column("rare", Kind.BOOLEAN, "the spelling alone is enough to tell a person"),
        Column("team", Kind.BIGINT, "hashes of the most frequent co-authors; for `place`, of the work's records"),
        Column("nearest", Kind.BIGINT, "for `name`: the most similar cluster that may be the same person"),
        Column("score", Kind.DOUBLE, "how near `nearest` came to joining, from 0.5 to 1"),
    ),
    indexes=("cluster", "name_key", "link"),
)

# The loader reads it from `citations` as it stores them, so it is no part of the reducers' output.
REFERENCES = Table(
    "bibmill_references",
    "A row per reference without id and DOI whose text has a first author, year, volume and page.",
    (
        Column("publication_id", Kind.ID),
        Column("position", Kind.INTEGER),
        Column("place", Kind.ID, "year, volume and first page, in upper case: `2013 86 E1978`"),
        Column("author", Kind.TEXT, "a regular expression for the first author's name in lower case"),
    ),
    indexes=("publication_id", "place"),
)

WORK_TABLES = (KEYS, MATCHES, DUPLICATES, DOUBTFUL, WORK_FIELDS)
PERSON_TABLES = (CREDITS, CLUSTERS)
DERIVED = (ALIASES, *WORK_TABLES, *PERSON_TABLES)


def needs_matching(sources: Collection[str]) -> bool:
    """Two records of one catalogue are never one work."""
    return len(sources) > 1 or any(source in EXPORTS for source in sources)


def decided(decisions: pa.Table, subject: str) -> pa.Table:
    wanted = (subject, NAMESAKES) if subject == "person" else (subject,)
    return decisions.filter(pa.array([each in wanted for each in decisions["subject"].to_pylist()], pa.bool_()))
