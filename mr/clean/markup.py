"""Text without the HTML, JATS and MathML that publishers leave in titles and abstracts."""

import html
import re
from html.entities import html5

_BLOCKS = r"div|br|li|ul|ol|h[1-6]|abstract(?:text)?|(?:jats:|ce:)?(?:p|para|sec|title|break|list(?:-item)?)"
_INLINE = (
    r"[abiu]|em|strong|su[bp](?:er)?(?:script)?|inf|span|font|scp?|italic|bold|small|tt|ovl|emphasis|underline"
    r"|monospace|ext-link|named-content|styled-content|xref|uri|(?:inline-|disp-)?formula|tex|(?:tex-)?math"
    r"|m(?:[inos]|row|su[bp]|subsup|text|frac)|(?:jats|mml|ce|ns\d+):[\w-]+"
)
# Only known tags: in `x<y and y>z` there is none.
_TAG = re.compile(rf"""(?i)</?(?:({_BLOCKS})|{_INLINE})(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s<>]+))*\s*/?>""")
_HEADING = re.compile(r"(?i)^\s*<((?:jats:)?title|h[1-6])>\s*(?:abstract|summary|摘要)[:.：]?\s*</\1>")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7};|#[xX][0-9A-Fa-f]{1,6};|(\w{1,32};))")


def strip_markup(text: str) -> str:
    """Without tags, escaped or not, entities and a heading that says only `Abstract`.

    >>> strip_markup("<jats:title>Abstract</jats:title><jats:p>H&lt;sub&gt;2&lt;/sub&gt;O &amp; p < 0.05</jats:p>")
    'H2O & p < 0.05'
    """
    text = unescape(text)
    return " ".join(strip_tags(_HEADING.sub("", text)).split()) if "<" in text and ">" in text else text


def unescape(text: str) -> str:
    """Only entities that end in a semicolon are expanded: `?a=1&para=2` has no paragraph sign."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda found: html5.get(found[1], found[0]) if found[1] else html.unescape(found[0]), text)


def strip_tags(text: str) -> str:
    """A block's tag becomes a space. A letter in angle brackets that is never closed is text: `<a> dislocations`."""
    if "<" not in text:
        return text
    unclosed = {f"<{letter}>" for letter in "abiuABIU" if f"</{letter}>" not in text}
    return _TAG.sub(lambda tag: " " if tag[1] else tag[0] if tag[0] in unclosed else "", text)
