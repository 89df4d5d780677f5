"""Runs one step of the job through mrjob: here under `-r inline` or `-r local`. `hadoop` has the third runner."""

import glob
import logging
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from mrjob.inline import InlineMRJobRunner
from mrjob.job import MRJob
from mrjob.local import LocalMRJobRunner

from mr.errors import BibmillError
from mr.job.folder import Folder
from mr.pipeline.spec import InputSpec
from mr.resources import cores

Counters = dict[str, dict[str, int]]
_POLL_INTERVAL = 0.1  # seconds; on Windows, Ctrl-C does not end a wait

logging.getLogger("mrjob").addHandler(logging.NullHandler())  # the client says what matters; --verbose shows the rest


@dataclass
class Step:
    number: int  # among the job's steps, from 0
    label: str  # for messages
    inputs: list[str]
    output: Folder
    partitions: int
    files: list[Path] = field(default_factory=list)  # for every task's working folder
    input_format: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    def runner_options(self, job: MRJob, threads: int = 1) -> dict[str, Any]:
        """What mrjob would give a runner for the whole job, narrowed to this step.

        The client has work between the steps, so each has a runner of its own, which takes it for step 0.
        """
        options = job._runner_kwargs()
        task = [f"--step-num={self.number}", f"--reducers={self.partitions}", f"--workers={threads}"]
        return options | {
            "steps": [options["steps"][self.number]],
            "extra_args": options["extra_args"] + task,
            "input_paths": self.inputs,
            "output_dir": self.output.address,
            "upload_files": [*options["upload_files"], *map(str, self.files)],
            "check_input_paths": False,
        }


class OnThisMachine:
    """`-r inline` runs the tasks one by one, each on all cores. `-r local` runs a process per core."""

    def __init__(self, job: MRJob, scratch: Path) -> None:
        self.job, self.work = job, Folder.at(scratch)
        self._inline = job.options.runner != "local"
        self._cores = job.options.workers or job.options.num_cores or cores()
        self.slots = 1 if self._inline else self._cores  # the tasks that it takes to use the machine

    def folder(self, address: str) -> Folder:
        return Folder.at(address)

    def stage(self, specs: Sequence[InputSpec], _split_size: int) -> list[InputSpec]:
        """Make the addresses absolute, since tasks have another working folder."""
        return [replace(s, input=replace(s.input, address=Folder.at(s.input.address).address)) for s in specs]

    def run(self, step: Step) -> Counters:
        options = step.runner_options(self.job, self._cores // self.slots) | {
            "input_paths": [glob.escape(self.work.address) + path[len(self.work.address) :] for path in step.inputs],
            "local_tmp_dir": self.work.address,
            "num_cores": self.slots,
        }
        if not self._inline:
            options |= {"bootstrap_mrjob": False, "python_bin": options.get("python_bin") or [sys.executable]}
        with (_Inline if self._inline else _Local)(**options) as runner:
            runner.run()
            return runner.counters()[0]


def _sort_by_key(inputs: list[str], output: str) -> None:
    """Lines are few and long, so only their places are sorted. mrjob would hold all the lines in memory."""
    places = []
    for name in inputs:
        with Path(name).open("rb", buffering=1 << 20) as file:
            offset = 0
            for line in file:
                places.append((line[: line.index(b"\t")], name, offset, len(line)))
                offset += len(line)
    with Path(output).open("wb") as sorted_lines:
        for _, name, offset, size in sorted(places):
            with Path(name).open("rb") as file:
                file.seek(offset)
                sorted_lines.write(file.read(size))


class _Inline(InlineMRJobRunner):
    def _sort_input_func(self) -> Callable:
        return _sort_by_key


class _Local(LocalMRJobRunner):
    """mrjob starts each task from a pool of processes. That waits for ever if one of them dies, and leaves the tasks
    running when the job stops. Threads can wait for the tasks as well."""

    def _sort_input_func(self) -> Callable:
        return _sort_by_key

    def _run_multiple(self, funcs: Iterable[Callable], num_processes: int | None = None) -> None:
        self._stopped = threading.Event()
        with ThreadPoolExecutor(self._num_cores()) as pool:
            try:
                tasks = {pool.submit(func) for func in funcs}
                while tasks:
                    done, tasks = wait(tasks, _POLL_INTERVAL, FIRST_COMPLETED)
                    for task in done:
                        task.result()
            finally:
                self._stopped.set()

    def _invoke_task_func(self, task_type: str, step_num: int, task_num: int) -> Callable:
        def invoke(stdin: IO, stdout: IO, stderr: IO, folder: str, env: dict[str, str]) -> None:
            if self._stopped.is_set():
                return
            command = self._substep_args(step_num, task_type)
            if not shutil.which(command[0]):
                raise BibmillError(f"There is no {command[0]}. Name a Python with --python-bin, or leave that out.")
            with subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr, cwd=folder, env=env) as task:
                while task.poll() is None and not self._stopped.is_set():
                    with suppress(subprocess.TimeoutExpired):
                        task.wait(_POLL_INTERVAL)
                task.kill()
            if task.returncode:
                raise BibmillError(_cause(task_type, task.returncode, Path(stderr.name).read_bytes()))

        return invoke


def _cause(task_type: str, status: int, stderr: bytes) -> str:
    said = re.sub(r"(?m)^reporter:.*\n", "", stderr.decode(errors="replace")).strip()
    if own := re.search(r"(?ms)^bibmill: (.*)", said):
        return own[1]
    if status < 0 and not said:
        return f"A {task_type} was killed by signal {-status}. If memory ran out, give fewer --workers."
    return f"A {task_type} failed: {said or f'status {status}'}"
