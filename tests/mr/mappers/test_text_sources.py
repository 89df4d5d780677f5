import subprocess
import sys
import time

import psutil
import pytest

import bibmill
from tests.pipeline import run

RIS = "TY  - JOUR\nTI  - {}\nER  - \n"
BIBTEX = "@article{{a,\n  title = {{{}}},\n  year = 2020\n}}\n"


@pytest.mark.parametrize("forms", [(RIS, BIBTEX, RIS), (BIBTEX, RIS, BIBTEX)], ids=["RIS first", "BibTeX first"])
def test_two_formats_in_one_stream_lose_nothing(forms):
    rows, totals = run("".join(form.format(f"T{number}") for number, form in enumerate(forms)))
    assert (sorted(row["title"] for row in rows["publications"]), totals.outside) == (["T0", "T1", "T2"], {})


def test_text_that_is_no_record_is_reported():
    assert run("My search\n\nof Monday\n" + RIS.format("T"))[1].outside == {"lines of in.xml": 2}


def test_records_of_another_source_in_an_export_are_an_error():
    with pytest.raises(bibmill.BibmillError, match="Save each format in a file of its own"):
        run(BIBTEX.format("T") + "\nPMID- 1\nTI  - A title\n")


def test_a_worker_process_does_not_outlive_a_killed_load():
    script = (
        "import os, time; from mr.mappers import processes as p; p._INTERPRETER.acquire();"
        "print(p.on_a_free_core(os.getpid), flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as load:
        worker = psutil.Process(int(load.stdout.readline()))
        assert worker.pid != load.pid
        load.kill()
    while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
        assert time.time() < worker.create_time() + 50
        time.sleep(0.05)
