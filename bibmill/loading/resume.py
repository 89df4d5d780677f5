"""Lets a load of many files that was stopped resume without parsing the finished ones again."""

import hashlib
import json
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash

import loaders
from bibmill.user_folders import cache_folder
from mr.inputs.byte_sources import CHUNK
from mr.model.spool import Places, Spool
from mr.pipeline.mapper import Mapped
from mr.pipeline.runner import Totals
from mr.pipeline.spec import InputSpec

PAUSE = 1.0  # seconds of work between two checkpoints; less is not worth leaving files behind for
_KEPT_FOR = 14 * 24 * 3600


@contextmanager
def kept_folder(db: str | os.PathLike | None, prefix: str) -> Iterator[Path]:
    """A folder, not yet made, for the downloads and rows that outlive a failed load. A success removes it."""
    place = loaders.locate(db)
    if isinstance(place, Path):
        folder = Path(f"{place.resolve()}.bibmill-resume")
    else:
        cache = cache_folder() / "resume"
        folder = cache / hashlib.sha256(f"{place} {prefix}".encode()).hexdigest()[:16]
        for other in cache.glob("*"):
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > _KEPT_FOR:
                    shutil.rmtree(other)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


class Journal:
    """A spool, and a line for each checkpoint: the inputs that were finished since the last, and what they added."""

    def __init__(self, folder: Path, specs: Sequence[InputSpec], settings: str, totals: Totals) -> None:
        """Restores, and counts in `totals`, the checkpoints that cover the first of these inputs, unchanged."""
        self._path, self._settings, self._totals = folder / "journal.jsonl", settings, totals
        self._sizes = Counter[str]()  # streams of each table at the last checkpoint
        self._end, self._due = 0, time.monotonic() + PAUSE
        self._since: list[InputSpec] = []
        self.done = 0  # inputs that need no reading
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        places: Places = {}
        with self._path.open("a+b") as file:
            file.seek(0)
            kept = 0
            for line in file:
                if not (entry := self._valid_checkpoint(line, specs)):
                    break
                kept, self._end, self.done = kept + len(line), entry["end"], self.done + entry["count"]
                for name, spans in entry["places"].items():
                    places.setdefault(name, []).extend(map(tuple, spans))
                totals.records.update({int(number): count for number, count in entry["records"].items()})
                totals.rejected, totals.outside = entry["rejected"], Counter(entry["outside"])
            file.truncate(kept)
        totals.stored_bytes = sum(spec.input.size for spec in specs[: self.done])
        self.spool = Spool(folder, places)
        self._sizes.update({name: len(spans) for name, spans in places.items()})

    def note(self, mapped: Mapped) -> None:
        """Call after each result is spooled."""
        self._since += mapped.finished
        if not mapped.finished or time.monotonic() < self._due:
            return
        end = self.spool.path.stat().st_size
        entry = {
            "count": len(self._since),
            "inputs": self._fingerprint(self._since),
            "end": end,
            "checksum": self._checksum(end),
            "places": {name: spans[self._sizes[name] :] for name, spans in self.spool.places.items()},
            "records": {spec.number: self._totals.records[spec.number] for spec in self._since},
            "rejected": self._totals.rejected,
            "outside": self._totals.outside,
        }
        with self._path.open("a", encoding="utf-8") as file:
            print(json.dumps(entry), file=file)
        self._sizes = Counter({name: len(spans) for name, spans in self.spool.places.items()})
        self._end, self._since, self._due = end, [], time.monotonic() + PAUSE

    def discard_if_empty(self) -> None:
        if not self._path.stat().st_size:
            shutil.rmtree(self._path.parent, ignore_errors=True)
            with suppress(OSError):
                self._path.parent.parent.rmdir()

    def _valid_checkpoint(self, line: bytes, specs: Sequence[InputSpec]) -> dict | None:
        """A checkpoint, if it is whole, is about the next inputs, and its rows match their checksum."""
        with suppress(ValueError, KeyError, OSError):
            entry = json.loads(line)
            following = specs[self.done : self.done + entry["count"]]
            same = line.endswith(b"\n") and entry["inputs"] == self._fingerprint(following)
            if same and entry["checksum"] == self._checksum(entry["end"]):
                return entry
        return None

    def _fingerprint(self, specs: Sequence[InputSpec]) -> str:
        facts = [f"{spec.number} {spec.input.digest} {spec.profile.name} {spec.input.name}" for spec in specs]
        return xxhash.xxh3_128_hexdigest("\0".join([self._settings, *facts]).encode("utf-8", "surrogatepass"))

    def _checksum(self, end: int) -> str:
        """Of the spool from the last checkpoint to `end`."""
        hashed = xxhash.xxh3_64()
        with self._path.with_name("spool.arrows").open("rb") as file:
            file.seek(self._end)
            for start in range(self._end, end, CHUNK):
                hashed.update(file.read(min(CHUNK, end - start)))
        return hashed.hexdigest()
