"""The names here are of historical people or invented."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mr.clean.names import person_name, read_initials_last, split_names
from mr.sources.exports import names as fields


@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("Lovelace, Ada", "Ada Lovelace"),
        ("  Lovelace ,\u00a0Ada\n", "Ada Lovelace"),
        ("Lovelace,A.", "A. Lovelace"),
        ("Lovelace，Ada", "Ada Lovelace"),
        ("Ada Lovelace", "Ada Lovelace"),
        ("Lovelace, Ada;", "Ada Lovelace"),
        ("van der Waals, Johannes Diderik", "Johannes Diderik van der Waals"),
        ("Beethoven, Ludwig van", "Ludwig van Beethoven"),
        ("Alembert, Jean d'", "Jean d'Alembert"),
        ("King, Martin Luther, Jr.", "Martin Luther King Jr."),
        ("King, Jr., Martin Luther", "Martin Luther King Jr."),
        ("King Jr., Martin Luther", "Martin Luther King Jr."),
        ("King, Martin Luther Jr.", "Martin Luther King Jr."),
        ("Martin Luther King, Jr.", "Martin Luther King Jr."),
        ("Ford, Henry, III", "Henry Ford III"),
        ("Darwin, Charles, 1809-1882", "Charles Darwin"),
        ("Ada Lovelace, PhD", "Ada Lovelace"),
        ("Ada Lovelace, MD, MPH", "Ada Lovelace"),
        ("Lovelace, MD", "MD Lovelace"),
        ("van Dyke, MD", "MD van Dyke"),
        ("Ivanov, II", "II Ivanov"),
        ("Чехов, Антон", "Антон Чехов"),
        ("王小明", "王小明"),
        ("王, 小明", "王小明"),
        ("欧阳, 修", "欧阳修"),
        ("山田 太郎", "山田 太郎"),
        ("Center, David", "David Center"),
        ("Plato", "Plato"),
        ("University of California, Berkeley", "University of California, Berkeley"),
        ("Acme, Inc.", "Acme, Inc."),
        ("Committee on Science, Engineering, and Policy", "Committee on Science, Engineering, and Policy"),
        ("", ""),
    ],
)
def test_a_name_has_one_spelling(written, spelled):
    assert person_name(written) == spelled


@pytest.mark.parametrize(
    "written",
    [
        "Ada Lovelace, Charles Babbage, Mary Somerville",
        "Ada Lovelace, Charles Babbage and Mary Somerville",
        "Ada Lovelace, Charles Babbage, and Mary Somerville",
        "Ada Lovelace, Charles Babbage & Mary Somerville, et al.",
        "Lovelace, Ada; Babbage, Charles; Somerville, Mary;",
        "Lovelace, Ada; Babbage, Charles; and Somerville, Mary",
        "Lovelace, Ada and Babbage, Charles and Somerville, Mary and others",
        "Lovelace, Ada, Babbage, Charles, Somerville, Mary",
        "Lovelace, Ada, Charles Babbage, and Mary Somerville",
        "Ada Lovelace | Charles Babbage | Mary Somerville",
        "Ada Lovelace, PhD, Charles Babbage, MD, Mary Somerville",
        "Ada Lovelace，Charles Babbage，Mary Somerville",
    ],
)
def test_a_list_in_any_style(written):
    assert split_names(written) == ["Ada Lovelace", "Charles Babbage", "Mary Somerville"]


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Lovelace, Ada", ["Ada Lovelace"]),
        ("Ada Lovelace, Charles Babbage", ["Ada Lovelace", "Charles Babbage"]),
        ("Ramón y Cajal, S., van der Waals, J. D.", ["S. Ramón y Cajal", "J. D. van der Waals"]),
        ("Darwin CR, Wallace AR", ["Darwin CR", "Wallace AR"]),
        ("Martin Luther King, Jr., Rosa Parks", ["Martin Luther King Jr.", "Rosa Parks"]),
        ("Food and Drug Administration", ["Food and Drug Administration"]),
        ("National Institute of Standards and Technology", ["National Institute of Standards and Technology"]),
        ("Ada Lovelace and the Engine Study Group", ["Ada Lovelace", "the Engine Study Group"]),
        ("The Engine Consortium and Lovelace, Ada", ["The Engine Consortium", "Ada Lovelace"]),
        ("Lovelace, Ada; Acme, Inc.", ["Ada Lovelace", "Acme, Inc."]),
        ("张三,李四", ["张三", "李四"]),
        ("张三，李四、王五 等", ["张三", "李四", "王五"]),
        ("张三;李四;", ["张三", "李四"]),
        ("张三丰 李四 王小五", ["张三丰", "李四", "王小五"]),
        ("张三 李四", ["张三", "李四"]),
        ("王 伟", ["王 伟"]),
        ("张三, Ada Lovelace", ["张三", "Ada Lovelace"]),
        (" ; ", []),
    ],
)
def test_where_a_list_parts(written, names):
    assert split_names(written) == names


@pytest.mark.parametrize(
    ("field", "several"),
    [
        ("Ann Vell, Bo Tarn", True),
        ("José Serpal, Olga van Sedge", True),
        ("Wei Wang, Li Zhang", True),
        ("García Márquez, Gabriel José", False),
        ("Almada Serpal, Nuno Tiago", False),
        ("Manuel Serpal, Ana María", False),
        ("Paul Tarn, Nuno T.", False),
        ("Ann Vell, PhD", False),
    ],
)
def test_one_comma_parts_two_names_if_a_given_name_comes_first(field, several):
    assert len(fields.names_in_fields([field])) == 1 + several
    assert len(fields.names_in_fields([field, "Orm, Cy"])) == 2


@pytest.mark.parametrize(
    "note",
    [", editor", ", 1950- author.", ", author, illustrator", " (ed.)", "*", " †", " (57000000001)", " <a@example.org>"],
)
def test_a_note_after_a_name_is_no_part_of_it_and_no_person(note):
    assert fields.names_in_fields([f"Vell, Ann{note}"]) == [("Ann Vell", "Vell", "Ann")]


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(st.sampled_from([*"王明 ,;，.&", "Ada", " and ", "Jr.", "van", "MD", "1950-", "Group", "d'"])).map("".join)
)
def test_any_text_gives_tidy_names(text):
    assert all(name and name == " ".join(name.split()) for name in split_names(text))
    assert isinstance(person_name(text), str)


PIECES = [
    *"王 ,;，|.&-[]1²\n\u0301İ",
    "Ann ",
    "Vell",
    "JA",
    " and ",
    "Jr.",
    "van",
    "MD",
    "Group",
    "et al.",
    "&amp;",
    "St.",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), max_size=3))
def test_any_fields_give_names_that_are_not_empty(texts):
    for read in (fields.names_in_fields, fields.names_in_lists, fields.names_run_together):
        assert all(name.text.strip() for name in read(texts))
    assert all(read_initials_last(text).text for text in texts if "Vell" in text and "," not in text)
