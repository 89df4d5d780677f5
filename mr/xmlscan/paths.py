"""The path language of profiles and mappings: `datafield[@tag='245']/subfield[1]`, `id[type='isbn']`, `../@id`."""

import re
from functools import lru_cache
from typing import NamedTuple

_NAME = r"[^\s/@\[\]|=!'\"*()<>,]+"
_TEST = re.compile(
    rf"""\[\s*(?:(?P<position>[1-9][0-9]*|last\(\))
    | (?P<path>(?![0-9-])(?:{_NAME}/)*@?{_NAME})
      \s*(?:(?P<negated>!?)=\s*(?:'(?P<single>[^']*)'|"(?P<double>[^"]*)"|(?P<digits>[0-9]+)))?
    )\s*\]""",
    re.VERBOSE,
)
_NAMES = re.compile(rf"(?P<deep>/?)(?P<names>\*|{_NAME}(?:\|{_NAME})*)")
LAST = -1


class Test(NamedTuple):
    path: str  # from the element that is tested
    value: str | None  # None asks only that the path be there
    negated: bool


class Step(NamedTuple):
    names: tuple[str, ...]  # none for `*`
    tests: tuple[Test | int, ...]  # a number is a position, from 1, or LAST
    deep: bool  # at any depth, not only among the children


PARENT = Step(("..",), (), False)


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
        step, end = _step(text, at)
        if step is None or (step.deep and at == 0) or text[end : end + 1] not in ("", "/") or text[end:] == "/":
            raise ValueError(f"cannot read the path from '{text[at:]}' on")
        steps += [step] * (step.names != (".",) or bool(step.tests))
        at = end + 1
    return Path(tuple(steps), None)


def _step(text: str, at: int) -> tuple[Step | None, int]:
    """The step that starts at an offset, if it is one, and where it ends."""
    if not (found := _NAMES.match(text, at)):
        return None, at
    tests: list[Test | int] = []
    at = found.end()
    while test := _TEST.match(text, at):
        if test["position"]:
            tests.append(int(test["position"]) if test["position"].isdigit() else LAST)
        elif ".." in test["path"].split("/"):
            return None, at
        else:
            value = next((v for v in test.group("single", "double", "digits") if v is not None), None)
            tests.append(Test(test["path"], value, bool(test["negated"])))
        at = test.end()
    step = Step(() if found["names"] == "*" else tuple(found["names"].split("|")), tuple(tests), bool(found["deep"]))
    return None if ".." in step.names and step != PARENT else step, at
