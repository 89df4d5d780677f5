"""Keeps a public host from leading a harvest to a private address."""

import asyncio
import ipaddress
import socket

from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from bibmill.harvest.errors import NotAllowed

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_private(address: str) -> bool:
    """Whether an IP address, or the IPv4 address that it wraps, is anything but one of the public internet."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        ip = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    return not ip.is_global or ip.is_multicast


class AddressChecker(AbstractResolver):
    """Sorts hosts into private and public, and as the connections' resolver holds the public ones to that.

    A name that is public when it is checked can thus not turn private by the time of the connection.
    """

    def __init__(self, resolver: AbstractResolver) -> None:
        self._resolver = resolver
        self._private: dict[str, asyncio.Task[bool]] = {}

    async def check(self, url: URL, via: str | None) -> None:
        """Refuse a private address unless the user named it (`via` is None) or the host `via` is private too."""
        if await self._is_private(url.raw_host or "") and via is not None and not await self._is_private(via):
            raise NotAllowed(f"a public host leads to the private address {url.host}")

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await self._resolver.resolve(host, port, family)
        was_public = host in self._private and not await self._is_private(host)  # a proxy is never checked
        if was_public and any(is_private(entry["host"]) for entry in found):
            raise NotAllowed(f"the public host {host} now has a private address")
        return found

    async def close(self) -> None:
        await self._resolver.close()

    async def _is_private(self, host: str) -> bool:
        if host not in self._private:
            self._private[host] = asyncio.create_task(self._look_up(host))
        answer = self._private[host]
        return answer.result() if answer.done() else await asyncio.shield(answer)

    async def _look_up(self, host: str) -> bool:
        try:
            return is_private(host)
        except ValueError:
            pass  # a name, or a number in an odd form such as 0x7f.1, which the resolver reads
        try:
            found = await self._resolver.resolve(host, 0, socket.AF_UNSPEC)
        except OSError:
            return False  # behind a proxy, public names may not resolve here
        return any(is_private(entry["host"]) for entry in found)
