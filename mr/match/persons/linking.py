"""Joins the clusters of different partitions that share a link."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA

from mr.match.persons.frequency import without_umlauts
from mr.match.persons.groups import Groups, claim, pairs_within, runs
from mr.match.persons.spellings import unnumbered
from mr.match.persons.text import (
    column,
    hashes,
    schemes,
    unaccented,
)
from mr.model.arrays import Index, arrow, flags, starts_group


class ClusterRows:
    """The rows of CLUSTERS. A node is a cluster's place among the sorted ids."""

    def __init__(self, clusters: pa.Table) -> None:
        self.table = clusters
        self.ids, self.node = np.unique(clusters["cluster"].to_numpy(), return_inverse=True)
        self.link, self.key, self.team = (clusters[name].to_numpy() for name in ("link", "name_key", "team"))
        self.counts, self.rare = clusters["authorships"].to_numpy(), flags(clusters["rare"].combine_chunks())
        self.spelling = column(clusters, "spelling")
        self.split_off = np.zeros(len(self.ids), bool)  # by node: the user has said that it is someone else's
        self.split_off[self.node[self.of_kind("split off")]] = True

    def of_kind(self, *kinds: str) -> Index:
        return np.flatnonzero(flags(pc.is_in(self.table["kind"], pa.array(kinds)).combine_chunks()))

    def spellings(self, rows: Index) -> pa.Array:
        return self.spelling.take(arrow(rows))

    def identifiers(self, rows: Index) -> pa.Array:
        return self.table["identifier"].take(arrow(rows)).cast(pa.string()).combine_chunks()

    def across(self, *kinds: str, apart: np.ndarray | None = None) -> tuple[Index, Index]:
        """Pairs of rows with one link that differ in `apart`: by default, that are in different partitions."""
        key = self.key if apart is None else apart
        rows = self.of_kind(*kinds)
        rows = rows[self.link[rows].argsort()]
        link = self.link[rows]
        rows = rows[np.isin(link, link[starts_group(key[rows]) & ~starts_group(link)])]
        rows = rows[np.lexsort((hashes(self.spellings(rows)), self.node[rows], -self.counts[rows], self.link[rows]))]
        a, b = (rows[places] for places in pairs_within(*runs(self.link[rows]), 8))
        return a[key[a] != key[b]], b[key[a] != key[b]]


def linked_persons(rows: ClusterRows) -> Index:
    """For each node, the lowest node of its person."""
    ids = rows.of_kind("id")
    claimed = [rows.of_kind("dblp"), *(ids[having] for having in schemes(rows.identifiers(ids)))]
    claims = np.zeros((len(claimed), len(rows.ids)), np.int32)
    np.maximum.at(claims[0], rows.node[claimed[0]], claim(hashes(rows.spellings(claimed[0]))))
    for values, chosen in zip(claims[1:], claimed[1:], strict=True):
        np.maximum.at(values, rows.node[chosen], claim(rows.link[chosen]))
    groups, node = Groups(claims), rows.node
    groups.force(*(node[ends] for ends in rows.across("join", apart=node)))
    split = rows.of_kind("split", "split off")
    groups.keep_apart(node[split], rows.link[split])

    a, b = rows.across("id", apart=rows.key ^ rows.split_off[node])
    is_orcid = flags(pc.starts_with(rows.identifiers(a), "orcid:"))
    # An ORCID is on the wrong author if the names have nothing in common, or only a family name that many have.
    likely = (
        _each_pair(_could_be_renamed, rows, a, b) | _each_pair(_share_word, rows, a, b) & rows.rare[a] & rows.rare[b]
    )
    sure = ~is_orcid | likely & ~_are_coauthors(rows, a, b)
    groups.join(node[a[sure]], node[b[sure]], slots=())

    # Who is in the same records of a work as the other has only changed places with them.
    a, b = rows.across("place")
    a, b = a[rows.team[a] != rows.team[b]], b[rows.team[a] != rows.team[b]]
    sure = _each_pair(_are_alike, rows, a, b)
    groups.join(node[a[sure]], node[b[sure]])

    a, b = rows.across("name", "variant")
    written = np.zeros(len(node), bool)
    written[rows.of_kind("name")] = True
    sure = written[a] & written[b] & rows.rare[a] & rows.rare[b] | (written[a] | written[b]) & _share_team(rows, a, b)
    a, b = a[sure], b[sure]
    sure = _each_pair(_are_alike, rows, a, b) | written[a] & written[b]
    sure &= ~_are_coauthors(rows, a, b)
    groups.join(node[a[sure]], node[b[sure]])
    return groups.of


def _team(rows: ClusterRows, chosen: Index) -> np.ndarray:
    return rows.team[chosen].astype("<i8").view("<u2").reshape(-1, 4)


def _share_team(rows: ClusterRows, a: Index, b: Index) -> np.ndarray:
    one, other = _team(rows, a)[:, :, None], _team(rows, b)[:, None, :]
    return ((one == other) & (one != 0)).any(axis=(1, 2))


def _are_coauthors(rows: ClusterRows, a: Index, b: Index) -> np.ndarray:
    named = [
        (_team(rows, one) == (rows.key[other] >> 3 & 0xFFFF)[:, None]).any(axis=1) for one, other in ((a, b), (b, a))
    ]
    return named[0] | named[1]


def _each_pair(test: Callable[[list[str], list[str]], bool], rows: ClusterRows, a: Index, b: Index) -> np.ndarray:
    """A test of the words of two names. Only names in two partitions that a link ties together come here."""
    one, other = (without_umlauts(pc.utf8_lower(unaccented(unnumbered(rows.spellings(ends))))) for ends in (a, b))
    pairs = zip(one.to_pylist(), other.to_pylist(), strict=True)
    return np.array([test(*(re.findall(r"[^\W_]+", name) or [""] for name in pair)) for pair in pairs], bool)


def _are_alike(one: list[str], other: list[str]) -> bool:
    """Whether two names may be one that is misspelt, cut short, turned round or in another script."""
    if one[0].isascii() != other[0].isascii() or OSA.distance("".join(one), "".join(other)) <= len("".join(one)) // 4:
        return True
    few, many = sorted((one, other), key=lambda words: (len(words), words))
    whole = [word for word in few if len(word) > 1 and any(_is_same_word(word, each) for each in many)]
    initials = {word[:1] for word in many}
    fitting = [word for word in few if word in whole or word[:1] in many or (len(word) < 3 and word[:1] in initials)]
    return bool(whole) and len(fitting) == len(few)


def _is_same_word(one: str, other: str) -> bool:
    shorter = min(len(one), len(other))
    return (
        one == other or shorter > 3 and (one in other or other in one or OSA.distance(one, other) <= (shorter + 1) // 5)
    )


def _could_be_renamed(one: list[str], other: list[str]) -> bool:
    """Whether two names are alike, or have one given name."""
    shorter = min(one[0], other[0], key=len)
    return one[0] == other[0] or len(shorter) < 3 and one[0][:1] == other[0][:1] or _are_alike(one, other)


def _share_word(one: list[str], other: list[str]) -> bool:
    return any(len(word) > 1 and word in other for word in one)
