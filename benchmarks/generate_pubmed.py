"""PubMed-shaped files of invented articles: 30,000 records of about 8 KB each, gzipped, as in the yearly baseline."""

import random
from functools import cache
from itertools import accumulate
from pathlib import Path

from xopen import xopen

from benchmarks.generate import SMALL_WORDS, SYLLABLES
from benchmarks.generate_people import Person, Team, some_team

LABELS = ["BACKGROUND", "METHODS", "RESULTS", "CONCLUSIONS"]
ODD = ["<i>in vitro</i>", "CO<sub>2</sub>", "Ca<sup>2+</sup>", "(p &lt; 0.05)", "β-cell", "12 ± 3", "R&amp;D", '"new"']


@cache
def vocabulary() -> tuple[list[str], list[str]]:
    """Terms, and running text whose words follow Zipf's law."""
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 3))) for _ in range(200_000)]
    names = [word.title().replace("e", "é", number % 12 == 0) for number, word in enumerate(words)]
    words[:0] = SMALL_WORDS
    weights = list(accumulate(1 / rank for rank in range(2, len(words) + 2)))
    return names, chance.choices(words, cum_weights=weights, k=2_000_000)


def tag(name: str, content: object, attributes: str = "") -> str:
    return f"<{name}{attributes and ' '}{attributes}>{content}</{name}>"


