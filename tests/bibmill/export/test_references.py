"""BibTeX and RIS, read back by other people's parsers."""

import csv
import json
from pathlib import Path

import pybtex.database
import pytest
import rispy
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

import bibmill
from bibmill.export.names import family_first, name_of
from tests.library import TEX, run

_KERNEL = {"textbraceleft": "{", "textbraceright": "}", "textless": "<", "textgreater": ">", "textbar": "|"}
_KERNEL |= {"textasciicircum": "^", "textasciigrave": "`"}  # LaTeX's own, which pylatexenc lacks or reads otherwise


def printed(tex):
    context = get_default_latex_context_db()
    context.add_context_category("kernel", [MacroTextSpec(*item) for item in _KERNEL.items()], prepend=True)
    return LatexNodes2Text(context).latex_to_text(tex)


def titles(library):
    return sorted(library.sql("SELECT title FROM publications WHERE duplicate_of IS NULL")[0].to_pylist())


def test_bibtex(library, tmp_path):
    done = library.export(tmp_path / "all.bib")
    entries = pybtex.database.parse_file(done.path, encoding="utf-8").entries
    assert done.counts == {"papers": 73}
    assert sorted(printed(entry.fields["title"]) for entry in entries.values()) == titles(library)

    paper = entries["conf/sense/ConceicalQBM23"]
    assert paper.type == "inproceedings"
    assert [str(person) for person in paper.persons["author"][:2]] == ["Conceiçal, Tomás", "Qiao, Lian"]
    assert [paper.fields[name] for name in ("title", "booktitle", "year", "pages", "doi")] == [
        "{H2O} Leaks, Heard from Afar.",
        "SENSE",
        "2023",
        "1--12",
        "10.5555/sense.2023.1",
    ]
    assert len(entries["books/millrace/23"].persons["editor"]) == 2

    odd = entries["odd:+7ba+2c+20b+7d"]
    assert printed(odd.fields["title"]) == TEX
    assert [person.last_names for person in odd.persons["author"][1:]] == [["{Food and Drink Council}"], ["{王示例}"]]
    assert odd.fields["url"] == "https://example.org/a%7Db%5Cc?d=%20_e"
    assert {"odd:Formula", "odd:formula+"} <= set(entries.keys())


def test_ris(library, tmp_path):
    entries = {entry["id"]: entry for entry in rispy.load(library.export(tmp_path / "all.ris").path, encoding="utf-8")}
    assert sorted(entry["title"] for entry in entries.values()) == titles(library)
    assert entries["zh:1"] == {
        "type_of_reference": "JOUR",
        "id": "zh:1",
        "authors": ["王示例", "李样本"],
        "title": "基于BERT的知识图谱构建方法",
        "secondary_title": "计算机示例学报",
        "year": "2021",
        "volume": "007",
        "start_page": "7",
        "end_page": "12",
        "keywords": ["实体识别", "深度学习"],
        "name_of_database": "works",
    }


def test_a_work_takes_what_it_lacks_from_its_duplicate(library, tmp_path):
    (entry,) = rispy.load(library.export(tmp_path / "one.ris", source="pubmed").path, encoding="utf-8")
    assert (entry["id"], entry["abstract"], entry["notes"]) == (
        "conf/sense/MengQ23",
        "We listened to apiaries.",
        ["Retracted", "PMID: 1"],
    )
    assert entry["authors"] == ["Meng, Xiaolan", "Qiao, Lian"]


def test_the_command_writes_a_filter_to_stdout(library_file):
    done = run("export", "--format", "bibtex", "--author", "lian qiao 0002", "--years", "2020", "--db", library_file)
    assert list(pybtex.database.parse_string(done.stdout, "bibtex").entries) == ["conf/sense/QiaoBC20"]
    assert done.stderr == "Wrote to stdout (papers: 1).\n"


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Caspar van der Wiele Jr.", ("van der Wiele", "Caspar", "Jr.")),
        ("Lian Qiao 0001", ("Qiao", "Lian")),
        ("Mononym 0002", ("Mononym",)),
        ("山田 太郎", ("山田 太郎",)),
        ("The Example Collaboration", ("The Example Collaboration",)),
    ],
)
def test_family_names(name, parts):
    assert family_first(name_of(name)) == ", ".join(parts)


