import gzip
import json

import duckdb
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bibmill
from mr.mappers.json import MOST_RECORDS
from mr.pipeline.mapper import Mapper
from mr.pipeline.runner import Runner
from mr.sources.json.inverted_index import abstracts
from tests.pipeline import run, specs_of, tables


def work(number, **fields):
    return {"id": f"https://openalex.org/W{number}", "title": f"Title {number}", "authorships": [], **fields}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def column(rows, table, *names):
    return [tuple(row[name] for name in names) if names[1:] else row[names[0]] for row in rows[table]]


WORKS = [work(number, abstract_inverted_index={"a\nb": [0]}) for number in range(40)]
FORMS = {
    "lines": lines(*WORKS),
    "CRLF, blank lines, no last line end": lines(*WORKS).replace("\n", "\r\n\r\n").rstrip(),
    "a byte-order mark": lines(*WORKS).encode("utf-8-sig"),
    "UTF-16": lines(*WORKS).encode("utf-16"),
    "gzip": gzip.compress(lines(*WORKS).encode()),
    "a list": json.dumps(WORKS, indent=1),
    "a reply": json.dumps({"meta": {}, "results": WORKS}),
    "a reply to a line": lines({"meta": {}, "results": WORKS[:9]}, {"meta": {}, "results": WORKS[9:]}),
}


@pytest.mark.parametrize("split_size", [8 << 20, 97])
@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_rows(content, split_size):
    rows = tables(content, split_size=split_size)
    assert column(rows, "publications", "id", "abstract") == [(f"openalex:W{n}", "a b") for n in range(40)]


@pytest.mark.parametrize("form", ["lines", "a list"])
def test_ranges_chain(form):
    (spec,), size = specs_of(FORMS[form], 50), len(FORMS[form])
    place, count = spec.start, 0
    for start in range(0, size, 333):
        for mapped in Runner(Mapper(), split_size=100).map_range(spec, start, start + 333, spec.start, not start):
            assert mapped.begin == place
            place, count = mapped.end, count + mapped.records.total()
    assert (place.offset, count) == (size, 40)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.text('a1"\\[],: é😀', min_size=1, max_size=4), max_size=120), min_size=1), st.booleans())
def test_an_abstract_is_its_words_in_order(texts, is_ascii):
    indexes = [
        {word: [n * 7 for n, each in enumerate(words) if each == word] for word in sorted(words)} for words in texts
    ]
    raws = [msgspec.Raw(json.dumps(index, ensure_ascii=is_ascii).encode()) for index in indexes]
    assert abstracts(raws).to_pylist() == [" ".join(words) for words in texts]


def test_older_forms_of_an_abstract():
    forms = ['{"b": [1], "a": [0]}', {"IndexLength": 2, "InvertedIndex": {"b": [1], "a": [0]}}, None]
    rows = tables(lines(*(work(n, abstract_inverted_index=form) for n, form in enumerate(forms))))
    assert column(rows, "publications", "abstract") == ["a b", "a b", None]


def test_a_bad_line_is_a_bad_record_with_its_place():
    content = lines(work(1)) + '{"id": oops}\n[1]\n' + lines({"title": "No id"}, work(2))
    with pytest.raises(bibmill.BibmillError, match=rf"byte {len(lines(work(1)))}, line 2: it is not valid JSON"):
        tables(content)
    rows, totals = run(content, skip_bad=True)
    assert column(rows, "rejects", "text") == ['{"id": oops}', "[1]", '{"title": "No id"}']
    assert (len(rows["publications"]), totals.records.total()) == (2, 5)


@pytest.mark.parametrize("form", ["lines", "a reply", "gzip"])
def test_a_file_that_is_cut_off_is_an_error(form):
    with pytest.raises(bibmill.BibmillError, match="cut off"):
        tables(FORMS[form][:-20], skip_bad=True)


