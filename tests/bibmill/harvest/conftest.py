import os

import pytest

from bibmill import retries
from bibmill.harvest import services
from bibmill.harvest.services import search_service
from bibmill.harvest.services.service import Query
from tests.bibmill.harvest.web import Server


@pytest.fixture
def serve():
    """Starts servers on loopback."""
    servers = []

    def start(answer=None):
        servers.append(Server(answer))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(autouse=True)
def web(serve, monkeypatch, tmp_path):
    """A server that stands for every search service, so that no test can reach a real one."""
    server = serve()
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in ("OPENALEX_API_KEY", "NCBI_API_KEY", "BIBMILL_MAILTO"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.delenv("BIBMILL_HARVESTS", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for source in services.SEARCHES:
        monkeypatch.setenv(f"BIBMILL_{source.upper()}_URL", server.url)
    monkeypatch.setattr(retries, "FIRST_PAUSE", 0.01)
    return server


@pytest.fixture
def tune(monkeypatch):
    """Takes a service's delay away and sets its sizes, so that a small list has many pages."""

    def tune(source, **settings):
        service = type(search_service(source, Query("tides", None, None, None)))
        for name, value in {"delay": 0, **settings}.items():
            monkeypatch.setattr(service, name, value)

    return tune
