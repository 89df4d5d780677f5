"""CSV for spreadsheets. `bibmill sql --format csv` is the one for programs."""

import csv
import re
from collections.abc import Iterable, Sequence

from bibmill.export import sheet
from bibmill.export.destination import Text
from bibmill.queries.selection import Selection

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")  # an East Asian Excel takes the full-width signs too


def write(selection: Selection, file: Text) -> dict[str, int]:
    return {"papers": write_rows(file, sheet.COLUMNS, sheet.rows(selection))}


def write_rows(file: Text, names: Iterable[str], rows: Iterable[Sequence]) -> int:
    file.write("\ufeff")  # without it Excel reads the system's code page, which is GBK on a Chinese Windows
    # Quoted throughout: where Excel splits at semicolons, a bare one would start a cell that has no guard.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(names)
    count = 0
    for row in rows:
        writer.writerow([f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value for value in row])
        count += 1
    return count
