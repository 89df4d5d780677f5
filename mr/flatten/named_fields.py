"""Lists of names and values, such as `<field name="city">Paris</field>`, which become a column for each name.

The elements of one name have a path of their own beside that of the list: `row/field[@name='city']`, and for a further
attribute `row/field[@name='city']/@type`. The name is percent-encoded where it has a character of the paths' syntax.
"""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

MAX_NAMES = 150  # in one list
MAX_LENGTH = 200  # of a name, in bytes
NAMING = ("name", "key", "k")  # attributes that give a name, in any case
VALUED = ("value", "val", "v", "content")  # and those that give its value
_PATH = re.compile(r"(.*)\[(@[^=]+)='([^']*)'\](/@.*)?")


class NamedField(NamedTuple):
    items: str  # the path of the list's elements
    naming: str  # the step of the attribute that has the name
    name: str
    attribute: str = ""  # a further step, with its slash

    @property
    def path(self) -> str:
        name = re.sub(r"""[%/'"#@\[\]{}\x00-\x1f]""", lambda special: quote(special[0], safe=""), self.name)
        return f"{self.items}[{self.naming}='{name}']{self.attribute}"


def named_field(path: str) -> NamedField | None:
    return _parsed(path) if "[" in path else None


@lru_cache(maxsize=10_000)
def _parsed(path: str) -> NamedField | None:
    found = _PATH.fullmatch(path)
    return found and NamedField(found[1], found[2], unquote(found[3]), found[4] or "")
