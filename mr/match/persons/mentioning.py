"""A mention is an authorship with all that its own record says about who it is."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.persons.evidence import coauthors, words
from mr.match.persons.names import read_names
from mr.match.persons.schema import MENTION
from mr.match.persons.text import column, hashes, mixed
from mr.model.arrays import Index, arrow, flags, starts_group
from mr.model.batch import Records


def mentions(records: Records, works: pa.Table) -> pa.Table:
    """A row per author of some records. `works` has `id` and `work` for those that are in a work of several."""
    publications, authors = records.get("publications"), records.get("authorships")
    if not publications or not authors:
        return MENTION.empty_table()
    ids = column(publications, "id")
    authors = authors.filter(pc.equal(authors["role"].cast(pa.string()), "author"))
    record = pc.index_in(column(authors, "publication_id"), ids).to_numpy()
    position, name = column(authors, "position", pa.int32()).to_numpy(), column(authors, "name").fill_null("")
    names = read_names(name, column(authors, "family"), column(authors, "given"))
    affiliation = _affiliations(column(authors, "affiliation"), records.get("affiliations"), ids, record, position)
    work = hashes(column(works, "work").take(pc.index_in(ids, column(works, "id"))))
    columns = {
        "name_key": names.key,
        "publication_id": ids.take(arrow(record)),
        "position": position,
        "name": name,
        "orcid": _undisputed(column(authors, "orcid"), name, record),
        "author_id": column(authors, "author_id"),
        "dblp": flags(pc.equal(column(publications, "source"), "dblp"))[record],
        "work": work[record],
        "year": column(publications, "year", pa.int32()).fill_null(0).to_numpy().clip(0, 9999).astype(np.int16)[record],
        "family_level": names.family_level,
        "given_level": names.given_level,
        **names.parts,
        "coauthors": coauthors(names, record, len(ids)),
        "words": words(record, column(publications, "title"), column(publications, "venue"), affiliation),
    }
    return pa.table(columns, schema=MENTION)


def _undisputed(orcid: pa.Array, name: pa.Array, record: Index) -> pa.Array:
    """An ORCID that one record gives to two names is wrong for one of them, and counts for neither."""
    rows = np.flatnonzero(flags(orcid.is_valid()))
    claim, claimant = mixed(record[rows], hashes(orcid.take(arrow(rows)))), hashes(name.take(arrow(rows)))
    order = np.lexsort((claimant, claim))
    disputed = claim[order][starts_group(claimant[order]) & ~starts_group(claim[order])]
    wrong = np.zeros(len(orcid), bool)
    wrong[rows] = np.isin(claim, disputed)
    return pc.if_else(arrow(wrong), pa.scalar(None, pa.string()), orcid)


def _affiliations(own: pa.Array, listed: pa.Table | None, ids: pa.Array, record: Index, position: Index) -> pa.Array:
    """An author's own; else the first of the record, which is all that many sources give."""
    known = np.flatnonzero(flags(own.is_valid()))
    owners, positions, texts = record[known], position[known], own.take(arrow(known))
    rows = np.full(len(own), -1)
    rows[known] = np.arange(len(known))
    if listed and len(known) < len(own):
        listed = listed.filter(listed["institution"].is_valid())
        lacking = np.bincount(record[rows < 0], minlength=len(ids)) > 0
        lacking[owners] = False
        of = pc.index_in(column(listed, "publication_id"), ids).to_numpy()
        listed = listed.filter(arrow(lacking[of])).append_column("record", arrow(of[lacking[of]]))
        listed = listed.set_column(
            listed.schema.get_field_index("institution"), "institution", column(listed, "institution")
        )
        listed = (
            listed.sort_by("institution")
            .group_by(["record"], use_threads=False)
            .aggregate([("institution", "distinct")])
        )
        owners = np.append(owners, listed["record"].to_numpy())
        positions = np.append(positions, np.zeros(len(listed), np.int32))
        texts = pa.concat_arrays([texts, pc.binary_join(listed["institution_distinct"].combine_chunks(), "; ")])
    firsts = np.full(len(ids), -1)
    order = positions.argsort()[::-1]
    firsts[owners[order]] = order
    rows = np.where(rows < 0, firsts[record], rows)
    return texts.take(arrow(rows, valid=rows >= 0))
