"""What gets built holds every file of the package."""

from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("builder", [SdistBuilder, WheelBuilder])
def test_no_module_or_table_is_left_out(builder):
    shipped = {Path(file.path) for file in builder(str(ROOT)).recurse_included_files()}
    present = (ROOT / "rmquantile").rglob("*")
    wanted = {path for path in present if path.suffix in (".py", ".csv", ".md", ".typed", ".R")}
    assert len(wanted) > 100
    assert wanted <= shipped


def test_the_licence_covers_the_example_data():
    terms = set(WheelBuilder(str(ROOT)).metadata.core.license_expression.split(" AND "))
    notice = (ROOT / "rmquantile/datasets/tables/NOTICE.md").read_text(encoding="utf-8")
    signs = {
        "MIT": "MIT licence",
        "CC0-1.0": "CC0",
        "BSD-3-Clause": "Neither the name of",
        "LicenseRef-JPL-data": "LicenseRef-JPL-data",
    }
    assert terms == {term for term, sign in signs.items() if sign in notice}
