"""Which files of a folder or an archive are read, and the notice that names the others."""

import re
from collections import Counter
from collections.abc import Iterator

from mr.inputs.files import DTD_SUFFIXES, Input
from mr.pipeline.detect import is_known

_COMPRESSED = r"(\.(gz|bz2|xz|zst))?$"
# These are read, and it is an error if they cannot be.
_WANTED = re.compile(
    rf"\.(xml|nxml|rss|atom|html?|xhtml|mht|mhtml|ris|bib|nbib|enw|net|ciw|zip|tar|tgz|tbz2|txz){_COMPRESSED}", re.I
)
# These are read if a source claims them, ...
_DATA = re.compile(rf"\.(csv|tsv|tab|xls|xlsx|ods|json|jsonl|ndjson){_COMPRESSED}", re.I)
# ... and these also if they are any XML: exports are often saved as `.txt`, and dumps as `part-1.gz`.
_ANYTHING = re.compile(r"(\.(txt|gz|bz2|xz|zst)|^[^.]*)$", re.I)
_PAGE = re.compile(r"\.x?html?$", re.I)
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^/.][^/]*|__MACOSX|~\$[^/]*)(?:/|$)")  # `~$` starts Excel's lock files
_PAGE_PARTS = re.compile(r"(?:_files|\.files|_fichiers|-Dateien|_archivos|_arquivos|_bestanden)/")
_FEW, _MANY = 20, 1000  # names in a notice: of a kind that is plainly no input, and of those that might have been


def has_data_suffix(name: str) -> bool:
    """Whether a file of a web server's folder is worth downloading. Its pages and texts are about the folder."""
    is_compressed = name.endswith((".gz", ".bz2", ".xz", ".zst"))
    return bool(is_compressed or _WANTED.search(name) or _DATA.search(name)) and not _PAGE.search(name)


class Selection:
    """The choice within one folder or archive. Names are relative to it."""

    def __init__(self, container: str) -> None:
        self._container = container.rstrip("/")
        self.pages: set[str] = set()  # the saved pages, without their suffix
        self._names: dict[tuple[str, int], dict[str, None]] = {}  # see `pass_over`
        self._counts = Counter[str]()

    def note(self, name: str) -> None:
        """Call for every file, if possible before any is judged."""
        if page := _PAGE.search(name):
            self.pages.add(name[: page.start()])

    def takes(self, name: str, input: Input) -> bool:
        parts = (found for found in _PAGE_PARTS.finditer(name) if name[: found.start()] in self.pages)
        if found := _HIDDEN.search(name):
            self.pass_over(name[: found.end()], "hidden files", _FEW)
        elif found := next(parts, None):
            self.pass_over(name[: found.end()], "parts of saved pages", _FEW)
        elif _WANTED.search(name):
            return True
        elif (is_data := _DATA.search(name)) or _ANYTHING.search(name.rpartition("/")[2]):
            if is_known(input, any_xml=not is_data):
                return True
            self.pass_over(name)
        elif not name.lower().endswith(DTD_SUFFIXES):  # those are read with the XML beside them
            self.pass_over(name, f"files *.{name.rpartition('.')[2]}", _FEW)
        return False

    def pass_over(self, name: str, kind: str = "files without records", most: int = _MANY) -> None:
        """A file, or a folder with a slash at its end. More than `most` of a kind are counted, not listed."""
        names = self._names.setdefault((kind, most), {})
        self._counts[kind] += 1
        if len(names) <= most:
            names[name] = None

    def notices(self) -> Iterator[str]:
        listed: list[str] = []
        for (kind, most), names in self._names.items():
            listed += names if len(names) <= most else [f"{self._counts[kind]:,} {kind}, such as {next(iter(names))}"]
        if listed:
            yield f"Passed over in {self._container}: {', '.join(listed)}. Name a file to have it read."
