"""A record of an export as a `Publication`. Every format comes through here, with its declaration of tags."""

import re

from mr.clean.dois import doi_of
from mr.clean.fields import YEAR
from mr.clean.keywords import split_keywords
from mr.clean.markup import strip_markup
from mr.clean.publication_types import THESES, kind_of
from mr.model.publication import Publication
from mr.sources.exports.authors import add_people
from mr.sources.exports.citations import citation_of
from mr.sources.exports.identifiers import identifiers
from mr.sources.exports.tags import Fields, Tags, TagValues

_YEAR = re.compile(YEAR, re.ASCII)
_BARE_YEAR = re.compile(r"([0-9]{4})/*")
_URL = re.compile(r"(?i)(?:https?|ftp)://\S+")
_NEXT_URL = re.compile(r"[;,]?(?<!\s)\s+(?=https?://)|[;|](?=https?://)|\n")
_DASH = re.compile(r" ?[-‐‑–—−－~～]+ ?")
_QUALIFIERS = re.compile(r" ?/ ?\*?[a-z].*")
_NO_PAGES = ("No-Specified", "No Pagination Specified", "N.PAG", "NA", "n/a", "+")
_RETRACTED = re.compile(r"^RETRACTED(?: ARTICLE)?:|\(Retracted [Aa]rticle\b")  # `Retracted:` may start the notice
_NO_TEXT = re.compile(r"(?i)\[?no (?:abstract|title) available\.?\]?")


def publication_of(tag_values: TagValues, tags: Tags) -> Publication:
    fields = Fields(tag_values, tags)
    genre = "; ".join(text for text in fields.all("genre", take=False) if "10." not in text)  # M3 may hold a DOI
    kind = kind_of(fields.first("type", take=False) or "", genre)
    # The secondary title of a whole book is its series, and a lone number in its pages is how many it has.
    is_whole = kind.type in ("book", *THESES)
    last_page = fields.first("last_page")
    cited_by = fields.first("cited_by", _count)
    title = fields.first("title", _text)
    is_marked = title and kind.subtype not in ("retraction", "erratum") and _RETRACTED.search(title)
    publication = Publication(
        "file",
        type=kind.type,
        subtype="retracted" if fields.first("retracted", _true) or is_marked else kind.subtype,
        title=title,
        year=fields.first("year", _bare_year)
        or fields.first("year", _year, take=False)
        or fields.first("date", _year, take=False),
        venue=(is_whole and fields.first("publisher", strip_markup))
        or fields.first("venue", strip_markup)
        or (kind.type == "inproceedings" and fields.first("proceedings", strip_markup))
        or fields.first("publisher", strip_markup),
        volume=fields.first("volume"),
        number=fields.first("number"),
        pages=_pages(fields.first("pages", _range if is_whole and not last_page else str), last_page),
        doi=fields.first("doi", _doi)
        or fields.first("url", _doi, take=False)
        or fields.first("key", _doi_in_key, take=False),
        url=fields.first("url", _url) or fields.first("url", _first_url, take=False),
        abstract=fields.first("abstract", _text),
        cited_by=int(cited_by) if cited_by else None,
        keywords=_keywords(fields),
        citations=[
            citation_of(reference)
            for text in fields.all("references")
            for reference in map(str.strip, tags.split_references(text))
            if reference
        ],
    )
    add_people(publication, fields)
    extras = fields.extras()
    publication.extras = extras + [pair for pair in identifiers(publication, fields) if pair not in extras]
    return publication


def _text(text: str) -> str | None:
    return None if len(text) < 30 and _NO_TEXT.fullmatch(text) else strip_markup(text).removeprefix("<正>")  # CNKI's


def _count(text: str) -> str | None:
    return text if text.isdecimal() and len(text) < 10 else None


def _true(text: str) -> str | None:
    return text if text.lower() in ("true", "yes", "1") else None


def _bare_year(text: str) -> str | None:
    return found[1] if (found := _BARE_YEAR.fullmatch(text)) else None


def _year(text: str) -> str | None:
    return found["it"] if (found := _YEAR.search(text)) else None


def _doi(text: str) -> str | None:
    return doi_of(text) or next(filter(None, map(doi_of, _NEXT_URL.split(text))), None)


def _doi_in_key(text: str) -> str | None:
    return None if text.startswith("10.5555/") else doi_of(text)  # the ACM numbers publications without a DOI so


def _url(text: str) -> str | None:
    return text if _URL.fullmatch(text) and ";http" not in text and "|http" not in text else None


def _first_url(text: str) -> str | None:
    """EndNote and RefWorks write all of a record's addresses into one field."""
    return _url(_NEXT_URL.split(text)[0].strip())


def _range(text: str) -> str | None:
    return text if _DASH.search(text) else None


def _pages(first: str | None, last: str | None) -> str | None:
    """`1-10`, whichever dash the format has, and whether it gives the ends in one field or two."""
    written = f"{first}-{last}" if first and last and not _DASH.search(first) else first or last or ""
    start, _, end = _DASH.sub("-", " ".join(written.split())).removeprefix("pp. ").partition("-")
    pages = start if end in ("", start, *_NO_PAGES) else f"{start}-{end}"
    return pages if pages and pages not in _NO_PAGES else None


def _keywords(fields: Fields) -> list[tuple[str, str]]:
    keywords: list[tuple[str, str]] = []
    for meaning, scheme in (
        ("keywords", "author"),
        ("index_terms", "index"),
        ("mixed_terms", "index"),
        ("mesh", "mesh"),
    ):
        if texts := fields.all(meaning):
            texts = [strip_markup(text) if "<" in text or "&" in text else text for text in texts]
            at_commas = fields.tags.comma_lists and not any(";" in text or "；" in text for text in texts)
            words = split_keywords(texts, at_commas)
            if scheme != "author":  # a star marks a major topic
                own = {word for word, _ in keywords} if meaning == "mixed_terms" else ()
                words = [word.lstrip("*") for word in words if word not in own]
            if scheme == "mesh":
                words = [_QUALIFIERS.sub("", word) for word in words]
            keywords += [(word, scheme) for word in words if word != "No terms assigned"]
    return list(dict.fromkeys(keywords))
