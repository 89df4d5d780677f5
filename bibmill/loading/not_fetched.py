"""What stands for a remote input until it is known to be due."""

from collections.abc import Callable
from typing import NamedTuple

from mr.inputs.files import Input
from mr.model.output import Origin


class NotFetched(NamedTuple):
    """An address whose content has been loaded before. It may still be due, as with `--replace`."""

    origins: list[Origin]
    fetch: Callable[[], list[Input]]
