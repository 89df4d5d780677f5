"""The ways to a server: TLS, a Unix socket and the option file."""

import shutil
import socket
import subprocess

import pytest

import loaders
from loaders.mysql.connection import log_in
from loaders.mysql.login import option_file
from mr.errors import BibmillError
from tests.loaders.records import Paper, ask, load
from tests.servers import KINDS, Server


@pytest.fixture(scope="module")
def pems(tmp_path_factory):
    """Two issuers. The first has signed a server's certificate for 127.0.0.1, and a client's."""
    folder = tmp_path_factory.mktemp("c++")
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
    for name, more in {"ca": "", "other": "", "server": signed, "client": signed}.items():
        made = f"-subj /CN={name} -keyout {name}.key -out {name}.pem {more}"
        command = f"openssl req -x509 -newkey rsa:2048 -nodes {made}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module", params=KINDS)
def secure(request, pems):
    """A server with those certificates, and a user `known` who needs the client's."""
    request.getfixturevalue(f"{request.param}_server")  # which skips if there is none
    files = (f"--ssl-ca={pems}/ca.pem", f"--ssl-cert={pems}/server.pem", f"--ssl-key={pems}/server.key")
    with Server(request.param, *files, durable=False) as server:
        server.run(
            "CREATE DATABASE d", "CREATE USER known@localhost REQUIRE X509", "GRANT ALL ON d.* TO known@localhost"
        )
        yield server


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def is_encrypted(db):
    return bool(ask(db, "SHOW SESSION STATUS LIKE 'Ssl_cipher'")[0][1])


def test_a_load_and_a_merge_over_tls(secure, pems):
    db = f"{secure.url()}?ssl_ca={pems}/ca.pem"
    load(db, [Paper("a", title="x" * 1_000_000)])
    load(db, [Paper("b")], "merge")
    assert ask(db, "SELECT COUNT(*), MAX(LENGTH(title)) FROM publications") == [(2, 1_000_000)] and is_encrypted(db)


def test_a_wrong_issuer_and_a_wrong_host_name_are_refused(secure, pems):
    db, by_name = secure.url("d"), secure.url("d").replace("127.0.0.1", "localhost")
    for mode in ("", "&ssl_mode=verify_ca"):
        with pytest.raises(BibmillError, match="is not trusted: .*Name the certificate of its issuer"):
            load(f"{db}?ssl_ca={pems}/other.pem{mode}", [Paper("a")])
    with pytest.raises(BibmillError, match="not valid for 'localhost'.*ssl_mode=VERIFY_CA"):
        loaders.connect(f"{by_name}?ssl_ca={pems}/ca.pem")
    assert is_encrypted(f"{by_name}?ssl_ca={pems}/ca.pem&ssl_mode=VERIFY_CA")
    assert is_encrypted(db) and not is_encrypted(f"{db}?ssl_mode=DISABLED")


def test_a_clients_certificate(secure, pems, home):
    db = secure.url("d").replace("root", "known")
    shutil.copytree(pems, home / "tls")
    assert is_encrypted(f"{db}?ssl_cert=~/tls/client.pem&ssl_key=~/tls/client.key")
    with pytest.raises(BibmillError, match="Access denied.*certificate"):
        loaders.connect(db)
    with pytest.raises(BibmillError, match="ssl_cert"):
        loaders.connect(f"{db}?ssl_cert=~/tls/other.pem&ssl_key=~/tls/other.key")
    with pytest.raises(BibmillError, match="Cannot use .*other.key for TLS"):
        loaders.connect(f"{db}?ssl_cert=~/tls/client.pem&ssl_key=~/tls/other.key")


@pytest.mark.parametrize(
    ("option", "saved"),
    [("?ssl_ca={}/ca.pem", "ssl-mode=DISABLED"), ("", "ssl-mode = required"), ("", "ssl-verify-server-cert")],
)
def test_who_asks_for_tls_never_goes_without(mariadb_server, pems, home, option, saved):
    if mariadb_server.run("SELECT @@have_ssl") == [("YES",)]:
        pytest.skip("this MariaDB makes a certificate of its own")
    (home / ".my.cnf").write_text(f"[client]\n{saved}")
    with pytest.raises(BibmillError, match="offers no TLS"):
        load(mariadb_server.url() + option.format(pems), [Paper("a")])


def test_a_load_through_a_socket(secure, pems, home):
    db = f"mysql://root@/local?unix_socket={secure.folder}/socket"
    load(db, [Paper("a")])
    assert ask(db, "SELECT id FROM publications") == [("a",)] and not is_encrypted(db)
    (home / ".my.cnf").write_text(f"[client]\nsocket = {secure.folder}/socket\nssl-ca = {pems}/ca.pem")
    assert ask("mysql://root@/local", "SELECT id FROM publications") == [("a",)]
    with pytest.raises(BibmillError, match="No such file.*socket"):
        loaders.connect(db + "s")


def test_a_system_without_sockets_says_so(home, monkeypatch):
    monkeypatch.delattr(socket, "AF_UNIX")
    with pytest.raises(BibmillError, match="no Unix sockets"):
        loaders.connect(f"mysql://root@/d?unix_socket={home}/socket")


def test_a_host_that_vanishes_is_noticed_within_minutes(mariadb_server):
    with log_in(loaders.locate(mariadb_server.url()), "autocommit = 1") as connection:
        interval, count = (
            connection._sock.getsockopt(socket.IPPROTO_TCP, name) for name in (socket.TCP_KEEPINTVL, socket.TCP_KEEPCNT)
        )
        assert connection._sock.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE) and interval * count == 60


@pytest.mark.parametrize(
    ("line", "password"),
    [
        ('password = "a #b" # mine', "a #b"),
        ("PASSWORD=a#b", "a"),
        (r"password = a\\b\sc\d", r"a\b c\d"),
        (r"password='it\'s #1;='", "it's #1;="),
        ("password", None),
    ],
)
def test_the_option_file_is_read_as_the_servers_own_tools_read_it(home, line, password):
    (path := home / "my.cnf").write_text(f"[mysqld]\npassword = no\n[Client]\n{line}\n")
    assert option_file(path).get("password") == password
