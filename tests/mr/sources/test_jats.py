def test_front_matter(mapped, samples):
    rows, id = mapped(samples / "jats.xml"), "doi:10.1000/tides.101"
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
    assert rows("keywords", "keyword") == ["mussels", "Mytilus"]
    assert [extra for extra in rows("extras", "name value", id) if extra[1]] == [
        ("article-id", "101"),
        ("contrib/email", "ngozi@example.org"),
        ("collab/contrib", "Ida Roe"),
        ("name/surname", "Harsh"),
        ("date", "2019-12-30"),
        ("date", "2020"),
        ("abstract", "Look!"),
    ]


def test_articles_without_a_doi(mapped, samples):
    rows = mapped(samples / "jats.xml")
    assert rows("publications", "year pages", "pmc:77") == [(2021, "e5")]
    assert rows("authorships", "name affiliation", "pmc:77") == [("Bell", "Shore School")]
    assert rows.paper(2)["id"] == mapped("@article{x, title = {Sand}}").paper()["id"]


def test_a_real_article(mapped, real):
    rows = mapped(real / "jats/1472-6831-8-11.nxml")
    assert rows("publications", "id year venue pages") == [
        ("doi:10.1186/1472-6831-8-11", 2008, "BMC Oral Health", "11")
    ]
    assert rows("authorships", "name")[:2] == ["Marylee J van der Meulen", "Mike T John"]
    assert [places.count(";") for places in rows("authorships", "affiliation")] == [1, 0, 0, 0]
    assert "properties. Methods: The" in rows.paper()["abstract"]
