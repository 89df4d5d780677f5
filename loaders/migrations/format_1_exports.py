"""Format 1 kept one record for all that shared a DOI or a title, and did not note which export it was from.

When one of several such exports is loaded again, each old record goes that says no more than one of the new.
"""

import pyarrow as pa

from loaders.merge.scratch_db import ScratchDB
from loaders.merge.stored_records import fetch_by
from loaders.metadata import TRACES
from loaders.target import Readable, only
from mr.model.output import Output
from mr.model.tables import AUTHORSHIPS, EXPORTS, PUBLICATIONS
from mr.pipeline.engine import run

_COMPARED = ("year", "venue", "volume", "number", "pages", "doi", "url", "abstract")
_SAYS_NO_MORE = " AND ".join(f"(old.{name} IS NULL OR old.{name} = new.{name})" for name in _COMPARED)
_TEAMS = "(SELECT publication_id AS id, count(*) AS team FROM {} GROUP BY ALL)"
_COVERED = f"""
SELECT DISTINCT old.id
FROM (FROM old ANTI JOIN listed ON id = record_id LEFT JOIN {_TEAMS.format("old_authors")} USING (id)) old
JOIN (FROM new LEFT JOIN {_TEAMS.format("new_authors")} USING (id)) new USING (source, title)
WHERE {_SAYS_NO_MORE} AND coalesce(old.team, 0) <= coalesce(new.team, 0)
"""


def covered(stored: Readable, output: Output, scratch: ScratchDB) -> pa.Table:
    old = fetch_by(stored, PUBLICATIONS, pa.array(EXPORTS), "source")
    rows = {"new": output.rows(PUBLICATIONS), "new_authors": output.rows(AUTHORSHIPS)}
    listed = fetch_by(stored, only(TRACES, "record_id"), old["id"])
    authors = fetch_by(stored, only(AUTHORSHIPS, "publication_id"), old["id"])
    return run(_COVERED, scratch.settings, old=old, listed=listed, old_authors=authors, **rows).read_all()
