"""Databases to ask questions of: the sample dump, and invented works with awkward text from other sources."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import bibmill
import loaders
from mr.clean.publications import to_batch
from mr.model.output import Origin
from mr.model.publication import Author, Publication
from mr.model.spool import Spool
from mr.pipeline.reducers import Reduced
from tests.servers import KINDS

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "examples" / "dblp-sample.xml"

MARKUP = "<img src=x onerror=alert(1)> $\\frac{a}$ & 'Co'"
TEX = r"50% of {BERT \input{x} & $a_1^2$ #1 ~ <b> | -- '' `q` @misc{x,"
ORCID = "0000-0002-1825-0097"  # the example in ORCID's own documentation
WORKS = [
    Publication(
        "file",
        id="zh:1",
        title="基于BERT的知识图谱构建方法",
        year=2021,
        venue="计算机示例学报",
        pages="7-12",
        volume="007",
        authors=[Author("王示例", orcid=ORCID), Author("李样本")],
        keywords=[("实体识别", "author"), ("深度学习", "author")],
    ),
    Publication(
        "file",
        id="odd:{a, b}",
        title=TEX,
        year=2021,
        venue=MARKUP,
        url="https://example.org/a}b\\c?d=%20_e",
        authors=[Author(MARKUP), Author("Food and Drink Council"), Author("王示例", orcid=ORCID)],
    ),
    Publication(
        "file",
        id="odd:formula",
        title='=HYPERLINK("https://example.org")',
        year=202,
        venue="@venue",
        abstract="Red \x1b[31malert\x9b, NULL, a\\tb and 😀",
        authors=[Author("+Plus Minus"), Author("Łucja Mu\u0308ßig")],
    ),
    Publication(
        "file", id="odd:Formula", title="A photograph of C++ graphs", year=2022, authors=[Author("Łucja Mu\u0308ßig")]
    ),
    Publication(  # the same work as conf/sense/MengQ23
        "pubmed",
        id="pmid:1",
        subtype="retracted",
        title="Naive Bayes for noisy beehives",
        year=2023,
        doi="10.5555/sense.2023.32",
        abstract="We listened to apiaries.",
        authors=[Author("X Meng"), Author("L Qiao")],
    ),
]


def store(db, works, prefix=""):
    origins = [Origin("works", source, additive=True) for source in dict.fromkeys(work.source for work in works)]
    with TemporaryDirectory() as folder, loaders.open_target(db, prefix) as target:
        spool = Spool(Path(folder))
        spool.add(to_batch(works))
        loaders.store(target, Reduced(spool), origins, None)
    return db


def run(*arguments, **options):
    """The command, in a process of its own."""
    command = [sys.executable, "-m", "bibmill", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


_made = {}


def _library(kind, request, indexed=False):
    if (kind, indexed) not in _made:
        if kind == "duckdb":
            db = str(request.getfixturevalue("tmp_path_factory").mktemp("library") / "library.duckdb")
        else:
            db = request.getfixturevalue(f"{kind}_server").url()
        bibmill.load(SAMPLE, db)
        _made[kind, indexed] = store(db, WORKS)
        if indexed:
            bibmill.index(db)
    return _made[kind, indexed]


@pytest.fixture(params=["duckdb", *KINDS, "postgresql"])
def library(request):
    """A connection to the sample and the works, on each kind of database."""
    with bibmill.connect(_library(request.param, request)) as connection:
        yield connection


@pytest.fixture(
    name="library", params=[kind + index for kind in ("duckdb", *KINDS, "postgresql") for index in ("", "+index")]
)
def library_with_and_without_index(request):
    kind, _, index = request.param.partition("+")
    with bibmill.connect(_library(kind, request, bool(index))) as connection:
        yield connection


@pytest.fixture
def library_file(request):
    """The same as a DuckDB file, for what does not depend on the kind."""
    return _library("duckdb", request)
