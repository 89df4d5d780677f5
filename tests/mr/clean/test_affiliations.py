import pyarrow as pa
import pytest

from mr.clean.affiliations import read_affiliations
from mr.clean.countries import country_code

CASES = {
    "Department of Physics, Ghent University, Ghent, Belgium.": [("Ghent University", "BE")],
    "Univ Ghent, Dept Phys, B-9000 Ghent, Belgium": [("Univ Ghent", "BE")],
    "Tsinghua Univ, Sch Software, Beijing 100084, Peoples R China.": [("Tsinghua Univ", "CN")],
    "Eye Institute, Tufts University, Boston, MA 02111. Electronic address: a@example.org.": [
        ("Tufts University", "US")
    ],
    "Penn State University, University Park, Pennsylvania": [("Penn State University", "US")],
    "Emory University, Atlanta, Georgia; Ilia State University, Tbilisi, Georgia": [
        ("Emory University", "US"),
        ("Ilia State University", "GE"),
    ],
    "Dept A, Kyoto University, Japan; Dept B, Kyoto University, Japan": [("Kyoto University", "JP")],
    "Sandia Laboratories, Albuquerque, New Mexico": [("Sandia Laboratories", "US")],
    "Mill Co., Ltd., 12 University Road, Seoul, Korea, Republic of": [("Mill Co. Ltd.", "KR")],
    "CERN, Geneva, Switzerland": [("CERN", "CH")],
    "Warwick, NY, USA.": [(None, "US")],
    "Department of Surgery, Paris, France": [(None, "FR")],
    "MIT": [("MIT", None)],
    "Department of Surgery": [],
    "a@example.org": [],
    None: [],
}


def read(texts):
    found = read_affiliations(pa.array(texts, pa.string()))
    return list(zip(found.owners.tolist(), found.institutions.to_pylist(), found.countries.to_pylist(), strict=True))


@pytest.mark.parametrize("text", CASES)
def test_one_text(text):
    assert read([text]) == [(0, *row) for row in CASES[text]]


def test_a_column_with_repeats():
    texts = [*CASES, *CASES]
    assert read(texts) == [(number, *row) for number, text in enumerate(texts) for row in CASES[text]]
    assert read([]) == []


def test_country_codes():
    names = ["The Netherlands", "nl", "NLD", "U.S.A.", "Türkiye", "Cote d'Ivoire", "Viet Nam", "Georgia", "Ohio", None]
    assert list(map(country_code, names)) == ["NL", "NL", "NL", "US", "TR", "CI", "VN", "GE", None, None]
