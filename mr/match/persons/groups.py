"""Union-find in bulk, which never joins what must stay apart."""

from collections.abc import Sequence

import numpy as np

from mr.model.arrays import Index, ranges, starts_group


def components(a: Index, b: Index, count: int) -> Index:
    """For each of `count` nodes, the lowest node that the edges from `a` to `b` connect it with."""
    roots = np.arange(count)
    while len(a):
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
        a, b = roots[a], roots[b]
        a, b = a[a != b], b[a != b]
    return roots


def runs(keys: np.ndarray) -> tuple[Index, Index]:
    """Where each run of equal keys starts, and its length."""
    starts = np.flatnonzero(starts_group(keys))
    return starts, np.diff(starts, append=len(keys))


def pairs_within(starts: Index, lengths: Index, reach: int | Index) -> tuple[Index, Index]:
    """Each place in each run with up to `reach` that follow it: start 5, length 3, reach 2 give 5-6, 5-7, 6-7."""
    places = ranges(starts, lengths - 1)
    counts = np.minimum(np.repeat(starts + lengths - 1, lengths - 1) - places, reach)
    return np.repeat(places, counts), ranges(places + 1, counts)


def sharing(keys: np.ndarray, reach: int = 1) -> tuple[Index, Index]:
    """Pairs of rows that have the same key, unless it is 0."""
    rows = np.flatnonzero(keys)
    rows = rows[keys[rows].argsort(kind="stable")]
    a, b = pairs_within(*runs(keys[rows]), reach)
    return rows[a], rows[b]


def claim(hashed: np.ndarray) -> np.ndarray:
    """Hashes as positive numbers of 32 bits; 0 stays 0."""
    return ((hashed & 0x3FFFFFFF) + (hashed != 0)).astype(np.int32)


class Groups:
    """Items in groups, each named by its lowest item.

    Two things keep groups apart. `claims` has a row per slot and a column per item: values other than 0 must agree.
    And no two items of one exclusive set, such as a list of authors, may be in one group.
    """

    def __init__(self, claims: np.ndarray) -> None:
        self.claims = claims
        self.of = np.arange(claims.shape[1])
        self.sizes = np.ones(len(self.of), np.int64)
        self._items = self._sets = np.empty(0, np.int64)

    def keep_apart(self, items: Index, sets: np.ndarray) -> None:
        """Add exclusive sets: each item with the key of its set."""
        _, sets, sizes = np.unique(sets, return_inverse=True, return_counts=True)
        several = sizes[sets] > 1
        self._items = np.append(self._items, items[several])
        self._sets = np.append(self._sets, sets[several] + self._sets.max(initial=-1) + 1)

    def compatible(self, a: Index, b: Index, slots: Sequence[int] | None = None) -> np.ndarray:
        """Which pairs of groups may join."""
        fine = a != b
        for stated in self._claims(slots):
            one, other = stated[a], stated[b]
            fine &= (one == other) | (one == 0) | (other == 0)
        if len(self._items):
            held = np.unique(self.of[self._items] << 32 | self._sets)
            counts = np.bincount(held >> 32, minlength=len(self.of))
            asked = np.flatnonzero(fine & (counts[a] > 0) & (counts[b] > 0))
            a, b = a[asked], b[asked]
            few, many = np.where(counts[a] < counts[b], (a, b), (b, a))
            sets = held[ranges(held.searchsorted(few << 32), counts[few])] & 0xFFFFFFFF
            sought = np.repeat(many, counts[few]) << 32 | sets
            fine[np.repeat(asked, counts[few])[held.take(held.searchsorted(sought), mode="clip") == sought]] = False
        return fine

    def join(self, a: Index, b: Index, slots: Sequence[int] | None = None) -> None:
        """Join the groups of pairs of items, the first pairs first, as far as no conflict arises in `slots`.

        All pairs are tried at once. Where a component has a conflict, only the first half of its pairs is tried again,
        and so on. The rest wait for the next turn, when those that can no longer join are dropped.
        """
        while len(a):
            a, b = self.of[a], self.of[b]
            fine = self.compatible(a, b, slots)
            a, b = a[fine], b[fine]
            roots, one, other = np.arange(len(self.of)), a, b
            while len(one):
                nodes, ends = np.unique(np.concatenate((one, other)), return_inverse=True)
                found = components(ends[: len(one)], ends[len(one) :], len(nodes))
                bad = self._conflicts(nodes, found, slots)[found]
                roots[nodes[~bad]] = nodes[found[~bad]]
                pairs = np.flatnonzero(bad[ends[: len(one)]])
                pairs = np.sort(found[ends[pairs]] << 32 | pairs)
                starts, lengths = runs(pairs >> 32)
                pairs = pairs[ranges(starts, lengths // 2)] & 0xFFFFFFFF
                one, other = one[pairs], other[pairs]
            self._merge(roots)

    def force(self, a: Index, b: Index) -> None:
        """Join the groups of pairs of items whatever speaks against it."""
        self._merge(components(self.of[a], self.of[b], len(self.of)))

    def _claims(self, slots: Sequence[int] | None) -> list[np.ndarray]:
        return [self.claims[slot] for slot in (range(len(self.claims)) if slots is None else slots)]

    def _conflicts(self, nodes: Index, found: Index, slots: Sequence[int] | None) -> np.ndarray:
        """Which components have a conflict. `found` has the component of each of the rising groups `nodes`."""
        bad = np.zeros(len(nodes), bool)
        for stated in self._claims(slots):
            values = stated[nodes]
            where = found[values != 0]
            values, some = values[values != 0], np.empty(len(nodes), stated.dtype)
            some[where] = values
            bad[where[some[where] != values]] = True
        groups = self.of[self._items]
        places = nodes.searchsorted(groups).clip(max=len(nodes) - 1)
        held = np.unique((places << 32 | self._sets)[nodes[places] == groups])
        held = np.sort(found[held >> 32] << 32 | held & 0xFFFFFFFF)
        bad[held[~starts_group(held)] >> 32] = True
        return bad

    def _merge(self, roots: Index) -> None:
        """Where claims differ, that of the largest group stays."""
        moved = np.flatnonzero(roots != np.arange(len(roots)))
        if len(moved):
            parts = np.union1d(moved, roots[moved])
            parts = parts[self.sizes[parts].argsort(kind="stable")]
            for stated in self.claims:
                stating = parts[stated[parts] != 0]
                stated[roots[stating]] = stated[stating]
            np.add.at(self.sizes, roots[moved], self.sizes[moved])
            self.of = roots[self.of]


def best(owners: Index, *ranks: np.ndarray) -> Index:
    """The place of each owner's row with the highest ranks, of which the first counts most."""
    rows = np.arange(len(owners))
    for rank in ranks:
        top = np.full(owners.max(initial=0) + 1, np.iinfo(np.int64).min)
        np.maximum.at(top, owners[rows], rank[rows].astype(np.int64))
        rows = rows[rank[rows] == top[owners[rows]]]
    first = np.full(owners.max(initial=0) + 1, -1)
    first[owners[rows]] = rows
    return first[first >= 0]
