"""`bibmill load` and `bibmill.load` from end to end."""

import gzip
import json
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from lxml import etree

import bibmill
import loaders
from bibmill import streaming
from bibmill.loading import resume
from mr.errors import UsageError
from mr.mappers.xml import XmlMapper
from tests.pipeline import tables

SAMPLE = Path(__file__).parents[3] / "examples" / "dblp-sample.xml"
PAGE = """<!doctype html><html><head><meta charset="gb2312"><meta name="citation_title" content="文献标题研究">
<meta name="citation_author" content="张三"><meta name="citation_date" content="2020"></head><body></body></html>"""


def dump(*keys, title="T"):
    records = (f'<article key="{key}"><author>A</author><title>{title}</title></article>\n' for key in keys)
    return f"<dblp>\n{''.join(records)}</dblp>"


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def query(db, sql):
    with loaders.connect(db) as database:
        return database.query(sql).read_all().to_pylist()


def ids(db):
    return sorted(row["id"] for row in query(db, "SELECT id FROM publications"))


def command(*words, **options):
    return subprocess.run([sys.executable, "-m", "bibmill", *map(str, words)], capture_output=True, **options)


class Notices(bibmill.Progress, list):
    say = list.append


def test_every_target_has_the_mappers_rows(db):
    summary = bibmill.load(SAMPLE, db)
    for table, rows in tables(SAMPLE).items():
        assert sorted(query(db, f"SELECT * FROM {table}"), key=str) == sorted(rows, key=str)
        assert summary.rows[table] == len(rows)
    assert (summary.records, summary.added, summary.profiles) == (89, 89, ["dblp"])


def test_text_is_exact(db, tmp_path):
    titles = ["NULL", r"\N", "a\\", r"\t", "😀 漢字 ñ", "'\"`;--", "x" * 200_000, "\u00a0\u2028\u0085"]
    records = "".join(dump(f"a/{number}", title=title)[7:-7] for number, title in enumerate(titles))
    bibmill.load(write(tmp_path, "in.xml", f"<dblp>{records}</dblp>"), db)
    assert [row["title"] for row in query(db, "SELECT title FROM publications ORDER BY id")] == titles


@pytest.mark.parametrize(
    "bad", [dump("a/9", title="&"), dump("a/9")[:-3], "<dblp/>", ""], ids=["record", "cut", "none", "empty"]
)
def test_bad_input_leaves_the_database_as_it_was(db, tmp_path, bad):
    bibmill.load(write(tmp_path, "old.xml", dump("a/1")), db)
    with pytest.raises(bibmill.BibmillError, match="bad.xml"):
        bibmill.load([write(tmp_path, "good.xml", dump("a/2")), write(tmp_path, "bad.xml", bad)], db, replace=True)
    assert ids(db) == ["a/1"]


def test_a_second_dump_is_asked_about_before_parsing(duckdb_db, tmp_path):
    first, second = write(tmp_path, "1.xml", dump("a/1", "a/2")), write(tmp_path, "2.xml", dump("a/2", "a/3"))
    bibmill.load(first, duckdb_db)
    assert bibmill.load(write(tmp_path, "copy.xml", first.read_text()), duckdb_db).skipped == 1
    with pytest.raises(bibmill.BibmillError, match="--replace.*--merge"):
        bibmill.load(write(tmp_path, "broken.xml", dump("a/4", title="&")), duckdb_db)
    summary = bibmill.load(second, duckdb_db, merge=True)
    assert (summary.added, summary.replaced, ids(duckdb_db)) == (1, 1, ["a/1", "a/2", "a/3"])
    bibmill.load(second, duckdb_db, replace=True)
    assert ids(duckdb_db) == ["a/2", "a/3"]


def test_a_trial_with_a_limit_does_not_count_as_loaded(duckdb_db):
    assert bibmill.load(SAMPLE, duckdb_db, limit=5).records == 5
    assert bibmill.load(SAMPLE, duckdb_db).records == 89


def test_only_bad_records_replace_nothing(duckdb_db, tmp_path):
    bibmill.load(SAMPLE, duckdb_db)
    with pytest.raises(bibmill.BibmillError, match="Every record is bad"):
        bibmill.load(write(tmp_path, "bad.xml", dump("a/1", title="&")), duckdb_db, replace=True, skip_bad=True)
    assert len(ids(duckdb_db)) == 69


