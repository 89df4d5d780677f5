"""RIS, BibTeX and names as programs and people really write them. All people and papers are invented."""

import pytest

from mr.errors import BibmillError
from mr.sources.exports import blocks


def ris(*lines):
    return "\n".join(["TY  - JOUR", *lines, "ER  - ", "", ""])


@pytest.mark.parametrize(
    "text",
    [
        "1.\nTY  - JOUR\nTI  - Silt\nER  -\nNL  - One\n\nLink to the Ovid Full Text: https://a.example\n\n"
        "2.\nTY  - JOUR\nTI  - Tides\nER  -\nNL  - Two\n\nLink to the Ovid Full Text: https://b.example\n",
        "TY  - JOUR\nTI  - Silt\nER  -\nNL  - One\nTY  - JOUR\nTI  - Tides\nER  -\nNL  - Two",
        "NL  - One\nTI  - Silt\nTY  - JOUR\nER  - \n\nNL  - Two\nTI  - Tides\nTY  - JOUR\nER  - \n",
        "NL  - One\nTI  - Silt\nTY  - JOUR\nER  - \nNL  - Two\nTI  - Tides\nTY  - JOUR\nER  - \n",
        "NL  - One\nTY  - JOUR\nTI  - Silt\nER  - \n\nNL  - Two\nTY  - JOUR\nTI  - Tides\nER  - \n",
        "TY  - JOUR\nTI  - Silt\nNL  - One\nER  - \nER  - \n\nNL  - Two\nTI  - Tides\nER  - \n",
        "TY - JOUR\nTI - Silt\nNL - One\nER -\n\nTY - JOUR\nTI - Tides\nNL - Two\nER",
    ],
)
def test_fields_outside_ty_and_er_go_to_their_own_record(mapped, text):
    rows = mapped(text)
    assert rows("publications", "title") == ["Silt", "Tides"]
    assert [[v for n, v in rows("extras", "name value", id) if n == "NL"] for id in rows("records", "id")] == [
        ["One"],
        ["Two"],
    ]


@pytest.mark.parametrize("line", ["ER", "ER - positive cells", "T2 - weighted", "CI - 1.2", "TY - ONE", "In - vitro"])
def test_a_wrapped_line_that_starts_like_a_tag(mapped, line):
    rows = mapped(ris("TI  - Silt", "AB  - Before", line, "after.", "PY  - 2019"))
    assert rows("publications", "abstract year venue") == [(f"Before {line} after.", 2019, None)]


def test_a_last_record_without_ty_and_er_is_not_taken_for_trailing_fields(mapped):
    with pytest.raises(BibmillError, match="line 5: it has no ER line"):
        mapped(ris("TI  - Silt") + "TI  - Tides\nAU  - Tarn, Bo")


@pytest.mark.parametrize("first", [ris("TI  - Silt"), "%0 Book\n%T Silt\n\n"])
def test_records_of_another_format_in_the_same_file(mapped, first):
    assert mapped(first + "@book{a,\n title = {Tides}}\n")("publications", "title") == ["Silt", "Tides"]


@pytest.mark.parametrize(
    ("written", "names"),
    [
        (["Vell, Ann Marie,", "Tarn, Bo,"], ["Ann Marie Vell", "Bo Tarn"]),
        (
            ["de la Vell AB", "Tarn-Orm G", "Zhao XY", "Quill AE", "Reed WF Jr", "Orm MA"],
            ["AB de la Vell", "G Tarn-Orm", "XY Zhao", "AE Quill", "WF Reed Jr", "MA Orm"],
        ),
        (["Marsh JA"], ["JA Marsh"]),
        (["Vell J.-P.", "Öztarn Ç"], ["J.-P. Vell", "Ç Öztarn"]),
        (["Wei LI", "Jun MA", "Anne ROY", "Bo Tarn II"], ["Wei LI", "Jun MA", "Anne ROY", "Bo Tarn II"]),
        (["Ann R. Vell, Bo S. Tarn"], ["Ann R. Vell", "Bo S. Tarn"]),
        (["Vell AR, Tarn B"], ["AR Vell", "B Tarn"]),
        (["Ann Vell and Bo Tarn"], ["Ann Vell", "Bo Tarn"]),
        (["Vell, A., Tarn, B."], ["A. Vell", "B. Tarn"]),
        (["Almada Serpal, Mario Luis", "St. Orm, Cy R."], ["Mario Luis Almada Serpal", "Cy R. St. Orm"]),
        (["Vell, A. et al.", "[Anonymous],", "Anonymous", "et al.,", "[No author name available]"], ["A. Vell"]),
    ],
)
def test_names_in_ris(mapped, written, names):
    assert mapped(ris("TI  - Silt", *(f"AU  - {name}" for name in written)))("authorships", "name") == names


def test_the_parts_of_names_are_kept_only_where_they_are_stated(mapped):
    written = ["Almada Serpal, Mario", "Reed, W.F., Jr.", "Marsh JB", "Bo Tarn", "Mudlark Developers,", "Mud,, Sand,"]
    assert mapped(ris(*(f"AU  - {name}" for name in written)))("authorships", "name family given") == [
        ("Mario Almada Serpal", "Almada Serpal", "Mario"),
        ("W.F. Reed Jr.", "Reed", "W.F."),
        ("JB Marsh", "Marsh", "JB"),
        ("Bo Tarn", None, None),
        ("Mudlark Developers", "Mudlark Developers", None),
        ("Mud, Sand", "Mud, Sand", None),
    ]


