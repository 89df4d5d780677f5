"""The rows of a table as text, whatever holds them: Python's csv reads delimited text, and calamine workbooks."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.sources.exports.blocks import MAX_RECORD, MAX_WHOLE, read_blocks, read_whole

DELIMITERS = "\t,;|"
_LINE_END = re.compile(rb"\n|\r(?=[^\r\n])")
_LINE = re.compile(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+")
_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ZIPPED_SHEET = re.compile(rb"xl/(?:work|_rels|theme|styles|shared)|opendocument\.spreadsheet")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))  # a cell of references is often over the default


class Row(NamedTuple):
    offset: int  # in bytes; 0 in a workbook
    cells: list[str]
    fault: str = ""

    @property
    def text(self) -> str:
        return "\t".join(self.cells)


def is_workbook(start: bytes) -> bool:
    return start.startswith(_OFFICE) or (start.startswith(b"PK\3\4") and _ZIPPED_SHEET.search(start) is not None)


def text_rows(input: Input, encoding: str | None, delimiter_of: Callable[[str], str]) -> Iterator[Row]:
    blocks = read_blocks(input, encoding, lambda _: _LINE_END)
    first = next(blocks)
    texts = (block.decoded for block in chain([first], blocks))
    return rows_in(texts, delimiter_of(first.decoded.lstrip("\ufeff")), first.encoding)


def rows_in(texts: Iterable[str], delimiter: str, encoding: str = "utf-8") -> Iterator[Row]:
    """The rows that are not empty, of texts that each end with a line."""
    offset, lines, ended = 0, 0, False

    def each_line() -> Iterator[str]:
        nonlocal offset, lines, ended
        for text in texts:
            for line in _LINE.findall(text):
                offset, lines = offset + len(line.encode(encoding)), lines + 1
                yield line.lstrip("\ufeff").replace("\0", "")
        ended = True

    texts = iter(texts)
    texts = chain([start := next(texts)], texts)
    # Web of Science quotes nothing, so a title may start with a quotation mark.
    is_unquoted = re.search(r"(?m)^\ufeff?PT\tAU\t", start[:1000]) is not None
    reader = csv.reader(
        each_line(),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
    )
    width = 0
    while not ended:
        begin, lines = offset, 0
        try:
            cells = next(reader, [])
        except csv.Error as error:
            yield Row(begin, [], str(error))
            continue
        if is_unquoted:  # unless a spreadsheet has saved it again
            cells = [found[1].replace('""', '"') if (found := _QUOTED.fullmatch(cell)) else cell for cell in cells]
        if any(map(str.strip, cells)):
            is_open = ended or (lines > 1 and len(cells) < width)
            yield Row(begin, cells, "a quotation mark is never closed" * is_open)
            width = width if is_open else len(cells)


def workbook_sheets(input: Input) -> Iterator[Iterator[Row]]:
    import python_calamine as calamine

    file = io.BytesIO(read_whole(input, None).data)
    try:
        if (
            zipfile.is_zipfile(file)
            and sum(each.file_size for each in zipfile.ZipFile(file).infolist()) > 4 * MAX_WHOLE
        ):
            raise BibmillError(f"{input.name} unpacks to more than {4 * MAX_WHOLE >> 20} MB. Save it as CSV.")
        file.seek(0)
        workbook = calamine.CalamineWorkbook.from_filelike(file)
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names]
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        if input.named:
            raise BibmillError(f"{input.name} cannot be read as a workbook: {error}.") from error
        return
    for sheet in filter(lambda each: each.height, sheets):
        rows = (Row(0, list(map(_text, cells))) for cells in sheet.iter_rows())
        yield (row for row in rows if any(map(str.strip, row.cells)))


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return str(cell)
