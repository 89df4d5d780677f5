"""A process that reads pages for a crawl: pickles in, pickles out, each answer after its length.

It is run as a file, so it imports only what reading needs and nothing of the caller's main module. It ends with its
input, and so never outlives the crawl.
"""

import gc
import os
import pickle
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows sends Ctrl-C to every process of the console
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    sys.path[:] = pickle.load(source)
    from bibmill.pages import read_page
    from mr.errors import BibmillError

    sites, links_of_papers = pickle.load(source)
    gc.freeze()
    while True:
        content, url, charset = pickle.load(source)
        try:
            page = read_page(content, url, charset, sites)
            links = page.links() if links_of_papers or page.kind != "paper" else []
            answer = pickle.dumps((page.kind, page.work, links, page.flaw, page.refresh()))
        except BibmillError as error:  # a selector of the user's
            answer = pickle.dumps(error)
        sink.write(len(answer).to_bytes(4) + answer)
        sink.flush()


if __name__ == "__main__":
    try:
        main()
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):  # the crawl is over, perhaps in mid-message
        os._exit(0)
