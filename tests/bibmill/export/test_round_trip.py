"""Exporting and loading again keeps each work's fields."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import bibmill
from mr.clean.names import organisation, stated_name
from mr.clean.publications import to_batch
from mr.model.publication import Author, Publication
from tests.library import store

FIELDS = ("type", "subtype", "title", "year", "venue", "volume", "number", "pages", "doi", "url", "abstract")
WORDS = [
    "Silt",
    "of",
    "BERT",
    "naïve",
    "β2",
    "50%",
    "R&D",
    "a_b",
    "$5",
    "{x",
    "p<0.05",
    "\\n",
    "#1",
    "a--b",
    "知识",
    "😀",
]
WORDS += ['"so"', "it's", "and", "x,", "y;", "~", "^", "ER -"]
texts = st.lists(st.sampled_from(WORDS), max_size=6).map(lambda words: " ".join(["On", *words, "mud"]))
people = st.builds(
    stated_name,
    st.sampled_from(["Vell", "Almada Serpal", "van der Wiele", "O'Marsh", "Tårn-Orm"]),
    st.sampled_from(["Ann", "Bo Erik", "J. A.", "Łucja"]),
    st.sampled_from([None, None, "Jr."]),
)
groups = st.sampled_from(["Mudlark Developers", "Food and Drink Council", "Barrow and Sons, Inc."]).map(organisation)
names = st.lists(people | groups | st.just(stated_name("王", "示例")), max_size=4)


@st.composite
def publications(draw):
    kind = draw(
        st.sampled_from(["article", "inproceedings", "incollection", "book", "phdthesis", "mastersthesis", "thesis"])
    )
    subtypes = (
        [None, "abstract", "informal", "survey", "erratum", "retracted", "letter"] if kind == "article" else [None]
    )
    return Publication(
        "crossref",  # a catalogue, whose records stay apart however alike they are drawn
        type=kind,
        subtype=draw(st.sampled_from(subtypes)),
        title=draw(texts),
        year=draw(st.none() | st.integers(1800, 2030)),
        venue=draw(st.none() | texts),
        volume=draw(st.sampled_from([None, "007", "12 Suppl 1"])),
        number=draw(st.sampled_from([None, "3", "3-4"])),
        pages=draw(st.sampled_from([None, "7-12", "S1-S9", "12:1-12:9"])),
        doi=draw(st.sampled_from([None, "10.5555/a_b(1)<2>"])),
        url=draw(st.sampled_from([None, "https://example.org/a_b?c=%20&d#e"])),
        abstract=draw(st.none() | texts),
        authors=[Author.named(name, role) for role in ("author", "editor") for name in draw(names)],
        keywords=[
            (word, "author")
            for word in draw(st.lists(st.sampled_from(["silt", "Sand, Wet", "1,3-diol", "潮汐"]), unique=True))
        ],
    )


def works(batches):
    """By title."""
    found = {}
    for batch in batches:
        for table, columns in {
            "publications": FIELDS,
            "authorships": ("role", "position", "name", "family", "given"),
            "keywords": ("position", "keyword"),
        }.items():
            for row in pa.table(batch[table]).to_pylist():
                work = found.setdefault(row.get("id") or row["publication_id"], {})
                work |= {(row.get("role"), row.get("position"), name): row[name] for name in columns}
    return {work[None, None, "title"]: work for work in found.values()}


@settings(
    max_examples=2, derandomize=True, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
@given(st.lists(publications(), min_size=60, max_size=60))
def test_exporting_and_loading_again_keeps_each_works_fields(made):
    for number, publication in enumerate(made):
        publication.title += f" {number}"
    changes = {}
    with TemporaryDirectory() as scratch, bibmill.connect(store(Path(scratch, "a.duckdb"), made)) as library:
        for ending in ("ris", "bib", "json", "csv", "xlsx"):
            bibmill.load(library.export(Path(scratch, f"out.{ending}")).path, db := Path(scratch, f"{ending}.duckdb"))
            with bibmill.connect(db) as again:
                tables = {name: again.sql(f"FROM {name}") for name in ("publications", "authorships", "keywords")}
            found, expected = works([tables]), works([to_batch(made)])
            changes[ending] = set(found) ^ set(expected) or {
                item for title in expected for item in found[title].items() ^ expected[title].items()
            }
    # A sheet has no mark for an organisation, and keeps a Chinese name whole: only their stated parts are lost.
    for ending in ("csv", "xlsx"):
        unmarked = {
            (part, value) for part in ("family", "given") for value in (None, "Mudlark Developers", "王", "示例")
        }
        changes[ending] = [(key, value) for key, value in changes[ending] if (key[-1], value) not in unmarked]
    assert not any(changes.values()), changes
