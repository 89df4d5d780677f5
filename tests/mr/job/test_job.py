"""The job under -r inline and -r local gives the rows of a local load."""

import gzip
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mr.errors import BibmillError
from mr.extract import Extract
from mr.job import open_output
from tests.jobs import EXTRACT, SAMPLE, article, dump, extract, local_rows, megabytes, person, rows_of

ARTICLES = [article(number, "Ann", f"Bo {number % 7}") for number in range(60)]


@pytest.mark.parametrize(("split_size", "reducers"), [(1 << 20, 1), (5000, 3), (300, 2)])
def test_every_split_size_gives_the_same_rows(tmp_path, split_size, reducers):
    output = extract(tmp_path / "out", SAMPLE, "--split-size", megabytes(split_size), "--reducers", reducers)
    assert rows_of(output) == local_rows(SAMPLE)
    assert {part.partition for part in output.manifest.parts} == set(range(reducers))


def test_the_command_under_local_shows_counters_and_the_next_command(tmp_path):
    output = tmp_path / "out [1]"
    command = [*EXTRACT, "-r", "local", "-", "--output-dir", output.name, "--split-size", "0.015", "--reducers", "2"]
    done = subprocess.run(command, input=SAMPLE.read_bytes(), capture_output=True, cwd=tmp_path, check=True)
    assert b"Step 1: 89 records, 0 rejected records" in done.stderr
    assert done.stderr.decode().endswith(f"Next: bibmill load '{output}'\n")
    assert rows_of(open_output(str(output))) == local_rows(SAMPLE)


def test_the_later_record_wins_across_splits_and_kinds_of_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dump(Path("a.xml"), article(3, "Old"), *ARTICLES, article(4, "Newer"))
    Path("b.xml.gz").write_bytes(gzip.compress(f"<dblp>{article(5, 'Newest')}</dblp>".encode()))
    with zipfile.ZipFile("c.zip", "w") as archive:
        archive.writestr("c.xml", f"<dblp>{article(6, 'Zipped')}</dblp>")
    inputs = ["a.xml", "b.xml.gz", "c.zip"]
    rows = rows_of(extract(tmp_path / "out", *inputs, "--split-size", megabytes(2000), "--reducers", 3))
    assert rows == local_rows(*inputs)
    assert {"Old", "Newer", "Newest", "Zipped"} - {row[0] for row in rows["author_year"]} == {"Old"}


NAMES = st.sampled_from("ABCDEFG")


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.lists(NAMES, min_size=1, max_size=3), max_size=5), st.integers(2, 5))
def test_aliases_fold_as_in_a_local_load_whoever_lists_a_name(persons, reducers):
    with tempfile.TemporaryDirectory() as folder:
        records = [person(number, *names) for number, names in enumerate(persons)]
        file = dump(Path(folder, "d.xml"), *records, *(article(name, name, "G") for name in "ABCDEF"))
        assert rows_of(extract(Path(folder, "out"), file, "--reducers", reducers)) == local_rows(file)


@pytest.mark.parametrize(
    "trap",
    [
        "<!--" + article("ghost", "Ghost") * 60 + "-->",
        "<!--" + '<article key="broken"><title>&nothing;</titel></article>' * 90 + "-->",
        article("long", "Cy", more="<note><![CDATA[" + article("ghost", "Ghost") * 60 + "]]></note>"),
        "<part>" + "".join(article(f"inner{number}", "Di") for number in range(60)) + "</part>",
    ],
    ids=["comment", "bad record in a comment", "CDATA", "another parent"],
)
def test_a_wrongly_guessed_start_is_corrected(tmp_path, capsys, trap):
    file = dump(tmp_path / "d.xml", *ARTICLES[:30], trap, *ARTICLES[30:])
    output = extract(tmp_path / "out", file, "--split-size", megabytes(2000), "--reducers", 2)
    assert capsys.readouterr().err.count("runs again") == 1
    assert rows_of(output) == local_rows(file)


@pytest.mark.parametrize("place", [0, 50], ids=["first split", "later split"])
def test_a_bad_record_fails_the_job_with_its_place_or_is_set_aside(tmp_path, place):
    bad = '<article key="bad"><title>x</titel></article>\n'
    file = dump(tmp_path / "d.xml", *ARTICLES[:place], bad, *ARTICLES[place:])
    where = f"d.xml: bad record at byte {file.read_text().index(bad)}, line {place + 2}"
    arguments = (tmp_path / "out", file, "--split-size", megabytes(2000), "--reducers", 2)
    with pytest.raises(BibmillError, match=where):
        extract(*arguments)
    with pytest.raises(BibmillError, match=f"a job that failed: .*{where}"):
        open_output(str(tmp_path / "out"))

    output = extract(*arguments, "--skip-bad")
    assert (output.manifest.records, output.manifest.rejected) == (61, 1)
    assert rows_of(output) == local_rows(file, skip_bad=True)


