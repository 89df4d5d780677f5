"""What a crawl and a service's list each provide to the run that drives them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from mr.model.batch import Batch
from mr.model.tables import Table

Say: TypeAlias = Callable[[str], None]  # tells the user something
Holdings: TypeAlias = Callable[[Table, Sequence[str]], list[dict[str, Any]]]  # the database's rows of some records


class Advance(NamedTuple):
    done: int
    total: int | None
    unit: str


class Job(Protocol):
    source: str

    async def gather(self) -> bool:
        """Harvest into the journal, from where it stands. False if a run with a higher limit would go on."""

    def advance(self) -> Advance:
        """How far it has got. Called from another thread."""

    def unstored(self, holdings: Holdings) -> Iterator[Batch]:
        """The journal's records that the database has yet to get."""
