from collections import Counter

import lxml.html
import pytest

import bibmill
from bibmill.queries.coauthors import shared_works
from bibmill.queries.reader import Reader
from bibmill.queries.selection import Selection
from bibmill.report import charts
from bibmill.report.facts import LISTED, gather
from mr.model.publication import Author, Publication
from tests.library import MARKUP, SAMPLE, run, store

# For each chart on show: its name, its smallest text as drawn, and the texts that cross its edge.
_CHARTS = """
return [...document.querySelectorAll("svg")].filter(svg => svg.getBoundingClientRect().width).map(svg => {
    const frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll("text")];
    const scale = frame.width / svg.viewBox.baseVal.width;
    const cut = texts.filter(text => {
        const box = text.getBoundingClientRect();
        return box.left < frame.left - 1 || box.right > frame.right + 1 || box.bottom > frame.bottom + 1;
    });
    const sizes = texts.map(text => parseFloat(getComputedStyle(text).fontSize) * scale);
    return [svg.id, Math.min(...sizes), cut.map(text => text.textContent)];
})
"""


def test_the_figures(library):
    facts = gather(Selection(Reader(library.database)))
    assert (facts.publication_count, facts.author_count, facts.venue_count, facts.duplicates) == (73, 25, 15, 1)
    assert facts.per_year[2025, "article"] == 5
    assert facts.teams[2016] == {1: 2, 2: 2}
    assert facts.venues[0] == ("CODEX", 16)
    pair = ("Lian Qiao 0001", "Zoë Märklund")
    assert shared_works(Selection(Reader(library.database)), list(pair)) == {pair: 7}
    assert (facts.missing["Authors"], facts.missing["Year"], facts.missing["Title"]) == (11, 1, 0)
    stored = library.sql("SELECT author, year, papers FROM author_year WHERE author <> 'Lian Qiao'").to_pylist()
    listed = {row["author"] for row in facts.leaders[:LISTED]}
    assert facts.leader_years == {(r["author"], r["year"]): r["papers"] for r in stored if r["author"] in listed}
    assert charts.span(facts) == range(2015, 2026)  # without the year 202


def test_the_figures_of_a_filter(library):
    facts = gather(selection := Selection(Reader(library.database), venue="计算机示例学报"))
    assert (facts.per_year, facts.author_count, facts.teams) == ({(2021, "article"): 1}, 2, {2021: {1: 1, 2: 1}})
    assert shared_works(selection, [row["author"] for row in facts.leaders]) == Counter([("李样本", "王示例")])


def test_in_a_browser(browser, library_file, tmp_path):
    with bibmill.connect(library_file) as library:
        whole, odd = library.report(tmp_path / "whole.html"), library.report(tmp_path / "odd.html", source="file")
    for path in (whole, odd):
        browser.get(path.as_uri())
        for width, kind in ((1280, "wide"), (375, "narrow")):
            size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": kind == "narrow"}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            assert browser.execute_script("return document.documentElement.scrollWidth") <= width
            shown = browser.execute_script(_CHARTS)
            assert [name for name, *_ in shown] == [f"{name}-{kind}" for name in ("years", "heat", "network", "teams")]
            assert [(name, size, cut) for name, size, cut in shown if size < 9 or cut] == []
        assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
        assert browser.execute_script("return document.querySelectorAll('script, img').length") == 0
        assert browser.get_log("browser") == []
    for section, text in (("authors", MARKUP), ("venues", MARKUP), ("heat", "王示例"), ("network", "<img src=x")):
        assert text in browser.find_element("id", section).text


@pytest.mark.parametrize(
    "work", [Publication("file", id="bare"), Publication("file", id="one", year=2020, authors=[Author("A B")])]
)
def test_a_single_work_makes_a_report(duckdb_db, tmp_path, work):
    with bibmill.connect(store(duckdb_db, [work])) as library:
        page = lxml.html.parse(library.report(tmp_path / "report.html"))
    assert page.xpath("//dd/text()")[:3] == ["1", str(len(work.authors)), "0"]
    assert page.xpath("//meta[@name='generator']/@content") == ["bibmill"]
    assert page.xpath("//section/@id") == (["years", "authors", "heat", "teams"] if work.year else []) + ["quality"]


def test_the_command_lists_rejects_without_their_folder(duckdb_db, tmp_path):
    broken = SAMPLE.read_bytes().replace(b"Character Sets.</title>", b"Character <b>Sets.</title>")
    (tmp_path / "broken.xml").write_bytes(broken)
    bibmill.load(tmp_path / "broken.xml", duckdb_db, skip_bad=True)
    assert run("report", "--db", duckdb_db, cwd=tmp_path).returncode == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert lxml.html.fromstring(page).xpath("//table[@id='rejects']//td[1]/text()") == ["broken.xml"]
    assert tmp_path.name not in page
