"""Which Python this is. `launch.py` asks on the nodes, so this too keeps to the standard library."""

import sysconfig


def python_kind() -> str:
    """What compiled libraries must agree on, such as `cpython-312-x86_64-linux-gnu`."""
    return (sysconfig.get_config_var("EXT_SUFFIX") or "").strip(".").rpartition(".")[0]
