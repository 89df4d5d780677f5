"""Says in words what a file that no source claims seems to be, and what to do with it."""

import re

from mr.errors import BibmillError

_EXPORT = "export the references as RIS, BibTeX or CSV"
_SIGNATURES = {
    rb"%PDF": ("a PDF", f"bibmill reads records, not papers: add it to a reference manager and {_EXPORT}"),
    rb"SQLite format 3": ("an SQLite database, as Zotero, EndNote and Mendeley keep", f"Open it there and {_EXPORT}"),
    rb".{8}DUCK": ("a DuckDB database", "A database goes in --db"),
    rb"PAR1": ("a Parquet file", "Of a dump, load the JSON lines; save any other table as CSV"),
    rb"PK.*word/|\{\\rtf": ("a text document", f"Go to where its references came from and {_EXPORT}"),
    rb"PK|\xd0\xcf\x11\xe0": (
        "an office file, but no sheet with a column of titles",
        "Give a sheet a header with names such as Title, Authors and Year",
    ),
    rb"7z\xbc\xaf|Rar!": ("a 7z or RAR archive", "Unpack it first"),
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|II\*\0|MM\0\*": ("a picture", "Leave it out"),
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': (
        "JSON, but not CSL-JSON nor the records of OpenAlex, Crossref, Semantic Scholar or arXiv",
        "Convert it to CSL-JSON or CSV",
    ),
}
_CONTROLS = re.compile("[\0-\x08\x0e-\x1a\x1c-\x1f]")


def unknown_file(name: str, head: bytes) -> BibmillError:
    kind, remedy = _diagnosis(head)
    return BibmillError(f"{name} is in no format that bibmill reads. It seems to be {kind}.\n{remedy}.")


def _diagnosis(head: bytes) -> tuple[str, str]:
    for signature, diagnosis in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return diagnosis
    text = head[:4096].decode("utf-8-sig", "replace").strip()
    if text.count("\0") > len(text) // 3 and not _CONTROLS.search(text.replace("\0", "")):
        return "text in UTF-16", "Give --encoding utf-16-le, or save it as UTF-8"
    if _CONTROLS.search(text):
        return "binary data", f"Open it in the program that made it and {_EXPORT}"
    first, *others = text.splitlines()[:3] or [""]
    mark = max("\t,;", key=first.count)
    if mark in first and others and all(mark in line for line in others) and len(first) < 40 * first.count(mark) + 40:
        columns = _shown(", ".join(column.strip('" ') for column in first.split(mark)))
        return f"a table with the columns {columns}", "Name its columns Title, Authors, Year and so on"
    if "\ufffd" in text[:-1]:
        return "text that is not UTF-8", f"If it is an export, name its encoding with --encoding; else {_EXPORT}"
    return f'plain text, starting "{_shown(first)}"', f"If it is a list of references, go to its source and {_EXPORT}"


def _shown(text: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= 80 else f"{text[:80]}…"