class Writer(random.Random):
    def words(self, least: int, most: int) -> str:
        text = vocabulary()[1]
        start = self.randrange(len(text) - most)
        return " ".join(text[start : start + self.randint(least, most)]).capitalize()

    def prose(self, least: int, most: int) -> str:
        odd = self.sometimes(0.3) and f" {self.choice(ODD)} "
        return f"{self.words(least // 2, most // 2)}{odd or ' '}{self.words(least // 2, most // 2).lower()}."

    def name(self, among: int) -> tuple[int, str]:
        """One of so many, the first ones far more often."""
        number = int(among ** self.random()) - 1
        return number, vocabulary()[0][number]

    def sometimes(self, share: float) -> bool:
        return self.random() < share

    def count(self, mean: float) -> range:
        return range(1 + int(self.gammavariate(2, (mean - 0.5) / 2)))

    def date(self, name: str, year: int, attributes: str = "", time: str = "") -> str:
        day = tag("Year", year) + tag("Month", f"{self.randint(1, 12):02}") + tag("Day", f"{self.randint(1, 28):02}")
        return tag(name, day + time, attributes)

    def term(self, name: str, among: int, major: float | None = None) -> str:
        number, word = self.name(among)
        topic = "" if major is None else f' MajorTopicYN="{"NY"[self.sometimes(major)]}"'
        return tag(name, f"{word} {vocabulary()[0][-number]}", f'UI="{name[0]}{number:06}"{topic}')

    def title(self, team: Team) -> str:
        """A few of its words are from the team's subject."""
        text = vocabulary()[1]
        start = int(team.subject * (len(text) - 20)) + self.randrange(12)
        return f"{self.prose(6, 18)[:-1]} {' '.join(text[start : start + 3])}."

    def authors(self, team: Team, year: int) -> str:
        """Members of a team with its head last, and guests from another. Older records have only initials."""
        count, guests, all_placed = len(self.count(5.5)), some_team(self), self.sometimes(0.45)
        own = self.sample(team.members[1:], min(count - 1 - self.randint(0, count // 3), len(team.members) - 1))
        invited = self.sample(guests.members, min(count - 1 - len(own), len(guests.members)))
        people = [*((it, team) for it in own), *((it, guests) for it in invited), (team.members[0], team)]
        return "".join(
            self.author(person, of.affiliation if all_placed or not place else "", year >= 2002)
            for place, (person, of) in enumerate(people)
        )

    def author(self, person: Person, affiliation: str, in_full: bool) -> str:
        if self.sometimes(0.005):
            return tag("Author", tag("CollectiveName", f"{self.words(2, 4)} Study Group"), 'ValidYN="Y"')
        initials = [word[0] for word in person.given.split()]
        parts = tag("LastName", person.family) + tag("ForeName", person.given if in_full else " ".join(initials))
        parts += tag("Initials", "".join(initials))
        if affiliation and self.sometimes(0.12):
            parts += tag("Identifier", person.orcid, 'Source="ORCID"')
        if affiliation:
            places = [affiliation] + [self.words(10, 18) for _ in range(self.sometimes(0.25))]
            parts += "".join(tag("AffiliationInfo", tag("Affiliation", place)) for place in places)
        return tag("Author", parts, 'ValidYN="Y"')

    def article(self, year: int, journal: str, issn: str, doi: str) -> str:
        date = (
            tag("Year", year) + tag("Month", "Jan") if self.sometimes(0.93) else tag("MedlineDate", f"{year} Jan-Feb")
        )
        issue = tag("Volume", self.randint(1, 300)) + tag("Issue", self.randint(1, 12)) + tag("PubDate", date)
        about = tag("ISSN", issn, 'IssnType="Print"') + tag("JournalIssue", issue, 'CitedMedium="Internet"')
        page, team = self.randint(1, 3000), some_team(self)
        parts = [
            tag("Journal", about + tag("Title", f"Journal of {journal}") + tag("ISOAbbreviation", f"J {journal}")),
            tag("ArticleTitle", self.title(team)),
            tag("Pagination", tag("MedlinePgn", f"{page}-{page + 9}")),
            tag("ELocationID", doi, 'EIdType="doi" ValidYN="Y"') * self.sometimes(0.55),
        ]
        if self.sometimes(0.25):
            texts = (tag("AbstractText", self.prose(30, 90), f'Label="{it}" NlmCategory="{it}"') for it in LABELS)
            parts.append(tag("Abstract", "".join(texts)))
        elif self.sometimes(0.65):
            parts.append(tag("Abstract", tag("AbstractText", self.prose(100, 260))))
        parts += [tag("AuthorList", self.authors(team, year), 'CompleteYN="Y"'), tag("Language", "eng")]
        if self.sometimes(0.15):
            agency = tag("Acronym", "HL") + tag("Agency", self.name(500)[1]) + tag("Country", "United States")
            grants = (tag("Grant", tag("GrantID", f"R01 {self.randrange(10**6)}") + agency) for _ in self.count(3))
            parts.append(tag("GrantList", "".join(grants), 'CompleteYN="Y"'))
        kinds = tag("PublicationType", "Journal Article", 'UI="D016428"')
        kinds += tag("PublicationType", "Review", 'UI="D016454"') * self.sometimes(0.1)
        kinds += self.term("PublicationType", 60) * self.sometimes(0.6)
        parts.append(tag("PublicationTypeList", kinds))
        parts.append(self.date("ArticleDate", year, 'DateType="Electronic"') * self.sometimes(0.45))
        return tag("Article", "".join(parts), 'PubModel="Print"')

    def indexing(self) -> str:
        parts = []
        if self.sometimes(0.45):
            chemicals = (tag("RegistryNumber", 0) + self.term("NameOfSubstance", 100_000) for _ in self.count(4))
            parts.append(tag("ChemicalList", "".join(tag("Chemical", each) for each in chemicals)))
        parts.append(tag("CitationSubset", "IM"))
        if self.sometimes(0.08):
            link = tag("RefSource", self.words(4, 7)) + tag("PMID", self.randrange(10**7), 'Version="1"')
            parts.append(tag("CommentsCorrectionsList", tag("CommentsCorrections", link, 'RefType="CommentIn"')))
        if self.sometimes(0.85):
            headings = (
                self.term("DescriptorName", 30_000, 0.1)
                + "".join(self.term("QualifierName", 80, 0.5) for _ in range(self.choice((0, 0, 0, 0, 1, 1, 2))))
                for _ in self.count(11)
            )
            parts.append(tag("MeshHeadingList", "".join(tag("MeshHeading", each) for each in headings)))
        if self.sometimes(0.25):
            words = (tag("Keyword", self.words(1, 3), 'MajorTopicYN="N"') for _ in self.count(5))
            parts.append(tag("KeywordList", "".join(words), 'Owner="NOTNLM"'))
        return "".join(parts)

    def reference(self) -> str:
        ids = tag("ArticleId", f"10.1000/{self.randrange(10**9)}", 'IdType="doi"') * self.sometimes(0.25)
        ids += tag("ArticleId", self.randrange(38_000_000), 'IdType="pubmed"') * self.sometimes(0.85)
        citation = f"{self.words(3, 18)}. {self.randint(1970, 2024)};{self.randrange(99)}:{self.randrange(999)}"
        return tag("Reference", tag("Citation", citation) + (ids and tag("ArticleIdList", ids)))

    def record(self, pmid: int) -> str:
        year, (number, journal) = self.randint(1990, 2025), self.name(10_000)
        issn, doi = f"{number:04}-{number * 7 % 10_000:04}", f"10.{1000 + number}/{journal}.{year}.{pmid}"
        info = tag("Country", "England") + tag("MedlineTA", f"J {journal}") + tag("NlmUniqueID", f"{number:07}")
        citation = tag("PMID", pmid, 'Version="1"') + self.date("DateCompleted", year) + self.date("DateRevised", 2025)
        citation += self.article(year, journal, issn, doi)
        citation += tag("MedlineJournalInfo", info + tag("ISSNLinking", issn)) + self.indexing()
        steps = ["received", "accepted"] * self.sometimes(0.4) + ["pubmed", "medline", "entrez"]
        time = tag("Hour", 6) + tag("Minute", 0)
        data = tag("History", "".join(self.date("PubMedPubDate", year, f'PubStatus="{it}"', time) for it in steps))
        ids = tag("ArticleId", pmid, 'IdType="pubmed"') + tag("ArticleId", doi, 'IdType="doi"')
        data += tag("PublicationStatus", "ppublish") + tag("ArticleIdList", ids)
        if self.sometimes(0.3):
            data += tag("ReferenceList", "".join(self.reference() for _ in self.count(38)))
        citation = tag("MedlineCitation", citation, 'Status="MEDLINE" Owner="NLM"')
        return tag("PubmedArticle", citation + tag("PubmedData", data)) + "\n"


def generate(path: Path, number: int, records: int = 30_000) -> None:
    """The file of a number. Its PMIDs are in no other."""
    writer = Writer(number)
    with xopen(path, "wt", encoding="utf-8", compresslevel=3) as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>\n')
        file.writelines(writer.record(number * records + place) for place in range(records))
        file.write("</PubmedArticleSet>\n")
