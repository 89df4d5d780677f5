from itertools import combinations
from random import Random

import networkx as nx

from bibmill.report.communities import communities


def test_two_teams_with_one_link_are_two_groups():
    links = dict.fromkeys([*combinations("ace", 2), *combinations("bdfg", 2)], 3) | {("a", "b"): 1}
    assert communities("abcdefgh", links) == [list("bdfg"), list("ace"), ["h"]]
    assert communities("ab", {}) == [["a"], ["b"]]


def test_the_groups_are_those_of_an_independent_implementation():
    for seed in range(10):
        random = Random(seed)
        links = {pair: random.random() for pair in random.sample(list(combinations(range(30), 2)), 60)}
        graph = nx.empty_graph(30)
        graph.add_weighted_edges_from((*pair, weight) for pair, weight in links.items())
        expected = nx.community.greedy_modularity_communities(graph, "weight")
        assert set(map(frozenset, communities(range(30), links))) == set(expected)
