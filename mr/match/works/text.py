"""Text in a form that does not depend on which database wrote it."""

import html
import re
import unicodedata
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.model.arrays import bytes_of, cut, flags

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_TAG = re.compile(r"</?(?:i|b|em|sub|sup|inf|scp|italic)>")
_UNACCENTED = dict(zip("øłđðıæœþ", ("o", "l", "d", "d", "i", "ae", "oe", "th"), strict=True))
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_SPACED = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_LOWER = bytes(range(256)).lower()
_END = 0xFF  # UTF-8 has no such byte


def fold(text: str) -> str:
    """Lower case, without accents and markup, and with Greek letters spelled out.

    >>> fold("TGF-β<sub>1</sub> in Zürich &amp; Łódź")
    'tgf-beta1 in zurich & lodz'
    """
    if "&" in text or "<" in text:
        text = _TAG.sub("", html.unescape(text))
    return (text if text.isascii() else _NOT_ASCII.sub(lambda found: _folded(found[0]), text)).lower()


@lru_cache(10_000)
def _folded(character: str) -> str:
    if character in "™®©":
        return ""
    return "".join(map(_plain, unicodedata.normalize("NFKD", character.casefold())))


def _plain(character: str) -> str:
    if character.isascii():
        return character
    if character.isalnum():
        name = unicodedata.name(character, "")
        is_greek = name.startswith("GREEK")
        return name.split()[-1].replace("LAMDA", "LAMBDA") if is_greek else _UNACCENTED.get(character, character)
    return {"M": "", "P": "-"}.get(unicodedata.category(character)[0], " ")


def words(folded: str) -> list[str]:
    return folded.encode().translate(_SPACED).decode().split()


def letters(texts: pa.Array) -> pa.Array:
    """The `words` of each folded text, end to end. NULL gives empty text.

    One `bytes.translate` over all texts is many times faster than a regular expression for each.
    """
    texts = texts.fill_null("")
    odd = pc.or_(pc.invert(pc.string_is_ascii(texts)), pc.match_substring_regex(texts, "[&<]"))
    if flags(odd).any():
        texts = pc.replace_with_mask(texts, odd, pa.array(map(fold, texts.filter(odd).to_pylist()), pa.string()))
    ended = pc.binary_join_element_wise(texts.cast(pa.binary()), b"", bytes([_END]))
    kept = bytes_of(ended).tobytes().translate(_LOWER, _PUNCTUATION)
    ends = np.flatnonzero(np.frombuffer(kept, np.uint8) == _END) - np.arange(len(texts))
    return cut(pa.py_buffer(kept.replace(bytes([_END]), b"")), np.append(0, ends))


def last_words(texts: pa.Array) -> pa.Array:
    """Of a name as it is stored, that is most often the family name."""
    parts = pc.split_pattern(texts.fill_null(""), " ", max_splits=1, reverse=True)
    return parts.values.take(parts.offsets.to_numpy()[1:] - 1)
