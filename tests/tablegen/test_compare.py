import json
from pathlib import Path

import pytest
from scipy import stats

import lookup
from lookup import gaussian, poisson
from tablegen.cli import main


@pytest.fixture
def compare(capsys):
    def run(words):
        assert main(["compare", *words.split()]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in words else out

    return run


def test_lists_every_method_in_aligned_columns(compare):
    _, table = compare("--n 0 --b 3").rstrip().split("\n\n")
    header, *lines = table.splitlines()
    rows = {line.split()[0]: line.split()[1:] for line in lines}
    assert list(rows) == [method.name for method in lookup.methods("poisson")]
    assert rows["feldman-cousins"] == ["0", "1.078", "guaranteed"]
    assert rows["classical"] == ["empty", "empty", "guaranteed"]
    assert rows["bayes"] == ["0", "2.303", "not", "guaranteed"]
    start = header.index("coverage")
    assert {line[start:] for line in lines} == {"guaranteed", "not guaranteed"}


def test_json_has_every_digit(compare):
    found = compare("--x -1.9 --sigma 4.05 --cl 0.95 --json")
    assert not found["improbable"] and not found["left_out"]
    for row, method in zip(found["intervals"], lookup.methods("gaussian"), strict=True):
        expected = gaussian.interval(-1.9, 4.05, cl=0.95, method=method.name)
        assert (row["lower"], row["upper"]) == expected
        assert (row["method"], row["guarantees_coverage"]) == (method.name, method.covers)


def test_an_improbable_observation_gets_the_sensitivity(compare):
    assert "sensitivity" not in compare("--n 0 --b 4.6")
    text = compare("--n 0 --b 5")
    assert "improbable" in text and "0.0067" in text
    sensitivity = float(text.splitlines()[3].split()[3])
    assert sensitivity == pytest.approx(5.18, abs=0.01)  # Feldman and Cousins, Table XII
    for row in compare("--n 0 --b 5 --json")["intervals"]:
        assert row["sensitivity"] == poisson.sensitivity(5, method=row["method"]).mean


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--x -3 --extra-sigma 2", stats.norm.cdf(-3 / 5**0.5)),
        ("--x -3 --contamination 0.1 3", 0.9 * stats.norm.cdf(-3) + 0.1 * stats.norm.cdf(-1)),
        ("--n 1 --b 8 --b-error 4", stats.nbinom.cdf(1, 4, 1 / 3)),
    ],
)
def test_goodness_of_fit_follows_the_options(compare, words, expected):
    found = compare(f"{words} --json")
    assert found["goodness_of_fit"] == pytest.approx(expected)
    assert not found["improbable"]


def test_methods_that_cannot_answer_are_named(compare):
    found = compare("--n 2 --b 3 --b-error 0.5 --json")
    unable = {m.name for m in lookup.methods("poisson") if "b_error" not in m.options}
    assert found["left_out"].keys() == unable
    assert not any(row["guarantees_coverage"] for row in found["intervals"])
    assert "Left out (cannot use b_error): giunti," in compare("--n 2 --b 3 --b-error 0.5")
    assert not compare("--n 2 --b 3 --b-error 0 --json")["left_out"]
    assert "at most 10000" in compare("--n 20000 --b 20000 --json")["left_out"]["conditional"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--b 3", "give the observation"),
        ("--n 1 --sigma 2", "poisson takes"),
        ("--n 1.5", "whole number"),
        ("--x nan", "NaN"),
        ("--n 1 --cl 90", "cl=0.9"),
        ("--x 1 --prior-mean 2 --extra-sigma 1", "no method can use"),
    ],
)
def test_bad_input_gets_one_line(capsys, words, cause):
    assert main(["compare", *words.split()]) == 2
    out, err = capsys.readouterr()
    assert not out and cause in err and err.count("\n") == 1


@pytest.mark.parametrize(("model", "deficit"), [("poisson", (0, 20)), ("gaussian", (-9,))])
def test_the_manual_agrees_with_the_registry(model, deficit):
    page = (Path(__file__).resolve().parents[2] / "docs" / "choosing.md").read_text("utf-8")
    section = page.split(f"## {model.capitalize()} methods")[1].split("\n## ")[0]
    interval = {"poisson": poisson, "gaussian": gaussian}[model].interval
    for method in lookup.methods(model):
        facts = [method.covers, interval(*deficit, method=method.name).is_empty]
        facts += ["b_error" in method.options] if model == "poisson" else []
        cells = " | ".join("yes" if fact else "no" for fact in facts)
        assert f"| `{method.name}` | {cells} |" in section
