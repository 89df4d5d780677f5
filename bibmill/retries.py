"""When an HTTP request is tried again, and after how long. Downloads and harvests share these rules."""

import datetime
import re
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime

FIRST_PAUSE = 1.0  # seconds


def is_temporary(status: int) -> bool:
    return status in (408, 425, 429) or (status >= 500 and status != 501)


def pauses(tries: int) -> Iterator[float]:
    """The seconds between so many tries: 1, 2, 4, …"""
    return (FIRST_PAUSE * 2**number for number in range(tries - 1))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a Retry-After header asks for. A date is measured by the server's own clock."""
    text = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return float(text)
    until, now = _moment(text), _moment(headers.get("Date", "")) or datetime.datetime.now(datetime.UTC)
    return None if until is None else max(0.0, (until - now).total_seconds())


def _moment(text: str) -> datetime.datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=datetime.UTC)
