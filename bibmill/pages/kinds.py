"""What a page is: a paper, a list of papers, a login, a captcha, or something else."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Literal

from bibmill.pages.layers import Layers, find
from bibmill.pages.links import Link
from bibmill.pages.paper import Paper
from bibmill.pages.text import HEADINGS, Element, css_names, letters, lines, text_of, weight
from bibmill.pages.values import first_text, read_doi

Kind = Literal["paper", "listing", "login", "captcha", "other"]

_GENRE = re.compile(r"(?i)article|journal|thesis|dissertation|conference|paper|preprint|report|chapter")
_NO_PAPERS_TITLE = re.compile(
    r"(?i)^(?:(?:advanced )?search(?: results?\b.*|:.*)?|results for\b.*|(?:table of )?contents|current issue"
    r"|publications)$|^vol(?:ume|\.) ?\d|[检搜]索结果|目[录次]$|^\d{4}\s*年.{0,12}期$"
)
_CHALLENGE_TITLE = re.compile(
    r"(?i)\W*(?:just a moment|attention required|checking your browser|client challenge"
    r"|(?:human|security) (?:verification|check)|making sure you.re not a bot|are you a (?:robot|human)"
    r"|verif\w+ (?:required|you are|that you)|robot check|pardon our interruption"
    r"|(?:\w+ ){0,3}(?:re|h)?captcha(?: \w+)?$|ddos-guard|.{0,12}(?:安全|人机|访问|滑动|滑块)验证|请输入验证码"
    r"|验证码$)"
)
_CHALLENGE_TEXT = re.compile(
    r"(?i)(?:verify|verifying|prove|confirm|sure)(?: that)? you(?: are|.re) (?:a human|human|not a (?:ro)?bot)"
    r"|not a robot|are you a robot|unusual traffic|checking your browser|enable javascript and cookies to continue"
    r"|(?:complete|solve) the (?:captcha|security check|challenge)|(?:type|enter) the (?:characters|letters"
    r"|code) (?:you see|shown|in the)|完成(?:安全|人机|拼图)?验证|请输入验证码|[拖滑]动滑块|访问过于频繁"
)
_CHALLENGE_SCRIPT = re.compile(
    r"_cf_chl_opt|captcha-delivery\.com|anubis_challenge|_Incapsula_Resource\?[A-Z]{8}=|AwsWafIntegration"
)
_WIDGET = re.compile(r"(?i)captcha|turnstile|geetest|(?:check|verify|validate)_?code")
_LOGIN = re.compile(r"(?i)\b(?:log|sign)[ -]?(?:in|on)\b|authenticat|登[录陆錄]|身份认证")
_SESSION_LOST = re.compile(r"(?i)session (?:has )?(?:expired|timed out)|alert\(.{0,30}(?:登录|用户)")
_LIST_TITLE = re.compile(
    r"(?i)\b(?:search|results?|contents|issue|volume|vol\.|browse|proceedings)|[检搜]索|目[录次]|第?\d+期"
)
_LITTLE_TEXT = 2000  # a login or captcha page has a few sentences; a longer page has its form beside content


def is_paper(layers: Layers, paper: Paper) -> bool:
    """Whether a page is about one paper: it says so to machines, or it shows what only a paper has, once."""
    tags, labels, title = layers.tags, layers.labels, layers.title
    if not title or tags.count("citation_title") > 4:
        return False
    if layers.site and any(layers.site.select(layers.root, "entries")) and not any(tags.sure("title")):
        return False
    # A site's selector for the title, such as `h1`, may match on its other pages too.
    has_own = [field for field in ("title", "authors", "abstract") if find(field, first_text, *layers.own)]
    if "title" in has_own and len(has_own) > 1 and not _NO_PAPERS_TITLE.search(title):
        return True
    if "citation_title" in tags or "eprints.title" in tags:
        # Some journals put their own name in these tags on every page.
        return letters(title) != letters("".join(tags["citation_journal_title"][:1]))
    if layers.scripts.declare_a_paper:
        return True
    # Any site may give Dublin Core's title and creator.
    is_scholarly = find("doi", read_doi, tags.sure) or any(tags.sure("venue")) or any(tags.sure("abstract"))
    if (
        any(tags.sure("title"))
        and any(tags.sure("authors"))
        and (is_scholarly or any(map(_GENRE.search, tags["dc.type"])))
    ):
        return True
    if _NO_PAPERS_TITLE.search(title):
        return False
    for layer in (labels, layers.layout):
        if shown := [(element, texts[0]) for element, texts in layer.regions("abstract") if texts]:
            has_more = paper.authors or paper.doi or labels.count("keywords")
            return bool(has_more) and _belong_to_one_paper(shown, layers)
    has_mark = any(1 <= labels.count(field) <= 2 and any(labels(field)) for field in ("keywords", "doi"))
    is_headed = layers.layout.heading is not None and letters(title) in letters(" ".join(layers.head_titles))
    return is_headed and bool(has_mark or read_doi(paper.addresses)) and bool(paper.authors)


def _belong_to_one_paper(abstracts: list[tuple[Element, str]], layers: Layers) -> bool:
    """A paper may show its abstract in translations. In a list, each stands under a title that is another's link."""
    if len({text[:20] for _, text in abstracts}) > 4:
        return False
    for element, _ in abstracts:
        for above in (element, *islice(element.iterancestors(), 3)):
            before = (
                each for sibling in islice(above.itersiblings(preceding=True), 8) for each in islice(sibling.iter(), 50)
            )
            titles = [each for each in before if each is layers.layout.heading or _links_a_title(each)]
            if titles:
                is_own = titles[0] is layers.layout.heading and (titles[0].tag == "h1" or not _links_a_title(titles[0]))
                return is_own or letters(text_of(titles[0])) in letters(" ".join(layers.head_titles))
    return True


