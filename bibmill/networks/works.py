"""The label and details of a node that is a work or a reference."""

import pyarrow as pa

from bibmill.queries.reader import Reader
from loaders.merge.scratch_db import ScratchDB

_DETAILS = """
SELECT p.id, p.title, p.year, p.venue, p.doi, p.cited_by, COALESCE(a.family, a.name) AS author FROM {works} p
LEFT JOIN {authorships} a ON a.publication_id = p.id AND a.role = 'author' AND a.position = 1 WHERE p.id IN {keys}
"""
_DESCRIBED = r"""
SELECT id,
    coalesce(
        coalesce(author, left(title, 40)) || coalesce(' (' || year || ')', ''),
        regexp_replace(label, ', DOI \[?10\..*', ''),
        id
    ) AS label,
    n.* EXCLUDE (id, label, place), title::TEXT AS title, year::INTEGER AS year, venue::TEXT AS venue,
    coalesce(doi, nullif(regexp_extract(id, '^doi:(.*)', 1), '')) AS doi, cited_by::INTEGER AS cited_by
FROM numbered n LEFT JOIN details USING (id) ORDER BY place
"""


def described(reader: Reader, scratch: ScratchDB, nodes: pa.Table) -> pa.Table:
    """A stored work is labelled `Vell (2020)`, and any other reference by its text."""
    details = reader.look_up(_DETAILS, [id for id in nodes["id"].to_pylist() if not id.startswith("text:")])
    numbered = nodes.append_column("place", pa.array(range(len(nodes)), pa.int32()))
    return scratch.ask(_DESCRIBED, numbered=numbered, details=details)
