"""Where bibmill keeps the files of a database on a server, which has no folder of its own."""

from pathlib import Path

from platformdirs.unix import Unix

# The XDG layout on every system, since journals that are there already must still be found.
_FOLDERS = Unix("bibmill")


def cache_folder() -> Path:
    return _FOLDERS.user_cache_path


def state_folder() -> Path:
    return _FOLDERS.user_state_path


def data_folder() -> Path:
    return _FOLDERS.user_data_path
