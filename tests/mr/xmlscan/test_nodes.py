"""The node table and the reader, checked against a walk of lxml's tree."""

import html.entities
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from lxml import etree

from mr.errors import BibmillError
from mr.pipeline.runner import Runner
from mr.pipeline.spec import InputSpec
from mr.sources.source import Profile
from mr.xmlscan.elements import Elements
from mr.xmlscan.entities import Malformed
from mr.xmlscan.layout import Context, Layout, Run
from mr.xmlscan.nodes import parse_runs
from tests.pipeline import specs_of
from tests.xml_strategies import documents

quick = settings(
    max_examples=100, phases=[Phase.generate], derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)


def from_lxml(element):
    name = etree.QName(element).localname
    attributes = sorted((etree.QName(name).localname, value) for name, value in element.items())
    return name, attributes, "".join(element.itertext()), [from_lxml(child) for child in element]


def from_table(elements):
    nodes, children = elements.nodes, elements.find("*")
    below = from_table(children) if len(children) else []
    names, values = [nodes.names[code] for code in nodes.attribute_name], nodes.attribute_value.to_pylist()
    return [
        (
            name,
            sorted(
                (names[row].rpartition(":")[2], values[row])
                for row in np.flatnonzero(nodes.attribute_owner == index)
                if not names[row].startswith("xmlns")
            ),
            text or "",
            [below[child] for child in np.flatnonzero(children.owners == place)],
        )
        for place, (index, name, text) in enumerate(
            zip(elements.index, elements.tags().to_pylist(), elements.raw_text().to_pylist(), strict=True)
        )
    ]


def read(xml, split_size):
    profile = Profile("trees", "", False, Layout(frozenset("r")), bool, lambda records, _: {"": from_table(records)})
    specs = [InputSpec(**vars(r) | {"profile": profile}) for r in specs_of(xml, split_size, record=("r",))]
    results = Runner(workers=1, split_size=split_size).map_inputs(specs)
    return [tree for mapped in results for batch in mapped.batches for tree in batch[""]]


def oracle(xml):
    root = etree.fromstring(xml, etree.XMLParser(remove_comments=True, remove_pis=True))
    return [from_lxml(record) for record in root]


@quick
@given(documents(), st.integers(20, 400))
def test_records_are_what_lxml_sees_wherever_the_splits_fall(document, split_size):
    xml = (document + " " * 20_000).encode()  # a file's tail is always walked, so push the records out of it
    assert read(xml, 1 << 20) == oracle(xml)
    assert read(xml.replace(b" " * 20_000, b""), split_size) == oracle(xml)


@quick
@given(documents(), st.data())
def test_a_damaged_record_is_refused_exactly_when_lxml_refuses_it(document, data):
    start, end = document.index("<all "), document.rindex("</all>")
    at = data.draw(st.integers(document.index(">", start) + 1, end))
    damage = data.draw(
        st.sampled_from(["", "<", ">", "&", '"', "'", "/", "\x01", "&#0;", "&plain;", "&lt;", "]]>", "="])
    )
    xml = (document[:at] + damage + document[min(at + data.draw(st.integers(0, 2)), end) :]).encode()
    names = set(re.findall(r"&(\w+;)", xml.decode())) - {"amp;", "lt;", "gt;", "quot;", "apos;"}
    assume(not names & html.entities.html5.keys())  # `&amp;` damaged to `&ap;` is known to bibmill and not to lxml
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, recover=True)
    root = etree.fromstring(xml, parser)
    if any(entry.level_name == "FATAL" for entry in parser.error_log):
        with pytest.raises(BibmillError):
            read(xml, 64)
    elif not parser.error_log and {etree.QName(child).localname for child in root} == {"r"}:
        assert read(xml, 64) == oracle(xml)


@pytest.mark.parametrize(
    "record",
    [
        "<a&ouml;/>",
        '<a&#32;k="1"/>',
        '<a k=&quot;1"/>',
        "<a>]]></a>",
        "<a>&#xD800;</a>",
        '<a k="1" k="2"/>',
        "<a>&;</a>",
    ],
)
def test_an_entity_cannot_stand_for_markup(record):
    with pytest.raises(Malformed):
        parse_runs([Run(Context(), record.encode())])


def test_paths():
    xml = b"""<r><f t="1"><s c="a">x</s><s c="b">y</s></f><f t="2"><s c="a"> z <i>!</i></s></f></r>
              <r id="7" xml:id="no"><g><f><f><s>deep</s></f><s>shallow</s></f></g></r>"""
    records = Elements(parse_runs([Run(Context(), xml)]))
    assert records.value("f[@t='2']/s[@c='a']").to_pylist() == ["z !", None]
    assert records.value("f/s[@c!='a']", "@id").to_pylist() == ["y", "7"]
    assert records.joined("f|g//s", "+").to_pylist() == ["x+y+z !", "deep+shallow"]
    assert records.find("//f").value("s").to_pylist() == ["x", "z !", "shallow", "deep"]
    assert records.has("*[@t]").tolist() == [True, False]
