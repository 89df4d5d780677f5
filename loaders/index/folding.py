"""Text as words, without case, accents and punctuation. Each database folds in its own way or not at all, so this is
done here, for stored text and typed text alike. A change needs a migration that builds the index again."""

import pyarrow as pa
import pyarrow.compute as pc

_ACCENTS = r"[\x{300}-\x{36f}\x{ad}\x{200b}-\x{200d}\x{fe00}-\x{fe0f}]+"  # and what is invisible within a word
# What Unicode does not decompose.
_PLAIN = dict(zip("øłđðħıŧς", "olddhitσ", strict=True)) | {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"}
_PUNCTUATION = r"[^ \pL\pN\pM\p{So}\p{Sm}#%&]|[|~ʼ]"
_ALONE = r"([^ 0-9\p{Latin}])"


def words(texts: pa.Array) -> pa.ListArray:
    """A word is a run of Latin letters and digits, or any one other letter or symbol. That serves scripts without
    spaces: `Naïve C++图谱` gives `naive`, `c`, `+`, `+`, `图`, `谱`, and a search for `图谱` is one for a phrase."""
    texts = pc.ascii_lower(texts)
    if (foreign := pc.invert(pc.string_is_ascii(texts)).fill_null(False)).true_count:
        plain = pc.utf8_lower(pc.utf8_normalize(texts.filter(foreign), "NFKD"))
        plain = pc.replace_substring_regex(plain, _ACCENTS, "")
        for letter, spelled in _PLAIN.items():
            plain = pc.replace_substring(plain, letter, spelled)
        texts = pc.replace_with_mask(texts, foreign, plain)
    texts = pc.replace_substring_regex(pc.replace_substring_regex(texts, _PUNCTUATION, " "), _ALONE, r" \1 ")
    texts = pc.ascii_trim_whitespace(texts)
    return pc.ascii_split_whitespace(pc.if_else(pc.equal(texts, ""), None, texts))


def folded(texts: pa.Array) -> pa.Array:
    """The words with one space between them."""
    return pc.binary_join(words(texts), " ").fill_null("")


def folded_names(names: pa.Array) -> pa.Array:
    """The same without a namesake's number."""
    return pc.replace_substring_regex(folded(names), r" [0-9]+$", "")


def fold(text: str) -> str:
    return folded(pa.array([text]))[0].as_py()