def test_real_records_parse(shared_data, duckdb_db, tmp_path):
    bibmill.load(shared_data / "dblp" / "bfg-2019.xml", duckdb_db)
    with bibmill.connect(duckdb_db) as library:
        entries = pybtex.database.parse_file(library.export(tmp_path / "real.bib").path, encoding="utf-8").entries
        assert sorted(entries) == sorted(library.sql("SELECT id FROM publications")[0].to_pylist())


def test_stated_names_and_a_chapters_publisher_are_written(duckdb_db, tmp_path):
    (tmp_path / "in.bib").write_text(
        "@incollection{k, title={Silt}, booktitle={Mud Atlas}, publisher={Weir Press}, year=2019,"
        " author={Almada Serpal, Mario and {Mudlark Developers} and Reed, Jr., Will}}"
    )
    bibmill.load(tmp_path / "in.bib", duckdb_db)
    with bibmill.connect(duckdb_db) as library:
        bib, ris, csl = (library.export(tmp_path / f"out.{end}").path.read_text() for end in ("bib", "ris", "json"))
    (entry,) = pybtex.database.parse_string(bib, "bibtex").entries.values()
    assert (entry.type, entry.fields["booktitle"], entry.fields["publisher"]) == (
        "incollection",
        "Mud Atlas",
        "Weir Press",
    )
    assert "{Almada Serpal, Mario and {Mudlark Developers} and Reed, Jr., Will}" in bib
    assert rispy.loads(ris)[0]["authors"] == ["Almada Serpal, Mario", "Mudlark Developers,", "Reed, Will, Jr."]
    assert json.loads(csl)[0]["author"] == [
        {"family": "Almada Serpal", "given": "Mario"},
        {"literal": "Mudlark Developers"},
        {"family": "Reed", "given": "Will", "suffix": "Jr."},
    ]


def test_a_dblp_chapter_has_its_books_publisher(db, tmp_path):
    (tmp_path / "dblp.xml").write_text(
        "<dblp><book key='books/w/19'><title>Mud Atlas</title><booktitle>Mud Atlas</booktitle>"
        "<publisher>Weir Press</publisher></book><incollection key='books/w/19/V'><title>Silt</title>"
        "<booktitle>Mud Atlas</booktitle><crossref>books/w/19</crossref></incollection></dblp>"
    )
    bibmill.load(tmp_path / "dblp.xml", db)
    with bibmill.connect(db) as library:
        assert "publisher = {Weir Press}" in library.export(tmp_path / "out.bib", type="incollection").path.read_text()


def test_exports_for_screening_have_what_all_records_of_a_work_say(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start = "TY  - JOUR\nTI  - Tides of the inner sea\nAU  - Vell, Ann\nPY  - 2019\nKW  - tides\n"
    Path("a.ris").write_text(f"{start}AU  - Tarn, Bo\nAN  - WOS:000123456\nER  - \n")
    Path("b.ris").write_text(f"{start}KW  - silt\nAN  - L2000123\nN1  - PMID: 77\nAB  - Found.\nER  - \n")
    bibmill.load(["a.ris", "b.ris"], db)
    with bibmill.connect(db) as library:
        (entry,) = rispy.load(library.export("out.ris").path)
        (row,) = csv.DictReader(library.export("out.csv").path.read_text("utf-8-sig").splitlines())
    expected = ["WOS:000123456; L2000123", "a.ris; b.ris", "Found."]
    assert [entry[name] for name in ("accession_number", "name_of_database", "abstract")] == expected
    assert [row[name] for name in ("accession_numbers", "inputs", "abstract")] == expected
    assert (entry["keywords"], entry["notes"], row["pmid"]) == (["tides", "silt"], ["PMID: 77"], "77")