def test_a_task_in_another_process_gives_its_cause_without_a_traceback(tmp_path):
    file = dump(tmp_path / "d.xml", '<article key="a/1"><title>&nothing;</title></article>')
    done = subprocess.run([*EXTRACT, "-r", "local", file, "-o", tmp_path / "out"], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith(f"bibmill: {file}: bad record at byte 7, line 2")
    assert len(done.stderr.splitlines()) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [("<dblp>" + "".join(ARTICLES)[:-20], "cut off"), ("<dblp>" + " " * 5000 + "</dblp>", "has no dblp record")],
    ids=["cut off", "no record"],
)
def test_a_file_that_is_not_whole_is_an_error(tmp_path, content, message):
    (tmp_path / "d.xml").write_text(content)
    with pytest.raises(BibmillError, match=message):
        extract(tmp_path / "out", tmp_path / "d.xml", "--split-size", megabytes(2000))


def test_a_folder_with_other_files_is_not_written_to(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(BibmillError, match="is not empty"):
        extract(tmp_path, SAMPLE)
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-r", "emr"], "Choose inline, local or hadoop"),
        (["--cat-output"], "writes only to --output-dir"),
        (["--reader", "stock", "--record", "article"], "needs -r hadoop"),
        (["-r", "hadoop", "--hadoop-bin", "no-such-command"], "There is no `hadoop` command"),
    ],
)
def test_a_job_that_cannot_run_is_refused(tmp_path, arguments, message):
    with pytest.raises(BibmillError, match=message):
        extract(tmp_path / "out", SAMPLE, *arguments)
    assert not (tmp_path / "out").exists()


def test_flattened_xml_gets_the_shape_and_the_ids_of_the_whole_input(tmp_path):
    items = [f'<item n="{number}"><name>N{number}</name><tag>a</tag></item>' for number in range(200)]
    (file := tmp_path / "d.xml").write_text(f'<all>{"".join(items)}<item n="007"><tag>a</tag><tag>b</tag></item></all>')
    output = extract(tmp_path / "out", file, "--split-size", megabytes(2000), "--reducers", 3)
    assert output.manifest.rows == {"item": 201, "item_tag": 202, "rejects": 0}
    assert rows_of(output) == local_rows(file)
    with pytest.raises(BibmillError, match="has no <thing> record"):
        extract(tmp_path / "other", file, "--record", "item", "--record", "thing")


def test_a_mapping_keeps_the_last_record_of_a_key_with_its_child_rows(tmp_path):
    items = [f'<item n="{number % 150}"><tag>a</tag><tag>{number}</tag></item>' for number in range(200)]
    (file := tmp_path / "d.xml").write_text(f"<all>{''.join(items)}</all>")
    (mapping := tmp_path / "m.toml").write_text(
        '[tables.items]\nrecord = "item"\nkey = "n"\ncolumns.n = "@n"\n'
        '[tables.tags]\nparent = "items"\npath = "tag"\ncolumns.tag = "."\n'
    )
    output = extract(tmp_path / "out", file, "--mapping", mapping, "--split-size", megabytes(2000), "--reducers", 3)
    assert output.manifest.rows == {"items": 150, "tags": 300, "rejects": 0}
    assert rows_of(output) == local_rows(file, mapping=mapping)


def test_real_files_give_the_rows_of_a_local_load(tmp_path, shared_data):
    inputs = [shared_data / "dblp/old-layout-3.7mb.xml", shared_data / "pubmed/pubmedsample_2019.xml"]
    assert rows_of(extract(tmp_path / "out", *inputs, "--split-size", 0.5, "--reducers", 3)) == local_rows(*inputs)


def test_the_help_has_only_options_that_count(capsys):
    with pytest.raises(SystemExit):
        Extract(["--help"])
    shown = capsys.readouterr().out
    assert "{inline,local,hadoop}" in shown and "--split-size" in shown and "--python-bin" in shown
    assert not any(word in shown for word in ("dataproc", "--cat-output", "--step-output-dir", "--deprecated"))