def test_a_stopped_load_resumes_after_the_finished_files(duckdb_db, tmp_path, monkeypatch):
    monkeypatch.setattr(resume, "PAUSE", 0)
    keys = [[f"{file}/{number}" for number in range(2500)] for file in range(4)]
    files = [write(tmp_path, f"{n}.xml", dump(*keys[n], title="&" if n == 2 else "T")) for n in range(4)]
    with pytest.raises(bibmill.BibmillError, match="2.xml"):
        bibmill.load(files, duckdb_db)

    parsed, split = set(), XmlMapper.from_place
    monkeypatch.setattr(XmlMapper, "from_place", lambda *args: parsed.add(args[1].number) or split(*args))
    write(tmp_path, "2.xml", dump(*keys[2]))
    write(tmp_path, "1.xml", dump(*keys[1], title="changed"))
    assert bibmill.load(files, duckdb_db, progress=(notices := Notices())).records == 10_000
    assert parsed == {1, 2, 3} and "Resuming after" in notices[0]
    assert ids(duckdb_db) == sorted(sum(keys, []))
    assert {path.suffix for path in tmp_path.iterdir()} == {".xml", ".duckdb"}


def test_parsed_rows_that_were_damaged_on_disk_are_parsed_again(duckdb_db, tmp_path, monkeypatch):
    monkeypatch.setattr(resume, "PAUSE", 0)
    files = [
        write(tmp_path, "1.xml", dump(*range(2500), title="Whole")),
        write(tmp_path, "2.xml", dump("x", title="&")),
    ]
    with pytest.raises(bibmill.BibmillError):
        bibmill.load(files, duckdb_db)
    (spool,) = tmp_path.rglob("*.arrows")
    spool.write_bytes(spool.read_bytes().replace(b"Whole", b"\0\0\0\0\0"))
    write(tmp_path, "2.xml", dump("x", title="Whole"))
    bibmill.load(files, duckdb_db)
    assert query(duckdb_db, "SELECT DISTINCT title FROM publications") == [{"title": "Whole"}]


def test_a_folder_of_saved_pages(duckdb_db, tmp_path):
    folder = tmp_path / "saved"
    folder.mkdir()
    (folder / "paper.html").write_bytes(PAGE.encode("gb18030"))
    write(folder, "other.htm", "<html><body><p>Nothing here.</p></body></html>")
    bibmill.load(folder, duckdb_db, progress=(notices := Notices()))
    assert query(duckdb_db, "SELECT source, title FROM publications") == [{"source": "web", "title": "文献标题研究"}]
    assert "other.htm: no paper" in notices[0]
    with pytest.raises(bibmill.BibmillError, match="no paper"):
        bibmill.load(write(tmp_path, "named.html", "<html><body>Nor here.</body></html>"), duckdb_db)
    with pytest.raises(bibmill.BibmillError, match="--encoding"):
        bibmill.load(write(tmp_path, "mislabelled.html", PAGE), duckdb_db)


def test_one_work_in_two_spellings_of_its_initials_is_counted_once(duckdb_db, tmp_path):
    entries = (f"TY  - JOUR\nTI  - A title\nAU  - Smith, {initials}\nER  - \n" for initials in ("RM", "R.M.", "R. M."))
    assert bibmill.load(write(tmp_path, "all.ris", "".join(entries)), duckdb_db).added == 3
    with bibmill.connect(duckdb_db) as db:
        assert db.sql("SELECT title FROM works").to_pylist() == [{"title": "A title"}]


@pytest.mark.parametrize(
    "options",
    [
        {"replace": True, "merge": True},
        {"limit": 0},
        {"profile": "x"},
        {"profile": "dblp", "record": "a"},
        {"runner": "x"},
    ],
)
def test_wrong_options(duckdb_db, options):
    with pytest.raises(UsageError):
        bibmill.load(SAMPLE, duckdb_db, **options)
    assert not Path(duckdb_db).exists()


def test_the_command_reads_a_pipe_and_keeps_data_and_messages_apart(duckdb_db):
    done = command("load", "-", "--db", duckdb_db, "--prefix", "x_", "--json", input=gzip.compress(SAMPLE.read_bytes()))
    assert (done.returncode, done.stderr, json.loads(done.stdout)["rows"]["publications"]) == (0, b"", 69)
    done = command("load", SAMPLE, "--db", duckdb_db, text=True)
    assert done.stdout == "" and "89 added" in done.stderr and f"Try: bibmill top --db {duckdb_db}" in done.stderr
    assert duckdb.connect(duckdb_db).sql("SELECT count(*) FROM x_documents").fetchall() == [(69,)]


def test_the_commands_exit_statuses(tmp_path):
    failed = command("load", "\x1b[2J.xml", cwd=tmp_path, text=True)
    assert (failed.returncode, failed.stderr) == (1, "bibmill: \\x1b[2J.xml: there is no such file or folder.\n")
    assert command("load", SAMPLE, "--replace", "--merge", cwd=tmp_path).returncode == 2
    with subprocess.Popen(
        [sys.executable, "-m", "bibmill", "load", "-"],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # pytest's workers ignore it
    ) as waiting:
        waiting.stdin.write(b" " * 1_000_000)  # more than a pipe holds, so the load has begun when this returns
        waiting.send_signal(signal.SIGINT)
        waiting.stdin.close()  # Ctrl-C ends a pipe's writer too
        assert waiting.wait(60) == 130
    assert list(tmp_path.iterdir()) == []


