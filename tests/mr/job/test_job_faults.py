"""A job on this machine that is stopped, loses a task or fills the disk: a message, no hang, nothing left for good."""

import os
import signal
import time
from contextlib import suppress

import psutil
import pytest

from mr.errors import BibmillError
from mr.job import open_output
from mr.work_folder import job_folder
from tests.jobs import EXTRACT, SAMPLE, extract, local_rows, rows_of
from tests.processes import finish, start


@pytest.fixture
def work(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "work"))
    return tmp_path / "work"


def running(output):
    """A job under -r local, and its two mappers, which are held still."""
    job = start(EXTRACT[1], "--no-conf", "-r", "local", "--workers", 2, "--split-size", 0.02, SAMPLE, "-o", output)
    tasks = []
    while len(tasks) < 2:
        assert job.poll() is None, job.stderr.read()
        for task in psutil.Process(job.pid).children():
            with suppress(psutil.NoSuchProcess):
                if task not in tasks and "--mapper" in task.cmdline():
                    task.suspend()
                    tasks.append(task)
        time.sleep(0.005)
    return job, tasks


@pytest.mark.parametrize("mishap", ["dead task", "Ctrl-C", "SIGTERM"])
def test_a_job_that_stops_takes_its_tasks_and_its_work_along(tmp_path, work, mishap):
    job, tasks = running(tmp_path / "out")
    if mishap == "dead task":
        tasks[1].kill()
    elif mishap == "Ctrl-C":
        os.killpg(job.pid, signal.SIGINT)
    else:
        job.terminate()
    status, _, err = finish(job)
    killed = "bibmill: A mapper was killed by signal 9. If memory ran out, give fewer --workers.\n"
    assert (status, err) == ((1, killed) if mishap == "dead task" else (130, ""))
    assert not any(task.is_running() for task in tasks) and not any(work.iterdir())
    with pytest.raises(BibmillError, match="a job that failed"):
        open_output(str(tmp_path / "out"))


def test_the_next_job_removes_a_killed_ones_work_but_not_a_running_ones(tmp_path, work):
    job, _ = running(tmp_path / "killed")
    os.killpg(job.pid, signal.SIGKILL)
    finish(job)
    assert any(work.iterdir())
    with job_folder(work) as other:
        extract(tmp_path / "out", SAMPLE)
        assert sorted(work.iterdir()) == [other, other.with_suffix(".lock")]
    assert not any(work.iterdir())


@pytest.mark.parametrize(("runner", "room"), [("inline", 100), ("local", 9000)])
def test_a_full_disk(tmp_path, work, runner, room):
    status, _, err = finish(start(EXTRACT[1], "--no-conf", "-r", runner, SAMPLE, "-o", tmp_path / "out", room=room))
    assert status == 1 and err.startswith("bibmill: The job's files cannot be written") and err.count("\n") == 2
    assert not any(work.iterdir())
    assert rows_of(extract(tmp_path / "out", SAMPLE)) == local_rows(SAMPLE)
