"""The list of authors of an export's record."""

import pytest

from tests.pipeline import tables


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        (["Vell, Ann", "Tarn, Bo S", "Vell, Ann M", "Tarn, Bo"], ["Ann M Vell", "Bo S Tarn"]),
        (["Wang, Y", "Wang, Y"], ["Y Wang", "Y Wang"]),
        (["Vell, Ann", "Tarn, Bo", "Vell, Cy", "Tarn, Bo"], ["Ann Vell", "Bo Tarn", "Cy Vell", "Bo Tarn"]),
    ],
)
def test_a_whole_list_that_is_given_twice_is_stored_once(written, stored):
    record = "TY  - JOUR\nTI  - Tides\n" + "".join(f"AU  - {name}\n" for name in written) + "ER  - \n"
    assert [row["name"] for row in tables(record)["authorships"]] == stored
