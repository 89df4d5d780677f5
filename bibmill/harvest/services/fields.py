"""Tidying the values that services give."""


def present(**fields: object) -> list[tuple[str, str]]:
    """Extras: a name and a value for each field that has one, and for each item of a list."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in fields.items()}
    return [(name, str(value)) for name, values in lists.items() for value in values if value not in (None, "")]
