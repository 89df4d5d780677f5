"""The type and compression of each column in DuckDB."""

import pyarrow as pa

from mr.model.tables import Column, Kind, Table

_TYPES = dict.fromkeys((Kind.ID, Kind.WORD, Kind.TEXT), "VARCHAR")  # the other kinds have the names of their types
# A named compression spares DuckDB trying them all, which takes a quarter of the time of writing.
_COMPRESSIONS = {Kind.ID: "dictionary", Kind.WORD: "dictionary", Kind.TEXT: "fsst"} | dict.fromkeys(
    (Kind.INTEGER, Kind.BIGINT, Kind.DATE), "bitpacking"
)
_UNCOMPRESSED = {
    # Many queries, and every merge, read these whole; unpacking them would add half to that.
    *("author_year.author", "authorships.name", "person_names.name"),
    # Packing these takes a fifth of the time of writing.
    *("publications.id", "publications.pages", "persons.id", "persons.name", "person_names.person_id"),
    *("authorships.publication_id", "authorships.orcid", "extras.record_id"),
}


def column_type(table: Table, column: Column, first: list[pa.RecordBatch] | None) -> str:
    """`first` has the table's first batch, if any. It is None for a file that a user made in a storage version after
    1.0, which has other compressions."""
    kind = _TYPES.get(column.kind, column.kind.name)
    if f"{table.name}.{column.name}" in _UNCOMPRESSED:
        return f"{kind} USING COMPRESSION uncompressed"
    if first is None or any(batch[column.name].null_count == len(batch) > 0 for batch in first):
        return kind  # DuckDB then stores a column of NULLs in no room, where FSST takes 4 bytes a row
    never_repeats = column.kind == Kind.ID and column.name in ("id", "_id")
    compression = _COMPRESSIONS.get(Kind.TEXT if never_repeats else column.kind)
    return f"{kind} USING COMPRESSION {compression}" if compression else kind
