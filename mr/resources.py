"""How many cores and how much memory to use."""

import math
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from mr.errors import BibmillError, UsageError

LEAST_MEMORY = 10**9
USUAL_MEMORY = 2 * 10**9  # with less, a load does one thing at a time
_AMPLE = 2500 << 20  # from here on every buffer has its full size
_FIXED = 600 << 20  # Python, the libraries and the splits under way
_PER_THREAD = 300 << 20
_LASTING = 0.85  # of a load's memory; the rest is for the split or partition under way
_given: list[int] = []  # by the loads that are running
_ceilings: list[float] = []  # how much the process may hold, for each of those


def cores(most: int = 8) -> int:
    """The cores that this process may use, up to a number: each thread takes memory, and past eight gains little."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(most, usable, max(2, (memory() - _FIXED) // _PER_THREAD))


@cache
def lasting_pool(threads: int) -> ThreadPoolExecutor:
    """For work that comes again and again. glibc gives each new thread the next of its many heaps, and each heap keeps
    60 MB when the work is done."""
    return ThreadPoolExecutor(threads)


if hasattr(os, "register_at_fork"):  # a child has none of the threads
    os.register_at_fork(after_in_child=lasting_pool.cache_clear)


def memory() -> int:
    """In bytes: the least of `--memory`, the container's limit and the machine's memory."""
    return min([*_given, _available()])


def scaled(amount: int) -> int:
    """How many rows or bytes to hold at a time, given the amount for ample memory."""
    return math.ceil(amount * min(1, max(0.25, (memory() - _FIXED) / (_AMPLE - _FIXED))))


def buffer_size(megabytes: int) -> int:
    """The bytes for a buffer that has some megabytes where memory is ample."""
    return scaled(megabytes << 20)


def duckdb_limit(megabytes: int) -> str:
    """The same for a DuckDB, which cannot work in much less than 300 MB."""
    return f"{max(300, buffer_size(megabytes) >> 20)}MB"


@contextmanager
def limited_to(size: int | str | None) -> Iterator[None]:
    """Keep to some bytes, or to a size such as `1.5GB`."""
    _given.append(limit := _available() if size is None else _in_bytes(size))
    before = _held()  # which may be a calling program's
    _ceilings.append(ceiling := before + _LASTING * min(limit, _available() - before))
    try:
        if size is not None and limit < LEAST_MEMORY:
            raise UsageError(f"A load needs at least 1 GB of memory, and --memory gives {limit / 1e6:,.0f} MB.")
        yield
    finally:
        _given.remove(limit)
        _ceilings.remove(ceiling)


def check_memory() -> None:
    """Stop a load that has outgrown its memory, before the system ends it without a word."""
    if _held() <= (ceiling := max(_ceilings, default=math.inf)):
        return
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    if _held() > ceiling:
        raise BibmillError(
            f"This load needs more than {memory() / 1e9:.1f} GB of memory, and has stored nothing."
            " Give it more, with --memory or in its container."
        )


def shortage(error: BaseException) -> BibmillError | None:
    """In words, an error that comes of a limit on memory or threads. Each library has its own way to raise one."""
    text = f"{type(error).__name__}: {error}"
    if re.search(
        "can't start new thread|Resource temporarily unavailable|thread constructor|launch worker thread", text
    ):
        return BibmillError(
            "No more threads can be started. Raise the limit on processes or on address space (ulimit)."
        )
    if isinstance(error, MemoryError) or re.search("Out ?[oO]f ?Memory|bad_alloc|Cannot allocate|failed to map", text):
        return BibmillError(
            "There is not enough memory. Give fewer --workers or more --memory, or raise the limit (ulimit -v)."
        )
    return None


def _in_bytes(size: int | str) -> int:
    if isinstance(size, int):
        return size
    if not (found := re.fullmatch(r"\s*([0-9]+\.?[0-9]*)\s*([MGT])(i?)B?\s*", size, re.IGNORECASE)):
        raise UsageError(f"Cannot read the size {size!r}. Write it as 2GB or 1500MB.")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** (2 + "MGT".index(found[2].upper())))


def _held() -> int:
    """The bytes of this process that are in memory and in no file. Only Linux tells; elsewhere it is 0."""
    with suppress(OSError):
        _, resident, in_files, *_ = Path("/proc/self/statm").read_bytes().split()
        return (int(resident) - int(in_files)) * os.sysconf("SC_PAGE_SIZE")
    return 0


@cache
def _available() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 1 << 40]
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            root, name = ("memory", "memory.limit_in_bytes") if "memory" in controllers else ("", "memory.max")
            for folder in (Path(group), *Path(group).parents):  # a group has its parents' limits too
                with suppress(OSError, ValueError):  # "max" stands for none
                    limits.append(int(Path(f"/sys/fs/cgroup/{root}{folder}/{name}").read_text()))
    return min(limits)
