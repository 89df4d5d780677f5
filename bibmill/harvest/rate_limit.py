"""The rate of requests to one host."""

import asyncio
import time

SLOWEST = 30.0  # seconds between requests to a host that keeps saying it is busy


class RateLimiter:
    """Spaces the requests to a host. It slows down when the host is busy, and recovers as replies come again."""

    def __init__(self, delay: float) -> None:
        self.delay = delay
        self.stopped: str | None = None  # why the host must not be asked again
        self._penalty = 0.0
        self._last = self._held_until = -float("inf")
        self._line = asyncio.Lock()

    async def take_turn(self, slots: asyncio.Semaphore) -> None:
        """Return, holding one of the slots, at a moment when a request may start."""
        async with self._line:
            while True:
                await slots.acquire()
                wait = max(self._last + max(self.delay, self._penalty), self._held_until) - time.monotonic()
                if wait <= 0 or self.stopped:
                    self._last = time.monotonic()
                    return
                slots.release()
                await asyncio.sleep(wait)

    def slow_down(self, wait: float) -> None:
        now = time.monotonic()
        if now >= self._held_until:  # the refusals of requests that were under way together count once
            self._penalty = min(SLOWEST, max(2 * self._penalty, 2 * self.delay, min(wait, 1) / 20))
        self._held_until = max(self._held_until, now + wait)

    def recover(self) -> None:
        self._penalty *= 0.9
