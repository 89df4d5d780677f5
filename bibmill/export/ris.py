"""RIS in UTF-8, with the CRLF line ends that the format asks for."""

import re

from bibmill.export.destination import Text
from bibmill.export.names import Name, family_first
from bibmill.export.papers import Paper, papers
from bibmill.queries.selection import Selection

# By type, its RIS name and the tag that takes the venue.
_TYPES = {
    "article": ("JOUR", "T2"),
    "inproceedings": ("CPAPER", "T2"),
    "incollection": ("CHAP", "T2"),
    "proceedings": ("CONF", "T2"),
    "book": ("BOOK", "PB"),
    "phdthesis": ("THES", "PB"),
    "mastersthesis": ("THES", "PB"),
    "thesis": ("THES", "PB"),
    "www": ("ELEC", "T2"),
    "data": ("DATA", "PB"),
}
_LINE_BREAKS = re.compile("[\x00-\x1f\x85\u2028\u2029]+")


def write(selection: Selection, file: Text) -> dict[str, int]:
    count = 0
    for paper in papers(selection, with_inputs=True):
        file.write(_entry(paper))
        count += 1
    return {"papers": count}


def _entry(paper: Paper) -> str:
    kind, venue = _TYPES.get(paper.type, ("GEN", "T2"))
    pages = re.fullmatch(r"([\w:.]+)[-–]+([\w:.]+)", paper.pages or "")
    fields = [
        ("TY", kind),
        ("ID", paper.id),
        *[("AU", _name(name)) for name in paper.authors],
        *[("ED", _name(name)) for name in paper.editors],
        ("TI", paper.title),
        *({"PB": paper.publisher} | {venue: paper.venue}).items(),
        ("M3", paper.genre),
        ("PY", paper.year),
        ("VL", paper.volume),
        ("IS", paper.number),
        ("SP", pages[1] if pages else paper.pages),
        ("EP", pages and pages[2]),
        ("DO", paper.doi),
        ("UR", paper.url),
        ("N1", paper.warning),
        ("N1", paper.pmid and f"PMID: {paper.pmid}"),
        ("AN", "; ".join(paper.accession_numbers)),
        ("DB", "; ".join(paper.inputs)),
        *[("KW", keyword) for keyword in paper.keywords],
        ("AB", paper.abstract),
    ]
    return (
        "".join([f"{tag}  - {_LINE_BREAKS.sub(' ', str(value))}\r\n" for tag, value in fields if value])
        + "ER  - \r\n\r\n"
    )


def _name(name: Name) -> str:
    """A comma at the end marks an organisation, whose own commas are doubled."""
    return name.family.replace(",", ",,") + "," if name.is_stated and not name.given else family_first(name)
