"""TeX's spelling of text as Unicode.

One pass finds each command. pylatexenc, which is slow, only says what a single command stands for, once.
"""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"  # nested up to three deep
_NAMED = r"(?![A-Za-z])"
# Those whose first argument is not part of the text.
_SETTINGS = "(?:text)?color|(?:foreign|select)language|[hv]space|label|index|hyphenation|noopsort|SortNoop|font[a-z]+"
_TOKEN = re.compile(
    r"\\(?:"
    r"url\{(?P<url>[^{}]*)\}"
    rf"|href\{{(?P<target>[^{{}}]*)\}}(?P<link>{_GROUP})"
    rf"|(?P<around>enquote|mkbib(?:quote|parens|brackets)|textquote|cite[pt]?)\*?(?P<inside>{_GROUP})"
    rf"|(?:{_SETTINGS})\*?{_GROUP}"
    rf"|(?P<accent>[`'^\"~=.]|[bcdHkruv]{_NAMED}) ?(?P<letter>\{{[^{{}}]{{0,9}}\}}|\\[A-Za-z]{{1,2}}{_NAMED} ?|[^\W\d])"
    r"|\((?P<formula>.{1,1000}?)\\\)"
    r"|(?P<command>[A-Za-z]+)(?P<space>\s*)|(?P<symbol>[^A-Za-z]))"
    # Sums of money, as in `US$5 or US$9`, are no formula: a digit touches the sign, and words follow.
    r"|\$(?!(?:(?<=\d\$)|(?= ?\d))[^$]{0,2000}?\s[a-z]{2,}\s)(?P<math>\$?[^$]{1,2000}\$\$?)"
    r"|\{|\}|---?|``|''|~(?<=[A-Za-z.,}]~)(?=[A-Za-z0-9\\{])"  # exports leave the tilde of `60~90%` unescaped
)
_SIGNS = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " "}
_AROUND = {"mkbibparens": "()", "mkbibbrackets": "[]", "cite": "[]", "citep": "[]", "citet": "[]"}
_SYMBOLS = dict.fromkeys("\\,;: \n", " ") | dict.fromkeys("-/@!", "") | {sign: sign for sign in "%&#_${}"}
_CHARACTERS = {
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textasciigrave": "`",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textbar": "|",
    "textless": "<",
    "textgreater": ">",
    "textunderscore": "_",
    "textquotesingle": "'",
    "slash": "/",
    "hyphen": "-",
    "ddash": "–",
    **dict.fromkeys(("par", "newline", "linebreak", "addspace", "space", "item"), " "),
    **{name: name for name in ("TeX", "LaTeX", "BibTeX", "XeTeX", "LuaTeX")},
}
_SILENT = re.compile(
    r"em|it|bf|rm|sc|sf|sl|tt|relax|protect|xspace|ignorespaces|noindent|(?:no|allow)break(?:dash)?|unskip"
    r"|\w+(?:shape|series|family|size)|small|tiny|(?i:large|huge)"
)


def from_tex(text: str) -> str:
    r"""`M{\"u}ller` is `Müller`, and `\emph{in vitro}` is `in vitro`.

    Formulas stay as they are written, and so does an unknown command that has no argument.
    """
    plain = _TOKEN.sub(_replacement, text)
    return unicodedata.normalize("NFC", plain) if "\\" in text else plain


def _replacement(token: re.Match[str]) -> str:
    match token.lastgroup:
        case None:
            return _SIGNS.get(token[0], "")
        case "url":
            return re.sub(r"\\(?=[_%&#~])", "", token["url"])
        case "link":
            return f"{from_tex(token['link'])} ({token['target']})"
        case "inside":
            return from_tex(token["inside"]).join(_AROUND.get(token["around"], "“”"))
        case "letter":
            return _accented(token["accent"], token["letter"])
        case "symbol":
            return _SYMBOLS.get(token["symbol"], token[0])
        case "space":
            following = token.string[token.end() : token.end() + 2]
            has_argument = following.startswith("{") and following != "{}"
            character = _character(token["command"])
            return character if character is not None else "" if has_argument else token[0]
    return token[0]


@lru_cache(maxsize=10_000)
def _accented(accent: str, letter: str) -> str:
    letter = from_tex(letter)
    return _converter().latex_to_text(f"\\{accent}{{{letter}}}") if letter.isalpha() else letter or accent


@lru_cache(maxsize=10_000)
def _character(command: str) -> str | None:
    """What a command without arguments stands for."""
    if command in _CHARACTERS or _SILENT.fullmatch(command):
        return _CHARACTERS.get(command, "")
    text = getattr(_converter().latex_context.get_macro_spec(command), "simplify_repl", None)
    return text if isinstance(text, str) and len(text) <= 2 and text != "%s" else None


@cache
def _converter() -> Any:
    from pylatexenc import latex2text

    return latex2text.LatexNodes2Text()
