"""Keeps dropped files under the names that they came with, and loads them."""

import filecmp
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

from werkzeug.datastructures import FileStorage

from bibmill.loading.load import load
from bibmill.loading.summary import Summary
from bibmill.progress import Progress, some
from bibmill.web.site import Site
from bibmill.web.wording import FAULT
from loaders.errors import writing
from mr.errors import BibmillError

_REMEDIES = {"encoding": "--encoding", "skip_bad": "--skip-bad"}
_UNFIT = re.compile(r'[\x00-\x1f<>:"/\\|?*]')  # in a file's name, on some system


class Upload(Progress):
    """One load of dropped files, all or nothing. It runs on to its end even if the page is closed."""

    def __init__(self, site: Site, files: Sequence[FileStorage], **options: Any) -> None:
        """The options are those of `load`."""
        self._site, self._options = site, options
        self._events: SimpleQueue[dict[str, Any]] = SimpleQueue()
        self._notices: list[str] = []
        self._new: list[Path] = []
        with site.turn(), writing(site.folder):
            site.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._paths = list(dict.fromkeys(map(self._keep, files)))
        threading.Thread(target=self._run, daemon=True).start()

    def events(self) -> Iterator[dict[str, Any]]:
        """Each has a `text`, and perhaps the `share` of a stage that is done. The last has an `outcome`, and as
        its `remedy` the option that the error advises, if the page can give it."""
        while "outcome" not in (event := self._events.get()):
            yield event
        yield event

    def say(self, notice: str) -> None:
        self._notices.append(self._short(notice))
        self._events.put({"text": self._short(notice)})

    def advance(self, stage: str, done: int, total: int | None, records: int | None = None, unit: str = "rows") -> None:
        amount = f"{done:,} {unit}" if records is None else some(records, "record")
        self._events.put({"text": f"{stage}: {amount}", "share": done / total if total else None})

    def _keep(self, file: FileStorage) -> Path:
        """Web of Science calls every export savedrecs.txt, so other content under a known name gets a number."""
        name = _UNFIT.sub("_", file.filename or "").strip(". ").encode()[-200:].decode(errors="ignore") or "export"
        stem, ending = os.path.splitext(name)  # noqa: PTH122
        folder = self._site.folder
        with TemporaryDirectory(dir=folder, prefix=".") as scratch:
            file.save(draft := Path(scratch, "draft"))
            places = (folder / (f"{stem} ({n}){ending}" if n > 1 else name) for n in count(1))
            path = next(it for it in places if not it.exists() or filecmp.cmp(it, draft, shallow=False))
            if not path.exists():
                self._new.append(draft.replace(path))
        return path

    def _run(self) -> None:
        site, outcome, text = self._site, "failed", FAULT
        try:
            with site.turn(timeout=-1):
                summary = load(self._paths, site.db, prefix=site.prefix, merge=True, progress=self, **self._options)
            site.notices += [*_summary_lines(summary), *self._notices]
            outcome, text = "loaded", "Loaded."
        except BibmillError as error:
            text = self._short(str(error))
        finally:
            if outcome == "failed":
                discard(self._new, site.folder)
            self._events.put({"outcome": outcome, **_with_remedy(text)})

    def _short(self, text: str) -> str:
        return text.replace(f"{self._site.folder}{os.sep}", "")


def discard(paths: Sequence[Path], folder: Path) -> None:
    """Delete the kept copies of some files, and their folder once it is empty."""
    for path in paths:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


def _with_remedy(text: str) -> dict[str, str | None]:
    """Replaces an error's advice to give an option by the page's buttons that give it."""
    remedy = next((name for name, option in _REMEDIES.items() if option in text), None)
    return {"text": re.sub(f"\n.*{_REMEDIES[remedy]}.*", "", text) if remedy else text, "remedy": remedy}


def _summary_lines(summary: Summary) -> Iterator[str]:
    if not summary.inputs:
        yield "Already loaded: the database has the same content. Nothing changed."
        return
    yield f"Loaded {some(summary.records - summary.rejected, 'record')} from {some(summary.inputs, 'file')}."
    if summary.skipped:
        yield f"Skipped {some(summary.skipped, 'file')} already loaded."
    if summary.rejected:
        yield f"Set aside {some(summary.rejected, 'record')} that could not be read. The table rejects has the text."
    if summary.outside:
        names = [f"{name} ({count:,})" for name, count in sorted(summary.outside.items(), key=lambda item: -item[1])]
        yield f"In the files but not loaded: {', '.join(names[:10])}{' and more' * (len(names) > 10)}."
    if summary.record_tags:
        yield "XML that is in no bibliographic format became tables of its own, which only `bibmill sql` shows."
