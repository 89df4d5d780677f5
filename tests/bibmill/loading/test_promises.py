"""What a load promises about records: none is lost or overwritten, each is traced, and each load can be undone."""

import json
import shutil
import zipfile

import pytest

import bibmill
from tests.library import SAMPLE, run
from tests.loaders.records import as_user, ask, content


def ris(*titles, more=""):
    return "".join(f"TY  - JOUR\nTI  - {title}\nAU  - Vell, Ann\nPY  - 2020\n{more}ER  - \n" for title in titles)


def pubmed(title, revised=2020, more=""):
    date = f"<DateRevised><Year>{revised}</Year><Month>01</Month><Day>01</Day></DateRevised>"
    citation = f"<PMID>1</PMID>{date}<Article><ArticleTitle>{title}</ArticleTitle></Article>"
    article = f"<PubmedArticle><MedlineCitation>{citation}</MedlineCitation>{more}</PubmedArticle>"
    return f"<PubmedArticleSet>{article}</PubmedArticleSet>"


TIDES, EELS, SILT = "Tides and sand at the outer bar", "Eels of the east weir in winter", "Silt in the inner lagoon"


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**texts):
        for name, text in texts.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        return [name.replace("_", ".") for name in texts]

    return write


def titles(db):
    return sorted(title for (title,) in ask(db, "SELECT title FROM publications"))


def counts(db):
    with bibmill.connect(db) as connection:
        info = connection.info()
    return (info.records, info.duplicates, info.works), {
        i.input: (i.records, i.works, i.only_here) for i in info.inputs
    }


def test_the_counts_for_prisma_and_a_removal(db, files):
    files(a_ris=ris(TIDES, EELS, EELS), b_ris=ris(TIDES) + ris(EELS, more="AB  - They wait.\n") + ris(SILT))
    first, second = bibmill.load("a.ris", db), bibmill.load("b.ris", db)
    assert [(s.records, s.added, s.repeated, s.duplicates) for s in (first, second)] == [(3, 2, 1, 0), (3, 2, 1, 1)]
    assert counts(db) == ((6, 3, 3), {"a.ris": (3, 2, 0), "b.ris": (3, 3, 1)})
    assert ask(db, "SELECT abstract FROM works WHERE title = ?", EELS) == [("They wait.",)]
    assert bibmill.remove("b.ris", db).deleted == 2
    assert counts(db) == ((3, 1, 2), {"a.ris": (3, 2, 2)})
    assert bibmill.remove(db=db, source="file").deleted == 2
    assert (counts(db), titles(db)) == (((0, 0, 0), {}), [])
    assert bibmill.load("a.ris", db).added == 2


def test_a_copy_counts_again_and_a_moved_file_does_not(duckdb_db, files):
    bibmill.load(files(a_ris=ris(TIDES)), duckdb_db)
    assert bibmill.load(shutil.copy("a.ris", "copy.ris"), duckdb_db).repeated == 1
    assert bibmill.load(shutil.move("a.ris", "moved.ris"), duckdb_db).inputs == 0
    assert counts(duckdb_db) == ((2, 1, 1), {"a.ris": (1, 1, 0), "copy.ris": (1, 1, 0)})


def test_a_file_in_an_archive_and_its_loose_copy_are_two_inputs(duckdb_db, files):
    files(a_ris=ris(TIDES))
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.write("a.ris")
    assert [bibmill.load(input, duckdb_db).inputs for input in ("all.zip", "a.ris", "all.zip")] == [1, 1, 0]


def test_replace_with_an_export_drops_only_what_its_path_gave(duckdb_db, files, tmp_path, monkeypatch):
    bibmill.load(files(a_ris=ris(TIDES, EELS), b_ris=ris(EELS)), duckdb_db)
    files(a_ris=ris(SILT))
    monkeypatch.chdir(tmp_path.parent)
    summary = bibmill.load(tmp_path / "a.ris", duckdb_db, replace=True)
    assert (summary.added, summary.deleted, titles(duckdb_db)) == (1, 1, [EELS, SILT])


def test_the_advice_to_replace_names_all_that_would_go(duckdb_db, files):
    bibmill.load([SAMPLE, *files(p_xml=pubmed("One"), a_ris=ris(TIDES))], duckdb_db)
    others = files(
        d_xml='<dblp><article key="a/1"><title>T</title></article></dblp>', q_xml=pubmed("Two"), b_ris=ris(EELS)
    )
    with pytest.raises(
        bibmill.BibmillError, match=r"would drop 89 dblp records from \S+; 1 pubmed record from p.xml\.$"
    ):
        bibmill.load(others, duckdb_db)


