"""What joins two authorships, and what keeps them apart."""

import pytest

from tests.mr.match.persons.people import Paper, credits, first_authors, grouped

ONE, OTHER = {"orcid": "0000-0002-1825-0097"}, {"orcid": "0000-0001-5109-3700"}
SUBJECTS = ["silt", "crabs", "opera", "taxes", "lasers", "verbs", "glaciers", "kidneys", "compilers", "pottery"]


def at(affiliation):
    return {"affiliation": affiliation}


def test_a_rare_name_needs_no_evidence_and_a_common_one_does():
    assert grouped([Paper(["Ann Vell"], "Silt"), Paper(["Ann Vell"], "Opera")]) == [[0, 1]]
    for name in ("Wei Wang", "Y. Zhang", "John Smith", "王伟"):
        assert grouped([Paper([name], "Silt"), Paper([name], "Opera")]) == [[0], [1]]


@pytest.mark.parametrize("name", ["Ann Vell", "A. Vell", "Maria Lindqvist", "Koichi Furukawa", "Helen Porter"])
def test_one_persons_list_on_ten_subjects_stays_one(name):
    papers = [
        Paper([name, f"Bo {subject.title()}son"], f"Notes on {subject}", f"{subject} weekly", 1990 + 3 * n + turn)
        for n, subject in enumerate(SUBJECTS)
        for turn in range(5)
    ]
    assert first_authors(papers) == [name] * 50


@pytest.mark.parametrize(
    ("name", "others", "persons"),
    [
        ("Edith Keller", [], 1),
        ("Thomas Schmidt", [], 1),
        ("Thomas Schmidt", ["Tina Schmidt"], 11),
        ("Wei Wang", [], 10),
    ],
)
def test_a_list_whose_subjects_share_nothing_is_one_persons_unless_the_name_is_common(name, others, persons):
    papers = [Paper([name, f"Bo {subject.title()}son"], subject) for subject in SUBJECTS for _ in range(5)]
    assert len(grouped(papers + [Paper([other]) for other in others])) == persons


@pytest.mark.parametrize("author", ["Maria Lindqvist", ("Thomas Meyer", at("Lagoon Station, Port Silt"))])
def test_a_thousand_papers_without_coauthors_stay_one(author):
    assert len(grouped([Paper([author], "Search for silt")] * 1000)) == 1


@pytest.mark.parametrize("names", [("García López, Ana", "García, Ana"), ("Zhang, Wei", "Wei, Zhang")])
def test_a_coauthor_is_no_other_spelling_of_oneself(names):
    assert len(set(credits([Paper([*names, "Bo Tarn"])] * 2).values())) == 3


def test_an_orcid_does_not_join_by_a_common_family_name():
    assert grouped([Paper([("Wei Wang", ONE)]), Paper([("Jun Wang", ONE)])]) == [[0], [1]]


def test_namesakes_are_told_apart_and_numbered_by_size():
    lagoon, opera = ["Wei Wang", "Bo Tarn"], ["Wei Wang", "Ida Quillon"]
    papers = [Paper(opera), Paper(lagoon), Paper(lagoon), Paper(opera), Paper(lagoon)]
    assert first_authors(papers) == ["Wei Wang (2)", "Wei Wang", "Wei Wang", "Wei Wang (2)", "Wei Wang"]


@pytest.mark.parametrize(
    "paper",
    [
        Paper([("Wei Wang", at("Lagoon Station, Port Silt"))]),
        Paper(["Wei Wang", ("Y. Li", at("Lagoon Station, Port Silt"))]),
        Paper(["Wei Wang"], institutions=["Lagoon Station", "Port Silt College"]),
        Paper(["Wei Wang"], "Burrowing of fiddler crabs in tidal silt"),
        Paper(["王伟"], "潮汐淤泥中招潮蟹的掘穴行为"),
    ],
)
def test_evidence_other_than_coauthors(paper):
    namesake = Paper([paper.authors[0][0] if isinstance(paper.authors[0], tuple) else paper.authors[0]], "Opera")
    assert grouped([paper, paper, namesake]) == [[0, 1], [2]]