def test_a_field_of_an_unexpected_type_is_converted_or_kept_as_an_extra():
    odd = work(1, publication_year="2020", biblio={"volume": 7, "issue": {"a": 1}}, cited_by_count=float("nan"))
    rows = tables(lines(odd, work(2, title=["Half \ud83d"], referenced_works="https://openalex.org/W1")))
    assert column(rows, "publications", "title", "year", "volume") == [
        ("Title 1", 2020, "7"),
        ("Half \ufffd", None, None),
    ]
    assert column(rows, "extras", "name", "value") == [("biblio.issue", '{"a": 1}')]
    assert column(rows, "citations", "publication_id", "cited_id") == [("openalex:W2", "openalex:W1")]


def test_bytes_that_are_not_utf_8():
    content = json.dumps(work(1, title="Café"), ensure_ascii=False).encode("latin-1")
    with pytest.raises(bibmill.BibmillError, match="--encoding"):
        tables(content)
    assert column(tables(content, encoding="latin-1"), "publications", "title") == ["Café"]


def test_openalex():
    place = {"display_name": "Port University", "ror": "https://ror.org/01abc", "country_code": "NL"}
    profile = {
        "id": "https://openalex.org/A5",
        "display_name": "A. Other",
        "orcid": "https://orcid.org/0000-0002-1825-0097",
    }
    authorships = [
        {"raw_author_name": "<p></p>"},
        {"author": {"id": "https://openalex.org/A9999999999"}, "raw_author_name": "Bo Reed"},
        {
            "author": profile,
            "raw_author_name": "Quill, Ada",
            "institutions": [place],
            "raw_affiliation_strings": ["x", "y"],
        },
    ]
    ids = {"pmid": "https://pubmed.ncbi.nlm.nih.gov/12"}
    rows = tables(lines(work(1, authorships=authorships, cited_by_count=3, type="erratum", ids=ids)))
    assert column(rows, "publications", "subtype", "cited_by") == [("erratum", 3)]
    assert column(rows, "authorships", "name", "family", "author_id", "orcid", "affiliation") == [
        ("Bo Reed", None, None, None, None),
        ("Ada Quill", "Quill", "openalex:A5", "0000-0002-1825-0097", "x; y"),
    ]
    assert [tuple(row.values()) for row in rows["affiliations"]] == [
        ("openalex:W1", 2, "Port University", "NL", "01abc")
    ]
    assert ("pmid", "12") in column(rows, "extras", "name", "value")


def test_crossref():
    ror = {"id": [{"id": "https://ror.org/01abc", "id-type": "ROR"}]}
    book = {
        "DOI": "10.5555/A",
        "type": "monograph",
        "publisher": "Tide Press",
        "container-title": ["Notes on Coasts"],
        "abstract": "&lt;p&gt;p &amp;lt; 0.05&lt;/p&gt;",
        "is-referenced-by-count": 4,
        "editor": [{"family": "Reed", "given": "Bo", "affiliation": [ror]}],
        "author": [
            {"name": "The Tide Group", "affiliation": [ror]},
            {
                "given": "Ada",
                "family": "van Quill",
                "affiliation": [{"name": "Ghent University, Ghent, Belgium", **ror}],
            },
        ],
        "reference": [{"DOI": "10.5555/B"}, {"author": "Vell", "year": "1999", "volume": "3", "first-page": "7"}],
    }
    notice = {"DOI": "10.5555/c", "update-to": [{"DOI": "10.5555/a", "type": "correction"}], "deposited": {}}
    rows = tables(json.dumps({"items": [book, notice]}, indent=2))
    assert rows == tables(lines(book, notice))
    assert column(rows, "publications", "venue", "abstract", "cited_by", "subtype") == [
        ("Tide Press", "p < 0.05", 4, None),
        (None, None, None, "erratum"),
    ]
    assert ("series", "Notes on Coasts") in column(rows, "extras", "name", "value")
    assert column(rows, "authorships", "family", "given") == [
        ("The Tide Group", None),
        ("van Quill", "Ada"),
        ("Reed", "Bo"),
    ]
    assert column(rows, "affiliations", "position", "institution", "country", "ror") == [
        (1, None, None, "01abc"),
        (2, "Ghent University", "BE", "01abc"),
    ]
    assert column(rows, "citations", "doi", "text") == [("10.5555/b", None), (None, "Vell, 1999, V3, P7")]


