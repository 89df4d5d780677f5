import pytest

from mr.errors import BibmillError
from mr.flatten import detect_records
from tests.flat_model import fields
from tests.pipeline import run, specs_of


def items(count, tag="item", start=0):
    return "".join(f"<{tag}>{fields(id=n, name=f'name {n}')}</{tag}>" for n in range(start, start + count))


def found(source):
    """The tables of records, and the columns of those that have what lay outside."""
    rows, totals = run(source, profile="flat")
    assert not totals.outside
    tops = {name: some[0] for name, some in rows.items() if some and "_parent_id" not in some[0]}
    outside = {column for name in tops if name.endswith("_document") for column in tops[name] if column[0] != "_"}
    return {name for name in tops if not name.endswith("_document")}, {name.partition("_")[0] for name in outside}


LONG_HEADER = f"<header>{fields(made='a long while ago', by='someone', at='some place', note='x' * 300)}</header>"
LAYOUTS = {
    "a plain list": (f"<all>{items(3)}</all>", "item", ""),
    "attributes only": ('<table><row a="1"/><row a="2"/></table>', "row", ""),
    "one row of attributes": ('<table><row a="1"/></table>', "row", ""),
    "bare values": ("<list><url>a</url><url>b</url></list>", "url", ""),
    "one record": (f"<export>{items(1)}</export>", "item", ""),
    "one record with a list": (f"<export><r>{fields(id=1, name='x')}{items(2)}</r></export>", "r", ""),
    "one record with a long list": (f"<orders><order><id>1</id>{items(50)}</order></orders>", "order", ""),
    "one record with an attribute": (f'<export><r id="1">{items(1)}</r></export>', "r", ""),
    "one record and a header": (f"<items>{LONG_HEADER}{items(1)}</items>", "item", "header"),
    "a header longer than the records": (f"<export>{LONG_HEADER}{items(2)}</export>", "item", "header"),
    "a title": (f"<catalog><title>t</title>{items(3)}</catalog>", "item", "title"),
    "a trailer": (f"<export>{items(3)}<total>3</total></export>", "item", "total"),
    "a reply": (f"<reply><status>ok</status><data><hits>{items(9)}</hits></data></reply>", "item", "status"),
    "many fields over a long list": (f"<all>{fields(a=1, b=2, c=3, d=4)}{items(60)}</all>", "item", "a b c d"),
    "a rare kind first": (f"<all><magazine><issue>1</issue></magazine>{items(4)}</all>", "item magazine", ""),
    "each kind once": (f"<all>{items(1, 'a')}{items(1, 'b')}</all>".replace("<id>", "<x>1</x><id>"), "a b", ""),
    "two lists": (f"<db><users>{items(3, 'user')}</users><items>{items(9)}</items></db>", "item user", ""),
    "only lists": (f"<reg><userList>{items(3, 'user')}</userList><items>{items(9)}</items></reg>", "item user", ""),
    "one field in many languages": ('<type of="x"><about>a</about><about lang="de">b</about></type>', "type", ""),
    "a list beside a list": (f"<db>{items(2, 'user')}<stock>{items(9)}</stock></db>", "item user", ""),
    "a feed of one": (f"<rss><channel>{fields(a=1, b=2, c=3, d=4)}{items(1)}</channel></rss>", "item", "channel"),
    "a feed that is not Atom": ("<feed><ad><entry>1</entry></ad><ad><entry>2</entry></ad></feed>", "ad", ""),
    "OAI-PMH": (
        f"<OAI-PMH><request>u</request><GetRecord>{items(1, 'record')}</GetRecord></OAI-PMH>",
        "record",
        "request",
    ),
    "an invoice": (f"<invoice>{fields(no=1, day=2, to=3, by=4)}{items(6)}</invoice>", "invoice", ""),
    "an essay": (f"<essay><title>t</title>{'<p>Some <i>words</i>.</p>' * 60}</essay>", "essay", ""),
    "only fields": (f"<person>{fields(name='x', age=3)}</person>", "person", ""),
    "documents end to end": ("".join(f'<doc n="{n}">{items(30)}</doc>' for n in range(3)), "doc", ""),
    "dumps end to end": (f"<all>{items(3)}</all><all>{items(2)}</all>", "item", ""),
    "a record in each file": ([f"<doc><id>{n}</id>{items(90)}</doc>" for n in range(3)], "doc", ""),
    "a record of named fields in each file": ([f'<doc><f n="a">{n}</f><f n="b">x</f></doc>' for n in "12"], "doc", ""),
    "a wrapped record in each file": ([f"<root>{items(1, start=n)}</root>" for n in range(3)], "item", ""),
    "long parts": ([f"<all><part>{n}</part>{items(1000)}</all>" for n in range(2)], "item", "part"),
    "parts of a dump": ([f'<items part="{n}">{items(3)}</items>' for n in range(2)], "item", "part"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_records_are_found(layout):
    source, tags, outside = LAYOUTS[layout]
    assert found(source) == (set(tags.split()), set(outside.split()))


@pytest.fixture
def short_samples(monkeypatch):
    monkeypatch.setattr(detect_records, "_SHORT_SAMPLE", 1000)
    monkeypatch.setattr(detect_records, "_LONG_SAMPLE", 20_000)


@pytest.mark.parametrize(
    ("source", "tags"),
    [
        (f"<all>{items(900)}{items(1, 'late')}</all>", "item late"),
        (f"<all><title>t</title>{'<word>w</word>' * 3000}</all>", "word"),
        (f"<all><big><id>1</id>{items(100)}</big><big><id>2</id>{items(100)}</big></all>", "big"),
        (f"<db><users>{items(100, 'user')}</users><items>{items(900)}</items></db>", "item user"),
        ("".join(f'<doc n="{n}">{items(100)}</doc>' for n in range(9)), "doc"),
    ],
    ids=["a late kind", "values", "long records", "two lists", "long documents"],
)
def test_files_longer_than_the_sample(short_samples, source, tags):
    assert found(source)[0] == set(tags.split())


def test_a_stored_record_wins_where_the_choice_is_open():
    def tags(familiar):
        return detect_records.detect_records(
            [lambda size: (f"<shop><name>x</name>{items(3)}</shop>", True)], familiar
        ).tags

    assert (tags([]), tags(["shop"])) == ({"item"}, {"shop"})


def test_a_tag_that_matches_nothing_lists_the_likely_ones():
    with pytest.raises(BibmillError, match="no <iten> record. Likely ones: item"):
        run(f"<all>{items(3)}</all>", record=("iten",))


@pytest.mark.parametrize("xml", ["<labels/>", '<labels xmlns="urn:x">\n</labels>'])
def test_an_empty_list_is_an_error(xml):
    with pytest.raises(BibmillError, match="has no"):
        run(xml)


@pytest.mark.parametrize(
    ("file", "tags"),
    [
        ("acl/Q18.xml", "paper"),
        ("discogs/discogs_20200806_labels.xml.gz", "label"),
        ("hadoop/core-default.xml", "property"),
        ("jats/1472-6831-8-11.nxml", "article"),
        ("mediawiki/bgwiki-shortened.xml.bz2", "page"),
        ("oai-pmh/arxiv-records.xml", "record"),
        ("patents/patents.xml", "patent_meta"),
        ("pubmed/pubmedsample_2019.xml", "PubmedArticle"),
        ("uspto/ipg130416.small.xml", "us-patent-grant"),
    ],
)
def test_real_files(shared_data, file, tags):
    [spec] = specs_of(shared_data / file, profile="flat")
    assert spec.profile.layout.tags - {"sequence-cwu"} == {tags}


def tags_of(*documents):
    return detect_records.detect_records([lambda size, text=text: (text, True) for text in documents]).tags


def record(tag, number, lines):
    return f"<{tag}>{fields(code=number, a=1, b=2, c=3, d=4)}<refs>{items(lines, 'ref')}</refs></{tag}>"


@pytest.mark.parametrize(
    ("envelope", "tag"),
    [
        ("<data><patents>{}</patents></data>", "patent"),
        ("<proteins-db>{}<copyright>all ours</copyright></proteins-db>", "protein"),
        ("<bank version='{n}'>{}<copyright>all ours</copyright></bank>", "protein"),
        ("<feed id='{n}'><generated>{n}</generated><shop>s{n}</shop>{}</feed>", "product"),
        ("<ONIXMessage><Header><Sent>{n}</Sent></Header>{}</ONIXMessage>", "Product"),
        ("<reply><head><batch>{n}</batch></head><body>{}</body></reply>", "query"),
        ("<response><result found='{n}' name='x'>{}</result></response>", "doc"),
    ],
)
def test_one_record_one_file_and_many_files_give_one_choice(envelope, tag):
    def document(count, lines, number=0):
        return envelope.format("".join(record(tag, n, lines) for n in range(count)), n=number)

    for lines in (0, 1, 1200):
        assert tags_of(document(1, lines)) == tags_of(document(3, lines)) == {tag}
        assert tags_of(*(document(count, lines, count) for count in (1, 2, 3))) == {tag}


@pytest.mark.parametrize(
    "body",
    [
        fields(**{f"field{n}": n for n in range(12)}) + items(1500),
        f"<id>1</id>{items(30)}",
        f"<name>x</name><address>{fields(street='s', town='t')}</address>",
        "<head><title>t</title></head><body><div><p>a</p><p>b</p></div></body>",
        '<field name="a">1</field><field name="b">2</field>',
    ],
    ids=["many fields", "an id", "a nested field", "a text", "named fields"],
)
def test_a_document_with_fields_of_its_own_is_one_record(body):
    assert tags_of(f"<study>{body}</study>") == tags_of(*[f"<study>{body}</study>"] * 3) == {"study"}


@pytest.mark.parametrize(
    ("folder", "tag"), [("epo-ops", "exchange-document"), ("uniprot", "entry"), ("clinicaltrials", "clinical_study")]
)
def test_each_real_file_gives_the_choice_of_its_folder(shared_data, folder, tag):
    texts = [file.read_text("utf-8") for file in sorted((shared_data / "xml" / folder).iterdir())]
    assert {tags_of(text) for text in texts} == {tags_of(*texts)} == {frozenset([tag])}


def test_files_that_each_have_a_title_are_records_unless_their_lists_are_longer():
    def files(count):
        return (f"<club><name>n{n}</name>{items(count)}</club>" for n in range(3))

    assert (tags_of(*files(2)), tags_of(*files(8))) == ({"club"}, {"item"})
