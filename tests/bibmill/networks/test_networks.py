import json
import random
from collections import Counter
from itertools import combinations

import networkx as nx
import pytest

import bibmill
from mr.errors import BibmillError, UsageError
from mr.model.publication import Author, Citation, Publication
from tests.library import run, store

ANN, BOB, CY = map(Author, ("Annika Vellthorpe", "Bob Quillfeather", "Cyprian Oakhallow"))
TIDES = {"title": "Tides of the <northern> sound {in} winter", "year": 2020, "doi": "10.5555/a", "authors": [ANN, BOB]}
BOOK, BOOK_AGAIN = "Burt R. S., 1992, STRUCTURAL HOLES", "BURT RS, 1992, Structural Holes"
WORKS = [
    Publication(
        "pubmed",
        id="pmid:1",
        **TIDES,
        keywords=[("Sea Ice", "mesh"), ("Humans", "mesh")],
        citations=[Citation("pmid:9", "10.5555/x"), Citation(text=BOOK)],
    ),
    # The same work, whose references another database wrote in its own way.
    Publication(
        "file",
        id="a",
        **TIDES,
        keywords=[("sea-ice", "author"), ("Floes", "author")],
        citations=[Citation(text="Xu, X., On x (2001)"), Citation(text="Burt, R., Structural holes (1992)")],
    ),
    Publication(
        "file",
        id="b",
        title="Floes",
        year=2021,
        authors=[ANN, BOB, CY],
        keywords=[("Sea Ice", "author"), ("Floes", "author")],
        citations=[
            Citation(doi="10.5555/a"),
            Citation("pmid:9"),
            Citation(text=BOOK_AGAIN),
            Citation(text="Ibid., p. 4"),
        ],
    ),
    Publication(
        "file",
        id="c",
        title="Drift",
        year=2022,
        citations=[
            Citation("pmid:1"),
            Citation("b"),
            Citation("c"),
            Citation(doi="10.5555/x", text="Xu X, 2001, J X, V1, DOI 10.5555/x"),
            Citation(text="Ibid., p. 4"),
        ],
    ),
    Publication("file", id="d", title="Melt", year=2022, citations=[Citation(text="XU X, 2001, J X, V1")]),
]
X, HOLES = "doi:10.5555/x", "text:burtrs1992structuralholes"


def weights(network):
    return {frozenset((link["source"], link["target"])): link["weight"] for link in network.links.to_pylist()}


def pairs(groups):
    return Counter(frozenset(pair) for group in groups for pair in combinations(group, 2))


def counts(network, column):
    return {node["id"]: node[column] for node in network.nodes.to_pylist()}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with bibmill.connect(store(str(tmp_path_factory.mktemp("networks") / "small.duckdb"), WORKS)) as connection:
        yield connection


def test_the_five_networks(db):
    with bibmill.connect(store(db, WORKS)) as library:
        assert weights(library.network()) == pairs([[ANN.name, BOB.name], [ANN.name, BOB.name, CY.name]])

        citations = library.network("citations")
        links = {(link["source"], link["target"]) for link in citations.links.to_pylist()}
        assert links == {("b", "pmid:1"), ("c", "pmid:1"), ("c", "b")}
        assert counts(citations, "citations") == {"pmid:1": 2, "b": 1, "c": 0}
        assert counts(library.network("citations", years="2021-"), "citations") == {"b": 1, "c": 0}

        cocited = library.network("cocitation")
        assert weights(cocited) == pairs([[X, HOLES], ["pmid:1", X, HOLES], ["pmid:1", "b", X]])
        assert counts(cocited, "citations") == {X: 4, HOLES: 2, "pmid:1": 2, "b": 1}
        assert counts(cocited, "label")[X] == "XU X, 2001, J X, V1"
        assert cocited.left_out == ("Left out references that have no identifier and too little text to compare: 2.",)
        assert counts(library.network("cocitation", years="-2021"), "year") == {"pmid:1": 2020, X: None, HOLES: None}

        coupled = library.network("coupling")
        assert weights(coupled) == pairs([["pmid:1", "b", "c", "d"], ["pmid:1", "b"], ["b", "c"]])
        assert counts(coupled, "references") == {"pmid:1": 2, "b": 3, "c": 3, "d": 1}
        assert counts(coupled, "label")["b"] == "Annika Vellthorpe (2021)"

        assert weights(library.network("keywords")) == pairs([["Sea Ice", "Humans", "Floes"], ["Sea Ice", "Floes"]])
        assert counts(library.network("keywords", scheme="author"), "mean_year") == {"Sea Ice": 2020.5, "Floes": 2020.5}


