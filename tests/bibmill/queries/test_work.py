import bibmill
from bibmill.queries.reader import Reader
from bibmill.queries.work import work
from mr.model.publication import Author, Citation, Publication
from tests.library import store

TIDES = {"title": "Tides of the inner sea", "year": 2019, "doi": "10.5555/tides", "authors": [Author("Ann Vell")]}
WORKS = [
    Publication("pubmed", "pmid:1", **TIDES),
    Publication("file", "copy", **TIDES, extras=[("accession", "W7")], citations=[Citation("pmid:2", text="Eels")]),
    Publication("file", "eels", title="Eels", extras=[("pmid", "2")], citations=[Citation(doi="10.5555/tides")]),
    Publication("file", "silt", title="Silt", citations=[Citation("openalex:W7"), Citation("eels"), Citation("gone")]),
    Publication("file", "mud", title="Mud", citations=[Citation("pmid:1"), Citation(text="A letter")]),
]


def test_a_work_has_its_records_and_the_links_of_the_view(db):
    with bibmill.connect(store(db, WORKS)) as library:
        found = {record.id: work(Reader(library.database), record.id) for record in WORKS}
        links = {tuple(row.values()) for row in library.sql("SELECT citing, cited FROM work_citations").to_pylist()}
    tides = found.pop("copy")
    assert tides == found["pmid:1"]
    assert [(row["id"], row["author"], bool(row["reason"])) for row in tides.records] == [
        ("pmid:1", ["Ann Vell"], False),
        ("copy", ["Ann Vell"], True),
    ]
    assert ([row["text"] for row in tides.references], tides.citing) == (["Eels"], ["eels", "mud", "silt"])
    assert {(id, cited) for id, it in found.items() for cited in it.cited} == links
    assert {(citing, id) for id, it in found.items() for citing in it.citing} == links