def _links_a_title(element: Element) -> bool:
    if element.tag != "a" and element.tag not in HEADINGS:
        return False
    link = next(element.iter("a"), None)
    if (
        link is None
        or link.get("href", "#")[:1] in "#j"
        or "author" in css_names(element)
        or text_of(link) != text_of(element)
    ):
        return False
    return element.tag in HEADINGS or any(
        "title" in css_names(each).lower() for each in (link, *islice(link.iterancestors(), 1))
    )


def kind_of(root: Element, source: str, title: str, links: Sequence[Link]) -> Kind:
    """The kind of a page that is no paper."""
    entries = sum(link.entry for link in links)
    text = " ".join(lines([root]))
    is_bare = weight(text) < _LITTLE_TEXT
    inputs = list(root.iter("input"))
    if any(each.get("type", "").lower() == "password" for each in inputs):
        # Many pages carry a login box, with its heading, beside their content.
        says_so = _LOGIN.search(" ".join([title, *lines(root.iter("h1") if entries < 3 else ())]))
        if (says_so and not _LIST_TITLE.search(title)) or (is_bare and not entries):
            return "login"
    # A search for papers about captchas has all the words of one, and entries besides.
    if entries < 3 and _CHALLENGE_TITLE.match(title) and not (entries and _LIST_TITLE.search(title)):
        return "captcha"
    challenges = entries < 3 and _CHALLENGE_TEXT.search(text) and not _LIST_TITLE.search(title)
    if is_bare and (
        challenges or _CHALLENGE_SCRIPT.search(source) or (not entries and _has_only_a_widget(root, inputs))
    ):
        return "captcha"
    if is_bare and not entries and (_LOGIN.search(title) or _SESSION_LOST.search(text + source[:300])):
        return "login"
    has_more = any(link.pagination for link in links)
    return "listing" if entries >= 3 or (entries and (has_more or _LIST_TITLE.search(title))) else "other"


def _has_only_a_widget(root: Element, inputs: list[Element]) -> bool:
    """A contact form has a captcha too, but asks for other things as well."""

    def is_widget(element: Element) -> bool:
        return bool(_WIDGET.search(f"{css_names(element)} {element.get('name', '')} {element.get('src', '')[:200]}"))

    asked = [each for each in inputs if each.get("type", "text").lower() in ("text", "email")] + list(
        root.iter("textarea")
    )
    shown = (each for each in root.iter("div", "img", "iframe", "input", "form") if "badge" not in css_names(each))
    return all(map(is_widget, asked)) and any(map(is_widget, shown))
