"""From what the user typed to input files: paths, folders, globs, zip archives and hdfs:// addresses."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import NamedTemporaryFile

from mr.errors import BibmillError
from mr.inputs.files import Input, filesystem
from mr.pipeline.detect import is_known
from mr.xmlscan.entities import DTD_SUFFIXES

# What is read in a folder or an archive. Checksums, DTDs, pictures and notes lie there too.
_WANTED = re.compile(
    r"\.(xml|nxml|rss|atom|html?|xhtml|mht|mhtml|ris|bib|nbib|enw|net|zip)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE
)
# Read if their content is known: exports are often saved as `.txt`, and dumps as `part-1.gz`.
_DOUBTFUL = re.compile(r"(\.(txt|gz|bz2|xz|zst)|^[^.]*)$", re.IGNORECASE)
_HIDDEN = re.compile(r"(^|/)(\.[^/.]|__MACOSX/|[^/]+_files/)")  # browsers save a page's parts in `page_files`


def find_inputs(addresses: Iterable[str | Input], say: Callable[[str], None] = lambda notice: None) -> list[Input]:
    """The files in the order given; those of a folder, a glob or an archive by name, with numbers as numbers."""
    inputs = []
    passed: list[str] = []
    for address in addresses:
        if isinstance(address, Input):
            found, address = list(_unzipped(address, passed)), address.name
        else:
            found = [input for match in _matches(address) for input in _inputs(match, passed)]
        if not found:
            raise BibmillError(f"{address} has no file that bibmill reads, such as *.xml.gz, *.ris or *.html.")
        inputs += found
    if passed:
        more = f" and {len(passed) - 1:,} more" if passed[1:] else ""
        say(f"Passed over {passed[0]}{more}. Name a file to have it read.")
    return inputs


def is_pipe(address: str) -> bool:
    return address == "-" or Path(address).is_fifo()


def saved(address: str, folder: Path, enough: int | None = None) -> Input:
    """A copy of what a pipe brings, since an input is read more than once. Given `enough`, only that many bytes,
    unless it is a zip archive, whose index is at its end."""
    with (
        nullcontext(sys.stdin.buffer) if address == "-" else Path(address).open("rb") as pipe,
        NamedTemporaryFile(dir=folder, delete=False) as copy,
    ):
        copy.write(start := pipe.read(enough or 0))
        if not enough or Input(address, address, content=start).compression == "zip":
            shutil.copyfileobj(pipe, copy)
    return Input(copy.name, "standard input" if address == "-" else address)


def _matches(address: str) -> list[str]:
    if "://" in address:
        if not address.startswith("hdfs://"):
            scheme = address.partition("://")[0]  # the rest may hold a password
            raise BibmillError(f"An input cannot be a {scheme}:// address here. Download it; a database goes in --db.")
        hdfs, path = filesystem(address)
        matches = [_sibling(address, match) for match in hdfs.glob(path)]
    else:
        path = os.path.expanduser(address)  # noqa: PTH111, since Path would drop a trailing slash and `./`
        matches = [path] if Path(path).exists() else glob.glob(path, recursive=True)  # noqa: PTH207
    if not matches:
        raise BibmillError(f"{address}: there is no such file or folder.")
    return sorted(matches, key=_natural)


def _inputs(address: str, passed: list[str]) -> Iterator[Input]:
    if "://" in address:
        hdfs, folder = filesystem(address)
        names = [name[len(folder) :].lstrip("/") for name in hdfs.find(folder)] if hdfs.isdir(folder) else None
    elif Path(address).is_dir():
        walk = os.walk(address, onerror=_unreadable, followlinks=True)
        names = [
            f"{top[len(address) :]}/{name}".replace(os.sep, "/").lstrip("/") for top, _, files in walk for name in files
        ]
    else:
        names = None
    if names is None:
        yield from _unzipped(Input(address, address), passed)
        return
    files = {name: Input(path := f"{address.rstrip('/')}/{name}", path, named=False) for name in names}
    for input in _chosen(files, passed):
        yield from _unzipped(input, passed)


def _unreadable(error: OSError) -> None:
    raise BibmillError(f"The folder {error.filename} cannot be read: {error.strerror}.")


def _unzipped(input: Input, passed: list[str]) -> Iterator[Input]:
    if input.compression != "zip":
        yield input
        return
    for member in _chosen(input.members(), passed):
        if member.compression == "zip":
            raise BibmillError(f"{member.name} is an archive in an archive. Unzip {input.name} first.")
        yield member


def _chosen(files: dict[str, Input], passed: list[str]) -> Iterator[Input]:
    for name in sorted(files, key=_natural):
        if _HIDDEN.search(name):
            continue
        if _WANTED.search(name) or (_DOUBTFUL.search(name.rpartition("/")[2]) and is_known(files[name])):
            yield files[name]
        elif not name.lower().endswith((*DTD_SUFFIXES, ".md5")):
            passed.append(files[name].name)


def _natural(name: str) -> list:
    """`update-9` comes before `update-10`."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]{1,30})", name))]


def _sibling(address: str, path: str) -> str:
    return re.sub(r"^(hdfs://[^/]*).*", lambda host: host[1] + path, address)
