"""A load to be disturbed: `python -m tests.loaders.victim DB MODE [MOST_BYTES_IN_A_FILE]`.

It prints a line when it starts to store, and exits as the command line would.
"""

import random
import sys

import loaders
from mr.clean.publications import to_batch
from mr.errors import BibmillError
from mr.model.output import Origin
from mr.model.publication import Author, Publication
from mr.model.spool import Spool
from mr.pipeline.reducers import Reduced


def release(db, number, mode, size=1500, ready=lambda: None):
    """Each release has half of the ids of the one before it."""
    chance = random.Random(number)
    works = [
        Publication(
            "dblp", f"k{n}", title=chance.randbytes(100).hex(), year=2000 + number, authors=[Author(f"A{n % 99}")] * 2
        )
        for n in range(number * size // 2, number * size // 2 + size)
    ]
    with loaders.open_target(db) as target:
        if due := loaders.pending(target, [Origin(f"release {number}", "dblp", False, str(number))], mode):
            spool = Spool(target.scratch)
            spool.add(to_batch(works))
            output = Reduced(spool)
            ready()
            loaders.store(target, output, due, mode)


def ready():
    if len(sys.argv) > 3:
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[3]),) * 2)
    print("storing", flush=True)


def as_command(run):
    try:
        run()
    except BibmillError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    as_command(lambda: release(sys.argv[1], 1, sys.argv[2], ready=ready))
