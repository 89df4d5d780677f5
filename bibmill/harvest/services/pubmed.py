"""PubMed, through NCBI's E-utilities: esearch for the ids, then efetch for their records."""

import os

from bibmill.harvest.client import AGENT, Reply, contact
from bibmill.harvest.faults import Fault, Passing, quoted
from bibmill.harvest.services.replies import read_json, read_records, read_xml
from bibmill.harvest.services.service import Query
from bibmill.harvest.services.windows import Slice, Window, WindowedService


class PubMed(WindowedService):
    name, source = "PubMed", "pubmed"
    default_address = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    page_size = 200  # as many ids as a GET may have
    cap = 9_999
    first_year = 1781
    delay = 0.35  # it allows 3 requests a second, and 10 with a key

    def __init__(self, query: Query) -> None:
        super().__init__(query)
        self.key = os.environ.get("NCBI_API_KEY", "").strip() or None
        if self.key:
            self.delay *= 3 / 10
        self._found: tuple[Window | None, int, list[str]] | None = None

    async def slice(self, window: Window | None, offset: int, size: int) -> Slice:
        if self._found is None or self._found[0] != window:  # one search a window, so that its order holds still
            self._found = (window, *await self._search(window))
        _, total, found = self._found
        ids = found[offset : offset + size]
        if not ids:
            self._found = None
            return Slice(total, 0, [])
        reply = await self._call("efetch", {"id": ",".join(ids), "retmode": "xml"})
        root = read_xml(reply, "PubmedArticleSet", "eFetchResult", record="Pubmed(?:Book)?Article")
        reply.check(root.findtext("ERROR", ""))
        if root.tag == "eFetchResult":
            raise Passing(quoted(root.findtext("ERROR", "an error without a reason")))
        return Slice(total, len(ids), read_records(reply.body, "pubmed"))

    async def _search(self, window: Window | None) -> tuple[int, list[str]]:
        parameters = {"term": self.query.words, "retmax": self.cap, "sort": "relevance", "retmode": "json"}
        if window:
            parameters |= {"datetype": "pdat", "mindate": f"{window[0]:%Y/%m/%d}", "maxdate": f"{window[1]:%Y/%m/%d}"}
        answer = read_json(await self._call("esearch", parameters))
        result = answer.get("esearchresult", {}) if isinstance(answer, dict) else {}
        if "count" not in result or "ERROR" in result:  # with status 200
            complaint = quoted(str(result.get("ERROR", "a reply without a count")))
            raise (Fault if "Invalid query" in complaint or "Empty term" in complaint else Passing)(complaint)
        return int(result["count"]), result.get("idlist", [])

    async def _call(self, tool: str, parameters: dict[str, object]) -> Reply:
        credentials = {"tool": AGENT, "email": contact(), "api_key": self.key}
        reply = await self.ask({"db": "pubmed", **parameters, **credentials}, f"{tool}.fcgi")
        if reply.status >= 400 and reply.body.startswith(b"{"):
            complaint = str(read_json(reply).get("error", ""))
            reply.check(complaint + ("; check NCBI_API_KEY" if "key invalid" in complaint else ""))
        if reply.status == 400 and tool == "efetch":  # NCBI's answer when its back end times out
            raise Passing("HTTP 400 Bad Request")
        return reply
