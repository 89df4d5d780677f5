"""Parses pages in worker processes. It costs far more than fetching them, and would hold up the requests."""

import asyncio
import os
from collections import deque
from collections.abc import Sequence

import loky

from bibmill.harvest.client import Reply
from bibmill.harvest.errors import TemporaryError
from bibmill.pages import Site, worker
from mr.mappers.processes import silence_cleanup

TIME_LIMIT = 60  # seconds for one task
MOST_PAGES = 16  # in one task. Handing a task over costs a third of parsing a page, so waiting pages share one.


class Workers:
    """A pool that is replaced when a worker dies or hangs. The pages that it had are then tried again."""

    def __init__(self, sites: Sequence[Site], links_of_papers: bool, count: int) -> None:
        self._settings, self._count = (os.getpid(), sites, links_of_papers), count
        self._pool: loky.ProcessPoolExecutor | None = None
        self._waiting: deque[tuple[Reply, asyncio.Future[worker.ParsedPage]]] = deque()
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self) -> loky.ProcessPoolExecutor:
        if self._pool is None:
            silence_cleanup()
            self._pool = loky.ProcessPoolExecutor(self._count, initializer=worker.start, initargs=self._settings)
            self._pool.submit(int)  # the processes start with the first task
        return self._pool

    async def parse(self, reply: Reply) -> worker.ParsedPage:
        self._waiting.append((reply, answer := asyncio.get_running_loop().create_future()))
        if len(self._tasks) < 2 * self._count:  # one for each worker to run, and one to follow at once
            self._tasks.add(asyncio.create_task(self._drain()))
        return await answer

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._kill()

    async def _drain(self) -> None:
        while self._waiting:
            replies, answers = zip(
                *(self._waiting.popleft() for _ in range(min(len(self._waiting), MOST_PAGES))), strict=True
            )
            try:
                for answer, page in zip(answers, await self._run(replies), strict=True):
                    if not answer.done():
                        answer.set_result(page)
            except Exception as error:  # raised here, it would leave the crawl waiting for ever
                for answer in answers:
                    if not answer.done():
                        answer.set_exception(error)
        self._tasks.discard(asyncio.current_task())

    async def _run(self, replies: Sequence[Reply]) -> list[worker.ParsedPage]:
        pool, pages = self.start(), [(reply.body, str(reply.url), reply.charset) for reply in replies]
        try:
            task = asyncio.wrap_future(pool.submit(worker.parse, pages))
            task.add_done_callback(asyncio.Future.exception)  # it may be given up before its error comes
            async with asyncio.timeout(TIME_LIMIT):
                return await asyncio.shield(task)  # loky cannot shut down with a cancelled task
        except (loky.BrokenProcessPool, loky.process_executor.ShutdownExecutorError, TimeoutError):
            if pool is self._pool:
                self._kill()
            raise TemporaryError("the page could not be parsed") from None

    def _kill(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None
