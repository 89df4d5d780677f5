"""The metadata tables."""

from collections.abc import Iterable

from mr.errors import BibmillError
from mr.model.tables import Column, Kind, Table

FORMAT = 2  # of the tables and views as a whole. Every format keeps `bibmill_tables` and `loads.format_version`.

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
        Column("path", Kind.TEXT, "absolute, or the address"),
        Column("kind", Kind.WORD, "of the source: `catalogue`, `export`, `flattened` or `mapped`"),
        Column("records", Kind.BIGINT, "how many it had; NULL where that is not known"),
        Column("deletions", Kind.BIGINT, "how many ids it ordered to be deleted"),
        Column("unlisted", Kind.BOOLEAN, "it has the records of its source that `bibmill_traces` does not list"),
        Column("outdated", Kind.BOOLEAN, "it is read again when it is given again"),
        Column("kept", Kind.TEXT, "the condition of `--years` and `--keep`, as SQL; NULL for all records"),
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
UNLISTED = 0  # in the place of a load's number: the source's `unlisted` load

TRACES = Table(
    "bibmill_traces",
    "A row per record and time that an input had it. A dump's own records are not listed, which saves time.",
    (
        Column("record_id", Kind.ID),
        Column("load_number", Kind.INTEGER, "in `loads`; 0 for the source's `unlisted` load"),
        Column("stored", Kind.BOOLEAN, "its state was stored; the last such row's is the one in the tables"),
    ),
    indexes=("record_id", "load_number"),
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


def has_metadata(existing: Iterable[str], prefix: str) -> bool:
    """Whether the tables that every format keeps are among some."""
    return {(prefix + table.name).casefold() for table in (CATALOGUE, LOADS)} <= set(map(str.casefold, existing))


def checked_format(version: int | None, database: object) -> int:
    """Given the highest in `loads`, which is empty once everything has been removed."""
    if (version or FORMAT) > FORMAT:
        raise BibmillError(
            f"{database} has format version {version}, and this bibmill knows only up to version {FORMAT}. "
            "Upgrade bibmill."
        )
    return version or FORMAT
