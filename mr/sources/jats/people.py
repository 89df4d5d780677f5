"""The authors and editors of JATS articles, with their affiliations."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.fields import full_names, glued, orcids
from mr.model.arrays import Index, arrow, flags, spread, starts_group
from mr.sources.jats.prose import prose
from mr.sources.xml_fields import Fields, Texts, texts_of
from mr.xmlscan.elements import Elements, joined

META = "front/article-meta"
_PARTS = ("given-names", "surname", "suffix")
_MARKS = ("label", "sup", "//institution-id")  # in an affiliation, and no part of its text


class _Pairs(NamedTuple):
    """Who has which affiliation, by their places in two selections."""

    people: Index
    places: Index


def _names(people: Elements) -> tuple[pa.Array, pa.Array, pa.Array]:
    """Each one's name, family name and given names. Of alternatives the first with stated parts counts."""

    def whole(*paths: str) -> pa.Array:
        found = (prose(people.find(path).firsts(), "contrib-group|xref|email|address|aff") for path in paths)
        return pc.coalesce(*(spread(each.texts, each.elements.owners, len(people)) for each in found))

    names = people.find("name|string-name|name-alternatives").firsts()
    stated = names.find("//surname").firsts()
    parents = _parents(stated)
    owners = names.owners.take(stated.owners)
    given, family, suffix = (spread(*_present(parents.value(part), owners), len(people)) for part in _PARTS)
    groups = whole("collab", "collab-alternatives/collab", "collab-wrap//collab-name")
    written = whole("string-name", "name-alternatives/string-name", "name", "name-alternatives/name")
    return pc.coalesce(full_names(given, family, suffix), groups, written), pc.coalesce(family, groups), given


def _present(texts: pa.Array, owners: Index) -> tuple[pa.Array, Index]:
    return texts.drop_null(), owners[flags(texts.is_valid())]


def take_people(fields: Fields) -> Elements:
    """Gives the authors and editors. Reviewers and their like are left for `extras`."""
    people = fields.find(f"{META}/contrib-group/contrib")
    roles = pc.ascii_lower(people.attribute("contrib-type")).fill_null("author")
    names, family, given = _names(people)
    wanted = pc.and_(pc.is_in(roles, pa.array(["author", "editor"])), names.is_valid())
    people = people[flags(wanted)]
    fields.take_authorships(
        Texts(people, names.filter(wanted)),
        flags(pc.equal(roles.filter(wanted), "editor")),
        family=family.filter(wanted),
        given=given.filter(wanted),
        orcid=orcids(people.value("contrib-id[@contrib-id-type='orcid']")),
        affiliation=_affiliations(fields, people),
    )
    others = prose(people.find("email|role|degrees|address|bio|on-behalf-of|author-comment|uri|ext-link"))
    fields.take_extras(others, glued("contrib/", others.elements.tags()))
    members = people.find("//contrib")
    fields.take_extras(texts_of(members, _names(members)[0]), "collab/contrib")
    return people


def _affiliations(fields: Fields, people: Elements) -> pa.Array:
    """Each person's, joined. One that is nobody's is kept as an extra."""
    found = fields.find(f"{META}//aff")
    parents = _parents(found)
    found = found[~parents.named("aff-alternatives") | starts_group(parents.index)]  # the others are translations
    places, texts = prose(found, *_MARKS)
    # A translated affiliation stands, and has its id, where its wrapper does.
    parents = _parents(places)
    outer = Elements(places.nodes, np.where(parents.named("aff-alternatives"), parents.index, places.index))

    nested, linked = _nested(people, outer), _linked(people, places, outer)
    is_free = ~np.isin(np.arange(len(places)), np.concatenate((nested.places, linked.places)))
    pairs = _preferred(nested, linked, _shared(people, places, is_free))
    fields.take(places[~is_free])
    fields.take_extras(Texts(places, texts).where(is_free), "aff")

    nobodys = np.setdiff1d(np.flatnonzero(is_free), pairs.places)
    rows = np.append(pairs.places, nobodys)
    rors = places.value(*(f"//institution-id[@institution-id-type='{kind}']" for kind in ("ror", "ROR")))
    fields.set_affiliations(
        places.owners.take(rows),
        np.append(pairs.people, np.full(len(nobodys), -1)),
        prose(places, *_MARKS, between=", ").texts.take(arrow(rows)),
        rors.take(arrow(rows)),
    )
    return joined(pairs.people, texts.take(arrow(pairs.places)), len(people), "; ")


def _nested(people: Elements, places: Elements) -> _Pairs:
    """The affiliations within a person's element."""
    holders = _parents(places).index
    rows = np.flatnonzero(np.isin(holders, people.index))
    return _Pairs(people.index.searchsorted(holders.take(rows)), rows)


def _linked(people: Elements, places: Elements, outer: Elements) -> _Pairs:
    """Those that a person's `xref` points to. An id holds within its article."""
    pointers = people.find("xref[@ref-type='aff']")
    links, targets = texts_of(pointers, pointers.attribute("rid")).split(" ")
    ids = pc.coalesce(places.attribute("id"), outer.attribute("id"))
    found = pc.index_in(
        glued(arrow(people.owners.take(links.owners)).cast(pa.string()), targets, by=" "),
        glued(arrow(places.owners).cast(pa.string()), ids, by=" "),
    )
    return _Pairs(links.owners[flags(found.is_valid())], found.drop_null().to_numpy())


def _shared(people: Elements, places: Elements, is_free: np.ndarray) -> _Pairs:
    """An article's only affiliation is everybody's, unless somebody has it as their own."""
    only = np.flatnonzero(is_free & (np.bincount(places.owners).take(places.owners) == 1))
    articles = places.owners.take(only)
    sharing = np.flatnonzero(np.isin(people.owners, articles))
    return _Pairs(sharing, only.take(articles.searchsorted(people.owners.take(sharing))))


def _preferred(first: _Pairs, *others: _Pairs) -> _Pairs:
    """Each person's pairs of the first kind that has any, by person."""
    people, places = first
    for more in others:
        new = ~np.isin(more.people, people)
        people, places = np.append(people, more.people[new]), np.append(places, more.places[new])
    order = people.argsort(kind="stable")
    return _Pairs(people.take(order), places.take(order))


def _parents(elements: Elements) -> Elements:
    return Elements(elements.nodes, elements.nodes.parent.take(elements.index))
