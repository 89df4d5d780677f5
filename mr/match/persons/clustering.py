"""Groups the mentions of each partition of names, by the surest evidence first."""

import numpy as np
import pyarrow as pa

from mr.match.persons.decisions import decisions_on
from mr.match.persons.groups import Groups, claim, sharing
from mr.match.persons.links import REASONS, Clustered, cluster_rows
from mr.match.persons.schema import MEMBER, NAME_PARTS
from mr.match.persons.similarity import Comparer, Pairs
from mr.match.persons.spellings import is_numbered
from mr.match.persons.text import column, hashes, mixed, schemes
from mr.model.arrays import Index, arrow, flags, starts_group
from mr.model.derived import CLUSTERS
from mr.resources import cores, lasting_pool

_AT_ONCE = 25_000  # mentions, unless one partition has more: their arrays then fit the cache
_ROUNDS = 2  # of comparing all evidence


def cluster(mentions: pa.Table, decisions: pa.Table) -> tuple[pa.Table, pa.Table]:
    """For whole partitions: each mention's cluster (`MEMBER`; dblp's have none), and the clusters (`CLUSTERS`)."""
    if not mentions:
        return MEMBER.empty_table(), CLUSTERS.schema.empty_table()
    mentions = mentions.combine_chunks()
    record, position = hashes(column(mentions, "publication_id")), mentions["position"].to_numpy()
    authorship, key, work = mixed(record, position), mentions["name_key"].to_numpy(), mentions["work"].to_numpy()

    # What the user has split off, with its duplicates, is a partition of its own.
    decided = decisions_on(authorship, decisions)
    place = mixed(key, np.where(work != 0, work, record), position)
    key = key ^ np.isin(place, place[decided.b[decided.leaves & (decided.b >= 0)]])

    # Every tie is broken by this order, which is why the result does not depend on the order of the rows.
    order = authorship.argsort()
    order = order[key[order].argsort(kind="stable")]
    starts = np.flatnonzero(starts_group(key[order]))

    def piece(rows: Index) -> tuple[pa.Table, pa.Table]:
        return cluster_rows(_Clustering(mentions.take(arrow(rows)), key[rows], record[rows], decisions).run())

    found = lasting_pool(cores(4)).map(piece, np.split(order, starts[starts_group(starts // _AT_ONCE)][1:]))
    members, clusters = map(pa.concat_tables, zip(*found, strict=True))
    return members, clusters


class _Clustering:
    def __init__(self, mentions: pa.Table, key: np.ndarray, record: np.ndarray, decisions: pa.Table) -> None:
        """`key` has each mention's partition, in rising order, and `record` the hash of its publication's id."""
        self.mentions, self.key, self.record = mentions, key, record
        self.authorship = mixed(record, mentions["position"].to_numpy())
        self.partition = np.cumsum(starts_group(self.key)) - 1
        self.decisions = decisions_on(self.authorship, decisions)

        self.name, self.orcid, self.author_id = (hashes(column(mentions, it)) for it in ("name", "orcid", "author_id"))
        self.numbered = is_numbered(column(mentions, "name"))
        dblp_name = self.name * (flags(mentions["dblp"].combine_chunks()) | self.numbered)
        ids = [self.author_id * given for given in schemes(column(mentions, "author_id"))]
        parts = [mentions[part].to_numpy() for part in NAME_PARTS]
        self.groups = Groups(np.stack([*parts, *map(claim, (self.orcid, dblp_name, *ids))]))
        self.comparer = Comparer(mentions, self.partition, self.groups)
        self.reason = np.zeros(len(mentions), np.int8)
        self.near_misses: list[Pairs] = []

    def run(self) -> Clustered:
        same, _, a, b, _ = self.decisions
        split = np.flatnonzero(~same & (a >= 0) & (b >= 0))
        self.groups.keep_apart(np.append(a[split], b[split]), np.tile(split, 2))
        self._by_identifiers()
        self._by_works()
        self._by_evidence()

        group = self.groups.of
        a, b, *points = map(np.concatenate, zip(*self.near_misses, strict=True))
        near_misses = Pairs(group[a], group[b], *points).where(self.groups.compatible(group[a], group[b]))
        coauthors = self.comparer.coauthors_of(np.arange(len(group)))
        hashed = (self.record, self.authorship, self.name)
        return Clustered(self.mentions, group, *hashed, self.reason, coauthors, near_misses, self.decisions)

    def _by_identifiers(self) -> None:
        self._join_sharing(self.author_id)
        self._join_sharing(self.name * self.numbered)
        self._note("author id")
        self._join_sharing(mixed(self.orcid, self.name) * (self.orcid != 0))
        # Only from here on, so that one name with one identifier, listed twice, is one person.
        self.groups.keep_apart(np.arange(len(self.record)), self._in_partition(self.record))
        self._join_sharing(self.orcid)
        self._note("orcid")

    def _join_sharing(self, identifier: np.ndarray) -> None:
        """Whatever else they claim. Those that agree join first, so that the usual spelling outweighs a slip."""
        pairs = sharing(self._in_partition(identifier), reach=2)
        self.groups.join(*pairs)
        self.groups.join(*pairs, slots=())

    def _by_works(self) -> None:
        """Match the records of a work by place and name, by given name, by name, and last by place alone."""
        work = self.mentions["work"].to_numpy()
        if work.any():
            place, given = (mixed(work, self.mentions[it].to_numpy()) * (work != 0) for it in ("position", "first"))
            identifiers = range(len(NAME_PARTS), len(self.groups.claims))
            for key, slots in ((place, None), (given, None), (work, None), (place, identifiers)):
                self.groups.join(*sharing(self._in_partition(key), reach=4), slots)
            self._note("same work")

    def _by_evidence(self) -> None:
        every = changed = np.ones(len(self.partition), bool)
        # Co-authors alone are quick to compare, and leave far fewer groups.
        self._join(self.comparer.by_coauthors(self._undecided(every)), margin=1.3)
        self._note("co-authors")
        self._join(self.comparer.by_affiliation(self._undecided(every)))
        for _ in range(_ROUNDS):
            before = self.groups.of
            self.near_misses.append(self._join(self.comparer.by_all_evidence(self._undecided(changed))))
            changed = np.bincount(self.partition, before != self.groups.of)[self.partition] > 0
        self._note("affiliation, venue or subject")
        self.near_misses.append(self._join(self.comparer.by_name(self._undecided(every))))
        self._note("rare name")

    def _in_partition(self, hashed: np.ndarray) -> np.ndarray:
        """A key that no other partition has; 0 stays 0."""
        return mixed(self.key, hashed) * (hashed != 0)

    def _undecided(self, among: np.ndarray) -> Index:
        """The mentions of the partitions that have several groups."""
        leads = self.groups.of == np.arange(len(among))
        return np.flatnonzero(among & (np.bincount(self.partition, leads) > 1)[self.partition])

    def _join(self, pairs: Pairs, margin: float = 1) -> Pairs:
        """Join the pairs that have enough evidence, and return those that nearly have."""
        sure = pairs.where(pairs.found >= margin * pairs.needed)
        # In a conflict the same spelling wins, and then the most evidence.
        order = np.lexsort((sure.needed - sure.found, self.name[sure.a] != self.name[sure.b]))
        self.groups.join(sure.a[order], sure.b[order])
        return pairs.where(pairs.found < pairs.needed)

    def _note(self, reason: str) -> None:
        """Give a reason to the mentions whose group has only now come to have several spellings."""
        group = self.groups.of
        varied = np.zeros(len(group), bool)
        varied[group[self.name != self.name[group]]] = True
        self.reason[varied[group] & (self.reason == 0)] = REASONS.index(reason)
