"""A row per record with what a comparison needs. Text is only picked here: most records meet no candidate."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.works.identifiers import identifiers
from mr.match.works.schema import COPIED, DESCRIPTION
from mr.model.batch import Records

_ABSTRACT = (150, 500)  # characters, past the opening that the abstracts of one study often share
_AUTHORS = 20
_EDITION_FIELDS = ("edition", "et", "%7")


def describe(records: Records) -> pa.Table:
    publications = records["publications"]
    ids = publications["id"]
    authors = records["authorships"].select(["publication_id", "position", "name", "role"])
    authors = authors.filter(pc.equal(authors["role"], "author"))
    numbers = identifiers(records)
    numbered = pc.binary_join_element_wise(numbers["scheme"], numbers["value"], ":")
    names, team = _lines(ids, authors["publication_id"], authors["name"], authors["position"], _AUTHORS)
    return pa.table(
        [
            *publications.select(COPIED).columns,
            pc.utf8_slice_codeunits(publications["abstract"], *_ABSTRACT),
            names,
            team,
            _lines(ids, numbers["id"], numbered, numbered, None)[0],
            _editions(ids, records.get("extras")),
        ],
        schema=DESCRIPTION,
    )


def _editions(ids: pa.ChunkedArray, extras: pa.Table | None) -> pa.Array:
    """The number in a record's field for the edition."""
    if not extras:
        return pa.nulls(len(ids), pa.string())
    rows = extras.filter(pc.is_in(pc.ascii_lower(extras["name"]), pa.array(_EDITION_FIELDS)))
    numbers = pc.struct_field(pc.extract_regex(rows["value"], r"(?P<it>[1-9]\d*)"), "it")
    return _lines(ids, rows["record_id"], numbers, numbers, 1)[0]


def _lines(
    ids: pa.ChunkedArray, owners: pa.ChunkedArray, texts: pa.ChunkedArray, order: pa.ChunkedArray, most: int | None
) -> tuple[pa.Array, np.ndarray]:
    """For each id the first of its texts as lines, and how many it has."""
    rows = pa.table({"row": pc.index_in(owners, ids), "order": order, "text": texts}).drop_null()
    rows = rows.sort_by([("row", "ascending"), ("order", "ascending")])
    counts = np.bincount(rows["row"].to_numpy(), minlength=len(ids))
    lists = pa.ListArray.from_arrays(np.append(0, counts.cumsum()), rows["text"].combine_chunks())
    return pc.binary_join(pc.list_slice(lists, 0, most) if most else lists, "\n"), counts
