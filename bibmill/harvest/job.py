"""What a crawl and a service's list each provide to the run that drives them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol, TypeAlias

from mr.model.batch import Batch

Say: TypeAlias = Callable[[str], None]  # tells the user something


class Advance(NamedTuple):
    done: int
    total: int | None
    unit: str


class Job(Protocol):
    source: str

    async def gather(self) -> bool:
        """Harvest into the journal, from its stored position. False if a run with a higher limit would get more."""

    def advance(self) -> Advance:
        """How far it has got. Called from another thread."""

    def unstored(self) -> Iterator[Batch]:
        """The journal's records that the database has yet to get."""
