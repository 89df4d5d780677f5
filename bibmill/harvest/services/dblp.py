"""dblp's search API."""

from lxml import etree

from bibmill.harvest.errors import RequestError, TemporaryError, WebPage, quoted
from bibmill.harvest.services.replies import read_xml
from bibmill.harvest.services.windows import Slice, Window, WindowedService
from mr.clean.markup import unescape
from mr.clean.publications import to_batch
from mr.model.publication import Author, Publication
from mr.sources.dblp import RELEASE

_KINDS = {
    "Conference and Workshop Papers": ("inproceedings", None),
    "Editorship": ("proceedings", None),
    "Books and Theses": ("book", None),
    "Parts in Books or Collections": ("incollection", None),
    "Reference Works": ("incollection", "encyclopedia"),
    "Data and Artifacts": ("data", None),
    "Informal and Other Publications": ("article", "informal"),
    "Informal Publications": ("article", "informal"),
    "Withdrawn Items": ("article", "withdrawn"),
}
_THESES = {"phd": "phdthesis", "ms": "mastersthesis"}


class Dblp(WindowedService):
    name = source = "dblp"
    default_address = "https://dblp.org"
    page_size, cap = 1000, 10_000
    first_year, whole_years = 1936, True
    delay = 2.0

    async def slice(self, window: Window | None, offset: int, size: int) -> Slice:
        years = range(window[0].year, window[1].year + 1) if window else ()
        words = f"{self.query.words} {'|'.join(f'year:{year}:' for year in years)}".strip()
        reply = await self.get({"q": words, "format": "xml", "h": size, "f": offset, "c": 0}, "search/publ/api")
        try:
            root = read_xml(reply, "result")
        except WebPage as error:
            advice = (
                f"Load a release of the dump, such as {RELEASE}, and use `bibmill search`; or try --source openalex"
            )
            raise RequestError(f"{error}.\n{advice}") from None
        reply.check(root.findtext("status", ""))
        hits = root.find("hits")
        if hits is None or root.find("status[@code='200']") is None:
            raise TemporaryError(quoted(root.findtext("status") or "a reply without hits"))
        publications = [_publication(info) for info in hits.iterfind("hit/info")]
        return Slice(int(hits.get("total", "0")), len(publications), [to_batch(publications)])


def _publication(info: etree._Element) -> Publication:
    def texts(path: str) -> list[str]:
        # Its index holds the text with XML's own entities, which the reply escapes once more.
        return [unescape(element.text) for element in info.iterfind(path) if element.text]

    def first(path: str) -> str | None:
        return next(iter(texts(path)), None)

    key, label = first("key") or "", first("type") or ""
    kind, subtype = _KINDS.get(label, ("article", None))
    parts = key.split("/")
    if parts[0] in _THESES or (label == "Editorship" and parts[0] == "books"):
        kind = _THESES.get(parts[0], "book")
    return Publication(
        "dblp",
        id=key,
        type=kind,
        subtype=subtype,
        title=first("title"),
        year=first("year"),
        venue=first("venue") or first("school") or first("publisher"),
        venue_key="/".join(parts[:2]) if parts[0] in ("conf", "journals") else None,
        volume=first("volume"),
        number=first("number"),
        pages=first("pages"),
        doi=first("doi"),
        url=first("ee"),
        authors=[Author(name, "editor" if label == "Editorship" else "author") for name in texts("authors/author")],
        extras=[(name, text) for name in ("ee", "url", "publisher", "access") for text in texts(name)],
    )
