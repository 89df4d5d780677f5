"""From what the user typed to input files: paths, folders, globs, zip archives and hdfs:// or s3:// addresses."""

import glob
import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from io import BufferedReader
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeAlias, cast

from mr.errors import BibmillError
from mr.inputs.files import Allowance, Input, filesystem
from mr.pipeline.detect import nothing_to_read
from mr.pipeline.selection import Selection
from mr.sources.json.snapshot import arranged

Say: TypeAlias = Callable[[str], None]
_NUMBER = re.compile(r"([0-9]{1,30})")
_PIPE_SIZE = 1 << 16


def find_inputs(
    addresses: Iterable[str | Input], say: Say = lambda notice: None, allowance: Allowance | None = None
) -> list[Input]:
    """The files in the order given; those of a folder, a glob or a zip archive by name, with numbers as numbers."""
    inputs = []
    for address in addresses:
        if isinstance(address, Input):
            found, address = _unzipped(address, say), address.name
        else:
            found = [input for match in _matches(address) for input in _inputs(match, say, allowance)]
        if not found:
            raise nothing_to_read(address)
        inputs += found
    return inputs


def is_pipe(address: str) -> bool:
    return address == "-" or Path(address).is_fifo()


def saved(address: str, folder: Path, enough: int | None = None) -> Input:
    """A copy of what a pipe brings, since an input is read more than once. Given `enough`, only that many bytes,
    unless it is a zip archive, whose index is at its end."""
    with (
        nullcontext(cast(BufferedReader, sys.stdin.buffer)) if address == "-" else Path(address).open("rb") as pipe,
        NamedTemporaryFile(dir=folder, delete=False) as copy,
    ):
        copy.write(start := pipe.read(enough or 0))
        if not enough or Input(address, address, content=start).compression == "zip":
            while data := pipe.read1(_PIPE_SIZE):  # `read` would wait for more although Ctrl-C has come
                copy.write(data)
    return Input(copy.name, "standard input" if address == "-" else address)


def _matches(address: str) -> list[str]:
    if "://" in address:
        if not address.startswith(("hdfs://", "s3://")):
            scheme = address.partition("://")[0]  # the rest may hold a password
            raise BibmillError(f"An input cannot be a {scheme}:// address here. Download it; a database goes in --db.")
        remote, path = filesystem(address)
        start = re.sub(r"^(hdfs://[^/]*|s3://).*", r"\1", address)
        with Input(address, address).reading():
            matches = [start + match for match in remote.glob(path)]
    else:
        path = os.path.expanduser(address)  # noqa: PTH111, since Path would drop a trailing slash and `./`
        matches = [path] if Path(path).exists() else glob.glob(path, recursive=True)  # noqa: PTH207
    if not matches:
        raise BibmillError(f"{address}: there is no such file or folder.")
    return sorted(matches, key=natural_order)


def _inputs(address: str, say: Say, allowance: Allowance | None) -> list[Input]:
    if "://" in address:
        remote, folder = filesystem(address)
        names = [name[len(folder) :].lstrip("/") for name in remote.find(folder)] if remote.isdir(folder) else None
    elif Path(address).is_dir():
        names = []
        for top, _, found in os.walk(address, onerror=_unreadable, followlinks=True):
            within = f"{top[len(address) :]}/".replace(os.sep, "/").lstrip("/")
            names += [within + name for name in found]
    else:
        names = None
    if names is None:
        return _unzipped(Input(address, address, allowance=allowance), say)
    start = f"{address.rstrip('/')}/"
    files = {name: Input(path := start + name, path, None, None, False, allowance) for name in names}
    return [inner for input in _chosen(address, files, say) for inner in _unzipped(input, say)]


def _unreadable(error: OSError) -> None:
    raise BibmillError(f"The folder {error.filename} cannot be read: {error.strerror}.")


def _unzipped(input: Input, say: Say) -> list[Input]:
    """A zip archive has an index, so it is read as a folder is. Other archives stay one input: see `archives`."""
    return _chosen(input.name, input.members(), say) if input.compression == "zip" else [input]


def _chosen(container: str, files: dict[str, Input], say: Say) -> list[Input]:
    selection = Selection(container)
    for name in files:
        selection.note(name)
    names = arranged({name: files[name] for name in sorted(files, key=natural_order)}, selection.pass_over)
    chosen = [files[name] for name in names if selection.takes(name, files[name])]
    for notice in selection.notices():
        say(notice)
    return chosen


def natural_order(name: str) -> list:
    """`update-9` comes before `update-10`."""
    parts: list = _NUMBER.split(name)
    parts[1::2] = map(int, parts[1::2])
    return parts
