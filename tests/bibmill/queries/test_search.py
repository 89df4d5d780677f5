import pytest

import bibmill
from mr.errors import UsageError
from mr.model.publication import Publication
from tests.library import store


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ("BEEHIVE naive", ["conf/sense/MengQ23"]),
        ("apiaries", ["conf/sense/MengQ23"]),  # in the abstract of its duplicate
        ("知识图谱", ["zh:1"]),
        ("构建，深度学习", ["zh:1"]),  # one in the title, one in a keyword
        ("bert 实体", ["zh:1"]),
        ("c++", ["odd:Formula"]),
        ("50%", ["odd:{a, b}"]),
        ('"noisy beehives"', ["conf/sense/MengQ23"]),
        ("“beehives noisy”", []),
        ("Naïve Bayes for Noisy Beehives.", ["conf/sense/MengQ23"]),
        ("'noisy' – (beehives)", ["conf/sense/MengQ23"]),
        ("hives", []),
        ("'; DROP TABLE publications; --", []),
    ],
)
def test_all_words_must_occur(library, words, ids):
    assert library.search(words)["id"].to_pylist() == ids


FOUND = [
    ("mussig", "Müßig"),
    ("MÜSSIG", "Mu\u0308ssig"),
    ("soren alvik", "Søren Ålvik"),
    ("encyclopaedia", "Encyclopædia"),
    ("missstand", "Mißstand"),
    ("mis", "Mißstand"),
    ("lodz", "Łódź"),
    ("isik", "IŞIK"),
    ("nguyen", "Nguyễn"),
    ("σοφια", "ΣΟΦΊΑ"),
    ("елка", "Ёлка"),
    ("bert", "基于ＢＥＲＴ的"),
    ("图谱", "知识图谱构建"),
    ("그래프", "지식그래프"),
    ("データ", "ビッグデータ"),
    ("graph", "Hyper-Graphs"),
    ("real time", "Real-Time"),
    ("o'neil", "O’Neil"),
    ("c++", "On C++."),
    ("c#", "On C#"),
    ("+", "a+b"),
    ("😀", "a😀b"),
    (r"[a-z]\d.*^$&&{:}", r"x [a-z]\d.*^$&&{:}"),
]
NOT_FOUND = [("graph", "photograph"), ("c++", "cc"), ("a.c", "abc"), ("%", "a"), ("データ", "テータ"), ("图谱", "谱图")]
NOT_FOUND += [("query plan", "querying plan")]


def with_and_without_index(db, works):
    with bibmill.connect(store(db, works)) as library:
        yield library
    bibmill.index(db)
    with bibmill.connect(db) as library:
        yield library


def test_case_accents_and_punctuation_do_not_count(db):
    cases = FOUND + NOT_FOUND
    works = [Publication("file", id=str(n), title=text) for n, (_, text) in enumerate(cases)]
    for library in with_and_without_index(db, works):
        for n, (phrase, text) in enumerate(cases):
            assert (str(n) in library.search(f'"{phrase}"')["id"].to_pylist()) == ((phrase, text) in FOUND), phrase


def test_operators_and_brackets(db):
    titles = {"y": "Youth", "a": "Adolescents", "ys": "Youth sleep", "as": "Adolescent sleep", "s": "Sleep or not"}
    works = [Publication("file", id=id, title=title) for id, title in titles.items()]
    works.append(Publication("file", id="k", title="Screen", keywords=[("time", "author"), ("youth", "author")]))
    for library in with_and_without_index(db, works):
        for words, ids in {
            "youth OR adolescent": "a as k y ys",
            "youth OR adolescent sleep": "as k y ys",
            "(youth OR adolescent) AND sleep": "as ys",
            "（youth OR adolescent） NOT sleep": "a k y",
            "NOT (youth OR adolescent) sleep": "s",
            "sleep (youth OR NOT adolescent)": "s ys",
            "sleep NOT (NOT youth)": "ys",
            'sleep "OR" not': "s",
            "adolesc* sleep()": "as",
            "screen time": "k",
            '"screen time" OR "time youth" OR "youth time" OR "time screen"': "",
        }.items():
            assert sorted(library.search(words)["id"].to_pylist()) == ids.split(), words


def test_the_most_relevant_come_first_and_pages_follow_on(db):
    works = [
        Publication("file", id="rare term", title="Hypergraph cuts", year=2000),
        Publication("file", id="short, new", title="Graph flows", year=2020),
        Publication("file", id="short, old a", title="Graph paths", year=2010),
        Publication("file", id="short, old b", title="Graph trees", year=2010),
        Publication("file", id="short, undated", title="Graph walks"),
        Publication("file", id="long", title="A very long title on a graph", year=2024),
        Publication("file", id="only starts so", title="Graphene in sheets", year=2024),
        Publication("file", id="keyword", title="Nets", keywords=[("graph", "author")], year=2025),
        Publication("file", id="abstract", title="Webs", abstract="We draw a graph.", year=2026),
    ]
    for library in with_and_without_index(db, works[::-1]):
        pages = [library.search("graph OR hypergraph", limit=3, page=page) for page in (1, 2, 3, 4)]
        assert [id for page in pages for id in page["id"].to_pylist()] == [work.id for work in works]
        assert {page.schema.metadata[b"hits"] for page in pages} == {b"9"}


@pytest.mark.parametrize("between", [" ", " OR ", "-"])
def test_a_search_of_the_greatest_length_is_answered(library, between):
    hits = library.search(between.join(["co2", *(f"absent{number}" for number in range(499))]))
    assert hits["id"].to_pylist() == (library.search("co2")["id"].to_pylist() if "OR" in between else [])


def test_a_hit_has_its_authors_and_obeys_the_filters(library):
    assert library.search("co2", years=2020).select(["id", "authors"]).to_pylist() == [
        {"id": "conf/sense/QiaoBC20", "authors": ["Lian Qiao 0002", "Halima Benzarouk", "Tomás Conceiçal"]}
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (' "" ', "no word"),
        ("NOT graph", "graph NOT neural"),
        ("cuts OR NOT graph", "graph NOT neural"),
        ("graph OR", "lacks a word at its end"),
        ("graph AND OR cuts", "lacks a word before OR"),
        ("(graph OR cuts", "leaves a bracket open"),
        ("graph) cuts", "not open"),
        ("(" * 2000 + "graph", "nested"),
        pytest.param("graph " * 501, "may have 500", id="long"),
        ("g" * 200, "fewer than 200 letters"),
    ],
)
def test_a_search_that_cannot_be_read_is_wrong_usage(library_file, words, message):
    with bibmill.connect(library_file) as library, pytest.raises(UsageError, match=message):
        library.search(words)
