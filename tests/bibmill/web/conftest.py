import threading

import pytest
from werkzeug.serving import make_server

from bibmill.web.app import create_app
from bibmill.web.site import Site
from tests.browser import browser  # noqa: F401
from tests.library import library_file  # noqa: F401


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Starts the site of a database on loopback, and gives its address."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    servers = []

    def start(db):
        servers.append(make_server("127.0.0.1", 0, create_app(Site(db, "")), threaded=True))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{servers[-1].port}"

    yield start
    for server in servers:
        server.shutdown()


@pytest.fixture
def exports(tmp_path):
    """Two files with four works. One is in both, two may be one, and two have authors who may be one."""

    def ris(title, author, pages, venue="Lagoon Letters"):
        return (
            f"TY  - JOUR\nTI  - {title}\nAU  - {author}\nPY  - 2019\nJO  - {venue}\nVL  - 12\nSP  - {pages}\nER  - \n"
        )

    texts = {
        "first.ris": ris("Tides of the inner sea", "Vell, Ann", 181) + ris("Eels of the weir", "Wang, Xiaoming", 7),
        "zweite Suche ü.ris": ris("Tides of the inner sea", "Vell, Ann", 281)
        + ris("EELS OF THE WEIR", "Wang, Xiaoming", 7)
        + ris("Arias for beginners", "Wang, Xiaoming", 9, "Opera Notes"),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, "utf-8")
    return [tmp_path / name for name in texts]
