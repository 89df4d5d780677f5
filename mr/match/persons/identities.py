"""Turns clusters into persons: dblp's, or new ones with an id and a label."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.persons.groups import best, components
from mr.match.persons.labels import ids_of, labels_of
from mr.match.persons.linking import ClusterRows, linked_persons
from mr.match.persons.schema import IDENTITY
from mr.match.persons.spellings import is_numbered
from mr.match.persons.text import column, hashes
from mr.model.arrays import Index, arrow, flags, is_among, starts_group


def identify(clusters: pa.Table, dblp: pa.Table) -> pa.Table:
    """A row of `IDENTITY` per cluster, in rising order. Decisions are among the links of `clusters`."""
    if not clusters:
        return IDENTITY.empty_table()
    rows = ClusterRows(clusters)
    person = linked_persons(rows)
    names = rows.of_kind("name")
    theirs = _dblp_persons(rows, person, dblp)
    their = arrow(theirs[person], theirs[person] >= 0)
    labels = labels_of(rows, names[theirs[person[rows.node[names]]] < 0], person, dblp)
    author = pc.coalesce(column(dblp, "author").take(their), labels.take(arrow(person)))
    # A name that dblp lists without a home page has no id there, and has none here.
    person_id = pc.if_else(
        their.is_valid(), column(dblp, "person_id").take(their), ids_of(rows, person).take(arrow(person))
    )
    return pa.table([arrow(rows.ids), person_id, author], schema=IDENTITY)


def identify_each(partitions: Callable[[], Iterable[pa.Table]], dblp: pa.Table) -> Iterator[pa.Table]:
    """`identify` for more clusters than fit in memory: a table for each of `partitions()`, which is read three times.

    A cluster's rows are all in one partition. Only the few that links tie to another partition are held together.
    """
    links = np.concatenate([np.empty(0, np.int64), *(_rising(rows["link"].to_numpy()) for rows in partitions())])
    links.sort()
    shared = links[~starts_group(links)]
    del links
    tied = [rows.filter(arrow(_tied_to(rows, shared))) for rows in partitions()]
    across = identify(pa.concat_tables(tied), dblp) if tied else IDENTITY.empty_table()
    ids = across["cluster"].to_numpy()
    for rows, own in zip(partitions(), [_rising(rows["cluster"].to_numpy()) for rows in tied], strict=True):
        rest = rows.filter(arrow(~is_among(rows["cluster"].to_numpy(), own)))
        yield pa.concat_tables([identify(rest, dblp), across.take(arrow(ids.searchsorted(own)))]).sort_by("cluster")


def _rising(numbers: np.ndarray) -> np.ndarray:
    numbers = np.sort(numbers)
    return numbers[starts_group(numbers)]


def _tied_to(rows: pa.Table, links: np.ndarray) -> np.ndarray:
    """Which rows are of clusters that can be reached from some of the rising `links`."""
    cluster, link = (np.unique(rows[name].to_numpy(), return_inverse=True)[1] for name in ("cluster", "link"))
    component = components(cluster, link + len(rows), 2 * len(rows))[cluster]
    return np.bincount(component, is_among(rows["link"].to_numpy(), links))[component] > 0


def _dblp_persons(rows: ClusterRows, person: Index, dblp: pa.Table) -> Index:
    """For each person, the row of `dblp` that is theirs, or -1."""
    theirs = np.full(len(person), -1)
    if not dblp:
        return theirs
    listed = pc.index_in(rows.spelling, column(dblp, "name")).fill_null(-1).to_numpy()
    one_person = np.append(~flags(pc.equal(column(dblp, "subtype"), "disambiguation")), False)[listed]
    in_work, written = (chosen[one_person[chosen]] for chosen in (rows.of_kind("dblp"), rows.of_kind("name")))
    numbered = is_numbered(rows.spellings(written))
    sure, guessed = np.append(in_work, written[numbered]), written[rows.rare[written] & ~numbered]
    # By the name alone dblp's person goes to one claimant, and only if no shared work has shown who it is.
    guessed = guessed[~np.isin(listed[guessed], listed[sure])]
    guessed = guessed[
        best(listed[guessed], ~rows.split_off[rows.node[guessed]], rows.counts[guessed], rows.node[guessed])
    ]
    claims = np.append(sure, guessed)
    owners = person[rows.node[claims]]
    chosen_rows = best(owners, np.arange(len(claims)) < len(sure), rows.counts[claims], hashes(rows.spellings(claims)))
    theirs[owners[chosen_rows]] = listed[claims[chosen_rows]]

    kept, left = rows.across("split", "split off", apart=rows.node)
    kept, left = (
        person[rows.node[ends]] for ends in np.where(rows.split_off[rows.node[kept]], (left, kept), (kept, left))
    )
    author = np.append(hashes(column(dblp, "author")), 0)[theirs]
    theirs[left[(author[kept] == author[left]) & (kept != left)]] = -1
    return theirs
