"""Any OAI-PMH repository."""

import dataclasses
import datetime
import re
from typing import Any

from lxml import etree
from yarl import URL

from bibmill.harvest.addresses import host_of
from bibmill.harvest.errors import RequestError, TemporaryError, quoted
from bibmill.harvest.services import arxiv
from bibmill.harvest.services.replies import read_records, read_xml
from bibmill.harvest.services.service import Service, Step
from mr.errors import UsageError
from mr.model.tables import PUBLICATIONS

OVERLAP = datetime.timedelta(seconds=1)  # for what changed within the second of the last round's first reply
# Pasted abstracts bring these in, XML forbids them, and one would block the rest of the list for good.
_CONTROL = re.compile(
    rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]"
    rb"|&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);|&#x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F]);"
)


class Repository(Service):
    """A position has `since`, what the round asks from; `began`, the repository's time at its start; and `token`."""

    def __init__(self, address: URL, selection: dict[str, str | None], limit: int | None, delay: float) -> None:
        self.name, self.address, self.limit, self.delay = host_of(address), address, limit, delay
        self.source = "arxiv" if selection["metadataPrefix"] in ("arXiv", "arXivRaw") else "oai"  # and its profile
        if self.source == "arxiv" or f".{address.host}".endswith(".arxiv.org"):
            self.delay, self.blocks_with_406 = max(delay, arxiv.DELAY), True
        self._selection = selection  # metadataPrefix, set, from, until
        self._tokens: set[str] = set()  # of this pass

    def next_round(self, position: Any, ended: bool) -> Any:
        position = position or {}
        return {"since": (ended and position.get("began")) or position.get("since")}

    async def step(self, position: Any, gathered: int) -> Step:
        position = position or {}
        token = position.get("token")
        arguments = {"resumptionToken": token} if token else await self._opening(position.get("since"))
        if arguments is None:
            return Step([], position, True, 0)
        root, body = await self._request({"verb": "ListRecords", **arguments}, "noRecordsMatch", "badResumptionToken")
        position = {"began": root.findtext("{*}responseDate")} | position
        if root.find("{*}error[@code='badResumptionToken']") is not None:
            return self._again(position, gathered)
        if root.find("{*}error") is not None:
            return Step([], position, True, None if token else 0)
        records = root.find("{*}ListRecords")
        if records is None:
            raise TemporaryError("a reply with neither records nor an error")

        formats = {etree.QName(content).localname for content in records.iterfind("{*}record/{*}metadata/*")}
        batches = read_records(body, self.source)
        if formats and not gathered and not any(batch.get(PUBLICATIONS.name) for batch in batches):
            raise RequestError(f"bibmill does not read <{min(formats)}> records; leave out --metadata-prefix")
        following = records.findtext("{*}resumptionToken", "").strip()
        # Some repositories keep the place themselves and repeat one token, so only the same page again is a loop.
        mark = following + records.findtext("{*}record/{*}header/{*}identifier", "")
        if following and mark in self._tokens:
            raise RequestError("its list runs in a circle")
        self._tokens.add(mark)
        size = "".join(each.get("completeListSize", "") for each in records.iterfind("{*}resumptionToken"))
        return Step(batches, position | {"token": following}, not following, int(size) if size.isdecimal() else None)

    def _again(self, position: dict[str, Any], gathered: int) -> Step:
        """A list has no order that the protocol promises, so only its start is a safe place to resume from."""
        if self.is_stuck(gathered):
            raise RequestError(
                "its resumption tokens keep expiring; take it in parts with --set, or --from and --until"
            )
        self._tokens.clear()
        return Step([], position | {"token": None}, False)

    async def _opening(self, since: str | None) -> dict[str, str | None] | None:
        """The arguments of a round's first request, or None if nothing can have changed within `until`."""
        try:
            start = datetime.datetime.fromisoformat((since or "").strip())
        except ValueError:  # a first round, or a repository that does not tell its time
            return self._selection
        start = (start.astimezone(datetime.UTC) if start.tzinfo else start) - OVERLAP
        day, until = f"{start:%Y-%m-%d}", self._selection["until"]
        if day <= (self._selection["from"] or ""):
            return self._selection
        if until:  # both must have the same granularity
            return self._selection | {"from": day} if day <= until else None
        identity, _ = await self._request({"verb": "Identify"})
        by_second = "hh" in identity.findtext("{*}Identify/{*}granularity", "")
        return self._selection | {"from": f"{start:%Y-%m-%dT%H:%M:%SZ}" if by_second else day}

    async def _request(self, arguments: dict[str, str | None], *expected: str) -> tuple[etree._Element, bytes]:
        """A reply's root and bytes. An error can come with any status; those that are expected are not raised."""
        reply = await self.get(arguments)
        body = _CONTROL.sub(b" ", reply.body).lstrip()
        root = read_xml(dataclasses.replace(reply, body=body), "OAI-PMH", record="metadata")
        errors = root.findall("{*}error")
        for error in errors:
            if error.get("code") not in expected:
                raise RequestError(quoted(f"{error.get('code')}: {error.text or ''}").strip(": "))
        if not errors:
            reply.check()
        return root, body


def base_and_selection(url: URL, given: dict[str, str | None]) -> tuple[URL, dict[str, str | None]]:
    """People copy a whole request from their browser: its arguments stand in for the options that are not given."""
    selection = {name: value or url.query.get(name) for name, value in given.items()}
    selection["metadataPrefix"] = selection["metadataPrefix"] or "oai_dc"
    if selection["until"] and (selection["from"] or "") > selection["until"]:
        raise UsageError("--from is after --until")
    return url.without_query_params("verb", "identifier", "resumptionToken", *given), selection
