"""The generated dumps must be like the real one, or the benchmarks measure something else."""

import gzip
import re
from collections import Counter

import pytest
from lxml import etree

from benchmarks.generate import generate

MEGABYTES = 4


def parse(path):
    return etree.parse(path, etree.XMLParser(load_dtd=True, resolve_entities=True)).getroot()


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    path = tmp_path_factory.mktemp("generated") / "dblp.xml"
    generate(path, MEGABYTES)
    return path


@pytest.fixture(scope="module")
def root(dump):
    return parse(dump)


def test_it_has_the_proportions_of_the_real_dump(dump, root):
    scale = 5500 / MEGABYTES
    assert dump.stat().st_size * scale == pytest.approx(5.5e9, rel=0.06)
    assert len(root) * scale == pytest.approx(12.9e6, rel=0.05)
    assert len(root.findall("www")) * scale == pytest.approx(3.9e6, rel=0.05)
    assert len(root.xpath("*[not(self::www)]/author")) * scale == pytest.approx(30e6, rel=0.05)


def test_every_kind_of_record_is_there_under_a_key_of_its_own(root):
    kinds = "article book data incollection inproceedings mastersthesis phdthesis proceedings www"
    assert " ".join(sorted({record.tag for record in root})) == kinds
    assert len({record.get("key") for record in root}) == len(root)


@pytest.mark.parametrize(
    "pattern",
    [
        "</article><article ",
        "&uuml;",
        r"&#\d+;",
        "<title>.*<sub>",
        '<author orcid="',
        "<editor>",
        " 0001</author>",
        '<ee type="oa">',
        "</ee>\n<ee>",
        'publtype="disambiguation"',
        '<note type="affiliation">',
    ],
)
def test_it_has_what_makes_the_real_dump_hard(dump, pattern):
    assert re.search(pattern, dump.read_text("ascii"))


def test_each_name_is_one_persons_and_publications_use_aliases(root):
    listed = [name.text for name in root.findall("www/author")]
    written = Counter(name.text for name in root.xpath("*[not(self::www)]/author"))
    assert len(set(listed)) == len(listed)
    assert set(written) <= set(listed)
    assert set(written) & {alias.text for alias in root.xpath("www/author[2]")}
    papers = sorted(written.values())
    assert papers[len(papers) // 2] <= 4 and papers[-1] > 500


def test_the_same_seed_gives_the_same_bytes_and_gzip_a_fifth_of_them(dump):
    packed = dump.with_name("again.xml.gz")
    generate(packed, MEGABYTES)
    assert gzip.decompress(packed.read_bytes()) == dump.read_bytes()
    assert 4.5 < dump.stat().st_size / packed.stat().st_size < 6


def test_articles_only(tmp_path):
    generate(tmp_path / "articles.xml", 0.5, seed=2, articles_only=True)
    assert {record.tag for record in parse(tmp_path / "articles.xml")} == {"article"}
