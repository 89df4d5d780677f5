"""Which spellings can be one person, and the label that they get."""

import pyarrow as pa
import pytest

from mr.match import persons
from mr.match.persons.frequency import table_text
from mr.match.persons.text import hashes
from tests.mr.match.persons.people import Paper, first_authors, grouped

TEAM = ["Tarnovix, Bo", "Quillon, Ida"]


@pytest.mark.parametrize(
    ("label", "spellings"),
    [
        ("Ann M. Vell", ["Vell, Ann M.", "Vell, A.M.", "VELL, AM", "Vell, A. M.", "Vell, A", "ANN VELL", "ann vell"]),
        ("Ann Marie Vell", ["Vell, Ann Marie", "Vell, Ann-M.", "Vell, A.-M.", "Vell AM", "Ann M Vell"]),
        ("Jürgen Müller", ["Müller, Jürgen", "Mueller, Juergen", "Muller, Jurgen", "MÜLLER, J."]),
        ("Jürgen Müller", ["Müller, Jürgen", "Mu\u0308ller, J."]),
        ("Søren Łoś", ["Łoś, Søren", "Los, Soren", "Los, Soeren"]),
        ("Åsa Åkesson", ["Åkesson, Åsa", "Aakesson, Aasa", "Akesson, A."]),
        ("Miloš Đorđević", ["Đorđević, Miloš", "Djordjevic, Milos", "Dordevic, M."]),
        ("Νίκος Παπαδάκης", ["Παπαδάκης, Νίκος", "ΠΑΠΑΔΑΚΗΣ, ΝΙΚΟΣ"]),
        ("Uta Weiß", ["Weiß, Uta", "Weiss, Uta", "WEISS, U"]),
        ("Ömer Yılmaz", ["Yılmaz, Ömer", "Yilmaz, Omer", "YILMAZ, O."]),
        (
            "Jan van der Berg",
            [
                "van der Berg, Jan",
                "Berg, J. van der",
                "Van Der Berg, J.",
                "Berg, Jan",
                "Jan van der Berg",
                "Vanderberg, Jan",
            ],
        ),
        ("Luca De Luca", ["De Luca, Luca", "DeLuca, L.", "de Luca, L."]),
        ("Seán O'Brien", ["O'Brien, Seán", "O’Brien, S.", "OBRIEN, S", "O Brien, S."]),
        ("Ana García López", ["García López, Ana", "Garcia-Lopez, A.", "Ana García López", "Garcia Lopez, A"]),
        ("Ana García López", ["García López, Ana", "García, Ana", "García, A."]),
        ("Ana García López", ["García López, Ana", "García, A."]),
        ("Ana Silva Santos", ["Silva Santos, Ana", "Santos, Ana S.", "Santos, A."]),
        (
            "Jean-Pierre Roux",
            ["Roux, Jean-Pierre", "Roux, Jean-Pierre", "Roux, Jean Pierre", "Roux, J.-P.", "Roux, JP"],
        ),
        (
            "Xiaoming Wang",
            ["Wang, Xiaoming", "Wang, Xiao-Ming", "Wang, Xiao Ming", "WANG, XM", "Wang Xiaoming", "Xiaoming Wang"],
        ),
        ("Xiaoming Wang", ["Wang, Xiaoming", "WANG Xiaoming", "Xiaoming WANG", "Wang, X.-M.", "Xiaoming Wang"]),
        ("Ji-Hoon Kim", ["Kim, Ji-Hoon", "Kim, Jihoon", "Kim, J. H.", "Kim, Ji-Hoon"]),
        ("Yu Wang", ["Wang, Yu", "WANG, YU", "Wang, Yu"]),
        ("Wei Lü", ["Lü, Wei", "Lu, Wei", "Lv, Wei", "Lyu, Wei"]),
        ("Wei Zhang", ["Zhang, Wei", "Zhang, Wei", "Zhang Wei"]),
        ("王小明", ["王小明", "王, 小明", "王 小明", "王小明"]),
        ("Иван Петров", ["Петров, Иван", "ПЕТРОВ, И."]),
        ("Christopher Vell", ["Vell, Christopher", "Vell, Chris", "Vell, Chr."]),
        ("Mohammad Vell", ["Vell, Mohammad", "Vell, Mohamed", "Vell, Mohammed", "Vell, Mohammad"]),
        ("Michael Vell", ["Vell, Michael", "Vell, Mike"]),
        ("Martin L. King Jr.", ["King, Martin L., Jr.", "King, M. L."]),
        ("Joel J. P. C. Rodrigues", ["Rodrigues, Joel J. P. C.", "Rodrigues, JJPC"]),
        ("Ravi Ramesh", ["Ramesh, Ravi", "Ramesh R"]),
    ],
)
def test_spellings_of_one_person(label, spellings):
    assert first_authors([Paper([name, *TEAM]) for name in spellings]) == [label] * len(spellings)


