"""A record's authors and editors, with the addresses, ORCIDs and ids that an export lists apart from them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from mr.clean.markup import unescape
from mr.clean.names import Name, organisation, read_initials_last
from mr.model.publication import Affiliation, Author, Publication
from mr.sources.exports.names import somebody
from mr.sources.exports.tags import Fields, PerAuthor

_WITH_EDITORS = ("book", "incollection", "inproceedings", "proceedings")
ORCID = re.compile(r"(?:\d{4}-){3}\d{3}[\dX]")
_EMAIL = re.compile(r"[,;]? ?[^\s,;]+@\S+$")
_IDS = ((re.compile(r"\d{5,}"), "scopus"), (re.compile(r"(?:https://openalex.org/)?(A\d+)"), "openalex"))


def add_people(publication: Publication, fields: Fields) -> None:
    read = fields.tags.read_names
    names = _listed_once(read(fields.all("authors")))
    short = fields.all("short_authors")
    names = names or [name if name.family else read_initials_last(name.text) for name in read(short)]
    if groups := fields.all("group_authors"):
        names += somebody(organisation(name) for text in groups for name in text.split(";"))
    authors = [Author(text, "author", None, None, family, given) for text, family, given in names]

    addresses = _listed(unescape(";".join(fields.all("addresses", take=False))).replace("\n", ";"))
    if fields.tags.per_author:
        byline = _Byline(authors, fields)
        addresses = byline.add_addresses(addresses)
        byline.add_ids()
    if len(authors) == 1 and addresses and not authors[0].affiliation:
        authors[0].affiliation, addresses = "; ".join(addresses), []
    publication.addresses = addresses
    if not addresses and (fields.tags.institutions or fields.tags.countries):
        publication.affiliations = _institutions(fields)

    editors = fields.all("editors") + (fields.all("secondary_authors") if publication.type in _WITH_EDITORS else [])
    publication.authors = authors + [Author.named(name, "editor") for name in read(editors)] if editors else authors


def _listed_once(names: list[Name]) -> list[Name]:
    """EBSCO gives some records' whole list twice, in two spellings. One name twice may be two people."""
    half, odd = divmod(len(names), 2)
    if odd or half < 2 or not names[0].family or names[0].family != names[half].family:
        return names
    short = [(name.family or name.text, (name.given or "")[:1]) for name in names]
    if short[:half] != short[half:] or len(set(short)) < 2:
        return names
    return [max(pair, key=lambda name: len(name.text)) for pair in zip(names[:half], names[half:], strict=True)]


class _Byline:
    """Finds whose each value is, by its place in the list or by the names beside it."""

    def __init__(self, authors: list[Author], fields: Fields) -> None:
        self._authors, self._fields = authors, fields

    def add_addresses(self, addresses: list[str]) -> list[str]:
        """Gives the authors their addresses, and returns those that are nobody's."""
        own: dict[int, list[str]] = defaultdict(list)
        nobodys = []
        for places, text in self._values("author_addresses"):
            text = _EMAIL.sub("", unescape(text)) if "@" in text else unescape(text)
            # Scopus has only a comma between one author's addresses, but lists them apart as well.
            listed = [each for each in addresses if each in text] if text not in addresses else []
            parts = [each for each in listed if not any(each in other != each for other in listed)] or _listed(text)
            for place in places:
                own[place] += parts
            nobodys += [] if places else parts
        for place, parts in own.items():
            self._authors[place].affiliation = "; ".join(dict.fromkeys(parts)) or None
        if own and not nobodys:
            self._fields.all("author_addresses")
        taken = {part for parts in own.values() for part in parts}
        return [each for each in dict.fromkeys(addresses + nobodys) if each not in taken]

    def add_ids(self) -> None:
        for places, text in self._values("orcids"):
            if len(places) == 1 and (found := ORCID.search(text)):
                self._authors[places[0]].orcid = found[0]
        for places, text in self._values("author_ids"):
            for pattern, source in _IDS:
                if len(places) == 1 and (found := pattern.fullmatch(text)):
                    self._authors[places[0]].author_id = f"{source}:{found[found.lastindex or 0]}"

    def _values(self, meaning: str) -> Iterator[tuple[list[int], str]]:
        """Each value, with the places of its authors."""
        pattern, in_order, families = self._fields.tags.per_author.get(meaning, PerAuthor())
        matches = [found for text in self._fields.all(meaning, take=False) for found in re.finditer(pattern, text)]
        for place, found in enumerate(matches):
            value, names = (found["value"] or "").strip(), found.groupdict().get("names")
            if not value:
                continue
            if in_order and len(matches) == len(self._authors):
                yield [place], value
            else:
                places = [each for name in (names or "").split(";") for each in self._named(name, families)]
                # What seemed to be names may be the start of an address.
                yield places, value if places else found.groupdict().get("unnamed") or value

    def _named(self, written: str, families: bool) -> list[int]:
        """The authors with this very name, else the only one with its family name and first initial."""
        whole, short = _keys(written)
        if places := self._places.get(whole) or self._only(short):
            return places
        return [place for name in written.split(",") for place in self._only(f"{_keys(name)[0]},")] if families else []

    def _only(self, key: str) -> list[int]:
        return places if len(places := self._places.get(key, [])) == 1 else []

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, author in enumerate(self._authors):
            written = f"{author.family}, {author.given}" if author.given else author.name
            for key in {*_keys(written), f"{_keys(author.family or '')[0]},"} - {"", ","}:
                places[key].append(place)
        return places


@lru_cache(maxsize=10_000)
def _keys(written: str) -> tuple[str, str]:
    """A name's words in any order; its family name and first initial."""

    def words(text: str) -> list[str]:
        return re.findall(r"\w+", re.sub("[\u0300-\u036f'’-]", "", unicodedata.normalize("NFKD", text.casefold())))

    name = read_initials_last(_EMAIL.sub("", written))
    short = f"{''.join(words(name.family))},{''.join(words(name.given))[:1]}" if name.family and name.given else ""
    return " ".join(sorted(words(name.text))), short


def _institutions(fields: Fields) -> list[Affiliation]:
    """From two lists that do not correspond item by item, so that only a lone country is surely an institution's."""
    from mr.clean.countries import country_code

    names, countries = (
        [each for text in fields.all(meaning, take=False) for each in _listed(text, "|" if "|" in text else ";")]
        for meaning in ("institutions", "countries")
    )
    codes = list(dict.fromkeys(filter(None, map(country_code, countries))))
    lone = codes.pop() if len(codes) == 1 and names else None
    named = [Affiliation(None, name, lone) for name in dict.fromkeys(names)]
    return named + [Affiliation(None, None, code) for code in codes]


def _listed(text: str, separator: str = ";") -> list[str]:
    return [item for item in map(str.strip, text.split(separator)) if item not in ("", "NA", "None")]
