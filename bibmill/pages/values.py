"""From the texts that a layer found to a field's value. Each reader returns nothing when the texts are not one."""

import re
from collections.abc import Sequence

from bibmill.pages.text import HAN, plain_text, weight
from mr.clean.dois import IN_TEXT, find_doi
from mr.clean.keywords import COMMA, split_keywords
from mr.model.publication import Citation

Texts = Sequence[str]

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?=(?:[01]\d(?:[0-3]\d)?)?(?!\d))")
_NOTHING = re.compile(r"(?i)\W*+(?:n/?a|none|null|undefined|unknown|无|暂无\w*|(?:no|not) [\w ]{0,20}available)?\W*")
_ABSTRACT_LABEL = re.compile(
    r"(?:[【\[]?(?:内容|中文)?[摘提]\s*要[】\]:：\s]+|(?:Abstract|ABSTRACT|Summary|SUMMARY)"
    # `Abstract interpretation is…` begins with a word, not a label.
    r"(?:\s*[:：.—–-]\s*|\s*(?=[A-Z][a-z ]|[A-Z]{5}|[^\x00-\x7f]|\d)))"
)
_KEYWORDS_AFTER = re.compile(r"(?:\bKey ?[Ww]ords?|\bKEY ?WORDS|关键[词字])\s*[:：]")
_KEYWORDS_LABEL = re.compile(r"(?i)^(?:key ?words?|关键[词字])\s*[:：]")
_CUT_SHORT = re.compile(r"(?:\.\.\.|…)\W{0,2}(?:more|更多)?\W{0,2}$")


def first_text(texts: Texts) -> str | None:
    return next((text for text in map(plain_text, texts) if not _NOTHING.fullmatch(text)), None)


def read_doi(texts: Texts) -> str | None:
    return next(filter(None, map(find_doi, texts)), None)


def read_citation(text: str) -> Citation:
    """A reference as written, or as Highwire's pairs: `citation_title=Eels; citation_pmid=5`."""
    text = plain_text(text)
    pmid = re.search(r"\bcitation_pmid=\s*(\d{1,20})\b", text)
    return Citation(pmid and f"pmid:{pmid[1]}", find_doi(text.replace(";citation_", "; citation_")), text)


def read_year(texts: Texts) -> str | None:
    return next((found[0] for text in texts if (found := _YEAR.search(text))), None)


def read_numbering(texts: Texts) -> str | None:
    """A volume, an issue, a page or a range of pages."""
    text = re.sub(r"(?i)^(?:pages?|pp?\.) ?", "", re.sub(r" ?[-–—~]+ ?", "-", first_text(texts) or ""))
    return text if 0 < len(text) <= 30 else None


def read_abstract(texts: Texts) -> str | None:
    """The first of the texts that is long enough to be an abstract, without its label."""
    for text in map(plain_text, texts):
        if label := _ABSTRACT_LABEL.match(text):
            text = text[label.end() :]
        text = _KEYWORDS_AFTER.split(text)[0].strip()
        # A folded abstract is there twice, cut short and then whole, and a Chinese one may run on into its translation.
        again = text.find(text[:20], 20)
        if again > 0 and is_cut_short(text[:again]):
            text = text[again:]
        if (end := text.rfind("。") + 1) and len(text) - end > 200 and not HAN.search(text, end):
            text = text[:end]
        if weight(text) >= 15 and not _NOTHING.fullmatch(text) and not text.startswith(("http://", "https://")):
            return text
    return None


def is_cut_short(text: str) -> bool:
    return bool(_CUT_SHORT.search(text[-20:]))


def read_keywords(texts: Texts) -> list[str]:
    """Each text is one keyword or a list. The strongest separator in use is the one that counts."""
    texts = [text for text in (_KEYWORDS_LABEL.sub("", plain_text(text)).strip() for text in texts) if text]
    if all(";" in text.strip(";") for text in texts):
        texts = texts[:1]  # whole lists one after another are translations
    words = split_keywords((re.sub(r"\s[/–—]\s", ";", text) for text in texts), at_commas=False)
    # Among many single keywords, `Carcinoma, Renal Cell` is one more.
    commas = sum(len(COMMA.findall(word)) for word in words)
    if commas > 2 * len(words) or (len(words) == len(texts) and all(map(COMMA.search, words))):
        words = split_keywords(words, at_commas=True)
    if len(words) == 1:
        chinese = len(HAN.findall(words[0])) * 2 > len(words[0])
        words = words[0].split() if chinese else re.split(r"(?<=\w\w\w)\. ", words[0])
    words = [re.sub(r"(?<!\.\w)\.$", "", word.strip(" ,，、。/·")) for word in words]
    return list(dict.fromkeys(word for word in words if not _NOTHING.fullmatch(word)))


_NUMBERS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>(?:19|20)\d\d)\s*[,，;]?\s*(?P<volume>\d{1,4})?\s*[(（](?P<number>[\w/-]{1,7})[)）]",
        r"(?P<year>(?:19|20)\d\d)\s*年",
        r"(?:\bvol(?:ume)?\.?\s*|第\s*(?=\d+\s*卷))(?P<volume>\d+)",
        r"(?<!\d)(?P<volume>\d{1,3})\s*[(（](?P<number>[\d/-]{1,7})[)）]\s*[:：,]",
        r"\b(?:no\.|number|issue)\s*[(（]?(?P<number>\d[\d/-]*)",
        r"(?P<number>[A-Z]?\d{1,3})\s*期",
        r"(?:[)）]\s*[:：,]|期\s*,?|\bpp?\.|\bpages?:?)\s*(?P<pages>[A-Z]?\d+(?:\s*[-–~]\s*[A-Z]?\d+)?)(?![\d年])",
        r"(?<![\d-])(?P<year>(?:1[89]|20)\d\d)(?![\d–])",
    )
]
_AFTER_VENUE = re.compile(
    r"(?i)(?:(?:19|20)\d\d\s*(?:[年,，;:(（)）]|\.?$|vol)|\bvol(?:ume)?\b|\bv\. ?\d|第\s*\d+\s*[卷期]"
    r"|\b\d+\s*\(\d|\b\d+: ?\d|(?<=,) \d+,|\bpp?\. ?\d|\b[EP]?ISSN|\bdoi\b|\b(?:CSSCI|CSCD|CSTPCD)|北大核心)"
)


def citation_parts(line: str, title: str) -> dict[str, str]:
    """Venue, year, volume, number and pages from a line that says where a paper appeared.

    >>> citation_parts("计算机学报, 2019, 42(3): 12-20", "")
    {'year': '2019', 'volume': '42', 'number': '3', 'pages': '12-20', 'venue': '计算机学报'}
    """
    parts: dict[str, str] = {}
    if title and title in line:
        parts = {"doi": doi} if (doi := read_doi([line.partition(title)[2]])) else {}
        line = re.sub(r"^\W*(?:[JCDM](?:/OL)?\]\W*)?(?:In:? )?", "", line.partition(title)[2])
    line = re.sub(r"(?i)^(?:(?:in|published in):?|\d{4}\.) ", "", IN_TEXT.sub("", line))
    for pattern in _NUMBERS:
        if found := pattern.search(line):
            parts |= {name: value for name, value in found.groupdict().items() if value and name not in parts}
    quoted = re.search("《(.+?)》", line)
    venue = quoted[1] if quoted else _AFTER_VENUE.split(line)[0].strip(" ,，.;:(（|>-")
    if re.search(r"[^\W\d]{2}", venue) and "://" not in venue and weight(venue) <= 200:
        parts["venue"] = venue
    return parts