def test_a_dissertation_is_a_doctors_only_if_it_says_so():
    theses = (
        {"DOI": f"10.1/{number}", "type": "dissertation", "reference-count": 0, "degree": degree}
        for number, degree in enumerate([["PhD"], ["Master of Science"], None])
    )
    assert column(tables(lines(*theses)), "publications", "type") == ["phdthesis", "mastersthesis", "thesis"]
    assert column(tables(lines(work(1, type="dissertation"))), "publications", "type") == ["thesis"]


def test_arxiv():
    people = [["Quill", "A.", "Jr", "Ghent University"], ["Tide Collaboration", "", ""]]
    paper = {"id": "hep-th/9901001", "title": "On\n  tides", "categories": "hep-th gr-qc", "authors_parsed": people}
    rows = tables(lines(paper))
    assert column(rows, "publications", "id", "title", "year") == [("arxiv:hep-th/9901001", "On tides", 1999)]
    assert column(rows, "authorships", "name", "given") == [("A. Quill Jr", "A."), ("Tide Collaboration", None)]
    assert column(rows, "keywords", "keyword") == ["hep-th", "gr-qc"]
    assert column(rows, "affiliations", "institution") == ["Ghent University"]


def test_semantic_scholars_dataset_and_api_agree():
    paper = {
        "corpusId": 7,
        "externalIds": {"DOI": "10.5555/A", "PubMed": "12"},
        "title": "Tides",
        "citationCount": 2,
        "authors": [{"authorId": "5", "name": "Ada Quill"}],
        "publicationTypes": ["JournalArticle", "Conference"],
    }
    rows = tables(lines({name.lower(): value for name, value in paper.items()}))
    assert rows == tables(json.dumps({"total": 1, "data": [paper | {"paperId": "abc"}]}))
    assert column(rows, "publications", "id", "type", "doi", "cited_by") == [("s2:7", "inproceedings", "10.5555/a", 2)]
    assert column(rows, "authorships", "author_id") == ["s2:5"]


@pytest.mark.parametrize("loads", [["."], ["papers", "citations-2", "abstracts", "citations-1"]])
def test_semantic_scholars_abstracts_and_citations_go_to_their_papers(tmp_path, db, loads):
    paper = {"venue": "V", "authors": [{"name": "Ada Quill"}], "updated": "2022-01-27T03:01:26.115Z"}
    files = {
        "papers": lines(*({"corpusid": n, "title": f"T{n}", **paper} for n in (1, 2))),
        "abstracts": lines({"corpusid": 1, "abstract": "Tides."}, {"corpusid": 9, "abstract": "Of no paper."}),
        "citations-1": lines(
            {"citingcorpusid": "1", "citedcorpusid": "2"}, {"citingcorpusid": "2", "citedcorpusid": None}
        ),
        "citations-2": lines({"citingcorpusid": 1, "citedcorpusid": 7}, {"citingcorpusid": 1, "citedcorpusid": 2}),
    }
    (folder := tmp_path / "s2").mkdir()
    for name, content in files.items():
        (folder / name).write_text(content)
    with pytest.raises(bibmill.BibmillError, match="papers that are not loaded"):
        bibmill.load(folder / "abstracts", db)
    done = [bibmill.load(folder / name, db) for name in loads]
    assert [sum(getattr(each, name) for each in done) for name in ("added", "replaced", "repeated", "supplements")] == [
        2,
        0,
        0,
        6,
    ]
    with bibmill.connect(db) as stored:
        sql = "SELECT title, abstract, name FROM publications JOIN authorships ON publication_id = id ORDER BY id"
        assert [tuple(row.values()) for row in stored.sql(sql).to_pylist()] == [
            ("T1", "Tides.", "Ada Quill"),
            ("T2", None, "Ada Quill"),
        ]
        cited = stored.sql("SELECT publication_id, position, cited_id FROM citations ORDER BY position").to_pylist()
        assert [tuple(row.values()) for row in cited] == [("s2:1", 1, "s2:2"), ("s2:1", 2, "s2:7")]