@pytest.mark.parametrize(
    ("written", "names"),
    [
        (
            "family=Vell, given=Ann, prefix=van der, useprefix=true and given={Bo S.}, family=Tarn, suffix=Jr.",
            [("Ann van der Vell", "van der Vell"), ("Bo S. Tarn Jr.", "Tarn")],
        ),
        ("{Tarn, B and Orm, CD}", [("B Tarn", "Tarn"), ("CD Orm", "Orm")]),
        ("{Tarn, B}", [("B Tarn", "Tarn")]),
        ("Vell, Ann, and Tarn, Bo,", [("Ann Vell", "Vell"), ("Bo Tarn", "Tarn")]),
        ("A. Vell, B. Tarn, and C. Orm", [("A. Vell", None), ("B. Tarn", None), ("C. Orm", None)]),
        ("{Barrow and Sons, Inc.} and {Tides; Sand}", [("Barrow and Sons, Inc.",) * 2, ("Tides; Sand",) * 2]),
        (r"{Mudlark Developers} and {\"O}rm, Cy", [("Mudlark Developers",) * 2, ("Cy Örm", "Örm")]),
        ("Mario {Almada Serpal}", [("Mario Almada Serpal", "Almada Serpal")]),
        ("{[Anonymous]} and {{[}Anonymous]} and {et al.} and others", []),
    ],
)
def test_names_in_bibtex(mapped, written, names):
    assert mapped(f"@book{{a, title = {{Silt}}, author = {{{written}}}}}")("authorships", "name family") == names


def test_braces_keep_a_keyword_whole(mapped):
    rows = mapped("@book{a, title = {Silt}, keywords = {silt, {Mud, Wet}, {DNA}}}")
    assert rows("keywords", "keyword") == ["silt", "Mud, Wet", "DNA"]


def test_sets_and_shared_data_are_no_publications(mapped):
    rows = mapped(
        "@xdata{press, publisher = {Reed Press}, xdata = {year}}\n@xdata{year, date = {2019}}\n"
        "@book{a, title = {Silt}, xdata = {press}}\n@set{both, entryset = {a}}\n"
        "@Comment{\n@article{old,\n title = {Withdrawn}}\n}\n@book{b, title = {Tides}}"
    )
    assert rows("publications", "title venue year") == [("Silt", "Reed Press", 2019), ("Tides", None, None)]


def test_an_entrys_own_date_is_preferred_to_its_parents_year(mapped):
    rows = mapped(
        "@inproceedings{a, title={Silt}, date={2005-09}, crossref={p}}\n@proceedings{p, title={M}, year=2001}"
    )
    assert rows("publications", "year") == [2005, 2001]


@pytest.mark.parametrize(("label", "encoding"), [("windows-1252",) * 2, ("ISO8859_1", "latin-1"), ("UTF-16",) * 2])
def test_a_declared_encoding(mapped, label, encoding):
    rows = mapped(f"% Encoding: {label}\n\n@Article{{a, author = {{Vëll, Änn}}}}".encode(encoding))
    assert rows("authorships", "name") == ["Änn Vëll"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (
            "<jats:title>Abstract</jats:title><jats:p>Silt <jats:italic>in vitro</jats:italic>.</jats:p>",
            "Silt in vitro.",
        ),
        ("<p>One.</p><p>Two &lt;sub&gt;2&lt;/sub&gt;<br/>Three</p>", "One. Two 2 Three"),
        ('<h4>Aim</h4>See <ext-link ext-link-type="uri">this</ext-link>', "Aim See this"),
        ("x<y and y>z, with <a> dislocations", "x<y and y>z, with <a> dislocations"),
    ],
)
def test_markup(mapped, written, read):
    rows = mapped(ris(f"TI  - {written}", f"AB  - {written}", "KW  - CO<inf>2</inf> &amp; mud"))
    assert (rows("publications", "title abstract"), rows("keywords", "keyword")) == ([(read, read)], ["CO2 & mud"])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "record",
    [
        ris("TI  - Silt {}", "AB  - One.\n\nER\nTwo.", "PY  - 2019"),
        "{}.\nTY  - JOUR\nTI  - Silt {}\nER  -\nNL  - {}\n\nLink to the Ovid Full Text: x\n\n",
        "DB  - {}\nTI  - Silt {}\nTY  - JOUR\nER  - \n\n",
        "PT J\nAU Vell, A\nTI Silt {}\nER\n\n",
        "%0 Book\n%T Silt {}\n%X One.\n\n%U http://a.example\n",
        "%T Silt {}\n%0 Book\n\n",
        "PMID- 1{}\nTI  - Silt\nCIN - Tides.\n      PMID: 5\n\n",
        "SrcDatabase-来源库: 期刊\nTitle-题名: 潮汐 {}\n",
        "@book{a,\n title = {Silt {}}}\n",
        'Title,Year\n"Silt\n{}",2019\n',
    ],
)
def test_blocks_give_the_records_of_the_whole(mapped, monkeypatch, record, end):
    text = "".join(record.replace("{}", str(number)) for number in range(20)).replace("\n", end)
    whole = mapped(text)("records", "id")
    monkeypatch.setattr(blocks, "BLOCK", 61)
    assert (len(set(whole)), mapped(text)("records", "id")) == (20, whole)
