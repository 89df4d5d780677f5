"""Groups of closely linked nodes in a weighted graph."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def communities(nodes: Sequence[Node], links: Mapping[tuple[Node, Node], float]) -> list[list[Node]]:
    """The largest group first, each in the order of `nodes`. It joins the two groups that raise modularity most, until
    no two do (Clauset, Newman and Moore, 2004). That takes nodes times links steps, which suits a graph to be drawn."""
    places = {node: place for place, node in enumerate(nodes)}
    groups = {place: [place] for place in places.values()}
    group_of = list(groups)
    total = 2 * sum(links.values())
    while True:
        degrees: dict[int, float] = defaultdict(float)
        between: dict[tuple[int, int], float] = defaultdict(float)
        for ends, weight in links.items():
            low, high = sorted(group_of[places[end]] for end in ends)
            for group in (low, high):
                degrees[group] += weight
            if low != high:
                between[low, high] += weight
        gains = {(a, b): weight - degrees[a] * degrees[b] / total for (a, b), weight in sorted(between.items())}
        if max(gains.values(), default=0) <= 0:
            ordered = sorted(map(sorted, groups.values()), key=lambda group: (-len(group), group))
            return [[nodes[place] for place in group] for group in ordered]
        low, high = max(gains, key=gains.__getitem__)
        for place in groups[high]:
            group_of[place] = low
        groups[low] += groups.pop(high)
