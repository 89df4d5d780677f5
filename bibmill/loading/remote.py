"""The inputs at http(s):// addresses: a file, or the files of a folder listing. What is loaded is not fetched again.

The user's cache notes which content an address had under which ETag or date. The database says whether that is loaded.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import cast

import requests

from bibmill.loading.course import Course
from bibmill.loading.download import Download
from bibmill.loading.listing import Listing
from bibmill.loading.not_fetched import NotFetched
from bibmill.user_folders import cache_folder
from loaders.catalog.history import Load, LoadHistory
from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.model.output import Origin, SourceKind
from mr.pipeline.discover import find_inputs
from mr.pipeline.selection import Selection

_DIGEST_LENGTH = 32  # in `loads`, the mark of the reading options follows


class Remote:
    def __init__(self, course: Course, folder: Path) -> None:
        self._course, self._folder, self._session = course, folder, requests.Session()
        self._by_digest: dict[str, list[Load]] = defaultdict(list)
        self._by_name: dict[str, list[Load]] = defaultdict(list)
        for load in LoadHistory.of(course.target).loads:
            if load.digest and "://" in load.input:
                self._by_digest[load.digest[:_DIGEST_LENGTH]].append(load)
                self._by_name[load.input].append(load)

    def inputs(self, url: str) -> list[Input | NotFetched]:
        download = self._download(url)
        if loads := self._unchanged(download):
            return [self._not_fetched(loads, partial(self._inputs, download))]
        if listing := Listing.of(download):
            for notice in listing.notices:
                self._course.progress.say(notice)
            return [item for file, checksum in listing.files for item in self._listed(file, checksum)]
        return [*self._inputs(download)]

    def _listed(self, url: str, checksum: str | None) -> list[Input | NotFetched]:
        download = self._download(url)
        # Without a note, as on another machine, the name must do: a folder may have a thousand files.
        loads = self._unchanged(download) if _note(download) else self._by_name[download.name]
        fetch = partial(self._listed_inputs, download, checksum)
        return [self._not_fetched(loads, fetch)] if loads else [*fetch()]

    def _download(self, url: str) -> Download:
        return Download(url, self._folder, self._course.progress, self._session)

    def _unchanged(self, download: Download) -> list[Load]:
        """The loads that have what is at an address. If there are none, it is downloaded."""
        note = _note(download)
        found = [self._by_digest[digest] for digest in note.get("digests", ())]
        is_fetched = download.fetch(unless=note["condition"] if found and all(found) else None)
        return [] if is_fetched else [load for loads in found for load in loads]

    def _not_fetched(self, loads: list[Load], fetch: Callable[[], list[Input]]) -> NotFetched:
        options = self._course.options
        origins: dict[Origin, None] = {}
        for load in loads:
            digest, kind = f"{load.digest:.{_DIGEST_LENGTH}}{options.input_options.mark}", cast(SourceKind, load.kind)
            origins[Origin(load.input, load.source, True, digest, partial=bool(options.limit), kind=kind)] = None
        return NotFetched(list(origins), fetch)

    def _listed_inputs(self, download: Download, checksum: str | None) -> list[Input]:
        file, (folder, _, name) = download.input(), download.name.rpartition("/")
        if checksum:
            self._verify(download, file, checksum)
        if (selection := Selection(folder)).takes(name, file):
            return self._inputs(download)
        self._course.progress.say(*selection.notices())
        return []

    def _inputs(self, download: Download) -> list[Input]:
        inputs = find_inputs([download.input()], self._course.progress.say)
        if download.condition:
            with suppress(OSError):  # without the note it is only downloaded again
                _note_path(download).parent.mkdir(parents=True, exist_ok=True)
                note = {"condition": download.condition, "digests": [input.digest for input in inputs]}
                _note_path(download).write_text(json.dumps(note))
        return inputs

    def _verify(self, download: Download, file: Input, checksum: str) -> None:
        stated = self._download(checksum)
        wanted = re.search(rb"\b[0-9a-f]{32}\b(?![\w.-])", stated.input().head(4096).lower())
        if not wanted:
            raise BibmillError(
                f"{stated.name} holds no MD5 checksum. Give the file's own address to load it unchecked."
            )
        with file.stored() as content:
            found = hashlib.file_digest(cast(BufferedReader, content), partial(hashlib.md5, usedforsecurity=False))
        if found.hexdigest() != wanted[0].decode():
            download.file.unlink()
            raise BibmillError(f"{download.name} does not have the MD5 checksum in {stated.name}. Try again later.")


def _note_path(download: Download) -> Path:
    return cache_folder() / "addresses" / f"{download.key}.json"


def _note(download: Download) -> dict:
    with suppress(OSError, ValueError):
        return json.loads(_note_path(download).read_text())
    return {}
