"""The types of flattened values.

A form is one way to write numbers, dates or times. A column gets a type only if all its texts have one form, so that
each can be written again from its value, which a merge does when a later value makes the column text.

    integer    -12                          date             2020-01-31
    shortest   10, 9.5                      time:T19:Z       2020-01-31T10:00:00Z: separator, length and zone
    fraction   10.0, 9.5                    zoned, local     ISO 8601 in any spelling, with or without a zone;
    fixed:2    10.00, 9.50                                   a second column keeps these as they were written
"""

import datetime
import re
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.values import each_distinct, read_dates
from mr.model.arrays import arrow, offsets_of
from mr.model.tables import Kind

_EXACT_DIGITS = 15  # a double holds every number of so many digits
_WHOLE = f"(0|-?[1-9][0-9]{{0,{_EXACT_DIGITS - 1}}}|-0)"
_DAY = "[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}"
_LOCAL, _ZONE = _DAY + r"[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,9})?)?", "Z|[+-][0-9]{2}(?::?[0-9]{2})?"
_MICROSECONDS = len("2020-01-31T10:00:00.000000")
_YEARS = (datetime.datetime(1000, 1, 2), datetime.datetime(9999, 12, 31))  # that every target holds, in any zone

MAY_HAVE_FORM = r"^-?[0-9][0-9TZ :.+-]*$"
SMALL_INTEGER, SMALL_INTEGER_FORMS = f"^(0|-?[1-9][0-9]{{0,{_EXACT_DIGITS - 1}}})$", ["integer", "shortest"]
_KINDS = {"integer": Kind.BIGINT, "date": Kind.DATE} | dict.fromkeys(("shortest", "fraction", "fixed"), Kind.DOUBLE)


def kind_of(forms: list[str]) -> Kind:
    return _KINDS.get(forms[0].partition(":")[0], Kind.TIMESTAMP) if forms else Kind.TEXT


def needs_text(forms: list[str]) -> bool:
    """Whether the values alone do not tell how they were written."""
    return forms in (["zoned"], ["local"])


def forms_of(texts: pa.Array) -> list[str]:
    """The forms that all of some texts have, the best first. None of the texts is empty."""
    first = texts[0].as_py()
    if re.fullmatch(_DAY, first):
        return ["date"] * (_all_match(texts, _DAY) and not read_dates(texts).null_count)
    if time := re.fullmatch(f"({_LOCAL})({_ZONE})?", first):
        return _time_forms(texts, time[1], time[2] or "")
    return _number_forms(texts, first) if re.fullmatch(r"-?[0-9.]{1,50}", first) else []


def _number_forms(texts: pa.Array, first: str) -> list[str]:
    decimals = len(first.partition(".")[2])
    patterns = {"shortest": rf"{_WHOLE}(\.[0-9]*[1-9])?", "fraction": rf"{_WHOLE}\.(0|[0-9]*[1-9])"}
    if decimals:
        patterns[f"fixed:{decimals}"] = rf"{_WHOLE}\.[0-9]{{{decimals}}}"
    forms = [form for form, pattern in patterns.items() if re.fullmatch(pattern, first) and _all_match(texts, pattern)]
    if forms and pc.match_substring_regex(texts, r"^-0(\.0+)?$").true_count:  # not every target keeps its sign
        return []
    if forms and len(long := texts.filter(arrow(np.diff(offsets_of(texts)) > _EXACT_DIGITS))):
        forms = [form for form in forms if written(long.cast(pa.float64()), form).equals(long)]
    if not decimals and _all_match(texts, "0|-?[1-9][0-9]{0,18}"):
        with suppress(pa.ArrowInvalid):  # too large
            texts.cast(pa.int64())
            return ["integer", *forms]
    return forms


def _time_forms(texts: pa.Array, local: str, zone: str) -> list[str]:
    if not _all_match(texts, f"{_LOCAL}({_ZONE})" if zone else _LOCAL):
        return []
    try:
        least, most = pc.min_max(read(texts, Kind.TIMESTAMP)).as_py().values()
        datetime.datetime.fromisoformat(local + zone)
    except (ValueError, OverflowError):
        return []
    if least < _YEARS[0] or most > _YEARS[1]:
        return []
    alike = re.sub("[0-9]", "[0-9]", local).replace(".", r"\.") + zone.replace("+", r"\+")
    is_exact = len(local) <= _MICROSECONDS and _all_match(texts, alike)
    return [f"time:{local[10]}{len(local)}:{zone}"] * is_exact + ["zoned" if zone else "local"]


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return not pc.match_substring_regex(texts, f"^(?:{pattern})$").false_count


def read(texts: pa.Array, kind: Kind) -> pa.Array:
    """Texts that have a form of the kind, or are NULL, as values. A time with a zone becomes UTC."""
    if kind != Kind.TIMESTAMP or texts.null_count == len(texts):
        return texts.cast(kind.arrow)
    if np.diff(offsets_of(texts)).max() > _MICROSECONDS:
        texts = pc.replace_substring_regex(texts, r"(\.[0-9]{6})[0-9]+", r"\1")
    is_zoned = not re.fullmatch(_LOCAL, pc.first(texts).as_py())
    return texts.cast(pa.timestamp("us", "UTC" if is_zoned else None)).cast(kind.arrow)


def written(values: pa.Array, form: str) -> pa.Array:
    """The texts from which some values were read."""
    name, _, detail = form.partition(":")
    if name == "time":
        (separator, length), zone = (detail[0], int(detail[1:3])), detail[4:]
        if zone:
            values = pc.add(values, datetime.datetime.fromisoformat(f"2000-01-01T00:00{zone}").utcoffset())
        local = pc.utf8_slice_codeunits(values.cast(pa.string()), 0, length)
        return pc.binary_join_element_wise(pc.replace_substring(local, " ", separator), zone, "")
    if name == "fixed":
        return each_distinct(values, f"{{:.{detail}f}}".format, pa.string())
    texts = values.cast(pa.string())
    if name in ("shortest", "fraction") and pc.match_substring(texts, "e").true_count:
        texts = each_distinct(values, partial(np.format_float_positional, trim="-"), pa.string())
    return pc.replace_substring_regex(texts, "^-?[0-9]+$", r"\0.0") if name == "fraction" else texts
