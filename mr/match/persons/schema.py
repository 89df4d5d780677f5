"""The rows that pass between the steps of matching persons."""

import pyarrow as pa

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
        ("affiliation", pa.int32()),
    ]
)

MEMBER = pa.schema(
    [("publication_id", pa.string()), ("position", pa.int32()), ("name_key", pa.int64()), ("cluster", pa.int64())]
)

IDENTITY = pa.schema([("cluster", pa.int64()), ("person_id", pa.string()), ("author", pa.string())])
