"""Starts a task on a node that has nothing but Python, and tells the client why, if the task fails.

It runs before the shipped libraries can be trusted to load, so it keeps to the standard library and to the
syntax of any Python 3.
"""

import os
import shutil
import sys
import traceback
import urllib.error
import urllib.request


class UnsuitableNode(Exception):
    """This node cannot run the job."""


def _run() -> None:
    sys.path.insert(0, os.path.abspath("."))  # noqa: PTH100
    from mr.python_kind import python_kind

    wanted = os.environ["BIBMILL_PYTHON"]
    if python_kind() != wanted:
        others = os.environ.get("BIBMILL_OTHER_PYTHONS", "").split(os.pathsep)
        for number, other in enumerate(map(shutil.which, others), 1):
            if other:
                os.environ["BIBMILL_OTHER_PYTHONS"] = os.pathsep.join(others[number:])
                os.execv(other, [other, "-I", "-S"] + sys.argv)
        raise UnsuitableNode(
            "The nodes' Python is " + python_kind() + ", and the libraries that bibmill ships are for " + wanted + ".\n"
            "Run bibmill with the nodes' Python, or name a matching one there with --python-bin or in mrjob.conf."
        )
    sys.path.insert(1, os.path.abspath("libraries"))  # noqa: PTH100
    try:
        from mr.extract import Extract
    except ImportError as error:
        raise UnsuitableNode(
            "A library that bibmill ships does not load on the nodes: " + str(error).strip() + "\n"
            "Install bibmill with pip, on a system like theirs."
        ) from error
    Extract(sys.argv[2:]).execute()  # mrjob names its script first


def _tell_client(cause: str) -> None:
    """A task's stderr stays on its node, so the cause is written to HDFS."""
    address = os.environ["BIBMILL_FAILURES"].replace("/ATTEMPT?", "/" + os.environ["mapreduce_task_attempt_id"] + "?")  # noqa: SIM112
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        opener.open(urllib.request.Request(address, method="PUT"), timeout=30)
    except urllib.error.HTTPError as redirect:  # to a data node; urllib does not follow that for a PUT
        text = cause.encode("utf-8", "replace")
        opener.open(urllib.request.Request(redirect.headers["Location"], text, method="PUT"), timeout=30)


if __name__ == "__main__":
    try:
        _run()
    except Exception as fault:
        traceback.print_exc()
        explained = {"UnsuitableNode", "BibmillError"} & {kind.__name__ for kind in type(fault).__mro__}
        _tell_client(str(fault) if explained else "A task failed on the cluster:\n" + traceback.format_exc().strip())
        sys.exit(1)
