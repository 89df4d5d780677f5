"""A reference manager's record as a work. All export formats come through here, so one work gets one id in each."""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from mr.clean.dois import doi_of
from mr.clean.fields import YEAR
from mr.clean.keywords import split_keywords
from mr.clean.markup import strip_markup
from mr.clean.names import given_first, is_organisation, person_name, split_names
from mr.clean.publication_types import Kind, kind_of
from mr.model.publication import Author, Publication

TagValues: TypeAlias = list[tuple[str, str]]
NAMELESS = "it has no title, author or DOI"
_HAN = re.compile("[\u3400-\u9fff]")
_NOBODY = ("et al.", "et al", "others", "and others", "[anonymous]", "[no author name available]")
_NEXT_ADDRESS = re.compile(r"[;,]?\s(?=https?://)")
_DASH = re.compile(r" ?[-‐‑–—−－~～]+ ?")


class Tags(NamedTuple):
    """A format's tags for each meaning, with bars between them. Where one value is wanted, the first tag is best."""

    type: str
    title: str
    authors: str
    year: str
    venue: str
    publisher: str
    volume: str
    number: str
    pages: str
    doi: str
    abstract: str
    keywords: str
    genre: str = ""  # such as `Master's thesis`
    editors: str = ""
    secondary_authors: str = ""  # the editors of a book or proceedings, but the supervisor of a thesis
    date: str = ""
    proceedings: str = ""  # the venue of a conference paper that has no other
    last_page: str = ""
    url: str = ""
    key: str = ""  # the writer's name for the record; Springer has the DOI only there


class _Reference:
    """A record's fields. Those that no column takes are left for `extras`."""

    def __init__(self, fields: TagValues) -> None:
        self.left = dict(enumerate((tag, text) for tag, value in fields if (text := value.strip())))
        self._places: dict[str, list[int]] = {}
        for place, (tag, _) in self.left.items():
            self._places.setdefault(tag, []).append(place)

    def first(self, tags: str, read: Callable[[str], str | None] = str, take: bool = True) -> str | None:
        for tag in filter(None, tags.split("|")):
            for place in self._places.get(tag, ()):
                if place in self.left and (value := read(self.left[place][1])):
                    if take:
                        del self.left[place]
                    return value
        return None

    def all(self, tags: str) -> list[str]:
        places = sorted(place for tag in tags.split("|") if tag for place in self._places.get(tag, ()))
        return [self.left.pop(place)[1] for place in places]


def work_of(fields: TagValues, tags: Tags) -> Publication | None:
    """None if nothing in the fields tells this work from another."""
    reference = _Reference(fields)
    kind = kind_of(reference.first(tags.type, take=False) or "")
    if kind.type == "phdthesis" and kind_of(reference.first(tags.genre, take=False) or "").type == "mastersthesis":
        kind = Kind("mastersthesis")
    is_thesis = kind.type.endswith("thesis")
    has_editors = kind.type in ("book", "incollection", "inproceedings", "proceedings")
    editors = f"{tags.editors}|{tags.secondary_authors}" if has_editors else tags.editors
    # The secondary title of a whole book is its series, and a lone number in its pages is how many it has.
    is_whole = is_thesis or kind.type == "book"
    proceedings = tags.proceedings if kind.type == "inproceedings" else ""
    venues = (tags.publisher, tags.venue) if is_whole else (tags.venue, proceedings, tags.publisher)
    is_count = is_whole and not reference.first(tags.last_page, take=False)
    work = Publication(
        "file",
        type=kind.type,
        subtype=kind.subtype,
        title=reference.first(tags.title, strip_markup),
        year=reference.first(tags.year, _bare_year) or reference.first(f"{tags.year}|{tags.date}", _year, take=False),
        venue=reference.first("|".join(venues), strip_markup),
        volume=reference.first(tags.volume),
        number=reference.first(tags.number),
        pages=_pages(reference.first(tags.pages, _range if is_count else str), reference.first(tags.last_page)),
        doi=reference.first(tags.doi, _doi)
        or reference.first(tags.url, _doi_in_addresses, take=False)
        or reference.first(tags.key, _doi_in_key, take=False),
        url=reference.first(tags.url, _address) or reference.first(tags.url, _first_address, take=False),
        abstract=reference.first(tags.abstract, strip_markup),
        authors=[
            Author(name, role)
            for role, names in (("author", tags.authors), ("editor", editors))
            for text in reference.all(names)
            for line in text.splitlines()
            for name in _names(line.strip())
        ],
        keywords=[(keyword, "author") for keyword in split_keywords(reference.all(tags.keywords))],
    )
    work.extras = list(reference.left.values())
    return work if work.title or work.authors or work.doi else None


def _bare_year(text: str) -> str | None:
    found = re.fullmatch(r"([0-9]{4})/*", text)
    return found[1] if found else None


def _year(text: str) -> str | None:
    found = re.search(YEAR, text, re.ASCII)
    return found["it"] if found else None


def _doi(text: str) -> str | None:
    return next(filter(None, map(doi_of, text.splitlines())), None)


def _doi_in_addresses(text: str) -> str | None:
    return _doi(_NEXT_ADDRESS.sub("\n", text))


def _doi_in_key(text: str) -> str | None:
    return None if text.startswith("10.5555/") else _doi(text)  # the ACM numbers works without a DOI so


def _address(text: str) -> str | None:
    return text if re.fullmatch(r"(?i)(?:https?|ftp)://\S+", text) else None


def _first_address(text: str) -> str | None:
    """EndNote and RefWorks write all of a record's addresses into one field."""
    return _address(_NEXT_ADDRESS.sub("\n", text).splitlines()[0].strip())


def _range(text: str) -> str | None:
    return text if _DASH.search(text) else None


def _pages(first: str | None, last: str | None) -> str | None:
    """`1-10`, whichever dash the format has, and whether it gives the ends in one field or two."""
    written = f"{first}-{last}" if first and last and not _DASH.search(first) else first or last or ""
    start, _, end = _DASH.sub("-", " ".join(written.split())).removeprefix("pp. ").partition("-")
    return (start if end in ("", start) else f"{start}-{end}") or None


def _names(text: str) -> list[str]:
    text = re.sub(r"\[[0-9,，]+\]", "", text)  # the numbers of affiliations, as VIP leaves them
    if re.search("[;；]", text) or _HAN.match(text):  # CNKI puts them all in one field
        return [given_first(name) for name in split_names(text)]
    if text.endswith(","):  # how reference managers mark an organisation
        return [" ".join(text.split()).rstrip(", ")]
    if text.lower() in _NOBODY:
        return []
    name = person_name(text)
    is_list = "," in name and not is_organisation(name)
    return [given_first(each) for each in (split_names(text) if is_list else [name])]
