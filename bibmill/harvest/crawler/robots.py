"""robots.txt, as RFC 9309 has it, and its Crawl-delay."""

import asyncio
import time

from protego import Protego
from yarl import URL

from bibmill.harvest.addresses import host_of
from bibmill.harvest.client import AGENT, Client, Reply, with_retries
from bibmill.harvest.errors import HostStopped, NotAllowed, RequestError, TemporaryError

LIFETIME = 24 * 3600
MAX_BYTES = 512 * 1024


class Robots:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._rules: dict[tuple[str, str], tuple[float, asyncio.Task[Protego]]] = {}

    async def check(self, url: URL, via: str | None) -> None:
        origin = url.scheme, url.raw_authority
        if origin not in self._rules or time.monotonic() > self._rules[origin][0]:
            self._rules[origin] = time.monotonic() + LIFETIME, asyncio.create_task(self._fetch(url.origin(), via))
        rules = self._rules[origin][1]  # for which other visits may wait when this one is cancelled
        if not (rules.result() if rules.done() else await asyncio.shield(rules)).can_fetch(str(url), AGENT):
            raise NotAllowed("robots.txt forbids it")

    @property
    def requests(self) -> list[asyncio.Task[Protego]]:
        return [task for _, task in self._rules.values()]

    async def _fetch(self, origin: URL, via: str | None) -> Protego:
        async def attempt() -> Reply:
            reply = await self._client.get(origin.with_path("/robots.txt"), via)
            if reply.status == 429 or reply.status >= 500:
                reply.check()
            return reply

        try:
            reply = await with_retries(attempt)
        except TemporaryError as error:  # rules that cannot be read forbid everything
            raise HostStopped(host_of(origin), f"{host_of(origin)} did not give its robots.txt ({error})") from None
        except NotAllowed:
            raise
        except RequestError:  # such as a loop of redirects: as good as having none
            return Protego.parse("")
        rules = Protego.parse(reply.body[:MAX_BYTES].decode("utf-8-sig", "replace") if reply.status < 300 else "")
        limiter, delay = self._client.limiters[host_of(origin)], rules.crawl_delay(AGENT) or 0
        if delay > limiter.delay:
            self._client.say(f"{host_of(origin)} asks in its robots.txt for {delay:g} s between requests.")
            limiter.delay = delay
        return rules
