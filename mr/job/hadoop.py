"""Runs one step of the job on Hadoop, shows its progress, and finds out why it failed."""

import os
import re
import shutil
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mrjob.fs.composite import CompositeFilesystem
from mrjob.fs.hadoop import HadoopFilesystem
from mrjob.fs.local import LocalFilesystem
from mrjob.hadoop import HadoopJobRunner, fully_qualify_hdfs_path
from mrjob.job import MRJob
from mrjob.logs.step import _interpret_hadoop_jar_command_stderr
from mrjob.step import StepFailedException

import mr
from mr.errors import BibmillError, UsageError
from mr.inputs import hdfs
from mr.inputs.files import filesystem
from mr.job import shipping, staging
from mr.job.folder import Folder
from mr.job.runners import Counters, Step
from mr.pipeline.spec import InputSpec

# Defaults, under mrjob.conf and -D. Hadoop would give the JVM, which only passes lines on, most of the container.
_SETTINGS = {
    "mapreduce.map.memory.mb": 2048,
    "mapreduce.map.java.opts": "-Xmx400m",
    "mapreduce.reduce.memory.mb": 2048,
    "mapreduce.reduce.java.opts": "-Xmx500m",
    "mapreduce.job.maps": 1,  # else even a tiny input is cut in two
    "mapreduce.fileoutputcommitter.algorithm.version": 1,  # version 2 commits an attempt's files one by one
}
_SECRETS = ("BIBMILL_DB", "MYSQL_PWD")
_ABANDONED = 7 * 86400  # seconds after which a work folder is taken for that of a killed client


class OnHadoop:
    slots = 1  # unknown here, so the size of the input alone decides the number of tasks

    def __init__(self, job: MRJob, scratch: Path, say: Callable[[str], None]) -> None:
        self.job, self.scratch, self.say = job, scratch, say
        probe = _Runner(**job._runner_kwargs())
        self._files = _Files(probe._opts["hadoop_bin"] or None)
        if not shutil.which(self._files.get_hadoop_bin()[0]):
            raise BibmillError("There is no `hadoop` command. Put it on PATH, or try hadoop-conf/mini-cluster.")
        self._jar = probe.get_hadoop_streaming_jar()
        if not self._jar:
            raise BibmillError("hadoop-streaming.jar was not found. Set HADOOP_MAPRED_HOME to the folder above it.")
        self._python = probe._opts["task_python_bin"] or probe._opts["python_bin"]
        self._home = self.folder(probe._opts["hadoop_tmp_dir"]) / "bibmill"
        self.work = self._home / f"job-{int(time.time())}-{uuid.uuid4().hex[:8]}"

    def folder(self, address: str) -> Folder:
        """As for any Hadoop job, a plain path is on HDFS."""
        if "://" in address and not address.startswith("hdfs://"):
            raise UsageError(f"{address}: a job on Hadoop writes to HDFS. Give a path there.")
        relative = "://" not in address and not address.startswith("/")
        return Folder.at(f"hdfs:///user/{hdfs.user()}/{address}" if relative else fully_qualify_hdfs_path(address))

    def stage(self, specs: Sequence[InputSpec], split_size: int) -> list[InputSpec]:
        return staging.stage(specs, self.work / "inputs", split_size, self.say)

    @cached_property
    def _libraries(self) -> Folder:
        return shipping.libraries(self._home, self.work, self.scratch, self.say)

    def run(self, step: Step) -> Counters:
        failures = self.work / f"failures-{step.output.address.rpartition('/')[2]}"
        files, path = filesystem(failures.address)
        options = step.runner_options(self.job)
        options |= {
            "hadoop_input_format": step.input_format,
            "hadoop_streaming_jar": self._jar,
            "hadoop_tmp_dir": self.work.address,
            "local_tmp_dir": str(self.scratch),
            "jobconf": {"mapreduce.job.name": f"bibmill, {step.label.lower()}", **options["jobconf"], **step.settings}
            | {"mapreduce.job.reduces": step.partitions},
            "upload_dirs": [*options["upload_dirs"], f"{Path(mr.__file__).parent}#mr"],
            "upload_archives": [*options["upload_archives"], f"{self._libraries}#libraries"],
            "task_python_bin": [*(self._python or ["python3"]), "-I", "-S", "mr/launch.py"],
            "bootstrap_mrjob": False,
            "read_logs": False,
        }
        options["cmdenv"] = (options.get("cmdenv") or {}) | {
            "BIBMILL_PYTHON": shipping.python_kind(),
            "BIBMILL_OTHER_PYTHONS": "" if self._python else os.pathsep.join(shipping.python_names()),
            "BIBMILL_FAILURES": f"{files.url}{quote(path)}/ATTEMPT?op=CREATE&user.name={quote(hdfs.user())}",
        }
        runner = _Runner(**options)
        runner.files, runner.say = self._files, lambda text: self.say(f"{step.label}: {text}")
        with runner:
            try:
                runner.run()
            except StepFailedException as error:
                said = list(failures.sizes())
                cause = (failures / said[-1]).read().decode(errors="replace") if said else runner.cause()
                raise BibmillError(cause) from error
            return runner.counters()[0]

    def clean_up(self) -> None:
        """Remove this job's work folder, and those that killed clients left."""
        with suppress(OSError):  # the fault that took HDFS away is the one to show
            self.work.remove()
            for name in self._home.sizes():
                started = re.fullmatch(r"job-(\d+)-\w{8}", name)
                if started and int(started[1]) < time.time() - _ABANDONED:
                    (self._home / name).remove()


