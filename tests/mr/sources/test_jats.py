from lxml import etree


def test_front_matter(mapped, samples):
    rows = mapped(samples / "jats.xml")
    id = rows.paper()["id"]
    assert rows.paper() == {
        "id": id,
        "source": "file",
        "type": "article",
        "subtype": "survey",
        "title": "CO2 in beds: a review",
        "year": 2020,
        "venue": "Journal of Tides",
        "volume": "12",
        "number": "3",
        "pages": "181-185",
        "doi": "10.1000/tides.101",
        "url": "https://example.org/101",
        "abstract": "Aim: To count. All H2O.",
    }
    assert rows("authorships", "role name orcid affiliation", id) == [
        ("author", "Ngozi Okafor", "0000-0002-1825-0097", "Harbour Institute, Cork Ireland; Reef College"),
        ("author", "王小明", None, "Own Lab"),
        ("author", "Mussel Group", None, None),
        ("editor", "Eve Adam", None, None),
    ]
    assert rows("authorships", "family given", id)[:3] == [("Okafor", "Ngozi"), ("王", "小明"), ("Mussel Group", None)]
    assert rows("affiliations", "position institution country", id) == [
        (1, "Harbour Institute", "IE"),
        (1, "Reef College", None),
        (2, "Own Lab", None),
    ]
    assert rows("keywords", "keyword") == ["mussels", "Mytilus"]
    assert [extra for extra in rows("extras", "name value", id) if extra[1]] == [
        ("pmid", "101"),
        ("contrib/email", "ngozi@example.org"),
        ("collab/contrib", "Ida Roe"),
        ("name/surname", "Harsh"),
        ("date", "2019-12-30"),
        ("date", "2020"),
        ("abstract", "Look!"),
    ]


def test_articles_without_a_doi(mapped, samples):
    rows = mapped(samples / "jats.xml")
    id = rows.paper(1)["id"]
    assert rows("publications", "year pages", id) == [(2021, "e5")]
    assert rows("authorships", "name affiliation", id) == [("Bell", "Shore School")]
    assert ("pmcid", "PMC77") in rows("extras", "name value", id)


def article(meta="", back="", title="Silt"):
    titles = f"<title-group><article-title>{title}</article-title></title-group>"
    return f"<article><front><article-meta>{titles}{meta}</article-meta></front><back>{back}</back></article>"


def test_the_id_is_a_hash_of_all_that_is_stored(mapped):
    doi = '<article-id pub-id-type="doi">10.1000/a</article-id>'
    more = ("", "<volume>1</volume>", "<issue>1</issue>", "<isbn>1</isbn>", "<kwd-group><kwd>1</kwd></kwd-group>")
    articles = [*(article(doi + each) for each in more), article(doi, "<ref><mixed-citation>1</mixed-citation></ref>")]
    together = mapped(f"<articles>{''.join(articles)}</articles>")("publications", "id")
    assert len(set(together)) == len(articles) and all(id.startswith("hash:") for id in together)
    assert [mapped(each.replace("Silt", " Silt\n")).paper()["id"] for each in articles] == together


def test_an_article_gives_the_same_rows_beside_others(mapped, samples):
    root = etree.parse(samples / "jats.xml").getroot()
    articles = [etree.tostring(each, encoding="unicode") for each in root] * 2
    alone = [mapped(each).paper()["id"] for each in articles]
    assert mapped(f"<articles>{''.join(articles)}</articles>")("publications", "id") == alone


def test_alternatives(mapped):
    rows = mapped(
        article("""<contrib-group>
      <contrib><name-alternatives><string-name>A. Vell</string-name>
        <name><surname>Vell</surname><given-names>Ann</given-names></name></name-alternatives>
        <xref ref-type="aff" rid="a"/></contrib>
      <contrib><name-alternatives><string-name>Bo Tarn</string-name><string-name>Бо Тарн</string-name>
        </name-alternatives>
        <aff-alternatives><aff>Sand College, Peru</aff><aff>Колледж</aff></aff-alternatives></contrib>
      <contrib><collab-alternatives><collab>Tide Group</collab><collab>Группа</collab></collab-alternatives></contrib>
      </contrib-group>
      <aff-alternatives id="a"><aff><institution-wrap><institution>Reef University</institution>
        <institution-id institution-id-type="ror">https://ror.org/00abcde12</institution-id></institution-wrap>
        <country>Ireland</country></aff><aff>Университет</aff></aff-alternatives>
      <aff><sup>3</sup>Dune Institute, Chile</aff>""")
    )
    assert rows("authorships", "name family given affiliation") == [
        ("Ann Vell", "Vell", "Ann", "Reef University Ireland"),
        ("Bo Tarn", None, None, "Sand College, Peru"),
        ("Tide Group", "Tide Group", None, None),
    ]
    assert rows("affiliations", "position institution country ror") == [
        (None, "Dune Institute", "CL", None),
        (1, "Reef University", "IE", "00abcde12"),
        (2, "Sand College", "PE", None),
    ]


def test_references(mapped):
    name = "<name><surname>Vell</surname><given-names>A</given-names></name>"
    back = f"""<ref-list><ref><label>1</label><element-citation>{name}<article-title>CO<sub>2</sub></article-title>
      <year>1950</year><pub-id pub-id-type="pmid">5</pub-id><pub-id pub-id-type="doi">10.1000/B</pub-id>
      </element-citation></ref><ref/>
      <ref><mixed-citation>{name}. Eels. <year>1951</year>;<volume>8</volume>:<fpage>1</fpage>.</mixed-citation></ref>
      </ref-list>"""
    assert mapped(article(back=back))("citations", "position cited_id doi text") == [
        (1, "pmid:5", "10.1000/b", "Vell A CO2 1950"),
        (2, None, None, None),
        (3, None, None, "Vell A. Eels. 1951;8:1."),
    ]


def test_a_real_article(mapped, real):
    rows = mapped(real / "jats/1472-6831-8-11.nxml")
    assert rows("publications", "doi year venue pages") == [("10.1186/1472-6831-8-11", 2008, "BMC Oral Health", "11")]
    assert rows("authorships", "name")[:2] == ["Marylee J van der Meulen", "Mike T John"]
    assert [places.count(";") for places in rows("authorships", "affiliation")] == [1, 0, 0, 0]
    assert "properties. Methods: The" in rows.paper()["abstract"]
    assert set(rows("affiliations", "country")) == {"NL", "DE"} and all(rows("citations", "text"))
