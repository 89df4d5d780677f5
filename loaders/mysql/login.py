"""What it takes to log in: the address, completed from $MYSQL_PWD and ~/.my.cnf, as PyMySQL's arguments."""

import os
import re
import socket
import ssl
from pathlib import Path
from typing import Any

from pymysql.constants import CLIENT

from loaders.address import Address
from mr.errors import BibmillError

_MODES = ("DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY")
_BEFORE_COMMENT = re.compile(r"""(?:"(?:\\.|[^"])*"?|'(?:\\.|[^'])*'?|[^#])*""")
_ESCAPES = dict(zip("btnrs\\'\"", "\b\t\n\r \\'\"", strict=True))


def arguments(address: Address, typed_password: str | None) -> dict[str, Any]:
    saved, given = option_file(Path("~/.my.cnf").expanduser()), dict(address.options)
    host = address.host or saved.get("host") or "localhost"
    has_sockets = hasattr(socket, "AF_UNIX")
    if "unix_socket" in given and not has_sockets:
        raise BibmillError("This system has no Unix sockets. Give the server's host and port instead.")
    local = has_sockets and host == "localhost" and not address.port
    path = given.get("unix_socket") or (saved.get("socket") if local else None)
    passwords = (address.password, typed_password, os.environ.get("MYSQL_PWD"), saved.get("password"))
    if not re.fullmatch("[0-9]{0,5}", saved.get("port", "")):
        raise BibmillError("The port in ~/.my.cnf is not a number. Fix it there.")
    if "ssl_ca" in given:  # the file's mode may not undo what the address asks for
        saved.pop("ssl_mode", None)
    return {
        "host": host,
        "port": address.port or int(saved.get("port") or 3306),
        "unix_socket": _expanded(path),
        "user": address.user or saved.get("user"),
        "password": next((password for password in passwords if password is not None), "").encode(),
        "charset": "utf8mb4",
        "autocommit": True,
        "client_flag": CLIENT.LOCAL_FILES,
        "program_name": "bibmill",
        **_tls(saved | given, over_socket=bool(path)),
    }


def _tls(options: dict[str, str], over_socket: bool) -> dict[str, Any]:
    """Given a context, PyMySQL insists on TLS. Given none, it encrypts where it can."""
    ca, cert, key = (_expanded(options.get(f"ssl_{name}")) for name in ("ca", "cert", "key"))
    verifies = ca or options.get("ssl_verify_server_cert", "0").lower() not in ("0", "off", "false")  # MariaDB's word
    if over_socket:  # which has no host name, and which cannot be intercepted
        usual = "VERIFY_CA" if ca else "REQUIRED" if cert else "DISABLED"
    else:
        usual = "VERIFY_IDENTITY" if verifies else "PREFERRED"
    mode = (options.get("ssl_mode") or usual).upper()
    if mode not in _MODES:
        raise BibmillError(f"The ssl_mode in the address or in ~/.my.cnf must be one of {', '.join(_MODES)}.")
    if mode == "DISABLED" or (mode == "PREFERRED" and not cert):
        return {"ssl_disabled": mode == "DISABLED"}
    context = unchecked_tls()
    try:
        if mode.startswith("VERIFY"):
            context.verify_mode, context.check_hostname = ssl.CERT_REQUIRED, mode == "VERIFY_IDENTITY"
            context.load_verify_locations(ca) if ca else context.load_default_certs()
        if cert:
            context.load_cert_chain(cert, key)
    except OSError as error:
        files = ", ".join(filter(None, (ca, cert, key)))
        raise BibmillError(f"Cannot use {files} for TLS: {error.strerror}. Name files in PEM form.") from None
    return {"ssl": context}


def unchecked_tls() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _expanded(path: str | None) -> str | None:
    """No shell expands a `~` in the middle of an address."""
    return os.path.expanduser(path) if path else None  # noqa: PTH111, which unlike Path takes an unknown user


def option_file(path: Path) -> dict[str, str]:
    """The options in [client] and [bibmill], as MySQL's own clients read them. configparser, on which PyMySQL
    relies, differs in comments, quotes and escapes, and so would change some passwords."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except OSError:
        return {}
    except UnicodeError:  # its text could show the password
        raise BibmillError(f"{path} is not in UTF-8. Save it as UTF-8.") from None
    group, options = None, {}
    for line in map(str.strip, lines):
        if line.startswith("["):
            group = line[1:].partition("]")[0].strip().lower()
        elif line and line[0] not in "#;!":
            if group is None:
                raise BibmillError(f"{path} has an option before its first group. Start it with [client].")
            name, has_value, value = map(str.strip, _BEFORE_COMMENT.findall(line)[0].partition("="))
            name = name.lower().replace("-", "_")
            # A bare `password` asks for the prompt; any other bare name is a switch.
            if group in ("client", "bibmill") and (has_value or name != "password"):
                value = re.sub(r"""^(["'])(.*)\1$""", r"\2", value)
                options[name] = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), value)
    return options
