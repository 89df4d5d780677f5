"""BibTeX in UTF-8, in which every stored character prints as itself."""

import re
from urllib.parse import quote

from bibmill.export.destination import Text
from bibmill.export.names import Name
from bibmill.export.papers import Paper, papers
from bibmill.queries.selection import Selection

# By entry type, the field that takes the venue. Any other type is `misc`.
_VENUE = {
    "article": "journal",
    "inproceedings": "booktitle",
    "incollection": "booktitle",
    "proceedings": "booktitle",
    "book": "publisher",
    "phdthesis": "school",
    "mastersthesis": "school",
    "thesis": "school",
}
# Braces get commands because BibTeX counts even escaped ones, and a lone one would swallow the entries that follow.
_COMMANDS = {
    "\\": "textbackslash",
    "{": "textbraceleft",
    "}": "textbraceright",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    "`": "textasciigrave",
}
_SPECIAL = re.compile(r"[\\{}~^<>|`&%$#_\x00-\x1f\x7f]|-(?=-)|'(?=')")
_SEPARATOR = re.compile(r"(?i),|\band\b")  # of names and of their parts
_CAPITALS = re.compile(r"\b\w+?[A-Z]\w*")


def write(selection: Selection, file: Text) -> dict[str, int]:
    count, previous, repeats = 0, "", 0
    for paper in papers(selection):
        key = re.sub(r"[^A-Za-z0-9:/._-]", lambda found: "+" + found[0].encode().hex(), paper.id)
        # BibTeX takes keys that differ only in case for the same.
        repeats = repeats + 1 if paper.id.lower() == previous else 0
        previous = paper.id.lower()
        file.write(_entry(paper, key + "+" * repeats))
        count += 1
    return {"papers": count}


def _entry(paper: Paper, key: str) -> str:
    fields = {
        "author": " and ".join(map(_name, paper.authors)),
        "editor": " and ".join(map(_name, paper.editors)),
        "title": _CAPITALS.sub(r"{\g<0>}", _text(paper.title)),  # or styles would print `BERT` as `bert`
        "publisher": _text(paper.publisher),
        _VENUE.get(paper.type, "howpublished"): _text(paper.venue),
        "year": paper.year,
        "volume": _text(paper.volume),
        "number": _text(paper.number),
        "pages": re.sub(r"(?<=\w)[-–](?=\w)", "--", _text(paper.pages)),
        "doi": _verbatim(paper.doi),
        "pmid": _text(paper.pmid),
        "url": _verbatim(paper.url),
        "note": paper.warning,
        "document_type": _text(paper.genre) if paper.subtype else None,  # as Scopus has it; styles print `type`
        "keywords": _text(paper.keyword_list),
        "abstract": _text(paper.abstract),
    }
    lines = "".join([f"  {name} = {{{value}}},\n" for name, value in fields.items() if value])
    return f"@{paper.type if paper.type in _VENUE else 'misc'}{{{key},\n{lines}}}\n\n"


def _text(text: str | None) -> str:
    return _SPECIAL.sub(_escaped, text) if text else ""


def _escaped(found: re.Match[str]) -> str:
    character = found[0]
    if character in _COMMANDS:
        return f"{{\\{_COMMANDS[character]}}}"
    if character in "-'":  # TeX would join the pair into a dash or a quotation mark
        return character + "{}"
    return "\\" + character if character.isprintable() else " "


def _name(name: Name) -> str:
    if not name.given:
        return f"{{{_text(name.family)}}}"
    parts = map(_text, filter(None, (name.family, name.suffix, name.given)))
    return ", ".join(f"{{{part}}}" if _SEPARATOR.search(part) else part for part in parts)


def _verbatim(address: str | None) -> str:
    """Styles print these fields as they stand, so what would end the field or start a command is percent-encoded."""
    return re.sub(r"[\\{}^\s\x00-\x1f]", lambda found: quote(found[0]), address) if address else ""