@pytest.fixture
def snapshot(tmp_path):
    parts = {
        "updated_date=2026-01-01/part_0000.gz": lines(work(1), work(2), work(3)),
        "updated_date=2026-02-01/part_0000.gz": lines(work(2, title="New")),
    }
    files = {f"jsonl/works/{name}": gzip.compress(text.encode()) for name, text in parts.items()}
    listed = [{"url": f"s3://openalex/data/{n}", "meta": {"content_length": len(data)}} for n, data in files.items()]
    files |= {
        "jsonl/works/manifest.json": json.dumps({"files": listed}).encode(),
        "jsonl/works/updated_date=2025-01-01/part_0000.gz": gzip.compress(lines(work(9)).encode()),
        "jsonl/works/deleted_ids.csv": b"work_id,deleted_date\nhttps://openalex.org/W3,2026-03-01\n",
        "jsonl/authors/updated_date=2026-01-01/part_0000.gz": b"not even opened",
        "parquet/works/updated_date=2026-01-01/part_0000.parquet": b"PAR1",
    }
    for name, content in files.items():
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / name).write_bytes(content)
    return tmp_path / "data"


def test_a_snapshot_as_it_is_published(snapshot, duckdb_db):
    progress, notices = bibmill.Progress(), []
    progress.say = notices.append
    bibmill.load(snapshot, duckdb_db, progress=progress)
    with duckdb.connect(duckdb_db) as db:
        assert db.sql("SELECT title FROM publications ORDER BY id").fetchall() == [("Title 1",), ("New",)]
    assert "jsonl/authors/, parquet/works/, jsonl/works/updated_date=2025-01-01/part_0000.gz." in notices[0]


def test_the_manifest_is_checked(snapshot, duckdb_db):
    (part := snapshot / "jsonl/works/updated_date=2026-02-01/part_0000.gz").write_bytes(gzip.compress(b"\n"))
    with pytest.raises(bibmill.BibmillError, match="part_0000.gz has 21 bytes, and its manifest says"):
        bibmill.load(snapshot, duckdb_db)
    part.unlink()
    with pytest.raises(bibmill.BibmillError, match="lists 2 files, and 1 are missing"):
        bibmill.load(snapshot / "jsonl/works", duckdb_db)


def test_real_works_against_plain_python(shared_data):
    file = shared_data / "json/openalex-works.jsonl.gz"
    works, rows = list(map(json.loads, gzip.decompress(file.read_bytes()).splitlines())), tables(file)
    assert len(rows["authorships"]) == sum(len(each["authorships"]) for each in works)
    assert len(rows["citations"]) == sum(len(each["referenced_works"]) for each in works)
    for each, found in zip(works, column(rows, "publications", "abstract"), strict=True):
        places = sorted((n, word) for word, numbers in (each["abstract_inverted_index"] or {}).items() for n in numbers)
        text = " ".join(" ".join(word for _, word in places).split())
        assert (found or "") == text or "<" in text or "&" in text


def test_each_abstract_of_a_full_batch_stays_with_its_record():
    raws = [msgspec.Raw(b'{"w%d": [0]}' % number) for number in range(MOST_RECORDS)]
    assert abstracts(raws).to_pylist() == [f"w{number}" for number in range(MOST_RECORDS)]
