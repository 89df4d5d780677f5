"""Texts as the types of a mapping."""

import datetime
import math
import re
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.values import each_distinct
from mr.model.tables import Kind

TYPES = {
    "text": Kind.TEXT,
    "integer": Kind.BIGINT,
    "double": Kind.DOUBLE,
    "boolean": Kind.BOOLEAN,
    "date": Kind.DATE,
    "timestamp": Kind.TIMESTAMP,
}
TYPE_NAMES = {kind: name for name, kind in TYPES.items()}
_TRUTHS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
_PLAIN = {Kind.BIGINT: r"^-?[0-9]{1,18}$", Kind.DOUBLE: r"^-?[0-9]{1,30}(\.[0-9]+)?$"}  # Arrow reads these itself
_SOME_MOMENT = datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)


def converted(texts: pa.Array, kind: Kind, formats: tuple[str, ...]) -> pa.Array:
    """A text that is not of the kind becomes NULL."""
    if kind == Kind.TEXT or (kind in _PLAIN and not pc.match_substring_regex(texts, _PLAIN[kind]).false_count):
        return texts.cast(kind.arrow)
    return each_distinct(texts, partial(_read, kind, formats), kind.arrow)


def is_format(format: str) -> bool:
    if "%" not in format or re.search(r"%(?![aAbBdfHIjmMpSyYz])", format.replace("%%", "")):
        return False
    directives = re.findall("%[^%]", format.replace("%%", ""))
    return len(set(directives)) == len(directives) and bool({"%Y", "%y"} & {*directives})


@lru_cache(maxsize=100_000)
def _read(kind: Kind, formats: tuple[str, ...], text: str) -> Any:
    text = text.strip()
    if kind == Kind.BOOLEAN:
        return _TRUTHS.get(text.lower())
    if kind == Kind.BIGINT:
        return int(text) if re.fullmatch(r"[+-]?[0-9]{1,19}", text) and abs(int(text)) < 2**63 else None
    if kind == Kind.DOUBLE:
        is_number = re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", text)
        return float(text) if is_number and math.isfinite(float(text)) else None
    for format in formats or (None,):
        try:
            moment = datetime.datetime.strptime(text, format) if format else datetime.datetime.fromisoformat(text)
            if format and text.isdigit() and len(_SOME_MOMENT.strftime(format)) != len(text):
                continue  # 2011128 could be 28 January or 8 December
            if kind == Kind.DATE:
                return moment.date()
            return moment.astimezone(datetime.UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            continue
    return None
