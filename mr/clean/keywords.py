"""Lists of keywords, split into single ones."""

import re
from collections.abc import Iterable

# A comma inside brackets or between digits (`1,3-butadiene`) separates nothing.
COMMA = re.compile(r"，|、|(?:(?<!\d),|,(?!\d))(?![^()]{0,300}\))")
_SEPARATOR = re.compile(r"[;；|•\r\n]| · ")
_HAN = re.compile("[\u3400-\u9fff]")


def split_keywords(texts: Iterable[str], at_commas: bool | None = None) -> list[str]:
    """The distinct keywords of texts that are each one keyword or a list.

    Unless `at_commas` says otherwise, commas separate only in a lone list that has no other separator.

    >>> split_keywords(["silt; 1,3-diol", "Carcinoma, Renal Cell"]), split_keywords(["silt, mud (wet, dry), tides"])
    (['silt', '1,3-diol', 'Carcinoma, Renal Cell'], ['silt', 'mud (wet, dry)', 'tides'])
    """
    words = _stripped(_SEPARATOR.split("\n".join(texts)))
    if at_commas is None:  # a lone `Carcinoma, Renal Cell` is one keyword
        at_commas = len(words) == 1 and (words[0].count(",") > 1 or bool(_HAN.search(words[0])))
    if at_commas:
        words = _stripped(part for word in words for part in COMMA.split(word))
    return list(dict.fromkeys(words))


def _stripped(words: Iterable[str]) -> list[str]:
    return list(filter(None, map(str.strip, words)))
