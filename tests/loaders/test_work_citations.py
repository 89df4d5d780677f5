import bibmill
from bibmill.queries.reader import Reader
from bibmill.queries.work import work


def ris(title, author, pages, doi=""):
    return f"TY  - JOUR\nTI  - {title}\nAU  - {author}\nPY  - 2013\nVL  - 86\nSP  - {pages}\nDO  - {doi}\nER  - \n"


CITING = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Oru, K
TI Review
CR Muller J, 2013, J TIDES, V86, P1978
   Muller K, 2013, J MUD, V86, P12
   Vell A, 2013, J EELS, V86, pE7
   Sand B, 2013, J SILT, V86, P1
PY 2020
ER

EF
"""
INPUTS = {
    "citing.txt": CITING,
    "first.ris": ris("Tides", "Müller, Jan", "1978-1990", "10.5555/t")
    + ris("Another author", "Oru, Kim", "1978")
    + ris("Another initial", "Müller, Jan", "12")
    + ris("Eels", "Vell, Ann", "e7")
    + ris("Silt", "Sand, Bo", "1", "10.5555/s"),
    "second.ris": ris("Tides", "Muller, J.", "1978–90", "10.5555/t") + ris("Dunes", "Sand, Bo", "1", "10.5555/d"),
}


def cited(db):
    with bibmill.connect(db) as library:
        rows = library.sql("SELECT citing, cited, title FROM work_citations JOIN works ON id = cited").to_pylist()
        reader = Reader(library.database)
        for row in rows:
            assert work(reader, row["cited"]).citing == [row["citing"]]
            assert work(reader, row["citing"]).cited == sorted(each["cited"] for each in rows)
        return sorted(row["title"] for row in rows)


def test_a_text_names_the_one_work_with_its_author_year_volume_and_page(db, tmp_path):
    for name, text in INPUTS.items():
        (tmp_path / name).write_text(text, "utf-8")
    citing, first, second = (str(tmp_path / name) for name in INPUTS)
    bibmill.load([citing, first], db=db)
    assert cited(db) == ["Eels", "Silt", "Tides"]
    bibmill.load([second], db=db)
    assert cited(db) == ["Eels", "Tides"]
    bibmill.remove([citing], db=db)
    with bibmill.connect(db) as library:
        assert not library.sql("SELECT * FROM bibmill_references")
    bibmill.load([citing], db=db)
    assert cited(db) == ["Eels", "Tides"]
