"""Countries' names as ISO 3166 codes. The names are pycountry's, and others that databases and authors use."""

import re
import unicodedata
from functools import cache, lru_cache

_ALSO = {
    "AE": "UAE|U Arab Emirates",
    "AT": "Österreich",
    "BA": "Bosnia|Bosnia & Herceg",
    "BE": "Belgique|België",
    "BN": "Brunei",
    "BR": "Brasil",
    "CD": "Democratic Republic of the Congo|Democratic Republic Congo|Dem Rep Congo|DR Congo|DRC|Zaire",
    "CF": "Cent Afr Republ",
    "CG": "Rep Congo",
    "CH": "Schweiz|Suisse|Svizzera",
    "CI": "Ivory Coast|Cote Ivoire",
    "CN": "PR China|Peoples R China|PRC|中国",
    "CV": "Cape Verde",
    "DE": "Deutschland|Allemagne|FRG|Fed Rep Ger",
    "DK": "Danmark",
    "DO": "Dominican Rep",
    "ES": "España",
    "GB": "UK|Great Britain|England|Scotland|Wales|Northern Ireland|North Ireland",
    "GQ": "Equat Guinea",
    "HK": "Hong Kong SAR",
    "IE": "Republic of Ireland",
    "IT": "Italia",
    "JP": "日本",
    "KR": "Korea|Republic of Korea",
    "MK": "Macedonia",
    "MM": "Burma",
    "MO": "Macau|Macau SAR|Macao SAR",
    "NL": "Nederland|Holland",
    "NO": "Norge",
    "PG": "Papua N Guinea",
    "PL": "Polska",
    "PS": "Palestine",
    "RU": "Russia|Россия",
    "SA": "KSA",
    "SE": "Sverige",
    "SZ": "Swaziland",
    "TR": "Turkey",
    "TT": "Trinidad Tobago",
    "TW": "ROC|Republic of China",
    "US": "USA|US",
}
# Authors in these countries often end an address with the state.
_STATES = {
    "AU": "New South Wales|NSW|Queensland|Tasmania",
    "CA": "Alberta|British Columbia|Manitoba|New Brunswick|Newfoundland|Nova Scotia|Ontario|Quebec|Saskatchewan",
    "US": "Alabama|Alaska|Arizona|Arkansas|California|Calif|Colorado|Connecticut|Delaware|District of Columbia|Florida|"
    "Hawaii|Idaho|Illinois|Indiana|Iowa|Kansas|Kentucky|Louisiana|Maine|Maryland|Massachusetts|Mass|Michigan|"
    "Minnesota|Mississippi|Missouri|Montana|Nebraska|Nevada|New Hampshire|New Jersey|New Mexico|New York|"
    "North Carolina|North Dakota|Ohio|Oklahoma|Oregon|Pennsylvania|Rhode Island|South Carolina|South Dakota|Tennessee|"
    "Texas|Utah|Vermont|Virginia|Washington|Wisconsin|Wyoming|New England",
}
_US_STATE_CODE = re.compile(
    r"(?:^| )(?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]"
    r"|UT|V[AT]|W[AIVY])(?: +\d{5}(?:-\d{4})?)?$"
)
_MARKS, _WORD = re.compile(r"[\u0300-\u036f.'’]"), re.compile(r"\w+")
_MOST_WORDS = 8  # in a name


@lru_cache(maxsize=4096)
def country_code(name: str | None) -> str | None:
    """`NL` for `The Netherlands`, `nl` or `NLD`; None for what is no country."""
    key = " ".join(_words(name or ""))
    return _countries().get(key) or _codes().get(key)


@lru_cache(maxsize=65_536)
def country_at_end(address: str) -> str | None:
    """The country that the last words of an address name, or whose state they name. Postal codes do not count."""
    words = _words(address)[-_MOST_WORDS:]
    for start in range(len(words)):
        if code := _places().get(" ".join(words[start:])):
            return code
    return "US" if _US_STATE_CODE.search(address.replace(".", "")) else None


def _words(text: str) -> list[str]:
    """In lower case, without accents, punctuation, numbers and the words that writers put in or leave out."""
    text = _MARKS.sub("", unicodedata.normalize("NFKD", text.lower()))
    return [word for word in _WORD.findall(text) if word.isalpha() and word not in ("the", "of", "and")]


def _by_name(names: dict[str, str]) -> dict[str, str]:
    return {" ".join(_words(name)): code for code, listed in names.items() for name in listed.split("|")}


@cache
def _countries() -> dict[str, str]:
    import pycountry

    kinds = ("name", "official_name", "common_name")
    names = {each.alpha_2: "|".join(filter(None, map(dict(each).get, kinds))) for each in pycountry.countries}
    return _by_name(names) | _by_name(_ALSO)


@cache
def _codes() -> dict[str, str]:
    import pycountry

    return {code.lower(): each.alpha_2 for each in pycountry.countries for code in (each.alpha_2, each.alpha_3)}


@cache
def _places() -> dict[str, str]:
    return _countries() | _by_name(_STATES)
