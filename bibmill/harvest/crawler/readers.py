"""Reading pages on all cores. It costs far more than fetching them, and would hold up the requests."""

import asyncio
import pickle
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bibmill.harvest.client import Reply
from bibmill.harvest.faults import Passing
from bibmill.pages import Link, Site
from mr.cores import cores
from mr.errors import BibmillError
from mr.model.publication import Publication

PIPE_BYTES = 1 << 20  # pages enough to keep a reader at work while the crawl is busy
TIME_LIMIT = 60  # seconds for one page


class InputSpec(NamedTuple):
    kind: str
    work: Publication | None
    links: list[Link]
    flaw: str | None
    refresh: str | None


class Readers:
    """Starts another reader process when all are busy, up to one a core."""

    def __init__(self, sites: Sequence[Site], links_of_papers: bool, most: int) -> None:
        self._greeting = pickle.dumps(sys.path) + pickle.dumps((sites, links_of_papers))
        self._most = min(most, cores())
        self._readers: list[_Reader] = []

    def start(self, count: int) -> None:
        """Have some readers ready, as far as there are cores."""
        while len(self._readers) < min(count, self._most):
            self._readers.append(_Reader(self._greeting))

    async def read(self, reply: Reply) -> InputSpec:
        if all(reader.jobs for reader in self._readers):
            self.start(len(self._readers) + 1)
        reader = min(self._readers, key=lambda reader: len(reader.jobs))
        return await reader.submit(pickle.dumps((reply.body, str(reply.url), reply.charset)))

    async def close(self) -> None:
        for reader in self._readers:
            reader.task.cancel()
        await asyncio.gather(*(reader.task for reader in self._readers), return_exceptions=True)


class _Reader:
    """One process and the pages that it has yet to answer, in order. If it dies, another takes its place."""

    def __init__(self, greeting: bytes) -> None:
        self.jobs: deque[tuple[bytes, asyncio.Future[InputSpec]]] = deque()
        self._input: asyncio.StreamWriter | None = None
        self._wanted = asyncio.Event()
        self.task = asyncio.create_task(self._serve(greeting))

    def submit(self, message: bytes) -> asyncio.Future[InputSpec]:
        answer: asyncio.Future[InputSpec] = asyncio.get_running_loop().create_future()
        self.jobs.append((message, answer))
        self._wanted.set()
        if self._input and not self._input.is_closing():
            self._input.write(message)
        return answer

    async def _serve(self, greeting: bytes) -> None:
        while True:
            fault: Exception = Passing("the page could not be read")
            try:
                await self._run_process(greeting)
            except (OSError, asyncio.IncompleteReadError):  # a TimeoutError is an OSError
                pass
            except Exception as error:  # raised here, it would leave the crawl waiting for ever
                fault = error
            await self._job()
            _, answer = self.jobs.popleft()  # the page that it was reading
            if not answer.cancelled():
                answer.set_exception(fault)

    async def _run_process(self, greeting: bytes) -> None:
        command, pipe = (sys.executable, "-P", Path(__file__).with_name("reader.py")), asyncio.subprocess.PIPE
        # In a group of its own, a terminal's Ctrl-C does not reach it even while it starts.
        start = partial(asyncio.create_subprocess_exec, *command, stdin=pipe, stdout=pipe, process_group=0)
        try:
            process = await start(pipesize=PIPE_BYTES)
        except PermissionError:  # Linux limits the room in all of a user's pipes
            process = await start()
        assert process.stdin and process.stdout
        try:
            self._input = process.stdin
            self._input.write(b"".join([greeting, *(message for message, _ in self.jobs)]))
            while True:
                await self._job()
                async with asyncio.timeout(TIME_LIMIT):
                    size = int.from_bytes(await process.stdout.readexactly(4))
                    reading = pickle.loads(await process.stdout.readexactly(size))
                _, answer = self.jobs.popleft()
                if answer.cancelled():
                    continue
                if isinstance(reading, BibmillError):
                    answer.set_exception(reading)
                else:
                    answer.set_result(InputSpec(*reading))
        finally:
            self._input = None
            if not process.stdout.at_eof():
                with suppress(ProcessLookupError):
                    process.kill()
            await process.communicate()

    async def _job(self) -> None:
        while not self.jobs:
            self._wanted.clear()
            await self._wanted.wait()
