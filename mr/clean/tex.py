"""TeX's spelling of text as Unicode."""

import logging
import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

MAX_TEX = 100_000  # characters of a value that is converted, since the time grows with their square
_SIGNS = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " "}
_SIGN = re.compile(
    r"(?P<kept>\\url\{[^{}]*\}|\\.|\$[^$]+\$)"  # an address, a command's first character, or a formula
    r"|---?|``|''|(?<=[A-Za-z.,}])~(?=[A-Za-z0-9\\{])"
    r"|(?P<bare>[%&#$~])",  # exports leave these unescaped: `60~90%`
)
_ESCAPED = re.compile(r"\\([%&#_])")
_CHARACTERS = {
    "~": "textasciitilde",
    "^": "textasciicircum",
    "`": "textasciigrave",
    "{": "textbraceleft",
    "}": "textbraceright",
    "|": "textbar",
    "<": "textless",
    ">": "textgreater",
    "_": "textunderscore",
    "'": "textquotesingle",
}
_SILENT = re.compile(r"em|it|bf|rm|sc|sf|sl|tt|relax|protect|xspace|ignorespaces|\w+(?:shape|series|family)|[-/@]")


def from_tex(text: str) -> str:
    r"""`M{\"u}ller` is `Müller`. Formulas, the names of unknown commands and broken TeX stay as they are written."""
    bare = _ESCAPED.sub(r"\1", text)
    if "\\" not in bare and "$" not in bare:  # nearly all texts, and the converter is slow
        return re.sub("[{}]", "", _SIGN.sub(lambda sign: sign["bare"] or _SIGNS[sign[0]], bare))
    return _converted(text) if len(text) <= MAX_TEX else text


@lru_cache(maxsize=10_000)  # names and venues repeat
def _converted(text: str) -> str:
    converter, source = _converter(), re.sub(r"\\href(\{[^{}]*\})(\{[^{}]*\})", r"\2 (\\url\1)", text)
    try:
        return unicodedata.normalize("NFC", converter.latex_to_text(_SIGN.sub(_spelled, source)))
    except Exception:  # it fails in many ways on commands that lack their arguments, and on deep nesting
        return text


def _spelled(sign: re.Match[str]) -> str:
    if sign["bare"]:
        return r"{\textasciitilde}" if sign[0] == "~" else "\\" + sign[0]
    return sign["kept"] or _SIGNS[sign[0]]


@cache
def _converter() -> Any:
    from pylatexenc import latex2text

    logging.getLogger("pylatexenc").addHandler(logging.NullHandler())

    def verbatim(node: Any) -> str:
        return "".join(part.latex_verbatim()[1:-1] for part in node.nodeargd.argnlist if part) if node.nodeargd else ""

    class Converter(latex2text.LatexNodes2Text):
        def macro_node_to_text(self, node: Any) -> str:
            if self.latex_context.get_macro_spec(node.macroname) is not None:
                return super().macro_node_to_text(node)
            return "" if _SILENT.fullmatch(node.macroname) else f"\\{node.macroname} "

    macros = [latex2text.MacroTextSpec(name, character) for character, name in _CHARACTERS.items()]
    macros += [latex2text.MacroTextSpec(name, name) for name in ("TeX", "LaTeX", "BibTeX")]
    macros += [latex2text.MacroTextSpec(name, discard=False) for name in ("texttt", "textsf", "mbox", "textup")]
    macros += [latex2text.MacroTextSpec(name, "") for name in ("textsuperscript", "textsubscript")]
    macros.append(latex2text.MacroTextSpec("url", verbatim))
    context = latex2text.get_default_latex_context_db()
    context.add_context_category("bibmill", macros=macros, prepend=True)
    return Converter(context, math_mode="verbatim")
