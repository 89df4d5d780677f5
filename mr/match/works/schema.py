"""What passes between the steps of matching works."""

from collections.abc import Iterable

import pyarrow as pa

from mr.model.tables import PUBLICATIONS

EXPORTS = ("file", "web")  # every other source is a catalogue
CATALOGUE_KEY_COLUMNS = ("id", "source", "title", "year", "volume", "pages")

COPIED = ("id", "source", "type", "subtype", "title", "year", "venue", "volume", "number", "pages", "doi")
DESCRIPTION = pa.schema(
    [
        *map(PUBLICATIONS.schema.field, COPIED),
        ("abstract", pa.string()),  # an excerpt
        ("authors", pa.string()),  # the first names of the list, a line each
        ("team", pa.int32()),  # how many authors there are
        ("identifiers", pa.string()),  # `scheme:value`, a line each
        ("edition", pa.string()),
    ]
)


def table_of(rows: Iterable[tuple], schema: pa.Schema) -> pa.Table:
    columns = list(zip(*rows, strict=True))
    return pa.table(columns, schema=schema) if columns else schema.empty_table()