def test_one_journal_does_not_outweigh_two_places():
    places = {"Silt in spring tides": "Lagoon Station, Port Silt", "Opera and its critics": "Conservatory of Ulm"}
    assert grouped([Paper([("Wei Wang", at(place))], title, "Nature") for title, place in places.items()]) == [[0], [1]]


def test_a_common_coauthor_or_one_of_thousands_is_no_evidence():
    assert grouped([Paper(["Wei Wang", "Y. Wang", "J. Li"])] * 2) == [[0], [1]]
    assert grouped([Paper(["Wei Wang", *(f"Bo Tarn{n}" for n in range(3000))])] * 2) == [[0], [1]]


def test_an_initial_does_not_bridge_two_given_names():
    papers = [Paper([name, "Bo Tarn"]) for name in ("Ann Vell", "Adam Vell", "A. Vell")]
    ann, adam, initial = first_authors(papers)
    assert (ann, adam) == ("Ann Vell", "Adam Vell")
    assert initial in (ann, adam)
    papers = [Paper(["Ann Vell", "Bo Tarn"]), Paper(["Adam Vell"]), Paper(["A. Vell", "Bo Tarn"]), Paper(["A. Vell"])]
    assert first_authors(papers) == ["Ann Vell", "Adam Vell", "Ann Vell", "A. Vell"]


@pytest.mark.parametrize(
    "names", [("Wei Wang", "W. Wang"), ("Ann Vell", "Ann Tarn"), ("Wei Wang", "王伟"), ("Bill Vell", "William Vell")]
)
def test_an_orcid_joins(names):
    found = set(credits([Paper([(name, ONE)]) for name in names]).values())
    assert [person_id for _, person_id in found] == ["orcid:0000-0002-1825-0097"]


def test_two_orcids_are_two_people():
    papers = [
        Paper([("Ann Vell", ONE), "Bo Tarn"]),
        Paper([("Ann Vell", OTHER), "Bo Tarn"]),
        Paper(["Ann Vell", "Bo Tarn"]),
    ]
    one, other, _ = first_authors(papers)
    assert {one, other} == {"Ann Vell", "Ann Vell (2)"}


def test_an_orcid_on_the_wrong_author_joins_nobody():
    right = Paper([("Ann Vell", ONE)])
    for wrong in (
        [("Bo Tarn", ONE), "Ann Vell"],
        [("Bo Vell", ONE), "Ann Vell"],
        [("Al Tarn", ONE), ("Ann Vell", ONE)],
    ):
        found = credits([right, right, Paper(wrong)])
        assert found[0, 1] == found[2, 2] == ("Ann Vell", "orcid:0000-0002-1825-0097")
        assert found[2, 1][0] == wrong[0][0]


def test_a_sources_author_ids_stay_and_an_orcid_joins_them():
    def paper(name, id, **more):
        return Paper([(name, {"author_id": id, **more}), "Bo Tarn"])

    papers = [paper("Ann Vell", "scopus:1"), paper("Ann Vell", "scopus:2"), paper("Zoe Quill", "scopus:1")]
    assert grouped(papers) == [[0, 2], [1]]
    assert credits(papers)[1, 1][1] == "scopus:2"
    assert grouped([paper("Ann Vell", "scopus:1", **ONE), paper("Ann Vell", "scopus:2", **ONE)]) == [[0, 1]]
    assert grouped([paper("Ann Vell", "scopus:1"), paper("Ann Vell", "openalex:A2")]) == [[0, 1]]


def test_two_places_in_one_list_are_two_people():
    found = credits([Paper(["Ann Vell", "A. Vell", "Bo Tarn"])] * 3)
    assert [author for author, _ in found.values()] == ["Ann Vell", "A. Vell", "Bo Tarn"] * 3
    assert len(set(credits([Paper(["Ann Vell", "Ann Vell"])]).values())) == 2
    assert len(set(credits([Paper([("Ann Vell", ONE)] * 2)]).values())) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (["Wei Wang", "Yan Wang", "Yu Wang"], ["W. Wang", "Y. Wang", "Y. Wang"]),
        (["Wei Wang", "Jun Li"], ["王伟", "李军"]),
        (["Wei Wang", "Jun Li"], ["Wang, Wei", "Jun, Li"]),
        (["Ana García López", "John Smith"], ["A. García", "Jon Smyth"]),
        (["Mohammed Khan"], ["Mohammad Khan"]),
    ],
)
def test_the_records_of_a_work_have_the_same_people(one, other):
    found = credits([Paper(one, work="w"), Paper(other, work="w")])
    places = range(1, len(one) + 1)
    assert [found[0, place] for place in places] == [found[1, place] for place in places]
    assert len(set(found.values())) == len(one)


