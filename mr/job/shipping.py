"""The libraries that `mr/` needs, packed once and kept on HDFS, from where YARN unpacks them once on each node."""

import ast
import hashlib
import os
import re
import sys
import tarfile
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from xopen import xopen

import mr
from mr.job.folder import Folder
from mr.python_kind import python_kind

__all__ = ["libraries", "python_kind", "python_names"]

_UNDECLARED = {"distutils", "pipes"}  # mrjob imports them, and newer Pythons have them as libraries
_UNUSED = re.compile(r"^\.\./|/(tests|include|includes)/")  # commands, test suites and C headers


def python_names() -> list[str]:
    """What a Python like this one may be called on a node whose `python3` is another."""
    return [f"python{sys.version_info.major}.{sys.version_info.minor}", os.path.realpath(sys.executable)]


def libraries(cache: Folder, work: Folder, scratch: Path, say: Callable[[str], None]) -> Folder:
    """The archive of the versions that are installed here. It comes into the `cache` whole, by way of `work`."""
    needed = distributions()
    versions = [python_kind(), *(f"{name}=={found.version}" for name, found in sorted(needed.items()))]
    archive = cache / f"libraries-{hashlib.sha256(' '.join(versions).encode()).hexdigest()[:16]}.tar.gz"
    if not archive.exists():
        say(f"Packing {len(needed)} libraries for the nodes, once, as {archive}")
        pack(needed, scratch / "libraries.tar.gz")
        unfinished = work / "libraries"
        try:
            unfinished.copy(scratch / "libraries.tar.gz")
            unfinished.move(archive)
        except OSError:
            if not archive.exists():  # else another job was quicker
                raise
    return archive


def distributions() -> dict[str, metadata.Distribution]:
    """Those that the code in `mr/` imports, and all that they require."""
    modules = set(_UNDECLARED)
    for source in Path(mr.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                modules.add(node.module.partition(".")[0])
    providers = metadata.packages_distributions()
    wanted = [name for module in modules - {"mr"} for name in providers.get(module, ())]
    found: dict[str, metadata.Distribution] = {}
    while wanted:
        # What is required only on other systems is not installed.
        distribution = next(iter(metadata.distributions(name=wanted.pop())), None)
        if distribution and distribution.name not in found:
            found[distribution.name] = distribution
            required = (line for line in distribution.requires or () if not re.search(r"\bextra\s*==", line))
            wanted += [re.split(r"[^\w.-]", line)[0] for line in required]
    return found


def pack(needed: dict[str, metadata.Distribution], archive: Path) -> None:
    """Compiled modules go too, since the nodes' copy is read-only. A tar keeps the times that make them valid."""
    with (
        xopen(archive, "wb", compresslevel=1, threads=0) as packed,
        tarfile.open(fileobj=packed, mode="w|", dereference=True, bufsize=1 << 20) as tar,
    ):
        for distribution in needed.values():
            names = {file.as_posix() for file in distribution.files or () if not _UNUSED.search(file.as_posix())}
            tag = sys.implementation.cache_tag
            names |= {re.sub(r"([^/]+)\.py$", rf"__pycache__/\1.{tag}.pyc", name) for name in names}
            for name in sorted(names):
                if (file := Path(str(distribution.locate_file(name)))).is_file():
                    tar.add(file, name)
