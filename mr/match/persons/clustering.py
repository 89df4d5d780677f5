"""Groups the mentions of each partition of names, by the surest evidence first."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.persons.decisions import in_force
from mr.match.persons.groups import Groups, sharing
from mr.match.persons.links import REASONS, Clustered, cluster_rows
from mr.match.persons.schema import CLUSTERS, MEMBER, NAME_PARTS
from mr.match.persons.similarity import RARE, Comparer, Pairs, name_level
from mr.match.persons.text import column, distinct, hashes, matching, mixed
from mr.model.arrays import Index, arrow, flags, starts_group

_ROUNDS = 2
_ORCID = len(NAME_PARTS)


def cluster(mentions: pa.Table, decisions: pa.Table) -> tuple[pa.Table, pa.Table]:
    """For whole partitions: each mention's cluster (`MEMBER`; dblp's have none), and the clusters (`CLUSTERS`)."""
    if not mentions:
        return MEMBER.empty_table(), CLUSTERS.schema.empty_table()
    clustering = _Clustering(mentions, decisions)
    clustering.run()
    return cluster_rows(clustering.result())


def _claim(hashed: np.ndarray) -> np.ndarray:
    return ((hashed & 0x3FFFFFFF) + (hashed != 0)).astype(np.int32)


class _Clustering:
    def __init__(self, mentions: pa.Table, decisions: pa.Table) -> None:
        record = hashes(column(mentions, "publication_id"))
        authorship = mixed(record, mentions["position"].to_numpy())
        # Every tie is broken by this order, which is why the result does not depend on the order of the rows.
        order = authorship.argsort()
        order = order[mentions["name_key"].to_numpy()[order].argsort(kind="stable")]
        self.mentions = mentions = mentions.take(arrow(order)).combine_chunks()
        self.record, self.authorship = record[order], authorship[order]
        self.partition = np.cumsum(starts_group(mentions["name_key"].to_numpy())) - 1
        self.name, self.orcid, self.author_id = (hashes(column(mentions, it)) for it in ("name", "orcid", "author_id"))
        self.groups = Groups(np.stack([*(mentions[part].to_numpy() for part in NAME_PARTS), *self._identifiers()]))
        self.comparer = Comparer(mentions, self.partition, self.groups)
        self.reason = np.zeros(len(mentions), np.int8)
        self.near_misses: list[Pairs] = []
        self.anchors = self._anchors(decisions)

    def _identifiers(self) -> list[np.ndarray]:
        """A row of claims for each kind of identifier: two values of one kind are two people."""
        dblp = self.name * flags(self.mentions["dblp"].combine_chunks())
        ids = column(self.mentions, "author_id")
        schemes, scheme = distinct(pc.list_element(pc.split_pattern(ids, ":", max_splits=1), 0))
        named = [self.author_id * (scheme == number) for number, text in enumerate(schemes.to_pylist()) if text]
        return [_claim(hashed) for hashed in (self.orcid, dblp, *named)]

    def _anchors(self, decisions: pa.Table) -> pa.Table:
        """A row per decision with the mentions that it names, or -1 for one that is in no partition here."""
        decided = in_force(decisions)
        found = {"same": pa.array([each.same for each in decided], pa.bool_())}
        hashed = []
        for end, places in (("a", [each.a for each in decided]), ("b", [each.b for each in decided])):
            ids = pa.array([id_ for id_, _ in places], pa.string())
            hashed.append(mixed(hashes(ids), np.array([position for _, position in places], np.int32)))
            found[end] = (
                pc.index_in(arrow(hashed[-1]), arrow(self.authorship)).fill_null(-1)
                if decided
                else pa.array([], pa.int32())
            )
        return pa.table(found | {"link": arrow(mixed(*hashed))})

    def run(self) -> None:
        same = flags(self.anchors["same"].combine_chunks())
        a, b = (self.anchors[end].to_numpy().astype(np.int64) for end in "ab")
        here = (a >= 0) & (b >= 0)
        self.groups.force(a[here & same], b[here & same])
        self._note("decision")
        split = np.flatnonzero(here & ~same)
        self.groups.keep_apart(np.append(a[split], b[split]), np.tile(split, 2))

        # The authorship that was split off comes last. Else it might keep the person, and the other end leave.
        work = self.mentions["work"].to_numpy()
        slot = self._key(np.where(work != 0, work, self.record))
        late = np.isin(slot, slot[b[split]]) & ~np.isin(np.arange(len(slot)), a[split])
        self._by_identifiers(~late, first_time=True)
        self._by_evidence(~late, ~late)
        if late.any():
            affected = self._in_partitions_of(late)
            self._by_identifiers(affected, first_time=False)
            self._by_evidence(affected, late)

    def _key(self, hashed: np.ndarray) -> np.ndarray:
        """A value within its partition; 0 stays 0."""
        return mixed(self.partition, hashed) * (hashed != 0)

    def _by_identifiers(self, among: np.ndarray, first_time: bool) -> None:
        groups = self.groups
        names = column(self.mentions, "name")
        numbered = matching(names, r" 0\d{3}$", flags(pc.greater(pc.find_substring(names, " 0"), 0)))
        for key in (self.author_id, self.name * numbered):
            self._join_sharing(key * among, (None, ()))
        self._note("author id")
        self._join_sharing(mixed(self.orcid, self.name) * (self.orcid != 0) * among, (None, ()))
        if first_time:  # so one name with one identifier, listed twice, is one person
            groups.keep_apart(np.arange(len(among)), self._key(self.record))
        self._join_sharing(self.orcid * among, (None, ()))
        self._note("orcid")

        work, position = self.mentions["work"].to_numpy() * among, self.mentions["position"].to_numpy()
        if work.any():
            place, first = mixed(work, position) * (work != 0), self.mentions["first"].to_numpy()
            identifiers = range(_ORCID, len(groups.claims))
            for key, slots in (
                (place, None),
                (mixed(work, first) * (work != 0), None),
                (work, None),
                (place, identifiers),
            ):
                groups.join(*sharing(self._key(key), reach=4), slots)
            self._note("same work")

    def _join_sharing(self, key: np.ndarray, tries: tuple) -> None:
        if key.any():
            for slots in tries:
                self.groups.join(*sharing(self._key(key), reach=2), slots)

    def _by_evidence(self, among: np.ndarray, moving: np.ndarray) -> None:
        comparer = self.comparer
        self._join(comparer.by_coauthors(self._undecided(among)), moving, margin=1.3)
        self._note("co-authors")
        # A group that has grown has more to compare, so its partition gets another round.
        changed = among
        for _ in range(_ROUNDS):
            before, pairs = self.groups.of, comparer.by_all_evidence(self._undecided(changed))
            self._join(pairs, moving)
            self.near_misses.append(pairs.where(pairs.found > pairs.needed / 2))
            changed = among & self._in_partitions_of(before != self.groups.of)
        self._note("affiliation, venue or subject")
        self._join(comparer.by_name(self._undecided(among)), moving)
        self._note("rare name")

    def _in_partitions_of(self, some: np.ndarray) -> np.ndarray:
        return (np.bincount(self.partition, some) > 0)[self.partition]

    def _undecided(self, among: np.ndarray) -> Index:
        """The mentions of the partitions that have several groups."""
        leads = self.groups.of == np.arange(len(among))
        return np.flatnonzero(among & (np.bincount(self.partition, leads) > 1)[self.partition])

    def _join(self, pairs: Pairs, moving: np.ndarray, margin: float = 1) -> None:
        """Join the pairs that have enough evidence. In a conflict the same spelling wins, then the most evidence."""
        moves = np.bincount(self.groups.of, moving, len(moving)) > 0
        pairs = pairs.where((pairs.found >= margin * pairs.needed) & (moves[pairs.a] | moves[pairs.b]))
        pairs = pairs.where(np.lexsort((pairs.needed - pairs.found, self.name[pairs.a] != self.name[pairs.b])))
        self.groups.join(pairs.a, pairs.b)

    def _note(self, reason: str) -> None:
        """Give a reason to the mentions whose group has only now come to have several spellings."""
        of = self.groups.of
        varied = np.zeros(len(of), bool)
        varied[of[self.name != self.name[of]]] = True
        self.reason[varied[of] & (self.reason == 0)] = REASONS.index(reason)

    def result(self) -> Clustered:
        has = np.stack([self.mentions[part].to_numpy() != 0 for part in NAME_PARTS])
        rare = name_level(*(self.mentions[it].to_numpy() for it in ("family_level", "given_level")), has) <= RARE
        a, b, *points = map(np.concatenate, zip(*self.near_misses, strict=True))
        nearest = Pairs(self.groups.of[a], self.groups.of[b], *points)
        nearest = nearest.where(self.groups.compatible(nearest.a, nearest.b))
        coauthors = self.comparer.coauthors_of(np.arange(len(rare)))
        return Clustered(
            self.mentions,
            self.groups.of,
            self.record,
            self.authorship,
            self.name,
            self.reason,
            rare,
            coauthors,
            nearest,
            self.anchors,
        )
