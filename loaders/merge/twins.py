"""One record under two ids: exports and pages have none of their own, and one export may lack the DOI that another has.

The record with the DOI takes the place of the other, whichever came first.
"""

import pyarrow as pa
import pyarrow.compute as pc

from loaders.target import Tables, authorships_of, only
from mr.model.publication import hashed_id
from mr.model.tables import PUBLICATIONS

SOURCES = ("file", "web")
_FIELDS = only(PUBLICATIONS, "id", "source", "title", "year", "venue", "pages")


def superseded(tables: Tables, ids: pa.Table) -> dict[str, str]:
    """The stored `hash:` ids that a `doi:` record of their source would have had, each with that record's id.
    One of the two is among some ids."""
    own = tables.fetch(_FIELDS, ids)
    if hashed := own.filter(pc.starts_with(own["id"], "hash:")):
        own = pa.concat_tables([own, tables.lookalikes(_FIELDS, hashed)])
    named = own.filter(pc.starts_with(own["id"], "doi:"))
    authors = authorships_of(named, tables.fetch)
    authors = authors.filter(pc.and_(pc.equal(authors["role"], "author"), pc.equal(authors["position"], 1)))
    firsts = dict(zip(authors["publication_id"].to_pylist(), authors["name"].to_pylist(), strict=True))
    twins = {
        (hashed_id(title, firsts.get(id), year, venue, pages), source): id
        for id, source, title, year, venue, pages in zip(*named.to_pydict().values(), strict=True)
    }
    keys = pa.table({"id": pa.array([id for id, _ in twins], pa.string())})
    stored = zip(*tables.fetch(only(PUBLICATIONS, "id", "source"), keys).to_pydict().values(), strict=True)
    return {id: twins[id, source] for id, source in stored if (id, source) in twins}
