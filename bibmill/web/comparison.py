"""Records side by side, with the words marked in which they differ."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel

from bibmill.queries.work import Row

_FIELDS = ("title", "author", "editor", "year", "venue", "volume", "number", "pages", "doi", "type", "subtype", "url")
_LABELS = {"author": "Authors", "editor": "Editors", "number": "Issue", "doi": "DOI", "url": "Link", "pmid": "PMID"}
_IDENTIFIERS = ("pmid", "arxiv", "accession")
_OWN = ("Link", "Accession")  # each database has its own, so a difference says nothing
_WORD = re.compile(r"([\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+)")  # in Chinese, Japanese and Korean, each character

Cell = list[tuple[str, bool]]  # pieces of a text, and whether each is marked


class Compared(NamedTuple):
    label: str
    cells: list[Cell]  # empty where a record lacks the field
    differs: bool


def side_by_side(records: Sequence[Row], all_extras: bool = False) -> list[Compared]:
    """A row for each field that any record has."""
    rows = [(_LABELS.get(name, name.title()), [record[name] for record in records]) for name in _FIELDS]
    extras = dict.fromkeys(name for record in records for name, _ in record["extras"])
    for name in extras if all_extras else _IDENTIFIERS:
        values = [[value for its, value in record["extras"] if its == name] for record in records]
        rows.append((_LABELS.get(name, name if all_extras else name.title()), values))
    rows.append(("Abstract", [record["abstract"] for record in records]))
    texts = [(label, list(map(_text, values))) for label, values in rows]
    return [compared(label, values) for label, values in texts if any(values)]


def _text(value: object) -> str:
    return "; ".join(value) if isinstance(value, list) else "" if value is None else str(value)


def compared(label: str, texts: list[str]) -> Compared:
    """The first text is compared with the second, and each other with the first."""
    first, second, *_ = [*filter(None, texts), "", ""]
    others = [second if place == texts.index(first) else first for place in range(len(texts))]
    cells = [_marked(text, "" if label in _OWN else other) for text, other in zip(texts, others, strict=True)]
    return Compared(label, cells, any(is_marked for cell in cells for _, is_marked in cell))


def _marked(text: str, other: str) -> Cell:
    """Marks the words that the other text lacks at their place. Case and punctuation do not count."""
    if not (text and other):
        return [(text, False)] if text else []
    pieces = _WORD.split(text)  # the words are at the odd places
    marks = [False] * len(pieces)
    words = [[word.casefold() for word in found] for found in (pieces[1::2], _WORD.findall(other))]
    for step in Indel.opcodes(*words):
        if step.tag != "equal":
            for place in range(2 * step.src_start + 1, 2 * step.src_end):
                marks[place] = True
    runs = groupby(zip(pieces, marks, strict=True), key=lambda piece: piece[1])
    return [("".join(piece for piece, _ in run), is_marked) for is_marked, run in runs]
