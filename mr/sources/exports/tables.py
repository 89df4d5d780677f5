"""Tables as records: CSV, tab-delimited text and workbooks, in any layout that is declared."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, islice

from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.sources.exports.blocks import BLOCK, text_of
from mr.sources.exports.layouts import LAYOUTS
from mr.sources.exports.mapping import publication_of
from mr.sources.exports.rows import DELIMITERS, Row, is_workbook, rows_in, text_rows, workbook_sheets
from mr.sources.exports.tags import Tags
from mr.sources.source import Format, Head, Item, PassedOver, Piece, Stray, Unreadable

_ABOVE_HEADER = 30  # rows, at most
_BESIDE_TITLE = ("authors", "short_authors", "year", "venue", "doi", "pmid", "abstract")  # a table has one of these
_MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "-", "–", "—"})
_NUMBERS = ("year", "volume", "number", "pages", "last_page", "cited_by", "pmid")
_FORMATTED_NUMBER = re.compile(r"\d+\.0|[1-9]\d{0,2}(?:[,. '’\xa0\u202f]\d{3})+")
_NO_TITLE = re.compile(r"(?i)\W*+(?:(?:grand |sub)?totals?|sum|summe|gesamt|合计|总计)?\W*")
_NO_HEADER = "it has no header with a column such as Title beside one such as Authors or Year"


@dataclass(frozen=True)
class Header:
    layout: int  # its place in `LAYOUTS`
    names: tuple[str, ...]  # for each column the layout's tag, or else its name for `extras`

    @property
    def tags(self) -> Tags:
        return LAYOUTS[self.layout].tags


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


@lru_cache(maxsize=1000)
def _extra_name(column: str) -> str:
    """The words of a column's name in lower case, or a tag of Web of Science in capitals."""
    return column.upper() if len(column) == 2 else " ".join(re.findall(r"[^\W_]+", column.lower()))


@cache
def _tags_by_key(layout: int) -> dict[str, str]:
    return {_key(tag): tag for tag in sorted(LAYOUTS[layout].tags.known)}


@cache
def _marks(layout: int) -> frozenset[str]:
    return frozenset(map(_key, LAYOUTS[layout].marks.split("|")))


def _header(cells: Sequence[str]) -> Header | None:
    keys = [_key(cell) if len(cell) < 100 else "" for cell in cells]
    for layout, (_, tags) in enumerate(LAYOUTS):
        if _marks(layout).isdisjoint(keys):
            continue
        known = _tags_by_key(layout)
        names = tuple(
            known.get(key) or _extra_name(cell) or f"column {place}"
            for place, (key, cell) in enumerate(zip(keys, cells, strict=True), 1)
        )
        beside = {tag for meaning in _BESIDE_TITLE for tag in tags.by_meaning[meaning]}
        if not beside.isdisjoint(names) and not set(tags.by_meaning["title"]).isdisjoint(names):
            return Header(layout, names)
    return None


def _has_field_to_a_row(rows: Sequence[Row]) -> bool:
    """Embase can write a row for each field, with its name in the first cell."""
    return {"TITLE", "AUTHOR NAMES"} <= {row.cells[0] for row in rows if row.cells}


def _transposed(rows: Iterable[Row]) -> Iterator[Row]:
    """A header with all of Embase's fields, and a row for each record."""
    above: list[Row] = []
    records: list[tuple[int, dict[str, str]]] = []
    for row in rows:
        name, *values = row.cells or [""]
        if name == "TITLE":
            records.append((row.offset, {}))
        if row.fault or not records:
            above.append(row)
        elif name:
            records[-1][1][name] = "; ".join(filter(None, values))
    names = list(dict.fromkeys(["PUI", *(name for _, fields in records for name in fields)]))
    yield Row(0, names)
    yield from (Row(offset, [fields.get(name, "") for name in names]) for offset, fields in records)
    yield from (row if row.fault else Row(row.offset, [row.text]) for row in above)


