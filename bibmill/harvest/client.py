"""HTTP client with a User-Agent, rate limit, private-address check, size limit and retries."""

import asyncio
import os
import ssl
import urllib.request
from collections import defaultdict
from collections.abc import Awaitable, Callable, Container, Mapping
from dataclasses import dataclass
from functools import cache
from http.client import responses
from importlib.metadata import version
from typing import Self, TypeVar

import aiohttp
from yarl import URL

from bibmill import retries
from bibmill.harvest.addresses import host_of, web_address
from bibmill.harvest.errors import HostStopped, HostUnavailable, RequestError, TemporaryError, quoted
from bibmill.harvest.job import Say
from bibmill.harvest.private_addresses import AddressChecker
from bibmill.harvest.rate_limit import RateLimiter

AGENT = "bibmill"
TRIES = 5
LONGEST_WAIT = 900.0  # a host that asks for more ends the run
MAX_REDIRECTS = 10

T = TypeVar("T")


@dataclass(frozen=True)
class Reply:
    url: URL
    status: int
    headers: Mapping[str, str]
    media_type: str  # empty if the server named none
    charset: str | None
    body: bytes

    def check(self, detail: str = "") -> None:
        """Raise the error that the status stands for, with the server's own explanation if there is one."""
        if self.status >= 300:
            text = f"HTTP {self.status} {responses.get(self.status, '')}".strip()
            temporary = retries.is_temporary(self.status)
            kind = HostUnavailable if self.status in (429, 503) else TemporaryError if temporary else RequestError
            raise kind(f"{text}: {quoted(detail)}" if detail else text)


def contact() -> str | None:
    """The e-mail address at which operators can reach the user."""
    return quoted(os.environ.get("BIBMILL_MAILTO", "")) or None


class Client:
    def __init__(self, delay: float, concurrency: int, timeout: float, max_bytes: int, say: Say) -> None:
        self.say = say
        self.limiters: dict[str, RateLimiter] = defaultdict(lambda: RateLimiter(delay))
        self._slots = asyncio.Semaphore(concurrency)
        self._timeout, self._max_bytes = timeout, max_bytes
        self._proxy = cache(_proxy)

    async def __aenter__(self) -> Self:
        self._addresses = AddressChecker(aiohttp.ThreadedResolver())
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=self._addresses, ttl_dns_cache=300),
            timeout=aiohttp.ClientTimeout(total=self._timeout),
            headers={"User-Agent": f"{AGENT}/{version('bibmill')}" + (f" (mailto:{contact()})" if contact() else "")},
            cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False),  # `unsafe`: from hosts named by number too
            max_field_size=1 << 16,  # publishers send long security policies
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def get(
        self,
        url: URL,
        via: str | None = None,
        check: Callable[[URL, str | None], Awaitable[None]] | None = None,
        media_types: Container[str] | None = None,
    ) -> Reply:
        """The reply after any redirects, whatever its status.

        `via` is the host that led here, if the user did not. `check` may refuse each address before it is asked for.
        A body of another type than `media_types` is not read.
        """
        for _ in range(MAX_REDIRECTS + 1):
            if check:
                await check(url, via)
            await self._addresses.check(url, via)
            reply = await self._request(url, media_types)
            if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
                return reply
            target = web_address(reply.headers["Location"], url)
            if target is None:
                raise RequestError("a redirect to something that is not a web address")
            url, via = target, url.raw_host
        raise RequestError(f"more than {MAX_REDIRECTS} redirects")

    async def _request(self, url: URL, media_types: Container[str] | None) -> Reply:
        host = host_of(url)
        limiter = self.limiters[host]
        await limiter.take_turn(self._slots)
        try:
            if limiter.stopped:
                raise HostStopped(host, limiter.stopped)
            proxy = self._proxy(url.scheme, url.raw_host)
            async with self._session.get(url, allow_redirects=False, proxy=proxy) as response:
                _adjust_rate(response, limiter, host, self.say)
                media_type = response.content_type if "Content-Type" in response.headers else ""
                body = await self._read(response) if media_types is None or media_type in media_types else b""
                return Reply(url, response.status, response.headers, media_type, response.charset, body)
        except TimeoutError:
            raise HostUnavailable(f"no whole reply within {self._timeout:g} s") from None
        except aiohttp.ClientSSLError as error:
            advice = "; $SSL_CERT_FILE names other issuers" if isinstance(error, ssl.CertificateError) else ""
            raise RequestError(f"no secure connection: {error}{advice}") from None
        except aiohttp.ClientConnectorError as error:
            raise HostUnavailable(f"no connection: {error.os_error.strerror or error.os_error}") from None
        except aiohttp.InvalidURL:
            raise RequestError("not a valid address") from None
        except aiohttp.ClientError as error:  # its text can hold the address, and so a key
            raise TemporaryError(f"a broken reply ({type(error).__name__})") from None
        finally:
            self._slots.release()

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        chunks, size = [], 0
        async for chunk in response.content.iter_any():
            chunks.append(chunk)
            size += len(chunk)
            if max(size, response.content_length or 0) > self._max_bytes:
                raise RequestError(f"a reply of more than {self._max_bytes >> 20} MB")
        return b"".join(chunks)


def _adjust_rate(response: aiohttp.ClientResponse, limiter: RateLimiter, host: str, say: Say) -> None:
    """Hold back every request to a host that says it is busy."""
    asked = retries.retry_after(response.headers) if response.status >= 300 else None
    if asked is None and response.status not in (429, 503):
        limiter.recover()
    elif asked and asked > LONGEST_WAIT:
        limiter.stopped = f"{host} asks to be left alone for {asked / 60:,.0f} minutes"
    else:
        if asked and asked >= 5:
            say(f"{host} asks for a pause of {asked:.0f} s.")
        limiter.slow_down(asked or retries.FIRST_PAUSE)


def _proxy(scheme: str, host: str) -> str | None:
    """The proxy of the environment. aiohttp's `trust_env` would look it up for each request, and send ~/.netrc."""
    proxy = urllib.request.getproxies().get(scheme)
    if not proxy or urllib.request.proxy_bypass(host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def with_retries(attempt: Callable[[], Awaitable[T]]) -> T:
    """The result of an attempt, which is repeated with exponential backoff after a temporary error."""
    for pause in retries.pauses(TRIES):
        try:
            return await attempt()
        except TemporaryError:
            await asyncio.sleep(pause)
    return await attempt()
