"""The columns of the tables that databases and reference managers export, and of people's own sheets.

Letter case, spaces and punctuation in a column's name do not count.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mr.sources.exports import wos
from mr.sources.exports.citations import split_dimensions, split_plain, split_scopus
from mr.sources.exports.labelled import CNKI
from mr.sources.exports.names import names_between, names_in_fields, names_in_lists, names_run_together
from mr.sources.exports.sites import EMBASE_ADDRESSES, NOTES, SCOPUS_ADDRESSES
from mr.sources.exports.tags import PerAuthor, Tags


class Layout(NamedTuple):
    marks: str  # columns of which any one tells this layout from the others
    tags: Tags


SHEET = Tags(
    genre="Document Type|Item Type|Publication Type|Reference Type|Content Type|Type|Subtype|文献类型",
    title="Title|Article Title|Paper Title|Study Title|Title of Paper|Title of Article|Title of the Paper"
    "|Document Title|Item Title|Titles|Paper|Titel|Titre|Título"
    "|题名|标题|篇名|题目",
    authors="Authors|Author|Author(s)|Author Names|Author Name|Creators|Creator|Contributors|Autor|Autoren|Autores"
    "|Auteur|Auteurs|作者",
    short_authors="First Author",
    editors="Editors|Editor|Editor(s)",
    year="Year|Publication Year|Published Year|Year Published|Year of Publication|Pub Year|Jahr|Année|Año|年|年份",
    date="Date|Publication Date|Date Published|Date of Publication|Published|Pub Date|发表时间",
    venue="Journal|Source Title|Publication Title|Journal Name|Journal Title|Venue|Journal/Conference|Book Title"
    "|Conference|Publication|Pub Title|Source|Zeitschrift|Revue|Revista|期刊|刊名|文献来源|来源",
    proceedings="Conference Name",
    publisher="Publisher",
    volume="Volume|Vol|卷",
    number="Issue|期",
    pages="Pages|Page Range|Start Page|Page Start|First Page|页码",
    last_page="End Page|Page End|Last Page",
    doi="DOI|DOI Link|DOI URL|Digital Object Identifier",
    url="URL|Link|Article URL|Document URL",
    abstract="Abstract|Summary|摘要",
    keywords="Author Keywords|Keywords|Keyword|关键词",
    index_terms="Index Keywords|Index Terms|Subject Terms",
    mesh="MeSH Terms|MeSH",
    cited_by="Cited By|Times Cited|Citation Count|Citations|Cites|被引",
    addresses="Affiliations|Affiliation|Author Address|单位|机构",
    pmid="PMID|PubMed ID",
    pmcid="PMCID|PMC ID",
    arxiv="arXiv|arXiv ID",
    accession="Accession Number",
    issn="ISSN",
    isbn="ISBN",
    read_names=names_in_lists,
    split_references=split_plain,
    comma_lists=True,
)
_DATABASE = replace(SHEET, comma_lists=False, read_names=partial(names_between, ";"))
_BARS = PerAuthor(r"(?:^|\|)(?P<value>[^|]*)", in_order=True)
_SEMICOLONS = PerAuthor(r"(?:^|;)(?!$)(?P<value>[^;]*)", in_order=True)

SCOPUS = replace(
    _DATABASE,
    authors="",
    short_authors=SHEET.authors,
    venue="Source title|Abbreviated Source Title",
    references="References",
    author_addresses="Authors with affiliations",
    author_ids="Author(s) ID|Author Ids",
    accession="EID",
    read_names=names_in_fields,
    split_references=split_scopus,
    per_author={"author_addresses": SCOPUS_ADDRESSES, "author_ids": _SEMICOLONS},
    within={"Author full names": r"(?P<authors>[^;]+?)(?: \(\d+\))?(?:; ?|$)"},
)
PUBMED = replace(
    _DATABASE,
    authors="",
    short_authors="",
    venue="Journal/Book",
    read_names=names_in_lists,
    within={
        "Authors": r"(?P<short_authors>.+?)\.?$",
        # `J Tides. 2017 Mar 1;24(2):398-402. doi: …`
        "Citation": r"\. \d{4}[^;.]*;(?P<volume>[^(:.]*)(?:\((?P<number>.*?)\))?(?::(?P<pages>[^ ]+?))?\.(?: |$)",
    },
)
PUBMED_BEFORE_2020 = replace(
    PUBMED,
    pmid="EntrezUID",
    genre="",
    within={
        "Description": PUBMED.within["Authors"],
        "Details": PUBMED.within["Citation"] + r"|doi: (?P<doi>\S+)",
        "ShortDetails": r"(?P<venue>.+?)\.\s+(?P<year>\d{4})$",
        "Identifiers": NOTES,
    },
)
EMBASE = replace(
    SHEET,
    authors="",
    short_authors=SHEET.authors,
    venue="Source title",
    keywords="Author Keywords",
    index_terms="Emtree Drug Index Terms (Major Focus)|Emtree Medical Index Terms (Major Focus)"
    "|Emtree Drug Index Terms|Emtree Medical Index Terms",
    publisher="Book Publisher",
    url="Embase Link|Full Text Link",
    author_addresses="Author Addresses",
    pmid="Medline PMID",
    accession="PUI|Embase Accession ID",
    per_author={"author_addresses": EMBASE_ADDRESSES},
    within={
        # `Tides (2014) 3:2 (152-160). Date of Publication: 2014`
        "Source": r"^(?P<venue>.+?) \((?P<year>\d{4})\)(?: (?P<volume>[^\s:(.]+)(?::(?P<number>[^(]+?)(?= \(|\. ))?)?"
        r"(?: \((?P<pages>[^)]+)\))?",
        "Open URL Link": r"(?<=&id=doi:)(?P<doi>[^&]+)",
    },
)
IEEE = replace(
    _DATABASE,
    genre="Document Identifier",
    date="Online Date|Date Added To Xplore",
    url="PDF Link",
    index_terms="IEEE Terms|INSPEC Controlled Terms|INSPEC Non-Controlled Terms",
    cited_by="Article Citation Count",
    author_addresses="Author Affiliations",
    isbn="ISBNs|ISBN",
    per_author={"author_addresses": _SEMICOLONS},
)
DIMENSIONS = replace(
    _DATABASE,
    type="Publication Type",
    genre="Document Type",
    editors="Book editors",
    venue="Source title|Anthology title|Source title/Anthology title",
    pages="Pagination",
    url="Dimensions URL|Source Linkout",
    references="Cited references",
    author_addresses="Authors (Raw Affiliation)",
    institutions="Research Organizations - standardized|Authors Affiliations - Name of Research organization",
    countries="Country of Research organization|Country of standardized research organization"
    "|Authors Affiliations - Country of Research organization",
    accession="Publication ID",
    split_references=split_dimensions,
    # `Vell, Ann (Reed University, Bath (UK); Mud Institute); Tarn, Bo ()`
    per_author={
        "author_addresses": PerAuthor(r"(?P<names>[^;()]{1,200}) \((?P<value>.*?)\)(?:; (?=[^;()]+ \()|$)", True)
    },
)
LENS = replace(
    _DATABASE,
    number="Issue Number",
    url="External URL|Source URLs",
    index_terms="Fields of Study",
    cited_by="Citing Works Count|Scholarly Citation Count",
    references="References",
    accession="Lens ID",
    issn="ISSNs",
)
SPRINGER = replace(
    _DATABASE,
    venue="Publication Title|Book Series Title",
    volume="Journal Volume",
    number="Journal Issue",
    doi="Item DOI",
    read_names=names_run_together,
)
OPENALEX = replace(
    _DATABASE,
    title="title|display_name",
    authors="authorships.author.display_name|author_names|Author",
    venue="primary_location.source.display_name|primary_location_display_name|host_venue_display_name|Source",
    publisher="primary_location.source.host_organization_name|host_venue_publisher",
    volume="biblio.volume|Volume",
    number="biblio.issue|Issue",
    pages="biblio.first_page|First page",
    last_page="biblio.last_page|Last page",
    url="primary_location.landing_page_url|id|Work ID",
    keywords="",
    index_terms="keywords.display_name|keywords_keyword|Keyword",  # OpenAlex assigns them
    mesh="mesh.descriptor_name",
    cited_by="cited_by_count|Citation count",
    retracted="is_retracted|Retracted",
    references="referenced_works|Cites",
    institutions="authorships.institutions.display_name|author_institution_names|Institution",
    countries="authorships.countries|Country",
    author_ids="authorships.author.id|author_ids",
    orcids="authorships.author.orcid|author_orcids|ORCID",
    pmid="ids.pmid|pmid",
    pmcid="ids.pmcid|pmcid",
    issn="primary_location.source.issn|primary_location.source.issn_l|host_venue_issn_l|ISSN",
    read_names=partial(names_between, "|"),
    per_author={"author_ids": _BARS, "orcids": _BARS},
    within=dict.fromkeys(("id", "Work ID"), r"(?<=/)(?P<accession>W\d+)"),
)
ZOTERO = replace(
    _DATABASE,
    type="Item Type",
    genre="Type",
    abstract="Abstract Note",
    keywords="Manual Tags|Automatic Tags",
    within={"Extra": NOTES + r"|DOI: (?P<doi>10\.\S+)"},
)
WOS = replace(
    wos.TAGS,
    type="Publication Type",
    genre="Document Type",
    title="Article Title",
    authors="Author Full Names",
    short_authors="Authors",
    group_authors="Group Authors",
    editors="Book Editors",
    year="Publication Year",
    date="Early Access Date|Publication Date",
    venue="Source Title",
    proceedings="Conference Title",
    publisher="Publisher",
    volume="Volume",
    number="Issue",
    pages="Start Page",
    last_page="End Page",
    doi="DOI",
    url="DOI Link",
    abstract="Abstract",
    keywords="Author Keywords",
    index_terms="Keywords Plus",
    cited_by="Times Cited, WoS Core|Times Cited, All Databases",
    references="Cited References",
    author_addresses="Addresses",
    orcids="ORCIDs",
    pmid="Pubmed Id",
    accession="UT (Unique WOS ID)|UT (Unique ID)",
    issn="ISSN|eISSN",
    isbn="ISBN",
)
BIBMILL = replace(_DATABASE, type="type", genre="subtype", venue="venue", number="number", read_names=names_in_fields)

LAYOUTS = (
    Layout("TI", wos.TAGS),
    Layout("UT (Unique WOS ID)|UT (Unique ID)|Keywords Plus|Times Cited, WoS Core|Book Group Authors", WOS),
    Layout("EID|Author(s) ID|Author full names|Authors with affiliations|Art. No.", SCOPUS),
    Layout("Journal/Book|NIHMS ID", PUBMED),
    Layout("EntrezUID", PUBMED_BEFORE_2020),
    Layout(f"{EMBASE.index_terms}|{EMBASE.accession}|Medline PMID|Embase Link|Open URL Link", EMBASE),
    Layout("IEEE Terms|Date Added To Xplore", IEEE),
    Layout("Dimensions URL|Authors (Raw Affiliation)|Source title/Anthology title|Anthology title", DIMENSIONS),
    Layout("Lens ID", LENS),
    Layout("Item DOI", SPRINGER),
    Layout("authorships.author.display_name|author_orcids|primary_location.source.display_name|Work ID", OPENALEX),
    Layout("Abstract Note", ZOTERO),
    Layout("Title-题名", CNKI.tags),
    Layout("accession_numbers", BIBMILL),
    Layout(SHEET.title, SHEET),
    Layout("Publication Title|Publication", replace(SHEET, title="Publication Title|Publication")),
)
