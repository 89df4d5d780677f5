"""The user's `join` and `split` of persons. Each names two authorships."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.persons.text import column, hashes, mixed
from mr.model.arrays import Index, arrow, flags
from mr.model.derived import NAMESAKES, decided


class Decisions(NamedTuple):
    """A value per decision. An end is a mention, or -1 if it is in another partition or in no stored record."""

    same: np.ndarray
    leaves: np.ndarray  # `b` is split off, as someone else's; after any other split both persons stay whole
    a: Index
    b: Index
    link: np.ndarray


def decisions_on(authorships: np.ndarray, decisions: pa.Table) -> Decisions:
    """The decisions on persons, for mentions with these hashes of record and position."""
    rows = decided(decisions, "person").sort_by("number")
    same = flags(rows["same"].combine_chunks())
    leaves = ~same & ~flags(pc.equal(column(rows, "subject"), NAMESAKES))
    a, b = (mixed(hashes(column(rows, f"id_{end}")), rows[f"position_{end}"].to_numpy()) for end in "ab")
    link = mixed(a, b, same, leaves)
    # An earlier decision that named the person by an authorship which is now split off stays with the person.
    for split in np.flatnonzero(leaves):
        a[:split][a[:split] == b[split]] = a[split]
        b[:split][(b[:split] == b[split]) & ~leaves[:split]] = a[split]
    named = np.flatnonzero(np.isin(authorships, np.append(a, b)))
    places = (pc.index_in(arrow(end), arrow(authorships[named])).fill_null(-1).to_numpy() for end in (a, b))
    a, b = (np.append(named, -1)[place] for place in places)
    return Decisions(same, leaves, a, b, link)
