from collections import Counter
from itertools import combinations

import pytest

from bibmill.queries import coauthors, listing
from bibmill.queries.listing import Listing, Searched
from bibmill.queries.reader import Reader
from bibmill.queries.selection import Selection
from bibmill.queries.top import rank


def selected(library, **filters):
    return Selection(Reader(library.database), **filters)


@pytest.mark.parametrize("sample", [listing.SAMPLE, 5])
def test_pages_and_counts_are_those_of_the_tables(library, monkeypatch, sample):
    monkeypatch.setattr(listing, "SAMPLE", sample)
    works = library.sql("SELECT id, year, type FROM works").to_pylist()
    hits = library.search("graph", limit=None)["id"].to_pylist()
    for words, filters, is_meant in [
        ("", {}, lambda work: True),
        ("", {"years": "2018-2021"}, lambda work: 2018 <= (work["year"] or 0) <= 2021),
        ("", {"type": "article"}, lambda work: work["type"] == "article"),
        ("", {"years": 1900}, lambda work: False),
        ("graph", {}, lambda work: work["id"] in hits),
    ]:
        meant = sorted(filter(is_meant, works), key=lambda work: (-(work["year"] or 0), work["id"]))
        found = Listing(selected(library, **filters), words)
        shown = found.page(0, 7) + found.page(7, 100)
        assert [work["id"] for work in shown] == (hits if words else [work["id"] for work in meant])
        counts = found.counts()
        is_sampled = Reader(library.database).has_index and bool(words or filters) and len(meant) > sample
        assert (len(found), counts.is_estimate) == (len(meant), is_sampled)
        if is_sampled:
            assert abs(counts.types.total() - len(meant)) <= 2
        else:
            assert counts.years == Counter(work["year"] for work in meant if work["year"])
            assert counts.types == Counter(work["type"] for work in meant)


def test_a_work_comes_with_its_authors_and_a_venue_with_its_count(library):
    found = Listing(selected(library, venue="计算机示例学报"))
    assert [work["authors"] for work in found.page(0, 20)] == [["王示例", "李样本"]]
    assert Listing(selected(library)).counts().venues.most_common(1) == [("CODEX", 16)]


def test_the_hits_of_a_search_are_a_selection(library):
    hits = library.search("graph", years="2020-", limit=None)
    selection = Searched(selected(library, years="2020-"), "graph")
    leaders = rank(selection, "authors", None, None, None).to_pylist()
    authors = Counter(name for names in hits["authors"].to_pylist() for name in set(names) - {"Lian Qiao"})
    assert (selection.count, {row["author"]: row["papers"] for row in leaders}) == (len(hits), authors)


def test_the_works_of_some_authors_are_counted_as_listed(library):
    names = ["Lian Qiao 0001", "Zoë Märklund", "Xiaolan Meng", "Mizuho Tachibara", "Priyamvada Raghunel"]
    for words, filters in [
        ("", {}),
        ("", {"years": "2020-"}),
        ("", {"type": "article"}),
        ("", {"author": names[1]}),
        ("s", {}),
    ]:
        selection = selected(library, **filters)
        works = [
            (work["year"], sorted({*work["authors"]} & {*names})) for work in Listing(selection, words).page(0, 100)
        ]
        selection = Searched(selection, words) if words else selection
        shared = Counter(pair for _, team in works for pair in combinations(team, 2))
        assert shared and coauthors.shared_works(selection, names) == shared
        assert coauthors.works_by_year(selection, names) == Counter(
            (name, year) for year, team in works for name in team
        )
