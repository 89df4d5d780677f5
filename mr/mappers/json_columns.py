"""From the texts of JSON records to typed Arrow columns, with no Python object for anything within a record.

msgspec checks each record and keeps the declared top-level fields as raw bytes. Arrow's reader parses what is left.
"""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.json

from mr.model.arrays import cut

Text: TypeAlias = bytes | memoryview | msgspec.Raw
ODD = "_odd"  # the values that do not fit their field's type, each with its path and its JSON
_NULL = msgspec.Raw(b"null")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Parsed(NamedTuple):
    records: pa.StructArray
    raw: list[msgspec.Raw] | None  # of each record, the field that no Arrow type describes, unless it is not wanted


def arrow_type(shape: Any) -> pa.DataType:
    """From `str`, `int`, `bool`, `[item]` or `{"name": field}`."""
    if isinstance(shape, dict):
        return pa.struct({name: arrow_type(field) for name, field in shape.items()})
    if isinstance(shape, list):
        return pa.list_(arrow_type(shape[0]))
    return {str: pa.string(), int: pa.int64(), bool: pa.bool_()}[shape]


class JsonFields:
    """The fields that a source reads. All others are skipped.

    `costly` has the large fields, each with all the columns and lists of a `Condition` that come from it.
    """

    def __init__(self, shape: dict[str, Any], raw: str = "", costly: dict[str, tuple[str, ...]] | None = None) -> None:
        self.shape, self.raw, self.costly = shape, raw, costly or {}
        self._decoders: dict[frozenset[str], msgspec.json.Decoder] = {}

    def __reduce__(self) -> tuple:
        return JsonFields, (self.shape, self.raw, self.costly)

    def parse(self, texts: Sequence[Text], without: frozenset[str] = frozenset()) -> Parsed:
        """Raises ValueError unless all are objects in UTF-8 with the declared types. See `repaired`.

        The fields that it goes `without` are NULL.
        """
        slim = list(map(self._decoder(without).decode, texts))
        raw = [record.raw for record in slim]
        for record in slim:
            record.raw = _NULL
        lines = msgspec.json.Encoder().encode_lines(slim)
        for data in (lines, b"".join(raw)):  # neither library checks the bytes that it only copies
            cut(pa.py_buffer(data), np.array([0, len(data)])).validate(full=True)
        table = pyarrow.json.read_json(
            pa.BufferReader(lines),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines)),
            pyarrow.json.ParseOptions(self._schema, newlines_in_values=True, unexpected_field_behavior="ignore"),
        )
        return Parsed(table.to_struct_array().combine_chunks(), None if self.raw in without else raw)

    def repaired(self, text: Text, encoding: str) -> bytes:
        """A record as `parse` takes it. A value is converted if that loses nothing, and else moved to `ODD`.

        Raises ValueError, with the reason, if it is no JSON object.
        """
        record = loaded(bytes(text).rstrip(), encoding)
        if not isinstance(record, dict):
            raise ValueError("it is not a JSON object")
        odd: list[dict[str, str]] = []
        fields = _conformed(record, self.shape, "", odd) | {ODD: odd, self.raw: record.get(self.raw)}
        return dumped(fields).encode()

    @cached_property
    def _schema(self) -> pa.Schema:
        return pa.schema(arrow_type(self.shape | {ODD: [{"path": str, "json": str}]}))

    def _decoder(self, without: frozenset[str]) -> msgspec.json.Decoder:
        if without in self._decoders:
            return self._decoders[without]
        # Numbers are read here, since some releases of a dump write them in quotes.
        shapes = {name: shape for name, shape in self.shape.items() if name not in without}
        kinds = {name: (int | None, None) if shape is int else (msgspec.Raw, _NULL) for name, shape in shapes.items()}
        kinds[ODD] = msgspec.Raw, _NULL
        fields: list[Any] = [(f"field{number}", *kind) for number, kind in enumerate(kinds.values())]
        names = {field[0]: name for field, name in zip(fields, kinds, strict=True)}
        names["raw"] = "" if self.raw in without else self.raw
        record = msgspec.defstruct("Record", [*fields, ("raw", msgspec.Raw, _NULL)], rename=names, gc=False)
        return self._decoders.setdefault(without, msgspec.json.Decoder(record, strict=False))


def loaded(text: Text, encoding: str) -> Any:
    """It takes what the fast readers refuse: NaN, as pandas writes, and half a surrogate pair. Raises ValueError."""
    try:
        return json.loads(
            bytes(text).decode(encoding).removeprefix("\ufeff"), strict=False, parse_constant=lambda _: None
        )
    except UnicodeError:
        raise ValueError(f"it is not {encoding}; name its encoding with --encoding") from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " * (error.lineno > 1)
        raise ValueError(
            f"it is not valid JSON: {error.msg.removesuffix(' at')} at {line}column {error.colno}"
        ) from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def dumped(value: Any) -> str:
    return _SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False))


def _conformed(value: Any, shape: Any, path: str, odd: list[dict[str, str]]) -> Any:
    if value is None:
        return None
    if isinstance(shape, list):
        return [_conformed(item, shape[0], path, odd) for item in (value if isinstance(value, list) else [value])]
    if isinstance(value, list) and len(value) < 2:
        return _conformed(value[0], shape, path, odd) if value else None
    if isinstance(shape, dict) and isinstance(value, dict):
        return {name: _conformed(value.get(name), field, f"{path}.{name}", odd) for name, field in shape.items()}
    if shape is int and isinstance(value, int | float | str) and re.fullmatch(r"-?[0-9]{1,18}(\.0)?", str(value)):
        return int(str(value).removesuffix(".0"))
    if shape is str and isinstance(value, int | float):
        return json.dumps(value)
    if shape is bool and str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    if shape is str and isinstance(value, str):
        return value
    odd.append({"path": path[1:], "json": json.dumps(value, ensure_ascii=False)})
    return None
