"""From a service's reply to JSON, XML or rows, or to the error that it is none of these."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from lxml import etree

from bibmill.harvest.client import Reply
from bibmill.harvest.errors import RequestError, TemporaryError, WebPage, quoted
from mr.inputs.files import Input
from mr.model.batch import Batch, UnfitRecords
from mr.model.tables import REJECTS
from mr.pipeline.mapper import Mapper
from mr.pipeline.plan import plan
from mr.pipeline.spec import Options

_BAD_DATA = (AttributeError, LookupError, TypeError, ValueError, UnfitRecords)


def read_json(reply: Reply) -> Any:
    try:
        return json.loads(reply.body, strict=False)  # NCBI puts raw line ends in its messages
    except ValueError:
        raise _unexpected(reply, "JSON") from None


def read_xml(reply: Reply, *roots: str, record: str | None = None) -> etree._Element:
    """If only `record` elements are ill-formed, they all come empty: `read_records` tells the good from the bad."""
    parser, body = etree.XMLParser(resolve_entities=False, huge_tree=True), reply.body.lstrip()
    try:
        root = etree.fromstring(body, parser)
    except etree.XMLSyntaxError as error:
        if not record:
            raise _unexpected(reply, f"well-formed XML ({error.msg})") from None
        whole = rf"(?s)<((?:\w+:)?(?:{record}))[\s>](?:(?!</?\1[\s>]).[^<]*+)*+</\1\s*>"
        return read_xml(replace(reply, body=re.sub(whole.encode(), rb"<\1/>", body)), *roots)
    if etree.QName(root).localname not in roots:
        raise _unexpected(reply, f"a <{roots[0]}> document")
    return root


def _unexpected(reply: Reply, wanted: str) -> RequestError:
    reply.check()
    if reply.body.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
        return WebPage("a web page, not records: a wrong address, or a check for bots, which bibmill does not evade")
    return TemporaryError(f"a reply that is not {wanted}")


@contextmanager
def expected_shape() -> Iterator[None]:
    """Turns the errors of JSON in an unexpected form into a message."""
    try:
        yield
    except _BAD_DATA as error:
        raise _unknown(quoted(repr(error))) from error


def read_items(items: list, profile: str) -> list[Batch]:
    """The records in a list of JSON. An odd one goes to `rejects`; if all of several are, the service has changed."""
    batches = read_records(json.dumps({"items": items}).encode(), profile)
    reasons = [batch[REJECTS.name]["reason"][0].as_py() for batch in batches if REJECTS.name in batch]
    if len(reasons) == len(items) > 1:
        raise _unknown(quoted(reasons[0]))
    return batches


def _unknown(reason: str) -> RequestError:
    return RequestError(f"a reply of a form that bibmill does not know ({reason})")


def read_records(body: bytes, profile: str) -> list[Batch]:
    """The user cannot fix a service's bad record, and it must not block the others: it goes to `rejects`."""
    reply = Input("the reply", "the reply", content=body)
    return Mapper(skip_bad=True).whole(plan([reply], Options(profile))).batches
