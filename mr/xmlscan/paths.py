"""The path language of profiles and mappings: `datafield[@tag='245']/subfield[@code='a']`, `ee/@type`."""

import re
from functools import lru_cache
from typing import NamedTuple

_NAME = r"[^\s/@\[\]|=!'\"*()<>,]+"
_TEST = re.compile(rf"""\[\s*@({_NAME})\s*(?:(!?)=\s*(?:'([^']*)'|"([^"]*)")\s*)?\]""")
_STEP = re.compile(rf"(?P<deep>/?)(?P<names>\*|{_NAME}(?:\|{_NAME})*)(?P<tests>(?:{_TEST.pattern})*)(?:/(?!\Z)|\Z)")


class Test(NamedTuple):
    attribute: str
    value: str | None  # None asks only that the attribute be there
    negated: bool


class Step(NamedTuple):
    names: tuple[str, ...]  # none for `*`
    tests: tuple[Test, ...]
    deep: bool  # at any depth, not only among the children


class Path(NamedTuple):
    steps: tuple[Step, ...]
    attribute: str | None


@lru_cache(maxsize=1000)
def parse_path(text: str) -> Path:
    """Raises ValueError, which says where the path goes wrong."""
    steps: list[Step] = []
    at = 1 if text.startswith("//") else 0
    while at < len(text) or not text:
        if re.fullmatch(f"@{_NAME}", text[at:]):
            return Path(tuple(steps), text[at + 1 :])
        step = _STEP.match(text, at)
        if (
            step is None
            or step["names"] == ".."
            or (step["deep"] and at == 0)
            or (step["names"] == "." and step["tests"])
        ):
            raise ValueError(f"cannot read the path from '{text[at:]}' on")
        at = step.end()
        if step["names"] != ".":
            tests = (Test(t[1], t[3] if t[4] is None else t[4], bool(t[2])) for t in _TEST.finditer(step["tests"]))
            names = () if step["names"] == "*" else tuple(step["names"].split("|"))
            steps.append(Step(names, tuple(tests), bool(step["deep"])))
    return Path(tuple(steps), None)