@pytest.mark.parametrize("seed", range(2))
def test_bounds_keep_the_largest_nodes_and_the_heaviest_links(duckdb_db, seed):
    chance = random.Random(seed)
    lists = [chance.sample([f"r{n}" for n in range(20)], chance.randint(0, 7)) for _ in range(30)]
    works = [Publication("file", id=f"w{n}", citations=list(map(Citation, cited))) for n, cited in enumerate(lists)]
    every, cited = pairs(lists), Counter(id for ids in lists for id in ids)
    with bibmill.connect(store(duckdb_db, works)) as library:
        whole = library.network("cocitation")
        assert (weights(whole), whole.left_out) == (every, ())

        strong = library.network("cocitation", min_weight=3)
        assert weights(strong) == {pair: weight for pair, weight in every.items() if weight >= 3}
        assert set(strong.nodes["id"].to_pylist()) == set().union(*weights(strong))

        few = library.network("cocitation", max_nodes=8, max_links=5)
        largest = sorted(cited, key=lambda id: (-cited[id], id))[:8]
        among = {pair: weight for pair, weight in every.items() if pair <= set(largest)}
        assert few.nodes["id"].to_pylist() == largest
        assert weights(few).items() <= among.items()
        assert sorted(weights(few).values()) == sorted(among.values())[-5:]
        assert few.left_out == (
            f"Left out {len(cited) - 8} of {len(cited)} references, the smallest. --max-nodes 0 keeps all.",
            f"Left out {len(among) - 5} of {len(among)} links, the lightest. --max-links 0 keeps all.",
        )


def test_thousands_of_authors_make_a_small_file_with_exact_weights(duckdb_db, tmp_path):
    crowd = [ANN, BOB, *(Author(f"Member Number{n}") for n in range(4998))]
    works = [Publication("dblp", id="big", authors=crowd), Publication("dblp", id="small", authors=[ANN, BOB, CY])]
    done = run("export", "--db", store(duckdb_db, works), "--out", "graph.graphml", cwd=tmp_path)
    assert "more than 200 authors (1 of the works). --max-authors 0 keeps all." in done.stderr
    assert (tmp_path / "graph.graphml").stat().st_size < 1_000_000
    graph = nx.read_graphml(tmp_path / "graph.graphml")
    assert (len(graph), len(graph.edges), graph.edges[ANN.name, BOB.name]["weight"]) == (5001, 3, 2)
    with bibmill.connect(duckdb_db) as library:
        assert len(library.network(max_nodes=300, max_authors=0).links) == 299 * 298 // 2 + 2


def test_graphml_of_citations_is_directed(small, tmp_path):
    graph = nx.read_graphml(small.export(tmp_path / "cites.xml", network="citations").path)
    assert graph.is_directed()
    assert set(graph.edges) == {("b", "pmid:1"), ("c", "pmid:1"), ("c", "b")}
    assert graph.nodes["pmid:1"].items() >= {"title": TIDES["title"], "year": 2020, "citations": 2}.items()


@pytest.mark.parametrize("kind", ["coauthors", "citations", "cocitation", "coupling", "keywords"])
def test_vosviewer_json(small, tmp_path, kind):
    done, network = small.export(tmp_path / "map.json", network=kind), small.network(kind)
    items, links = json.loads(done.path.read_text())["network"].values()
    ids = dict(enumerate(network.nodes["id"].to_pylist(), 1))
    assert [item["id"] for item in items] == list(ids)
    assert [item["label"] for item in items] == network.nodes["label"].to_pylist()
    assert len({tuple(item["weights"]) for item in items}) == 1
    assert {frozenset((ids[x["source_id"]], ids[x["target_id"]])): x["strength"] for x in links} == weights(network)
    if kind == "citations":
        tides = next(item for item in items if item.get("url") == "https://doi.org/10.5555/a")
        assert tides["description"] == "Tides of the &lt;northern&gt; sound (in) winter"


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"network": "friends"}, UsageError, "There is no network 'friends'"),
        ({"network": "coupling", "format": "ris"}, UsageError, "not with ris"),
        ({"network": "citations", "min_weight": 2}, UsageError, "Every citation has the weight 1"),
        ({"scheme": "author"}, UsageError, "--scheme goes with --network keywords"),
        ({"max_nodes": -1}, UsageError, "--max-nodes takes a whole number"),
        ({"network": "keywords", "years": 2022}, BibmillError, "No selected work has keywords"),
        ({"network": "citations", "years": 2020}, BibmillError, "No selected work has a citation"),
        ({"network": "coupling", "min_weight": 9}, BibmillError, "VOSviewer needs three nodes"),
    ],
)
def test_what_cannot_be_written_is_an_error(small, tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        small.export(tmp_path / "map.json", **options)
    assert not list(tmp_path.iterdir())


def test_a_real_web_of_science_file(shared_data, duckdb_db):
    """Each link was compared with metaknowledge 3.4.1, which counts names and references as they are written."""
    bibmill.load(shared_data / "exports" / "wos-plain-2014.txt", duckdb_db)
    with bibmill.connect(duckdb_db) as library:
        found = {kind: weights(library.network(kind)) for kind in ("cocitation", "coupling", "keywords")}
    assert {kind: (len(links), sum(links.values())) for kind, links in found.items()} == {
        "cocitation": (159_630, 159_947),
        "coupling": (123, 253),
        "keywords": (2_255, 2_275),
    }
