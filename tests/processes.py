"""Commands to be disturbed, each in a process group of its own as in a shell."""

import resource
import signal
import subprocess
import sys


def start(*words, room=None):
    """`python WORDS...`. With `room`, no file may grow beyond that many bytes, as on a full disk."""

    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores it
        if room:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *map(str, words)], process_group=0, preexec_fn=prepare, **pipes)


def finish(process):
    """Its status, stdout and stderr. Children that share its stderr must be gone too."""
    out, err = process.communicate(timeout=60)
    assert "Traceback" not in err and "Warning" not in err, err
    return process.returncode, out, err
