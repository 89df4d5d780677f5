"""The rows that pass between the steps of matching persons, and the table that is stored."""

import pyarrow as pa

from mr.model.tables import Column, Kind, Table

# What a name says beside its partition. Each is a hash, or 0 where the name is silent. See `names.py`.
NAME_PARTS = ("stem", "first", "syllable", "middle_initial", "middle", "other_family", "suffix")

MENTION = pa.schema(
    [
        ("name_key", pa.int64()),
        ("publication_id", pa.string()),
        ("position", pa.int32()),
        ("name", pa.string()),
        ("orcid", pa.string()),
        ("author_id", pa.string()),
        ("dblp", pa.bool_()),
        ("work", pa.int64()),  # a hash of the work's id; 0 for a record without duplicates
        ("year", pa.int16()),  # 0 if it is not known
        ("family_level", pa.int8()),  # how common the family name is; see `frequency.py`
        ("given_level", pa.int8()),
        *((part, pa.int32()) for part in NAME_PARTS),
        ("coauthors", pa.list_(pa.int32())),  # tokens; see `evidence.py`
        ("words", pa.list_(pa.int32())),
    ]
)

MEMBER = pa.schema(
    [("publication_id", pa.string()), ("position", pa.int32()), ("name_key", pa.int64()), ("cluster", pa.int64())]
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

IDENTITY = pa.schema([("cluster", pa.int64()), ("person_id", pa.string()), ("author", pa.string())])
