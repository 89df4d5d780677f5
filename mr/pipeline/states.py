"""Which state of a record is stored when its id comes several times. A load and a merge share these rules."""

import pyarrow as pa
import pyarrow.compute as pc

from mr.model.batch import Records
from mr.model.tables import PUBLICATIONS

# `{states}` has id, version, modified, abridged and _order, and this adds each one's `place`, 1 for the winner: the
# highest version, then the latest `modified`, then the latest input. A full state without a date cannot be compared by
# date, so it wins over all before it; an abridged one without a date does not.
RANKED_SQL = """
SELECT *, row_number() OVER (
    PARTITION BY id ORDER BY version DESC, _order < undated IS TRUE, modified DESC NULLS LAST, _order DESC
) AS place
FROM (
    SELECT *, max(_order) FILTER (modified IS NULL AND NOT abridged) OVER (PARTITION BY id, version) AS undated
    FROM {states}
)
"""


def completed(abridged: Records, earlier: Records) -> Records:
    """Abridged records with what they lack from their earlier states: NULL columns, and tables without rows."""
    result = {}
    for name, rows in abridged.items():
        old = earlier[name]
        if name == PUBLICATIONS.name:
            old = old.take(pc.index_in(rows["id"], old["id"]))
            result[name] = pa.table(list(map(pc.coalesce, rows.columns, old.columns)), schema=rows.schema)
        else:
            result[name] = pa.concat_tables([rows, old.filter(pc.invert(pc.is_in(old[0], rows[0])))])
    return result
