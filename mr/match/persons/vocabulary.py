"""What each word of a name may be: a particle, a suffix, a short form, a syllable, a common family name."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.match.persons.frequency import family_levels, without_umlauts
from mr.match.persons.text import hashes
from mr.model.arrays import Index, arrow, flags, matching

_PARTICLES = "al bin da das de degli del della den der des di do dos du e el i la las le los ten ter van vom von y zu"
_SUFFIXES = {"jr": 1, "jnr": 1, "sr": 2, "snr": 2, "ii": 3, "2nd": 3, "iii": 4, "3rd": 4, "iv": 5, "4th": 5}
# Short forms that keep the initial, and how the full name starts.
_SHORT_FORMS = {
    **{name: name[:3] for name in ("alex", "andy", "ben", "cathy", "chris", "dan", "danny", "dave", "deb", "don")},
    **{name: name[:3] for name in ("doug", "fred", "geoff", "greg", "jeff", "jen", "jenny", "jon", "josh", "kate")},
    **{name: name[:3] for name in ("kathy", "ken", "matt", "max", "nick", "pat", "pete", "phil", "ray", "rich")},
    **{name: name[:3] for name in ("rick", "rob", "ron", "russ", "sam", "stan", "steve", "tim", "vince", "will")},
    **{"jim": "jam", "joe": "jos", "larry": "law", "mike": "mic", "sue": "sus", "tom": "tho", "ed": "edw"},
}
# A syllable of Chinese or Korean, in any usual romanisation.
_START = "(?:[zcs]h|ts|hs|[bcdfghjklmnpqrstwxyz])"
_END = "[yw]?(?:[iu]?(?:a[io]?|e[io]?|ou?)|iu|ui|[iuv]|ae|ee|oo|eu|(?:[iu]?[ae]|[iu]|oo|e[ou])n|[aeiou]{1,2}ng)"
_ONE_SYLLABLE = f"^{_START}?[yw]?[aeiouv]{{1,3}}(?:ng|[nhkmlr])?$"
_TWO_SYLLABLES = f"^{_START}?{_END}(?P<second>{_START}){_END}$"  # stricter, lest `Simon` be one
_FREQUENT = """
    ahmed alexander ali andreas andrew anna antonio carlos charles christian christopher daniel david elizabeth james
    jean jennifer john jose joseph juan luis maria mark martin mary michael mohamed mohammad mohammed muhammad paul
    peter richard robert stefan stephen susan thomas william
"""


class Vocabulary:
    """The distinct words of some names. The last one is empty, and stands for a word that a name lacks."""

    def __init__(self, written: pa.Array) -> None:
        written = pa.concat_arrays([written, pa.array([""])])
        self.lower = pc.utf8_lower(written)
        self.plain = without_umlauts(self.lower)
        self.length = pc.utf8_length(written).to_numpy()
        self.capitals = flags(pc.utf8_is_upper(written))
        self.hash = hashes(self.plain)
        self.initial = hashes(pc.utf8_slice_codeunits(self.lower, 0, 1))
        self.level, self.asian = family_levels(self.plain)
        self.particle = flags(pc.is_in(self.lower, pa.array(_PARTICLES.split())))
        self.frequent = flags(pc.is_in(self.lower, pa.array(_FREQUENT.split())))
        self.suffix = np.array([*_SUFFIXES.values(), 0])[self._among(_SUFFIXES)]
        self.short_form = np.append(hashes(pa.array(_SHORT_FORMS.values())), 0)[self._among(_SHORT_FORMS)]
        self.syllable = matching(self.lower, _ONE_SYLLABLE, (self.length > 1) & (self.length < 7))
        self.vowel = matching(self.lower, "[aeiouy]|[^a-z]", self.capitals)

    def _among(self, words: dict) -> Index:
        return pc.index_in(self.lower, pa.array(list(words))).fill_null(len(words)).to_numpy()

    def skeleton(self, words: Index) -> np.ndarray:
        """A hash of the consonants and the last letter: `Mohammad` is `Mohamed`, but `Gabriel` is not `Gabriela`."""
        asked, places = np.unique(words, return_inverse=True)
        bare = pc.replace_substring(self.plain.take(arrow(asked)), "y", "i")
        for pattern, kept in ((r"[aeiouh]+\B", ""), (r"(f)f+|(l)l+|(m)m+|(n)n+|(s)s+|(t)t+", r"\1\2\3\4\5\6")):
            bare = pc.replace_substring_regex(bare, pattern, kept)
        return hashes(bare)[places]

    def second_syllable(self, words: Index) -> np.ndarray:
        """The initial of the second syllable of each word that has exactly two; else 0."""
        asked, places = np.unique(words, return_inverse=True)
        found = pc.struct_field(pc.extract_regex(self.lower.take(arrow(asked)), _TWO_SYLLABLES), "second")
        return hashes(pc.utf8_slice_codeunits(found, 0, 1))[places]
