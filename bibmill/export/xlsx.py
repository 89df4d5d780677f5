"""An Excel workbook in which every cell but the year is text, so that pages `7-12` do not become a date.

XlsxWriter makes the workbook with its headers and styles. The rows are put into its sheets here, since XlsxWriter
would spend twice as long on them as it takes to read them from the database.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryFile
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook

from bibmill.export import sheet
from bibmill.queries.selection import Selection
from mr.errors import BibmillError

MOST_PAPERS = 1_048_575
_CELL = 32_767  # UTF-16 units
_CONTINUED = {"id": 28, "column": 10, "text": 100}
_TEXT_STYLE = 1  # the columns' style, which XlsxWriter numbers first after the default
# Excel writes a character that XML cannot hold as `_x0001_`, and so must escape the underscore of such a text.
_SPECIAL = re.compile("[&<>\x00-\x08\x0b-\x1f\ufffe\uffff_](?:(?<!_)|(?=x[0-9A-Fa-f]{4}))")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def write(selection: Selection, path: Path) -> dict[str, int]:
    count = selection.count
    if count > MOST_PAPERS:
        raise BibmillError(
            f"A sheet holds {MOST_PAPERS:,} papers, and these are {count:,}. Add a filter, or use --format csv."
        )
    continued: list[tuple] = []
    with TemporaryFile() as papers:  # only after the last row is it known whether a second sheet is needed
        papers.writelines(_xml(_fitting(sheet.rows(selection), continued)))
        is_large = papers.tell() > ZIP64_LIMIT // 2
        papers.seek(0)
        rows = {"sheet1.xml": iter(lambda: papers.read(1 << 20), b""), "sheet2.xml": _xml(continued)}
        with _without_rows(count, len(continued)) as empty, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as book:
            for name in empty.namelist():
                head, end, tail = empty.read(name).partition(b"</sheetData>")
                if extent := re.search(rb'<autoFilter (ref="[^"]*")', tail):
                    head = re.sub(rb'(?<=<dimension )ref="[^"]*"', extent[1], head)
                with book.open(name, "w", force_zip64=is_large and bool(end)) as part:
                    part.writelines(chain([head], rows.get(Path(name).name, ()), [end, tail]))
    return {"papers": count} | ({"cells in the sheet 'continued'": len(continued)} if continued else {})


def _without_rows(papers: int, continued: int) -> ZipFile:
    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        header = book.add_format({"bold": True, "bottom": 1})
        text = book.add_format({"num_format": "@"})  # so that a cell stays text when someone edits it
        for name, widths, count in (("papers", sheet.COLUMNS, papers), ("continued", _CONTINUED, continued)):
            if count:
                page = book.add_worksheet(name)
                for place, (column, width) in enumerate(widths.items()):
                    page.set_column(place, place, width, None if column == "year" else text)
                page.write_row(0, 0, widths, header)
                page.freeze_panes(1, 0)
                page.autofilter(0, 0, count, len(widths) - 1)
                page.ignore_errors({"number_stored_as_text": "A1:Z1048576"})
    return ZipFile(content)


def _fitting(rows: Iterable[list], continued: list[tuple]) -> Iterator[list]:
    """Moves to `continued` what does not fit a cell, as the thousands of authors of one physics paper do not."""
    for row in rows:
        for place, text in enumerate(row):
            if isinstance(text, str) and len(text) > _CELL // 2:
                size = _CELL if max(text) <= "\uffff" else _CELL // 2
                row[place], *rest = (text[start : start + size] for start in range(0, len(text), size))
                continued += [(row[0], list(sheet.COLUMNS)[place], piece) for piece in rest]
        yield row


def _xml(rows: Iterable[Sequence]) -> Iterator[bytes]:
    """Rows as they stand below a header."""
    for number, row in enumerate(rows, 2):
        cells = [
            f'<c r="{column}{number}"><v>{value}</v></c>'
            if isinstance(value, int)
            else f'<c r="{column}{number}" s="{_TEXT_STYLE}" t="inlineStr">'
            f'<is><t xml:space="preserve">{_SPECIAL.sub(_escaped, value)}</t></is></c>'
            for column, value in zip(ascii_uppercase, row, strict=False)
            if value not in (None, "")
        ]
        yield f'<row r="{number}">{"".join(cells)}</row>'.encode()


def _escaped(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_"
