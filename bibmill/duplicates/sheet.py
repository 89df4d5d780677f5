"""Reads decisions from a table: those that were saved, or a list of doubtful pairs that a reviewer has marked."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mr.errors import BibmillError
from mr.inputs.encoding import marked_encoding
from mr.inputs.files import Input
from mr.model.tables import MAX_ID_LENGTH
from mr.sources.exports.blocks import read_whole
from mr.sources.exports.rows import DELIMITERS, Row, is_workbook, rows_in, workbook_sheets

_NEEDED = ("decision", "id_a", "id_b")


def read(path: str | os.PathLike) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row that has a decision: its place for a message, and its values. `subject` may be empty."""
    rows = _rows(Input(str(Path(path).expanduser()), str(path)))
    names = next((names for row in rows if set(_NEEDED) <= set(names := [c.strip().lower() for c in row.cells])), None)
    if not names:
        raise BibmillError(f"{path} needs the columns {', '.join(_NEEDED)}. Write join or split under decision.")
    for number, row in enumerate(rows, 1):
        cells, place = (
            dict(zip(names, map(str.strip, row.cells), strict=False)),
            f"{path}, row {number} below the header",
        )
        try:
            if row.fault:
                raise ValueError(row.fault)
            if cells.get("decision"):
                yield place, _values(cells)
        except ValueError as error:
            raise BibmillError(f"{place}: {error}.") from None


def _rows(input: Input) -> Iterator[Row]:
    if is_workbook(data := read_whole(input, None).data):
        return (row for sheet in workbook_sheets(input) for row in sheet)
    # Excel saves in the system's code page, which harms only titles and names, and those are not read.
    text = data.decode(marked_encoding(data) or "utf-8", "replace")
    header = next((line for line in text.lower().splitlines() if "id_a" in line), "")
    return rows_in([text], max(DELIMITERS, key=header.count))


def _values(cells: dict[str, str]) -> dict[str, Any]:
    decision, subject = cells["decision"].lower(), cells.get("subject", "").lower()
    if decision not in ("join", "split"):
        raise ValueError(f"the decision {cells['decision']!r} is neither join nor split")
    if subject not in ("", "work", "person", "namesakes"):
        raise ValueError(f"the subject {subject!r} is neither work nor person nor namesakes")
    values: dict[str, Any] = {"subject": subject, "same": decision == "join"}
    for id, position in (("id_a", "position_a"), ("id_b", "position_b")):
        if not 0 < len(cells.get(id, "")) <= MAX_ID_LENGTH:
            raise ValueError(f"{id} is no id")
        if "\ufffd" in cells[id]:
            raise ValueError(f"{id} is not in UTF-8. Save the file as CSV UTF-8")
        if subject not in ("", "work") and not re.fullmatch(r"[0-9]{1,9}", cells.get(position, "")):
            raise ValueError(f"{position} is no author's position")
        values |= {id: cells[id], position: int(cells[position]) if subject not in ("", "work") else None}
    return values
