import pytest

import bibmill
from bibmill.queries.reader import Reader
from bibmill.queries.selection import Selection
from bibmill.report.facts import gather
from mr.errors import BibmillError, UsageError
from mr.model.publication import Affiliation, Author, Citation, Publication
from tests.library import run, store

ANN, BOB = Author("Annika Vellthorpe", orcid="0000-0002-1825-0097"), Author("Bob Quillfeather")
SAME = {"title": "Tides of the northern sound in winter", "year": 2020, "doi": "10.5555/a", "authors": [ANN, BOB]}
WORKS = [
    Publication(
        "pubmed",
        id="pmid:1",
        **SAME,
        venue="Journal of Marine Studies",
        keywords=[("Sea Ice", "mesh")],
        affiliations=[Affiliation(1, "University of Nordhavn", "DK", "01"), Affiliation(2, "Tide Lab", "DK")],
    ),
    Publication("file", id="a2", **SAME, venue="J. Mar. Stud.", cited_by=10, keywords=[("sea-ice", "author")]),
    Publication(
        "file",
        id="b",
        title="Floes",
        venue="J MAR STUD",
        authors=[ANN],
        cited_by=2,
        keywords=[("Sea Ice", "author"), ("Floes", "author")],
        affiliations=[Affiliation(1, "Univ Nordhavn", "DK", "01"), Affiliation(1, "Ice Centre", "NO")],
        citations=[Citation(doi="10.5555/a"), Citation("pmid:1"), Citation("pmid:7"), Citation(doi="10.5555/book")],
    ),
    Publication(
        "file",
        id="c",
        title="Drift",
        venue="Polar Letters",
        authors=[ANN],
        cited_by=1,
        doi="10.5555/book",
        affiliations=[Affiliation(1, "University of Nordhavn", "DK")],
        extras=[("issn", "1234-5679"), ("pmid", "7")],
        citations=[Citation("a2"), Citation("c"), Citation("absent")],
    ),
    Publication(
        "file",
        id="d",
        title="Pressure ridges",
        venue="Polar Lett",
        doi="10.5555/book",
        authors=[BOB],
        extras=[("issn", "12345679")],
    ),
    Publication("file", id="e", title="Leads", venue="Glacier Workshop", extras=[("issn", "1234-5679")]),
]


def rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def test_each_subject_by_each_measure(db):
    with bibmill.connect(store(db, WORKS)) as library:
        top = library.top
        assert sorted(rows(library.sql("SELECT * FROM work_citations"))) == [
            ("b", "c"),
            ("b", "pmid:1"),
            ("c", "pmid:1"),
        ]
        assert rows(top(of="papers").select(["id", "source_citations"])) == [("pmid:1", 10), ("b", 2), ("c", 1)]
        assert rows(top(of="papers", citations="local").select(["id", "local_citations"])) == [("pmid:1", 2), ("c", 1)]
        assert top(by="h-index").column_names == ["author", "papers", "source_citations", "source_h_index"]
        assert rows(top(by="h-index")) == [(ANN.name, 3, 13, 2), (BOB.name, 2, 10, 1)]
        assert rows(top(by="citations", citations="local", limit=1)) == [(ANN.name, 3, 3, 1)]
        assert rows(top(of="venues")) == [("J MAR STUD", 2), ("Polar Lett", 2), ("Glacier Workshop", 1)]
        assert gather(Selection(Reader(library.database))).venues == rows(top(of="venues"))
        assert rows(top(of="keywords", by="citations")) == [("Sea Ice", 2, 12, 2), ("Floes", 1, 2, 1)]
        assert rows(top(of="institutions")) == [("University of Nordhavn", 3), ("Ice Centre", 1), ("Tide Lab", 1)]
        assert rows(top(of="countries")) == [("DK", 3), ("NO", 1)]
        assert rows(top(of="countries", source="pubmed")) == [("DK", 1)]
        assert rows(top(of="keywords", venue="glacier workshop")) == []
        with pytest.raises(BibmillError, match="No source gave .* No stored work cites"):
            top(of="papers", venue="glacier workshop")


def test_local_citations_count_where_no_source_has_counted(duckdb_db):
    works = [Publication("file", id="a", citations=[Citation("b")]), Publication("file", id="b", title="Cited")]
    done = run("top", "--of", "papers", "--format", "csv", "--db", store(duckdb_db, works))
    assert done.stdout == "id,year,title,venue,local_citations\nb,,Cited,,1\n"


@pytest.mark.parametrize("options", ["--of countries", "--by h-index", "--citations local"])
def test_the_command_ranks_what_needs_a_scratch_database(duckdb_db, options):
    done = run("top", *options.split(), "--limit=1", "--format=csv", "--db", store(duckdb_db, WORKS))
    assert done.stdout.splitlines()[1].startswith("DK,3" if "countries" in options else f"{ANN.name},3,")


def test_an_author_has_citations_and_keywords(duckdb_db):
    printed = run("author", ANN.orcid, "--db", store(duckdb_db, WORKS)).stdout
    lines = {" ".join(line.split()) for line in printed.splitlines()}
    assert {"Citations as the sources count them: 13, h-index 2", "Sea Ice 2", "Polar Letters 1", "Floes 1"} <= lines


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"of": "cats"}, "authors, papers, venues"),
        ({"of": "venues", "by": "first"}, "whole, citations, h-index"),
        ({"by": "whole", "citations": "local"}, "goes with"),
        ({"citations": "mine"}, "source, local"),
    ],
)
def test_a_ranking_that_does_not_exist_is_wrong_usage(library_file, options, message):
    with bibmill.connect(library_file) as library, pytest.raises(UsageError, match=message):
        library.top(**options)
