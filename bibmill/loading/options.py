"""The options of a load."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from loaders import Mode
from mr.clean.years import Years
from mr.errors import UsageError
from mr.pipeline.spec import Options

Address = str | os.PathLike


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """Those of `bibmill load`, which docs/commands.md describes."""

    prefix: str = ""
    replace: bool = False
    merge: bool = False
    skip_bad: bool = False
    limit: int | None = None
    workers: int | None = None
    memory: int | str | None = None  # bytes, or such as `1.5GB`
    profile: str | None = None
    record: str | Sequence[str] = ()
    key: str | Sequence[str] = ()
    mapping: Address | None = None
    encoding: str | None = None
    sites: Sequence[Address] = ()
    years: Years | None = None
    keep: str | None = None
    runner: str = "local"

    def __post_init__(self) -> None:
        mistakes = {
            "--replace and --merge contradict each other. Give one.": self.replace and self.merge,
            "--limit and --workers must be at least 1.": any(
                n is not None and n < 1 for n in (self.limit, self.workers)
            ),
            f"-r is local or hadoop, not {self.runner}.": self.runner not in ("local", "hadoop"),
            "--limit is for a trial on this machine. Leave out -r hadoop.": self.limit and self.runner == "hadoop",
        }
        if mistake := next((text for text, is_made in mistakes.items() if is_made), None):
            raise UsageError(mistake)

    @property
    def mode(self) -> Mode:
        return "replace" if self.replace else "merge" if self.merge else None

    @property
    def key_paths(self) -> tuple[str, ...]:
        return (self.key,) if isinstance(self.key, str) else tuple(self.key)

    @cached_property
    def input_options(self) -> Options:
        """The options that say how to read the inputs."""
        tags = (self.record,) if isinstance(self.record, str) else tuple(self.record)
        mapping = Path(self.mapping) if self.mapping else None
        return Options(self.profile, tags, mapping, self.encoding, tuple(map(Path, self.sites)), self.years, self.keep)
