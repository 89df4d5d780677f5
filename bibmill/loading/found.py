"""From a load's addresses to the inputs that it must read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bibmill.loading.course import Course
from bibmill.loading.not_fetched import NotFetched
from mr.inputs.files import Allowance, Input
from mr.pipeline.discover import find_inputs, is_pipe, saved
from mr.pipeline.spec import InputSpec
from mr.resources import buffer_size

_KEPT = 200  # MB of small files


def due_inputs(
    course: Course, addresses: Sequence[str], downloads: Path, plan: Callable[[list[Input]], list[InputSpec]]
) -> list[InputSpec]:
    """What is not fetched is judged in its place among the others, and is fetched only if it is due."""
    found = list(_found(course, addresses, downloads))
    is_partial = course.options.limit is not None
    while True:
        specs = plan([item for item in found if isinstance(item, Input)])
        following, origins = iter(specs), []
        for place, item in enumerate(found):
            if isinstance(item, Input):
                origins += next(following).origins(is_partial)
            else:
                origins += [replace(origin, number=~place) for origin in item.origins]  # negative, unlike an input's
        due = course.choose(origins)
        if min(due, default=0) >= 0:
            return [spec for spec in specs if spec.number in due]
        for place in sorted((~number for number in due if number < 0), reverse=True):
            found[place : place + 1] = found[place].fetch()  # type: ignore[union-attr]


def _found(course: Course, addresses: Sequence[str], downloads: Path) -> Iterator[Input | NotFetched]:
    """What can be read only once is first saved, since its digest is needed before its records."""
    remote, allowance = None, Allowance(buffer_size(_KEPT))
    for address in addresses:
        if address.lower().startswith(("http://", "https://")):
            from bibmill.loading.remote import Remote  # slow to import

            remote = remote or Remote(course, downloads)
            yield from remote.inputs(address)
        else:
            with course.target.explained():
                source = saved(address, course.target.scratch) if is_pipe(address) else address
            yield from find_inputs([source], course.progress.say, allowance)
