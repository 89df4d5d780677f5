"""The duplicates, the doubtful pairs and the decisions, as a reviewer reads them."""

from pathlib import Path

import pyarrow as pa

from bibmill.queries.reader import Reader
from bibmill.queries.selection import Selection


def _citation(record: str) -> str:
    """SQL for a record in one line. The year comes first, so that no spreadsheet takes the line for a formula."""
    labelled = (
        f"CASE WHEN {record}.{column} IS NOT NULL THEN CONCAT('{label} ', {record}.{column}) END"
        for label, column in (("vol.", "volume"), ("no.", "number"), ("p.", "pages"))
    )
    return f"""CONCAT_WS(' | ',
        CASE WHEN {record}.year IS NULL THEN 'no year' ELSE CONCAT({record}.year, '') END,
        (SELECT name FROM {{authorships}} WHERE publication_id = {record}.id AND role = 'author' AND position = 1),
        {record}.title, {record}.venue, {", ".join(labelled)}, {record}.doi)"""


_GROUPS = f"""
SELECT g.work AS work, g.id, g.reason, {_citation("r")} AS record FROM (
    SELECT d.duplicate_of AS work, d.id, d.reason, d.rank AS place FROM {{bibmill_duplicates}} d
    UNION ALL SELECT d.duplicate_of, d.duplicate_of, NULL, 1 FROM {{bibmill_duplicates}} d WHERE d.rank = 2
) g JOIN {{publications}} r ON r.id = g.id
ORDER BY g.work, g.place
"""
_DOUBTFUL = f"""
SELECT d.id_a, d.id_b, d.score, d.reason, {_citation("a")} AS record_a, {_citation("b")} AS record_b
FROM {{bibmill_doubtful}} d JOIN {{publications}} a ON a.id = d.id_a JOIN {{publications}} b ON b.id = d.id_b
ORDER BY d.score DESC, d.id_a, d.id_b
"""
_PAIRS = "SELECT id_a, id_b, score, reason FROM {bibmill_doubtful} ORDER BY score DESC, id_a, id_b"
_DECISIONS = """
SELECT number, CASE WHEN same THEN 'join' ELSE 'split' END AS decision, subject, id_a, position_a, id_b, position_b
FROM {bibmill_decisions} ORDER BY number
"""


def duplicates(reader: Reader) -> pa.Table:
    reader.require_publications()
    return reader.table(_GROUPS)


def doubtful(reader: Reader, with_records: bool = True) -> pa.Table:
    reader.require_publications()
    return reader.table(_DOUBTFUL if with_records else _PAIRS)


def doubtful_persons(reader: Reader) -> pa.Table:
    from bibmill import persons

    reader.require_publications()
    return persons.doubtful_persons(reader)


def decisions(reader: Reader) -> pa.Table:
    reader.require_publications()
    return reader.table(_DECISIONS)


def save_decisions(selection: Selection, path: Path) -> int:
    from bibmill.export.destination import text_file
    from bibmill.queries import formats

    rows = decisions(selection.reader)
    with text_file(path, selection) as file:
        file.write("".join(formats.csv(rows.to_reader())))
    return len(rows)
