"""How much evidence two groups of mentions share, and how much their name needs. Both are in points."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mr.match.persons.evidence import Evidence, coauthor_tokens
from mr.match.persons.groups import Groups, pairs_within, runs
from mr.match.persons.names import INITIAL_LEVEL
from mr.match.persons.schema import NAME_PARTS
from mr.model.arrays import Index, ranges, starts_group

# For each kind of token: the points that sharing one gives, and its weight in the cosine of two groups' tokens.
_WORTH = {
    Evidence.RARE_COAUTHOR: (36, 0.6),
    Evidence.COAUTHOR: (20, 0.6),
    Evidence.COMMON_COAUTHOR: (12, 0.9),
    Evidence.COMMONEST_COAUTHOR: (3, 0.0),
    Evidence.SUBJECT: (0, 1.0),
    Evidence.PLACE: (0, 1.2),
    Evidence.VAGUE: (0, 0.6),
    Evidence.VENUE: (0, 1.0),
}
_POINTS, _WEIGHTS = np.array([_WORTH[kind] for kind in Evidence], np.float32).T
_COSINE_POINTS = 120
_SAME_AFFILIATION = 24.0
_ELSEWHERE = -20  # for two groups whose affiliations have no word in common
_SHRINKAGE = 15  # added to each squared length, since the cosine of a few words is mostly chance
_UNSEEN = 15  # namesakes that IDF adds to those in the database, lest it vanish in a small partition
_MAX_SPREAD = 24  # a word that more namesakes have tells none of them apart
_LARGE = 2000  # groups in a partition, from which on fewer words are compared
_REACH = 4  # how many of the next groups each is compared with, where a chain is enough

RARE = 27  # the level of a name that needs no evidence
_COMMON = 35  # above this a name needs much, however few of its bearers are in the database
_SECOND_INITIAL, _SECOND_FAMILY = -10, -20  # what each adds to a name's level
_MOST_NEEDED = 80
_COMMON_FAMILY = 60
_ALL_BEARERS = 10  # the level of a name that one author is expected to bear
_OWN_LIST, _OWN_LIST_LEVEL = 20, 42  # papers from which on, and the level up to which, a name may be one person's list
DOUBT = 10  # a pair that lacks fewer points is doubtful
_STEM, _FIRST, _SYLLABLE, _MIDDLE, _OTHER_FAMILY = map(
    NAME_PARTS.index, ("stem", "first", "syllable", "middle_initial", "other_family")
)


class Pairs(NamedTuple):
    """Pairs of groups, with the points that were found for each and the points that it needs."""

    a: Index
    b: Index
    found: np.ndarray
    needed: np.ndarray

    def where(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(*(values[chosen] for values in self))


def name_level(family_level: np.ndarray, given_level: np.ndarray, has: np.ndarray) -> np.ndarray:
    """Ten times the logarithm of a name's bearers. `has` says which of NAME_PARTS it has, a row for each."""
    second_initial = has[_MIDDLE] | has[_SYLLABLE] & ~has[_STEM]
    level = family_level + np.where(has[_STEM], given_level, INITIAL_LEVEL)
    return level + _SECOND_INITIAL * second_initial + _SECOND_FAMILY * has[_OTHER_FAMILY]