@pytest.mark.parametrize(
    "names",
    [
        ("Vell, Ann", "Vell, Adam"),
        ("Vell, Ann M.", "Vell, A. K."),
        ("Vell, Ann Marie", "Vell, Ann Margaret"),
        ("Vell, Daniel", "Vell, Daniela"),
        ("Vell, Gabriel", "Vell, Gabriela"),
        ("Sato, Takashi", "Sato, Takeshi"),
        ("Vell, Chris", "Vell, Carl"),
        ("García López, Ana", "Martín López, Ana"),
        ("Wang, Xiaoming", "Wang, Xiaoli"),
        ("Wang, Xiao Ming", "Wang, Xiao"),
        ("Wang, Xiaoming", "Wang, X. L."),
        ("Wang, Wei", "Wang, W. J."),
        ("Xue, Li", "Xu, Li"),
        ("King, Martin, Jr.", "King, Martin, Sr."),
        ("王小明", "王小名"),
        ("Wei Wang 0001", "Wei Wang 0002"),
        ("Author 17", "Author 18"),
        ("Lagoon Study Group", "Lake Study Group"),
        ("Plato", "Pliny"),
        ("?", "—"),
    ],
)
def test_spellings_of_two_persons(names):
    assert grouped([Paper([name, *TEAM], "Silt in spring") for name in names]) == [[0], [1]]


def test_an_organisation_is_one_without_evidence():
    names = ["World Health Organization", "WORLD HEALTH ORGANIZATION", "The World Health Organization"]
    stated = [(name, {"family": name}) for name in ("Open Smith", "Open Smith")]
    papers = [Paper([name], year=1950 + 15 * number) for number, name in enumerate([*names * 20, *stated])]
    assert grouped(papers) == [list(range(60)), [60, 61]]


def test_name_links_ignore_what_labels_can_differ_in():
    names = pa.array(["Jürgen Müller", "JUERGEN  MUELLER", "Jurgen Muller 0002", "Jürgen Müller (3)", "J. Müller"])
    *same, other = persons.name_links(names)
    assert set(same) == {same[0]} != {other}


def test_hashes_stay_as_they_are_stored():
    assert hashes(pa.array(["skipped", None, "", "vell", "a longer text, é"])[1:]).tolist() == [
        0,
        0,
        8183365176538908223,
        -8116318609250784085,
    ]


def test_the_table_of_family_names_weighs_asian_names_up(tmp_path):
    rows = [
        "name,count,pctapi",
        "MUELLER,60000,(S)",
        "MULLER,40000,1",
        "XU,20000,98",
        "VELL,100,0",
        "ALL OTHER,9999999,8",
    ]
    (tmp_path / "census.csv").write_text("\n".join(rows))
    assert table_text(tmp_path / "census.csv").splitlines()[1:] == ["61 1 xu", "50 0 muller"]