def _delimiter(text: str) -> str | None:
    """The one that makes a header of one of the first rows, and rows of what follows. Prose may name columns too."""
    for delimiter in DELIMITERS:
        rows = list(islice(rows_in([text], delimiter), 2 * _ABOVE_HEADER))
        place, header = _find_header(rows)
        filled = [2 * len(row.cells) > len(header.names) for row in rows[place + 1 :]] if header else []
        if _has_field_to_a_row(rows) or (header and 2 * sum(filled) >= len(filled)):
            return delimiter
    return None


def _find_header(rows: Sequence[Row]) -> tuple[int, Header | None]:
    headers = ((place, _header(row.cells)) for place, row in enumerate(rows[:_ABOVE_HEADER]))
    return next((found for found in headers if found[1]), (0, None))


def claims(head: Head) -> bool:
    return is_workbook(head.data) or _delimiter(text_of(head)) is not None


def pieces(input: Input, encoding: str | None) -> Iterator[Piece]:
    if is_workbook(input.head(BLOCK)):
        sheets: Iterable[Iterator[Row]] = workbook_sheets(input)
    else:
        sheets = [text_rows(input, encoding, lambda start: _delimiter(start) or ",")]
    others: list[Stray] = []
    found = False
    for rows in sheets:
        first = list(islice(rows, _ABOVE_HEADER))
        if _has_field_to_a_row(first):
            rows = _transposed(chain(first, rows))
            first = list(islice(rows, _ABOVE_HEADER))
        place, header = _find_header(first)
        if outside := first[:place] if header else [*first, *rows]:
            others.append(Stray(outside[0].offset, "\n".join(row.text for row in outside)))
        if header:
            found = True
            yield from _row_pieces(header, chain(first[place + 1 :], rows))
    if not found and input.named:
        raise BibmillError(f"{input.name} is a table, but {_NO_HEADER}. Give its columns such names.")
    yield Piece(input.size, (None, others if found else [PassedOver(_NO_HEADER)]))


def _row_pieces(header: Header, rows: Iterator[Row]) -> Iterator[Piece]:
    taken: list[Row] = []
    size = 0
    for row in rows:
        # Files that were joined end to end repeat their header, or have another.
        again = _header(row.cells) if len(row.cells) > 1 and not any(map(str.isdigit, row.cells)) else None
        if again or size > BLOCK:
            yield Piece(row.offset, (header, taken))
            header, taken, size = again or header, [], 0
        if not again:
            taken.append(row)
            size += sum(map(len, row.cells))
    yield Piece(taken[-1].offset if taken else 0, (header, taken))


def read(content: tuple[Header | None, list], encoding: str | None) -> Iterator[Item]:
    header, rows = content
    if header is None:
        yield from rows
        return
    names, tags = header.names, header.tags
    numbers = {tag for meaning in _NUMBERS for tag in tags.by_meaning[meaning]}
    order = sorted(range(len(names)), key=names.__getitem__)  # so that the order of the columns does not change an id
    for row in rows:
        cells = [cell.strip() for cell in row.cells]
        if row.fault or any(cells[len(names) :]):
            reason = row.fault or f"it has {len(cells)} cells, and the header has {len(names)}"
            yield Unreadable(row.offset, reason, row.text)
            continue
        fields = [(names[n], cells[n]) for n in order if n < len(cells) and cells[n] not in _MISSING]
        publication = publication_of(
            [(name, _number(text) if name in numbers else text) for name, text in fields], tags
        )
        has_title = not _NO_TITLE.fullmatch(publication.title or "")
        if has_title or publication.doi or (publication.authors and publication.year) or publication.venue:
            publication.extras = list(dict.fromkeys((_extra_name(name), text) for name, text in publication.extras))
            yield publication
        elif fields:
            yield Stray(row.offset, row.text)


def _number(text: str) -> str:
    """Without the separators of a spreadsheet's format, or the `.0` that pandas writes in a column that has gaps."""
    return re.sub(r"\.0$|\D", "", text) if _FORMATTED_NUMBER.fullmatch(text) else text


FORMAT = Format("table", "file", claims, read, pieces=pieces)
