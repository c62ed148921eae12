from pathlib import Path

from tablegen import errata

PAGE = Path(__file__).resolve().parents[2] / "docs" / "errata.md"


def test_the_manual_is_in_step():
    assert PAGE.read_text("utf-8") == errata.markdown(), "run python -m tablegen.errata"


def test_only_the_known_misprints_are_marked():
    gaussian, poisson, *_ = errata.sections()
    marked = [
        [x for row in section.rows for cell in row for x in cell.split("**")[1::2]]
        for section in (gaussian, poisson)
    ]
    assert marked[0] == ["0.30", "0.48", "1.81", "2.94", "1.00", "1.75", "3.96"]
    assert len(marked[1]) == 14 and "5.43" in marked[1]
