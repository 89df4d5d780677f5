"""A page's paper: which layers each field asks, in what order, and what it takes for a good value."""

import re
from collections.abc import Iterator
from functools import cached_property

from bibmill.pages.bylines import are_abbreviated, read_authors
from bibmill.pages.layers import Layer, Layers, find
from bibmill.pages.links import absolute, address_of, figure_addresses, pdf_addresses
from bibmill.pages.text import HAN, letters, share_a_word, weight
from bibmill.pages.values import (
    Texts,
    first_text,
    is_cut_short,
    read_abstract,
    read_citation,
    read_doi,
    read_keywords,
    read_numbering,
    read_year,
)
from mr.clean.names import is_organisation
from mr.clean.publication_types import kind_of, thesis_type
from mr.model.publication import Author, Publication

_MEETING = re.compile(r"\b(?:Conference|Symposium|Workshops?|Congress)\b|会议|论文集|研讨会|年会")
_SCHOOL = re.compile(r"(?:大学|学院|研究所|研究院)$")  # no Chinese journal's name ends so
_THESIS = re.compile(r"(?i)\b(?:(?:doctoral|master|bachelor)?thesis|dissertation)\b|学位论文")


class Paper:
    """The paper that a page may present. `addresses` are the page's own: the one asked for, then those it gives."""

    def __init__(self, layers: Layers, addresses: Texts) -> None:
        self._layers, self._tags, self._title = layers, layers.tags, layers.title
        self.addresses = addresses

    def publication(self, base: str) -> Publication:
        layers, tags = self._layers, self._tags
        paper = Publication("web", title=self._title, authors=self.authors, doi=self.doi, venue=self._venue())
        paper.url = next(filter(None, (absolute(base, address) for address in self.addresses)), None)
        paper.type = self._type(paper.venue or "")
        year = find("year", read_year, *layers.stated, layers.issue, layers.labels, layers.cited, tags.loose)
        paper.year = year or find("date", read_year, *layers.shown)
        # A page with citation tags has given all the numbers that it knows.
        asked = [*layers.own, tags.sure]
        if "citation_title" not in tags:
            asked += [layers.scripts, layers.issue, layers.labels, layers.cited, layers.layout]
        paper.volume, paper.number, first = (
            find(field, read_numbering, *asked) for field in ("volume", "number", "pages")
        )
        last = first and "-" not in first and find("last_page", read_numbering, *asked[: len(layers.stated)])
        paper.pages = f"{first}-{last}" if last and last != first else first
        paper.abstract = self.abstract
        paper.keywords = [(word, "author") for word in self._keywords(paper)]
        paper.subtype = kind_of(self._genre).subtype if paper.type == "article" else None
        paper.citations = [read_citation(text) for text in tags.references()]
        paper.extras = self._extras(paper, base)
        return paper

    @cached_property
    def authors(self) -> list[Author]:
        layers = self._layers
        shown: tuple[Layer, ...] = (*layers.shown, layers.labelled("people"), layers.layout.byline)
        stated = find("authors", read_authors, *layers.stated)
        if not stated:
            return find("authors", read_authors, *shown, self._tags.loose) or []
        if not are_abbreviated(stated):
            return stated

        def has_full_names(authors: list[Author]) -> bool:
            pairs = zip(stated, authors, strict=False)
            return len(authors) == len(stated) and all(a.name.split()[-2] in b.name.split()[1:] for a, b in pairs)

        full = find("authors", read_authors, *shown, is_good=has_full_names)
        return full if full and has_full_names(full) else stated

    @cached_property
    def doi(self) -> str | None:
        if stated := find("doi", read_doi, *self._layers.stated, self._tags.loose):
            return stated
        shown = [doi for layer in self._layers.shown for texts in layer("doi") if (doi := read_doi(texts))]
        if own := read_doi(self.addresses):
            # An address may add a version or a number of the site's to the DOI.
            return next((doi for doi in shown if re.fullmatch(re.escape(doi) + r"(?:v\d+|/\d+)?", own, re.I)), own)
        # The DOIs of its volume and its figures are shown too, but further from the title.
        near = [doi for doi in shown if self._layers.layout.is_near(doi)]
        return next(iter(near + shown), None) or find("doi", read_doi, self._layers.cited)

    @cached_property
    def abstract(self) -> str | None:
        layers = self._layers

        def is_whole(text: str) -> bool:
            is_chinese = len(HAN.findall(text)) * 4 > len(text)
            return not is_cut_short(text) and is_chinese == bool(HAN.search(self._title))

        found = find("abstract", read_abstract, *layers.stated, *layers.shown, self._descriptions, is_good=is_whole)
        return (found and is_cut_short(found) and layers.layout.passage_from(found)) or found

    def _descriptions(self, _: str) -> Iterator[Texts]:
        """A layer: texts that nothing calls the abstract. One that has no word of the title is about the site."""
        layers = self._layers
        described = list(self._tags.loose("abstract"))
        yield from (texts for texts in described if share_a_word(" ".join(texts), self._title))
        yield from layers.labels("summary")
        teasers = [read_abstract(texts) or "" for texts in (*layers.scripts("teaser"), *self._tags.loose("teaser"))]
        advertised = [self._title, *(author.name for author in self.authors[:1])]

        # Under an empty `Abstract`, the first paragraph is the paper's body.
        paragraphs = [] if layers.labels.count("abstract") else layers.layout.paragraphs()
        for text in (*filter(None, map(layers.layout.passage_from, teasers)), *paragraphs, *teasers):
            is_long = weight(text) >= (100 if is_cut_short(text) else 200)
            if is_long and share_a_word(text, self._title) and not any(name in text[:400] for name in advertised):
                yield [text]
        yield from described

    def _venue(self) -> str | None:
        layers, tags = self._layers, self._tags
        asked: tuple[Layer, ...] = (
            *layers.stated,
            layers.layout.venues,
            layers.issue,
            tags.loose,
            layers.layout,
            layers.cited,
        )
        if venue := find("venue", first_text, *asked):
            return venue
        # A site that is itself the journal has its name in the DOI.
        site, beside = find("site", first_text, tags.loose), layers.layout.beside_title
        for name in filter(None, (site, *beside)):
            if len(letters(name)) > 3 and letters(name) in letters(self.doi or ""):
                return name
        return None

    @cached_property
    def _genre(self) -> str:
        return " ".join(text for texts in self._tags.sure("genre") for text in texts)

    def _type(self, venue: str) -> str:
        tags = self._tags
        if "citation_conference_title" in tags or "citation_conference" in tags:
            return "inproceedings"
        if "citation_journal_title" in tags or "citation_technical_report_institution" in tags:
            return "article"
        labelled = find("degree", first_text, *self._layers.own, self._layers.labels)
        said = " ".join([labelled or "", self._genre, *self._layers.layout.beside_title])
        has_school = "citation_dissertation_institution" in tags or _SCHOOL.search(venue[-10:])
        if has_school or _THESIS.search(self._genre) or (is_organisation(venue) and (labelled or _THESIS.search(said))):
            return thesis_type(said)
        if _MEETING.search(venue):
            return "inproceedings"
        return "incollection" if "citation_inbook_title" in tags or "citation_book_title" in tags else "article"

    def _keywords(self, paper: Publication) -> list[str]:
        layers = self._layers

        def is_good(words: list[str]) -> bool:
            return any(map(HAN.search, words)) or not HAN.search(self._title)

        def is_about_it(words: Texts) -> bool:
            return share_a_word(" ".join(words), f"{paper.title} {paper.abstract}")

        def scripts(field: str) -> Iterator[Texts]:
            """These come after labels: they are often mixed with the journal's subjects, or are only those."""
            return filter(is_about_it, layers.scripts(field))

        asked: tuple[Layer, ...] = (
            *layers.own,
            self._tags.sure,
            layers.labels,
            scripts,
            layers.layout,
            layers.labelled("terms"),
        )
        if words := find("keywords", read_keywords, *asked, is_good=is_good):
            return words
        # Tags for search engines also hold the paper's other fields, or the same words on every page of the site.
        known = {paper.title, paper.venue, *(author.name for author in paper.authors)}
        for texts in self._tags.loose("subjects"):
            words = [word for word in read_keywords(texts) if word not in known]
            if len(words) > 1 and is_about_it(words) and not read_doi(words):
                return words
        return []

    def _extras(self, paper: Publication, base: str) -> list[tuple[str, str]]:
        root, site = self._layers.root, self._layers.site

        def chosen(field: str) -> list[str]:
            return [address_of(each) for each in next(site.select(root, field), [])] if site else []

        pdfs = chosen("pdf") or find("pdf", list, self._tags.sure, self._layers.scripts) or list(pdf_addresses(root))
        figures = chosen("figures") or figure_addresses(root)
        # A saved page that does not give its address keeps its relative links as they are.
        files = [
            (name, each if not base and ":" not in each else absolute(base, each))
            for name, found in (("pdf", pdfs), ("figure", figures))
            for each in found
        ]
        stored = {paper.title, paper.abstract, paper.venue, paper.doi, paper.url, *pdfs, *self._tags["citation_author"]}
        stored |= {*(author.name for author in paper.authors), *(word for word, _ in paper.keywords)}
        ids = [(name, found) for name in ("pmid", "arxiv") if (found := find(name, first_text, self._tags.sure))]
        stored |= {value for _, value in ids}
        return [(name, url) for name, url in dict.fromkeys(files) if url] + ids + self._tags.others(stored)