class _Files(HadoopFilesystem):
    """What mrjob does before and after a step, through WebHDFS: each `hadoop fs` would take a second or two."""

    def mkdir(self, path: str) -> None:
        """A file's folders are made with it."""

    def put(self, source: str, path: str) -> None:
        Folder.at(path).copy(Path(source))

    def rm(self, path: str) -> None:
        Folder.at(path).remove()


class _Runner(HadoopJobRunner):
    files: _Files | None = None
    say: Callable[[str], None]
    _job: str | None = None
    _lines: list[str]

    @classmethod
    def _default_opts(cls) -> dict[str, Any]:
        return super()._default_opts() | {"jobconf": _SETTINGS}

    @cached_property
    def fs(self) -> CompositeFilesystem:
        both = CompositeFilesystem()
        both.add_fs("hadoop", self.files or _Files(self._opts["hadoop_bin"] or None))
        both.add_fs("local", LocalFilesystem())
        return both

    def _env_for_step(self, step_num: int) -> dict[str, str]:
        return {name: value for name, value in os.environ.items() if name not in _SECRETS}

    def _run_hadoop(self, hadoop_args: list[str], env: dict[str, str], record_callback: Callable) -> tuple[int, dict]:
        """Unlike mrjob's, this shows each line as it comes, and does not leave the job running after Ctrl-C."""
        self._lines = []
        pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(hadoop_args, env=env, text=True, errors="replace", **pipes) as process:
            try:
                found = _interpret_hadoop_jar_command_stderr(self._watch(process.stdout or ()), record_callback)
            except BaseException:
                process.kill()
                if self._job:
                    self.say(f"stopping {self._application}")
                    kill = [*self.get_hadoop_bin(), "job", "-kill", self._job]
                    with suppress(subprocess.TimeoutExpired):
                        subprocess.run(kill, env=env, capture_output=True, timeout=60, check=False)
                raise
        return process.returncode, found

    def _watch(self, lines: Any) -> Iterator[str]:
        for line in lines:
            self._lines.append(line.strip())
            if not self._job and (job := re.search(r"\bjob: (job_\w+)", line)):
                self._job = job[1]
                self.say(self._application)
            elif news := re.search(r"map \d+% reduce \d+%|Retrying connect to server: \S+?:\d+", line):
                self.say(news[0])
            elif attempt := re.search(r"Task Id : (\w+), Status : FAILED", line):
                self.say(f"{attempt[1]} failed")
            yield line

    @property
    def _application(self) -> str:
        return (self._job or "").replace("job_", "application_")

    def cause(self) -> str:
        """Hadoop's reason for a failure that no task could report."""
        output = "\n".join(self._lines)
        if missing := re.search(r'Cannot run program "(.*?)"', output):
            return f"The nodes have no {missing[1]}. Install Python there, or name it as python_bin in mrjob.conf."
        fatal = r"(?m)(?:Container .* is running .* beyond|Error: |failed with state \w+ due to:|ERROR ).*"
        reasons = re.findall(fatal, output) or self._lines[-1:]
        logs = f"\nThe tasks' logs: yarn logs -applicationId {self._application}" if self._job else ""
        return f"The job failed on Hadoop: {' '.join(dict.fromkeys(reasons[:1] + reasons[-1:]))}{logs}"
