"""A job's output can be read by people, and is loaded only if it is whole."""

import json
import shutil

import pytest

import bibmill
from mr.errors import BibmillError
from mr.job import is_output, open_output
from mr.job.folder import MANIFEST, Folder
from mr.job.manifest import Manifest
from mr.job.parts import folder_name
from tests.jobs import SAMPLE, article, dump, extract, rows_of


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job") / "out"
    extract(folder, SAMPLE, "--reducers", 2)
    return folder


@pytest.fixture
def output(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


def test_parts_are_lines_of_text_that_the_manifest_counts(tmp_path):
    extract(tmp_path / "out", dump(tmp_path / "d.xml", article(1, "Zoë", "a\\b")))
    lines = (tmp_path / "out/authorships/part-00000.tsv").read_text("utf-8")
    assert lines == "a/1\tauthor\t1\tZoë\t\\N\t\\N\t\\N\t\\N\t\\N\na/1\tauthor\t2\ta\\\\b\t\\N\t\\N\t\\N\t\\N\t\\N\n"
    manifest = json.loads((tmp_path / "out" / MANIFEST).read_text())
    assert (manifest["state"], manifest["rows"]["authorships"], manifest["rows"]["author_year"]) == ("done", 2, 2)


def test_it_loads_into_the_tables_of_a_direct_load_and_counts_as_that_file(finished, db, tmp_path):
    bibmill.load(SAMPLE, tmp_path / "direct.duckdb")
    assert bibmill.load(finished, db).records == 89
    with bibmill.connect(tmp_path / "direct.duckdb") as direct, bibmill.connect(db) as loaded:
        for table in ("publications", "authorships", "persons", "person_names", "extras", "author_year"):
            ours, theirs = (sorted(map(str, d.sql(f"SELECT * FROM {table}").to_pylist())) for d in (direct, loaded))
            assert ours and ours == theirs
    assert bibmill.load(SAMPLE, db).skipped == 1


def _change(file, old, new):
    file.write_bytes(file.read_bytes().replace(old, new, 1))


PART = "authorships/part-00001.tsv"
DAMAGE = {
    "is missing": lambda out: (out / PART).unlink(),
    "bytes, not": lambda out: _change(out / PART, b"author", b""),
    "has changed": lambda out: _change(out / PART, b"author", b"editor"),
    "not its table's rows": lambda out: _change(out / PART, b"\t", b" "),
    f"has no {MANIFEST}": lambda out: (out / MANIFEST).unlink(),
    "is damaged": lambda out: (out / MANIFEST).write_text('{"format": 2, "sta'),
    "newer bibmill": lambda out: _change(out / MANIFEST, b'"format": 2', b'"format": 3'),
    "has not ended": lambda out: Manifest().write(Folder.at(out)),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_an_output_that_is_not_whole_is_refused(output, message):
    DAMAGE[message](output)
    assert is_output(str(output))
    with pytest.raises(BibmillError, match=message):
        rows_of(open_output(str(output)))


def test_damage_that_shows_only_while_loading_leaves_the_database_as_it_was(output, db, tmp_path):
    bibmill.load(dump(tmp_path / "d.xml", article(1, "Ann")), db)
    DAMAGE["has changed"](output)
    with pytest.raises(BibmillError, match="has changed"):
        bibmill.load(output, db, replace=True)
    with bibmill.connect(db) as database:
        assert database.sql("SELECT id FROM publications").to_pylist() == [{"id": "a/1"}]


def test_other_inputs_are_not_outputs(tmp_path):
    assert not any(map(is_output, [str(tmp_path), str(SAMPLE), "-", "*.xml", "https://example.invalid/dblp.xml"]))


def test_a_table_name_cannot_leave_the_folder():
    assert [folder_name(name) for name in ("专利_meta", "../x", "a:b")] == ["专利_meta", "%2E%2E%2Fx", "a%3Ab"]