def test_an_earlier_state_replaces_no_later_one_until_that_is_removed(duckdb_db, files):
    old, new = files(old_xml=pubmed("Old", 2019), new_xml=pubmed("New", 2021))
    for order in ([new, old], [old, new]):
        assert bibmill.load(order, duckdb_db, replace=True).repeated == 1
        assert titles(duckdb_db) == ["New"]
    said = run("remove", new, "--db", duckdb_db).stderr
    assert "earlier states do not come back" in said and titles(duckdb_db) == ["New"]
    assert bibmill.load(old, duckdb_db).replaced == 1 and titles(duckdb_db) == ["Old"]


def test_a_removed_deletion_lets_the_record_be_loaded_again(duckdb_db, files):
    deletion = "<PubmedArticleSet><DeleteCitation><PMID>1</PMID><PMID>2</PMID></DeleteCitation></PubmedArticleSet>"
    summary = bibmill.load(files(base_xml=pubmed("One"), update_xml=deletion), duckdb_db)
    assert (summary.records, summary.deletions, titles(duckdb_db)) == (2, 2, [])
    assert bibmill.remove("update.xml", duckdb_db).deletions == 2
    assert bibmill.load("base.xml", duckdb_db).added == 1


def test_a_poorer_form_leaves_what_it_cannot_carry(tmp_path, files):
    cited = (
        "<PubmedData><ReferenceList><Reference><Citation>Orm 1999</Citation></Reference></ReferenceList></PubmedData>"
    )
    inputs = files(full_xml=pubmed("Old", more=cited), short_nbib="PMID- 1\nLR  - 20210101\nTI  - New\n")
    bibmill.load(inputs, together := tmp_path / "together.duckdb")
    for input in inputs:
        bibmill.load(input, apart := tmp_path / "apart.duckdb")
    assert ask(apart, "SELECT title, text FROM publications JOIN citations ON id = publication_id") == [
        ("New", "Orm 1999")
    ]
    assert content(apart) == content(together)


def test_rejects_end_when_their_file_is_fixed(duckdb_db, files):
    good = '<article key="a/1"><title>T</title></article>'
    bibmill.load(
        files(d_xml=f'<dblp>{good}<article key="a/2"><title>&</title></article></dblp>'), duckdb_db, skip_bad=True
    )
    bibmill.load(files(d_xml=f"<dblp>{good}{good.replace('a/1', 'a/2')}</dblp>"), duckdb_db, merge=True)
    assert ask(duckdb_db, "SELECT * FROM rejects") == []


def test_a_users_column_stops_a_load_and_a_removal(db, files):
    bibmill.load(files(a_ris=ris(TIDES)), db)
    as_user(db, "ALTER TABLE keywords ADD COLUMN note TEXT")
    for change in (lambda: bibmill.load(files(b_ris=ris(EELS)), db), lambda: bibmill.remove("a.ris", db)):
        with pytest.raises(bibmill.BibmillError, match="the column note of keywords"):
            change()
    assert titles(db) == [TIDES]


def test_flattened_records_count_for_their_input_but_not_in_the_totals(duckdb_db, tmp_path):
    (flat := tmp_path / "flat.xml").write_text("<r><a><b>1</b></a><a><b>2</b></a><c><b>3</b></c></r>")
    bibmill.load(flat, duckdb_db, record=["a", "c"])
    assert counts(duckdb_db) == ((0, 0, 0), {str(flat): (3, None, None)})
    bibmill.load(SAMPLE, duckdb_db)
    assert counts(duckdb_db) == ((69, 0, 69), {str(flat): (3, None, None), str(SAMPLE): (69, 69, 69)})


def test_the_commands(duckdb_db, files, tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox/a.ris").write_text(ris(TIDES))
    bibmill.load([SAMPLE, "inbox"], duckdb_db)
    info = json.loads(run("info", "--json", "--db", duckdb_db).stdout)
    assert [(each["records"], each["only_here"]) for each in info["inputs"]] == [(69, 69), (1, 1)]
    assert "70 records: 70 works and 0 duplicates" in run("info", "--db", duckdb_db).stdout
    assert (
        "no load of other.ris, so nothing was removed" in run("remove", "inbox", "other.ris", "--db", duckdb_db).stderr
    )
    assert json.loads(run("remove", "inbox", "--json", "--db", duckdb_db).stdout)["deleted"] == 1
    assert counts(duckdb_db) == ((69, 0, 69), {str(SAMPLE): (69, 69, 69)})
    assert (
        run("remove", "--load", "1", "--db", "typo.duckdb").returncode == 1 and not (tmp_path / "typo.duckdb").exists()
    )
    assert run("--version").stdout.startswith("bibmill 0.")