def test_a_work_whose_records_order_the_authors_differently():
    names = ["Wei Wang", "Li Wang", "Wang Wei", "Yan Li", "Yu Li"]
    found = credits([Paper(names, work="w"), Paper(names[::-1], work="w"), Paper(names[1:], work="w")])
    assert [author for author, _ in found.values()] == [*names, *names[::-1], *names[1:]]


DBLP = [
    ("Ann Vell", "Ann M. Vell", "homepages/1", None),
    ("Wei Wang", "Wei Wang", "homepages/2", "disambiguation"),
    ("Wei Wang 0001", "Wei Wang 0001", "homepages/3", None),
    ("Jun Li", "Jun Li", "homepages/4", None),
]


def test_dblps_persons_by_a_rare_name_a_number_or_a_shared_work():
    papers = [
        Paper(["Ann Vell", "Jun Li"]),
        Paper(["Wei Wang 0001"]),
        Paper(["W. Wang"], work="w"),
        Paper(["Wei Wang 0001"], work="w", source="dblp"),
    ]
    found = credits(papers, DBLP)
    assert found.pop((0, 2))[0] == "Jun Li (2)"
    assert list(found.values()) == [("Ann M. Vell", "homepages/1"), *[("Wei Wang 0001", "homepages/3")] * 2]


def test_a_disambiguation_name_hides_nobody():
    papers = [Paper(["Wei Wang"], work="w"), Paper(["Wei Wang"], work="w", source="dblp"), Paper(["Wei Wang"])]
    assert sorted(first_authors(papers, dblp=DBLP)) == ["Wei Wang (2)", "Wei Wang (3)"]


def test_a_join_takes_whole_persons_whatever_speaks_against_it():
    papers = [Paper([author]) for author in [("Ann Vell", ONE), ("Anne Vell", OTHER), "Zoe Quill"] for _ in range(2)]
    assert grouped(papers, decided=[(True, 0, 1, 2, 1)]) == [[0, 1, 2, 3], [4, 5]]
    assert grouped(papers, decided=[(True, 0, 1, 4, 1)]) == [[0, 1, 4, 5], [2, 3]]


@pytest.mark.parametrize("author", ["Ann Vell", ("Ann Vell", ONE), ("Ann Vell", {"author_id": "scopus:1"})])
def test_a_split_takes_one_work_away(author):
    papers = [Paper([author, "Bo Tarn"], work=work) for work in (None, None, "w", "w", None)]
    before = credits(papers)
    after = credits(papers, decided=[(False, 0, 1, 2, 1)])
    assert [after[number, 1][0] for number in range(5)] == [
        "Ann Vell",
        "Ann Vell",
        "Ann Vell (2)",
        "Ann Vell (2)",
        "Ann Vell",
    ]
    assert after[2, 2] == before[2, 2]
    assert isinstance(author, str) or after[0, 1] == before[0, 1]


def test_the_later_decision_wins():
    papers = [Paper([name]) for name in ("Ann Vell", "Ann Vell", "Zoe Quill", "Zoe Quill")]
    join, split = (True, 0, 1, 2, 1), (False, 3, 1, 2, 1)
    assert grouped(papers, decided=[join, split]) == [[0, 1, 3], [2]]
    assert grouped(papers, decided=[split, join]) == [[0, 1, 2], [3]]
    assert grouped(papers, decided=[split, (True, 2, 1, 3, 1)]) == [[0, 1], [2, 3]]


def test_decisions_and_dblps_persons():
    papers = [Paper(["Ann Vell"]), Paper(["Ann Vell"]), Paper(["Zoe Quill"]), Paper(["Jun Li"], source="dblp")]
    decided = [(False, 0, 1, 1, 1), (True, 2, 1, 3, 1)]
    assert first_authors(papers, dblp=DBLP, decided=decided) == ["Ann M. Vell", "Ann Vell", "Jun Li"]
