"""The tables in which a database keeps what bibmill did to it."""

from mr.errors import BibmillError
from mr.model.tables import Column, Kind, Table

FORMAT = 1  # of the tables and views as a whole. Every format keeps `bibmill_tables` and `loads.format_version`.

LOADS = Table(
    "loads",
    "A row per input whose records are stored.",
    (
        Column("number", Kind.INTEGER, "rises in the order of loading"),
        Column("loaded_at", Kind.TIMESTAMP, "in UTC"),
        Column("input", Kind.TEXT, "its path or address"),
        Column("source", Kind.WORD),
        Column("digest", Kind.TEXT, "of its bytes; NULL for a harvest"),
        Column("partial", Kind.BOOLEAN, "it was read with `--limit`"),
        Column("format_version", Kind.INTEGER, "of the database"),
    ),
)
CATALOGUE = Table(
    "bibmill_tables",
    "The tables that bibmill made: a row per table and source that may have rows in it.",
    (Column("name", Kind.TEXT, "without the prefix"), Column("source", Kind.WORD)),
)
VERSIONS = Table(
    "bibmill_versions",
    "The version of each stored record for which it is not 1.",
    (Column("id", Kind.ID), Column("version", Kind.INTEGER)),
    indexes=("id",),
)
PATHS = Table(
    "bibmill_paths",
    "A row per column of a flattened or mapped table: where its values come from.",
    (
        Column("table_name", Kind.TEXT, "without the prefix"),
        Column("position", Kind.INTEGER),
        Column("column_name", Kind.TEXT),
        Column("path", Kind.TEXT, "from the record on; for `_id`, that of the table's element"),
        Column("kind", Kind.WORD, "`text`, `bigint`, `double`, `date`, …"),
        Column("blank", Kind.BOOLEAN, "it has had no value yet"),
        Column("design", Kind.TEXT, "for `_id`, as JSON: the table's source, parent, key and highest `_id`"),
    ),
)


def check_format(version: int | None, database: object) -> None:
    if (version or FORMAT) > FORMAT:
        raise BibmillError(
            f"{database} has format version {version}, and this bibmill knows only up to version {FORMAT}. "
            "Upgrade bibmill."
        )
