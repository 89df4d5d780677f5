"""How much evidence two groups of mentions share, and how much their name needs.

Both are in the unit of `frequency.py`: ten points are a factor of ten in the odds.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mr.match.persons.evidence import Evidence, coauthor_tokens
from mr.match.persons.groups import Groups, pairs_within, runs
from mr.match.persons.schema import NAME_PARTS
from mr.model.arrays import Index, ranges, starts_group

P = {
    "rare": 30,
    "initial": -12,
    "middle": -10,
    "other": -15,
    "crowd": 10,
    "floor": 2,
    "cos": 150,
    "cap": 60,
    "c0": 30,
    "c1": 20,
    "c2": 6,
    "c3": 14,
    "w0": 1,
    "w1": 1,
    "w2": 0.7,
    "w3": 1,
    "w4": 1,
    "w5": 1,
    "w6": 1,
    "w7": 1,
    "reach": 24,
    "smooth": 4,
    "best": 0,
    "rounds": 3,
    "margin": 1.5,
    "prior": 0,
}
STEM, FIRST, SYLLABLE, MIDDLE_INITIAL, MIDDLE, OTHER_FAMILY = map(NAME_PARTS.index, NAME_PARTS[:6])


class Pairs(NamedTuple):
    a: Index
    b: Index
    found: np.ndarray
    needed: np.ndarray

    def where(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(*(values[chosen] for values in self))


class Comparer:
    """Compares the groups of some mentions, which are sorted by partition."""

    def __init__(self, mentions: pa.Table, partition: Index, groups: Groups) -> None:
        self.partition, self.groups = partition, groups
        self.family_level, self.given_level = (mentions[name].to_numpy() for name in ("family_level", "given_level"))
        lists = mentions["evidence"].combine_chunks()
        self.tokens, self.offsets = lists.values.to_numpy(), lists.offsets.to_numpy()
        self.own = coauthor_tokens(mentions["name_key"].to_numpy(), self.family_level, mentions["first"].to_numpy())

    def evidence_of(self, mentions: Index, coauthors_only: bool = False) -> tuple[Index, np.ndarray]:
        """Each token of some mentions, with the mention."""
        counts = self.offsets[mentions + 1] - self.offsets[mentions]
        owners, tokens = np.repeat(mentions, counts), self.tokens[ranges(self.offsets[mentions], counts)]
        other = (tokens != np.repeat(self.own[0][mentions], counts)) & (
            tokens != np.repeat(self.own[1][mentions], counts)
        )
        if coauthors_only:
            other &= tokens & 7 <= Evidence.FULL_COAUTHOR
        return owners[other], tokens[other]

    def similar(self, mentions: Index, coauthors_only: bool = False) -> Pairs:
        """The compatible pairs among the groups of some mentions that share evidence."""
        nodes, node_of = self._nodes(mentions)
        owners, tokens = self.evidence_of(mentions, coauthors_only)
        rows = np.sort(tokens.astype(np.int64) << 32 | node_of[self.groups.of[owners]])
        starts, repeats = runs(rows)
        tokens, node = rows[starts] >> 32, rows[starts] & 0xFFFFFFFF
        kind = tokens & 7

        # A token that many groups have is compared only among those of one given name.
        partition = self.partition[nodes]
        given = starts_group(partition) | starts_group(self.groups.claims[FIRST, nodes])
        starts, spread = runs(tokens << 32 | partition[node])
        spread = np.repeat(spread, spread)
        block = np.where(
            spread > P["reach"], np.cumsum(given)[node] + len(nodes), np.cumsum(starts_group(partition))[node] - 1
        )
        starts, lengths = runs(tokens << 32 | block)
        if coauthors_only:
            one, other = pairs_within(starts, lengths, 4)
        else:
            one, other = pairs_within(starts[lengths <= P["reach"]], lengths[lengths <= P["reach"]], P["reach"])
        pair, places = np.unique(node[one] << 32 | node[other], return_inverse=True)
        a, b = pair >> 32, pair & 0xFFFFFFFF
        found = np.bincount(places, np.array([P[f"c{k}"] for k in range(4)] + [0] * 4)[kind[one]], len(pair))
        if not coauthors_only:
            size = np.bincount(partition)[partition][node]
            weight = (
                np.array([P[f"w{k}"] for k in range(8)])[kind]
                * (1 + np.log(repeats))
                * np.log((size + P["smooth"]) / spread)
            )
            weight /= np.sqrt(np.bincount(node, weight**2) + P["prior"])[node]
            found += P["cos"] * np.bincount(places, weight[one] * weight[other], len(pair))
        return self._judged(nodes, a, b, found, crowded=not coauthors_only)

    def namesakes(self, mentions: Index) -> Pairs:
        """The compatible pairs among the groups of some mentions, as if they shared no evidence."""
        nodes, _ = self._nodes(mentions)
        a, b = pairs_within(*runs(self.partition[nodes]), 4)
        return self._judged(nodes, a, b, np.zeros(len(a)), crowded=True)

    def name_level(self, a: Index, b: Index) -> np.ndarray:
        """How many people bear what the names of two groups have in common."""
        claims = self.groups.claims

        def both(slot: int) -> np.ndarray:
            return (claims[slot, a] != 0) & (claims[slot, b] != 0)

        given_level = np.zeros(len(self.partition), np.int8)
        np.minimum.at(given_level, self.groups.of, self.given_level * (claims[STEM, self.groups.of] != 0))
        level = np.where(both(STEM), np.maximum(given_level[a], given_level[b]), P["initial"]) + self.family_level[a]
        second = both(MIDDLE_INITIAL) | both(SYLLABLE) & ~both(STEM)
        return level + P["middle"] * second + P["other"] * both(OTHER_FAMILY)

    def _nodes(self, mentions: Index) -> tuple[Index, Index]:
        """The groups of some mentions in the order of partition and given name, and each group's place in that."""
        nodes = np.flatnonzero(np.bincount(self.groups.of[mentions]))
        nodes = nodes[(self.partition[nodes] << 32 | self.groups.claims[FIRST, nodes]).argsort(kind="stable")]
        node_of = np.zeros(len(self.partition), np.int64)
        node_of[nodes] = np.arange(len(nodes))
        return nodes, node_of

    def _judged(self, nodes: Index, a: Index, b: Index, found: np.ndarray, crowded: bool) -> Pairs:
        fine = self.groups.compatible(nodes[a], nodes[b])
        a, b, found = a[fine], b[fine], found[fine]
        needed = self.name_level(nodes[a], nodes[b]) - P["rare"] + 0.0
        partition, first = self.partition[nodes], self.groups.claims[FIRST, nodes]
        starts, same_name = runs(partition << 32 | first)
        names = np.bincount(partition[starts], first[starts] != 0)[partition]
        rivals = np.where(first != 0, np.repeat(same_name, same_name), np.bincount(partition)[partition])
        if crowded:
            needed += P["crowd"] * np.log10(np.maximum(np.maximum(rivals[a], rivals[b]) - 1, 1))
        undecided = ((first[a] == 0) != (first[b] == 0)) & (names[a] > 1)
        needed = np.where(undecided, np.maximum(needed, P["floor"]), needed)
        return Pairs(nodes[a], nodes[b], found, np.minimum(needed, P["cap"]))
