"""A mention is an authorship with all that its own record says about who it is."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.persons.evidence import coauthors, words
from mr.match.persons.names import read_names
from mr.match.persons.schema import MENTION
from mr.match.persons.text import column, distinct, hashes, mixed
from mr.model.arrays import Index, arrow, flags, starts_group
from mr.model.batch import Records
from mr.resources import cores, lasting_pool


def mentions(records: Records, works: pa.Table) -> pa.Table:
    """A row per author of some records. `works` has `id` and `work` for those that are in a work of several."""
    publications, authors = records.get("publications"), records.get("authorships")
    if not publications or not authors:
        return MENTION.empty_table()
    ids = column(publications, "id")
    authors = authors.filter(pc.equal(authors["role"].cast(pa.string()), "author"))
    record = pc.index_in(column(authors, "publication_id"), ids).to_numpy()
    name = column(authors, "name").fill_null("")
    subjects = lasting_pool(cores(4)).submit(_words, records, authors, record)
    names = read_names(name, column(authors, "family"), column(authors, "given"))
    team = coauthors(names, record, len(ids))
    year = column(publications, "year", pa.int32()).fill_null(0).to_numpy().clip(0, 9999).astype(np.int16)
    work = hashes(column(works, "work").take(pc.index_in(ids, column(works, "id"))))
    columns = {
        "name_key": names.key,
        "publication_id": ids.take(arrow(record)),
        "position": column(authors, "position", pa.int32()),
        "name": name,
        "orcid": _undisputed(column(authors, "orcid"), name, record),
        "author_id": column(authors, "author_id"),
        "dblp": flags(pc.equal(column(publications, "source"), "dblp"))[record],
        "work": work[record],
        "year": year[record],
        "family_level": names.family_level,
        "given_level": names.given_level,
        **names.parts,
        "coauthors": team,
        **dict(zip(("words", "affiliation"), subjects.result(), strict=True)),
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


def _words(records: Records, authors: pa.Table, record: Index) -> tuple[pa.Array, np.ndarray]:
    publications = records["publications"]
    affiliation = _own_or_first(column(authors, "affiliation"), record, authors["position"].to_numpy())
    if affiliation.null_count and (listed := records.get("affiliations")):
        wanted = column(publications, "id").take(arrow(record)).filter(affiliation.is_null())
        affiliation = pc.replace_with_mask(affiliation, affiliation.is_null(), _institutions(listed, wanted))
    return words(record, column(publications, "title"), column(publications, "venue"), affiliation)


def _own_or_first(affiliation: pa.Array, record: Index, position: Index) -> pa.Array:
    """An author's own affiliation; else the record's first, which is all that many sources give."""
    has_own = flags(affiliation.is_valid())
    known = np.flatnonzero(has_own)
    known = known[position[known].argsort()[::-1]]
    first = np.full(record.max(initial=0) + 1, -1)
    first[record[known]] = known
    rows = np.where(has_own, np.arange(len(record)), first[record])
    return affiliation.take(arrow(rows, valid=rows >= 0))


def _institutions(listed: pa.Table, ids: pa.Array) -> pa.Array:
    """All institutions of each of some records, for sources that do not say whose they are."""
    rows = pa.table({name: column(listed, name) for name in ("publication_id", "institution")}).drop_null()
    rows = rows.filter(pc.is_in(rows["publication_id"], ids)).sort_by(
        [("publication_id", "ascending"), ("institution", "ascending")]
    )
    owners, owner = distinct(column(rows, "publication_id"))
    offsets = owner.searchsorted(np.arange(len(owners) + 1)).astype(np.int32)
    joined = pc.binary_join(pa.ListArray.from_arrays(arrow(offsets), column(rows, "institution")), "; ")
    return joined.take(pc.index_in(ids, owners))
