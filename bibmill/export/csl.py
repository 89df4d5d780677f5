"""CSL-JSON, which Zotero, Pandoc and citation processors read: an array with an item on each line."""

import json
from typing import Any

from bibmill.export.destination import Text
from bibmill.export.names import Name
from bibmill.export.papers import Paper, papers
from bibmill.queries.selection import Selection

# By type, CSL's type and the variable that takes the venue.
_TYPES = {
    "article": ("article-journal", "container-title"),
    "inproceedings": ("paper-conference", "container-title"),
    "incollection": ("chapter", "container-title"),
    "proceedings": ("book", "container-title"),
    "book": ("book", "publisher"),
    "phdthesis": ("thesis", "publisher"),
    "mastersthesis": ("thesis", "publisher"),
    "thesis": ("thesis", "publisher"),
    "www": ("webpage", "container-title"),
    "data": ("dataset", "publisher"),
}


def write(selection: Selection, file: Text) -> dict[str, int]:
    count = 0
    for count, paper in enumerate(papers(selection), 1):
        file.write(("[\n" if count == 1 else ",\n") + json.dumps(_item(paper), ensure_ascii=False))
    file.write("\n]\n" if count else "[]\n")
    return {"papers": count}


def _item(paper: Paper) -> dict[str, Any]:
    kind, venue = _TYPES.get(paper.type, ("document", "container-title"))
    variables = {
        "id": paper.id,
        "type": kind,
        "genre": paper.genre,
        "title": paper.title,
        "author": list(map(_name, paper.authors)),
        "editor": list(map(_name, paper.editors)),
        "publisher": paper.publisher,
        venue: paper.venue,
        "issued": paper.year and {"date-parts": [[paper.year]]},
        "volume": paper.volume,
        "issue": paper.number,
        "page": paper.pages,
        "DOI": paper.doi,
        "PMID": paper.pmid,
        "URL": paper.url,
        "status": paper.warning,
        "keyword": paper.keyword_list,
        "abstract": paper.abstract,
    }
    return {name: value for name, value in variables.items() if value}


def _name(name: Name) -> dict[str, str]:
    if not name.given:
        return {"literal": name.family}
    return {"family": name.family, "given": name.given} | ({"suffix": name.suffix} if name.suffix else {})