def test_records_streams_elements(tmp_path):
    path = write(tmp_path, "in.xml", dump(*range(8000), title="M&uuml;ller <i>x</i>"))
    titles = ["".join(record.find("title").itertext()) for record in bibmill.records(path, "article")]
    assert titles == ["Müller x"] * 8000
    assert sum(1 for _ in bibmill.records(SAMPLE)) == 89
    with pytest.raises(bibmill.BibmillError, match="no <book> record. Likely ones: article"):
        list(bibmill.records(path, "book"))
    with pytest.raises(bibmill.BibmillError, match="cut off"):
        list(bibmill.records(write(tmp_path, "cut.xml", path.read_text()[:-7]), "article"))


def test_a_source_is_recognised_after_a_long_comment(tmp_path):
    path = write(tmp_path, "dump.xml", f"<!--{' licence' * 100_000} -->{dump('a/1')}")
    assert bibmill.load(path, tmp_path / "db").profiles == ["dblp"]


def test_small_files_that_open_alike_keep_their_own_dtd_and_headers(tmp_path):
    opening = '<!DOCTYPE dblp SYSTEM "a.dtd"><dblp><note>n</note>'
    for folder in "ab":
        (tmp_path / "in" / folder).mkdir(parents=True)
        write(tmp_path / "in" / folder, "a.dtd", f'<!ENTITY e "{folder}">')
        for number in "12":
            write(tmp_path / "in" / folder, f"{number}.xml", opening + dump(f"{folder}/{number}", title="&e;")[6:])
    summary = bibmill.load(tmp_path / "in", tmp_path / "db")
    assert summary.outside == {"note": 4}
    rows = query(tmp_path / "db", "SELECT id, title FROM publications")
    assert {row["id"]: row["title"] for row in rows} == {"a/1": "a", "a/2": "a", "b/1": "b", "b/2": "b"}


@pytest.mark.parametrize(
    ("end", "start"), [("<article key='x/1'>", "</article>"), ("<!--", "-->"), ("<?note ", "?>"), ("", "<![CDATA[x]]>")]
)
def test_one_small_file_does_not_complete_another(tmp_path, end, start):
    first, second = (dump(key).replace("</dblp>", f"{tail}</dblp>") for key, tail in (("a/1", end), ("a/2", start)))
    paths = [write(tmp_path, "1.xml", first), write(tmp_path, "2.xml", second)]
    if end:
        with pytest.raises(bibmill.BibmillError, match=r"1\.xml"):
            bibmill.load(paths, tmp_path / "db")
    else:
        assert bibmill.load(paths, tmp_path / "db").outside == {"text": 1}


@pytest.mark.parametrize(
    "between",
    ["", "<!-- <article key='no'/> -->", "<other><article key='inner'/></other>", "<other/>", "<?pi <article ?>\r\n"],
)
def test_streamed_records_are_the_same_wherever_the_splits_fall(tmp_path, monkeypatch, between):
    monkeypatch.setattr(streaming, "_SPLIT", 700)
    article = "<article key='{}'><title>&#252; <![CDATA[<article >]]></title><article key='part'/></article>\n"
    text = "".join(article.format(n) + between * (n % 50 == 7) for n in range(1500))
    root = etree.fromstring(f"<all>{text}</all>")
    expected = [etree.tostring(it, with_tail=False) for it in root.xpath("article | other/article")]
    streamed = bibmill.records(write(tmp_path, "in.xml", f"<all>{text}</all>"), "article")
    assert list(map(etree.tostring, streamed)) == expected


def test_streamed_records_stand_alone_and_come_before_a_bad_one(tmp_path):
    text = dump("a/1", "a/2", "a/3").replace("<dblp>", '<dblp xmlns:n="urn:n">').replace('"a/3">', '"a/3">&nosuch;')
    records = bibmill.records(write(tmp_path, "dump.xml", text.replace("<title>T", "<title><n:b/>T")))
    for key in ("a/1", "a/2"):
        record = next(records)
        assert record.xpath("//@key") == [key] and record.find("title/{urn:n}b") is not None
    with pytest.raises(bibmill.BibmillError, match="line 4: Entity 'nosuch'"):
        next(records)


def test_json_reports_a_failure(duckdb_db):
    done = command("load", "missing.xml", "--db", duckdb_db, "--json")
    assert (done.returncode, json.loads(done.stdout)) == (1, {"error": "missing.xml: there is no such file or folder."})