class Comparer:
    """Compares the groups of some mentions, which are sorted by partition."""

    def __init__(self, mentions: pa.Table, partition: Index, groups: Groups) -> None:
        self._partition, self._groups = partition, groups
        self._family_level, self._given_level, self._year, key, first = (
            mentions[name].to_numpy() for name in ("family_level", "given_level", "year", "name_key", "first")
        )
        self._affiliation = mentions["affiliation"].to_numpy()
        # Affiliations, where there are any, tell one person from namesakes better than this guess.
        self._may_be_own_list = (np.bincount(partition) >= _OWN_LIST) & (
            np.bincount(partition, self._affiliation != 0) == 0
        )
        self._own = coauthor_tokens(key, first, self._family_level, self._given_level)
        self._coauthors, self._words = (mentions[name].combine_chunks() for name in ("coauthors", "words"))

    def coauthors_of(self, mentions: Index) -> tuple[Index, np.ndarray]:
        """Each co-author's token, with its mention."""
        owners, tokens = _flattened(self._coauthors, mentions)
        other = (tokens != self._own[0][owners]) & (tokens != self._own[1][owners])
        return owners[other], tokens[other]

    def by_coauthors(self, mentions: Index) -> Pairs:
        """The compatible pairs, among the groups of some mentions, that share a co-author."""
        nodes = self._nodes(mentions)
        shared = self._shared(nodes, *self.coauthors_of(mentions))
        one, _, a, b, pair = self._pairs(nodes, shared, _REACH)
        # Of two pairs with the same co-authors in common, the one with fewer others comes first.
        teams = np.bincount(shared.node)
        found = np.bincount(pair, _POINTS[shared.kind[one]], len(a)) + 1 / (teams[a] + teams[b])
        return self._judged(nodes, a, b, found, per_rival=30)

    def by_affiliation(self, mentions: Index) -> Pairs:
        """The same for a whole affiliation. Its words count for nothing when hundreds of papers have them."""
        nodes, placed = self._nodes(mentions), mentions[self._affiliation[mentions] != 0]
        _, _, a, b, _ = self._pairs(nodes, self._shared(nodes, placed, self._affiliation[placed]), _REACH)
        return self._judged(nodes, a, b, np.full(len(a), _SAME_AFFILIATION), per_rival=30)

    def by_all_evidence(self, mentions: Index) -> Pairs:
        """The same for any token. The weights are TF-IDF within the partition, so no other name changes them."""
        nodes = self._nodes(mentions)
        both = zip(self.coauthors_of(mentions), _flattened(self._words, mentions), strict=True)
        shared = self._shared(nodes, *map(np.concatenate, both))
        partition = self._partition[nodes]
        rivals = (np.bincount(partition)[partition] + _UNSEEN).astype(np.float32)
        weight = _WEIGHTS[shared.kind] * (1 + np.log(shared.repeats, dtype=np.float32))
        weight *= np.log(rivals[shared.node] / shared.spread, dtype=np.float32) ** 0.8
        length = np.sqrt(np.bincount(shared.node, weight * weight) + _SHRINKAGE)

        large = rivals[shared.node[shared.starts]] > _LARGE
        telling = shared.lengths <= np.where(large, _MAX_SPREAD // 3, _MAX_SPREAD)
        shared = shared._replace(starts=shared.starts[telling], lengths=shared.lengths[telling])
        one, other, a, b, pair = self._pairs(nodes, shared, _MAX_SPREAD)
        cosine = np.bincount(pair, weight[one] * weight[other], len(a)) / (length[a] * length[b])
        found = np.bincount(pair, _POINTS[shared.kind[one]], len(a)) + _COSINE_POINTS * cosine**0.7
        placed = np.bincount(shared.node, shared.kind == Evidence.PLACE) > 0
        elsewhere = placed[a] & placed[b] & (np.bincount(pair, shared.kind[one] == Evidence.PLACE, len(a)) == 0)
        return self._judged(nodes, a, b, found + _ELSEWHERE * elsewhere)

    def by_name(self, mentions: Index) -> Pairs:
        """Compatible pairs among the groups of some mentions, as if they shared no evidence."""
        nodes = self._nodes(mentions)
        a, b = pairs_within(*runs(self._partition[nodes]), _REACH)
        return self._judged(nodes, a, b, np.zeros(len(a)))

    def _nodes(self, mentions: Index) -> Index:
        """The groups of some mentions, in the order of partition and given name. A node is a place in this."""
        nodes = np.flatnonzero(np.bincount(self._groups.of[mentions]))
        return nodes[(self._partition[nodes] << 32 | self._groups.claims[_FIRST, nodes]).argsort(kind="stable")]

    def _shared(self, nodes: Index, owners: Index, tokens: np.ndarray) -> "_Shared":
        node_of = np.zeros(len(self._partition), np.int32)
        node_of[nodes] = np.arange(len(nodes))
        rows = tokens.astype(np.int64) << 32 | node_of[self._groups.of][owners]
        rows.sort()
        starts, repeats = runs(rows)
        node, tokens = rows[starts].astype(np.int32), (rows[starts] >> 32).astype(np.int32)
        partition = self._partition[nodes]
        new = starts_group(tokens) | starts_group(partition[node])
        lengths = np.diff(np.flatnonzero(new), append=len(new))
        spread = np.repeat(lengths, lengths)
        # A token that many groups have is compared only among those of one given name.
        new |= (spread > _MAX_SPREAD) & starts_group(self._groups.claims[_FIRST, nodes][node])
        starts = np.flatnonzero(new)
        lengths = np.diff(starts, append=len(new))
        return _Shared(node, tokens & 7, repeats, spread, starts[lengths > 1], lengths[lengths > 1])

    def _pairs(self, nodes: Index, shared: "_Shared", reach: int) -> tuple[Index, ...]:
        """Pairs of rows that have one token; the distinct pairs of their nodes; and each one's place among those."""
        one, other = pairs_within(shared.starts, shared.lengths, reach)
        # Most differ in the given name. Rows are in its order, so if either has none, it is the first.
        first = self._groups.claims[_FIRST, nodes][shared.node]
        given = first[one]
        fine = np.flatnonzero((given == 0) | (given == first[other]))
        one, other = one[fine], other[fine]
        pairs, places = np.unique(shared.node[one].astype(np.int64) << 32 | shared.node[other], return_inverse=True)
        return one, other, pairs >> 32, pairs & 0xFFFFFFFF, places

    def _judged(self, nodes: Index, a: Index, b: Index, found: np.ndarray, per_rival: int = 1) -> Pairs:
        """Those of some pairs of nodes that are compatible and have enough points, or nearly.

        `per_rival` groups count as one namesake, for a round in which most groups are still single papers.
        """
        groups, partition, first = self._groups, self._partition[nodes], self._groups.claims[_FIRST, nodes]
        # Many given names under one initial show a large population, and many groups of one name a common name.
        starts, namesakes = runs(partition << 32 | first)
        given_names = np.bincount(partition[starts], first[starts] != 0)[partition]
        rivals = np.where(first != 0, np.repeat(namesakes, namesakes), np.bincount(partition)[partition]) - 1
        crowd = 10 * np.log10(np.maximum(rivals / per_rival, 1))
        crowd = np.maximum(crowd[a], crowd[b])
        # Most pairs of a large partition fail on that alone, which spares them the rest.
        kept = np.flatnonzero((self._family_level[nodes] < _COMMON_FAMILY)[a] | (found > crowd - DOUBT))
        kept = kept[groups.compatible(nodes[a[kept]], nodes[b[kept]])]
        a, b, found, crowd = a[kept], b[kept], found[kept], crowd[kept]
        one, other = nodes[a], nodes[b]

        given_level = self._least(self._given_level)
        has = np.stack([(stated[one] != 0) & (stated[other] != 0) for stated in groups.claims[: len(NAME_PARTS)]])
        level = name_level(self._family_level[one], np.maximum(given_level[one], given_level[other]), has)
        needed = (level - RARE) * np.where(level > RARE, 0.45, 2) + 5 * np.log10(np.maximum(given_names[a], 1))
        # The many papers of a rare name are no namesakes: there are only so many people who bear it.
        needed += np.minimum(crowd, np.maximum(level - _ALL_BEARERS, 0))
        # Two long lists of one person's papers would have much in common.
        needed += 2 * np.log10(np.minimum(groups.sizes[one], groups.sizes[other]))
        needed = np.where(level > _COMMON, np.maximum(needed, 1.25 * (level - _COMMON)), needed)
        needed += 0.75 * self._years_apart(one, other).clip(0, 10)
        # An initial that fits several given names needs some evidence, however rare the family name.
        could_be_either = ((first[a] == 0) != (first[b] == 0)) & (given_names[a] > 1)
        needed = np.where(could_be_either, np.maximum(needed, 2), needed).clip(max=_MOST_NEEDED)
        # Chance would bring other given names with so many papers: these were chosen by name, as for one's own list.
        is_own_list = self._may_be_own_list[partition[a]] & (given_names[a] <= 1) & (level <= _OWN_LIST_LEVEL)
        needed = np.where(is_own_list, np.minimum(needed, 0), needed)
        return Pairs(one, other, found, needed).where(found > needed - DOUBT)

    def _least(self, values: np.ndarray) -> np.ndarray:
        """For each group, the least value of its mentions."""
        least = values.copy()
        np.minimum.at(least, self._groups.of, values)
        return least

    def _years_apart(self, a: Index, b: Index) -> np.ndarray:
        """The years between one group's last paper and the other's first. 0 or less if they overlap or have none."""
        last = -self._least(-self._year)
        first = self._least(np.where(self._year > 0, self._year, last[self._groups.of]))
        return np.maximum(first[a] - last[b], first[b] - last[a]) * ((last[a] > 0) & (last[b] > 0))


class _Shared(NamedTuple):
    """A row per token and node that has it, in the order of tokens."""

    node: Index
    kind: np.ndarray
    repeats: np.ndarray  # among the node's mentions
    spread: np.ndarray  # the nodes of the partition that have it
    starts: Index  # of each run of rows whose nodes are compared
    lengths: Index


def _flattened(lists: pa.Array, rows: Index) -> tuple[Index, np.ndarray]:
    offsets = lists.offsets.to_numpy()
    counts = offsets[rows + 1] - offsets[rows]
    return np.repeat(rows.astype(np.int32), counts), lists.values.to_numpy()[ranges(offsets[rows], counts)]
