import csv
import io
import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest

import lookup
from lookup import gaussian, poisson, registry, standard, student, table_format
from tablegen import citing, markup
from tablegen.build import build
from tablegen.cli import main
from tablegen.export import FORMATS, c_header, export, hepdata
from tablegen.spec import specify

HOSTILE = (
    "=1+1, */ #error x /* ??/ \\input{absent} } % $x_^ & ~ ^^5c <b>B</b> [a](b) `c` | "
    '"q" López 中 \x1b[31m\u202e\n\n# heading\\'
)
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-ffp-contract=off"]


def needs(*programs):
    absent = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(absent), reason=f"needs {absent}")


def load(model="poisson", method="feldman-cousins"):
    return lookup.load(lookup.table_path(model, method))


def text(table, format, **choices):
    stream = io.StringIO()
    export(table, format, stream, **choices)
    return stream.getvalue()


def shell(*command, stdin=None):
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=120)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-2000:]
    return done.stdout


@pytest.fixture(autouse=True)
def _in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(words, fails=False):
        status = main(["export", *words.split()])
        out, err = capsys.readouterr()
        assert (status, err.count("\n")) == ((2, 1) if fails else (0, 0)), err
        assert not (fails and out)
        return err if fails else out

    return run


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """A table that is valid, hash included, but whose citation is markup."""
    path = shutil.copy(load("gaussian").path, tmp_path_factory.mktemp("hostile"))
    parts = lookup.load(path).file.part_hashes
    with h5py.File(path, "r+") as file:
        file.attrs["citation"] = np.bytes_(HOSTILE.encode())
        attributes = {name: file.attrs[name] for name in table_format.Metadata._fields}
        file.attrs["sha256"] = np.bytes_(table_format.hash_table(attributes, parts))
    return lookup.load(path)


@pytest.fixture(scope="module")
def with_options(tmp_path_factory):
    spec = specify("gaussian", "exponential-prior", cl=0.8, x_max=4, prior_mean=2)
    return lookup.load(build([spec], tmp_path_factory.mktemp("custom"))[0])


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "hepdata"])
@pytest.mark.parametrize("model", ["poisson", "gaussian", "student"])
def test_every_text_format_names_its_table(run, model, format):
    table = load(model, registry.model(model).default_method)
    found = run(f"--format {format} --model {model}")
    assert table.sha256 in found
    assert "edition" in found


@pytest.mark.parametrize(
    ("model", "method", "interval"),
    [
        ("poisson", "garwood", lambda **x: poisson.interval(**x, method="garwood")),
        ("poisson", "cls", lambda **x: poisson.interval(**x, method="cls")),
        ("gaussian", "classical", lambda **x: gaussian.interval(**x, method="classical")),
        ("student", "effect-size", student.effect_size),
    ],
)
def test_csv_and_json_hold_what_lookup_gives(run, model, method, interval):
    words = f"--model {model} --method {method} --cl 0.9 0.95 --format"
    rows = list(csv.DictReader(io.StringIO(run(f"{words} csv"))))
    records = json.loads(run(f"{words} json"))["intervals"]
    names = [*(x.name for x in registry.model(model).arguments), "cl"]
    expected = interval(**{name: [float(row[name]) for row in rows] for name in names})
    assert {(row["method"], row["cl"]) for row in rows} == {(method, "0.9"), (method, "0.95")}
    for column in ("lower", "upper", "is_empty"):
        assert [json.loads(row[column]) for row in rows] == getattr(expected, column).tolist()
    assert records == [{key: json.loads(row[key]) for key in records[0]} for row in rows]


def test_pandas_reads_csv_with_default_settings(run):
    pandas = pytest.importorskip("pandas")
    run("--method garwood --n-max 1 --b 0 3 -o limits.csv")
    frame = pandas.read_csv("limits.csv")
    assert frame.is_empty.tolist() == [False, True, False, False]
    assert frame.upper[0] == pytest.approx(-np.log(0.05), abs=1e-6)


@pytest.mark.parametrize(
    ("words", "column", "expected"),
    [
        ("--n 0 --b-max 3 --b-step 0.1", "b", [i / 10 for i in range(31)]),
        ("--n 0 --b-min 98", "b", [98, 99, 100]),
        ("--n 0 --b 2.88,0 0.5 0", "b", [0, 0.5, 2.88]),
        ("--b 1", "n", range(21)),
        ("--b 1 --n-min 190 --n-max 200 --n-step 5", "n", [190, 195, 200]),
        ("--model gaussian --x-max 1 --x-step 0.5", "x", [-1, -0.5, 0, 0.5, 1]),
        ("--model gaussian --x-max -1 --x-step 1", "x", [-4, -3, -2, -1]),
        ("--model student --x -1e-3", "dof", [1, 2, 4, 8, 15, 30]),
        ("--model student --x 0 --dof-max 9", "dof", range(1, 10)),
        ("--n 0 --b 0 --cl 0.6826894921371", "cl", [lookup.cl_from_sigma(1)]),
    ],
)
def test_ranges(run, words, column, expected):
    records = json.loads(run(f"--format json {words}"))["intervals"]
    assert [record[column] for record in records] == list(expected)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--format csv --n-max 201", "n_max = 201 is outside the table"),
        ("--format csv --n-max 1e300", "outside the table"),
        ("--format c --b 0 100.5", "b = 100.5 is outside the table"),
        ("--format csv --n 1.5", "n = 1.5 is outside"),
        ("--format csv --n-step 0.5", "whole numbers"),
        ("--format csv --b-step 1e-300", "larger step"),
        ("--format csv --b-step 0", "b_step must be above 0"),
        ("--format csv --b-max nan", "b_max must be one number"),
        ("--format csv --b-max inf", "finite"),
        ("--format csv --b-min 3 --b-max 2", "is above b_max"),
        ("--format csv --b 1 --b-max 2", "not both"),
        ("--format latex --n-max 200 --b-max 100", "20,301 intervals"),
        ("--format csv --cl 0.8", "not a level of the table"),
        ("--format csv --cl 90", "write cl=0.9"),
        ("--format csv --x-max 2", "x_max does not apply to a poisson table"),
        ("--format csv --model binomial", "has no tables"),
        ("--format csv --method fc", "unknown poisson method"),
        ("--format csv --decimals 99", "decimals"),
        ("--format csv --name x", "only to a C header"),
        ("--format c --name 1;", "C identifier"),
        ("--format hepdata", "give -o"),
        ("-o limits.txt", "choose a --format"),
    ],
)
def test_refusals_name_the_cause(run, words, cause):
    assert cause in run(words, fails=True)


def test_a_refusal_leaves_existing_files_alone(run, tmp_path):
    (tmp_path / "out.csv").write_text("previous")
    shutil.copy(load("gaussian").path, "t.h5")
    run("--n-max 999 -o out.csv", fails=True)
    assert "the table itself" in run("--format csv --table t.h5 -o t.h5", fails=True)
    assert "not a poisson" in run("--format csv --table t.h5 --model poisson", fails=True)
    assert "holds method" in run("--format csv --table t.h5 --method bayes", fails=True)
    assert "no part of this submission" in run("--format hepdata -o .", fails=True)
    assert sorted(x.name for x in tmp_path.iterdir()) == ["out.csv", "t.h5"]
    assert (tmp_path / "out.csv").read_text() == "previous"


def test_small_limits_are_not_empty():
    # The limit is log(10) - b.
    table, choices = load(method="classical-upper"), {"n": 0, "b": [2.3, 2.302585, 3]}
    assert re.search(
        r"\[0.00, 0.003\] \| +\[0.00, 9e-08\] \| +empty", text(table, "markdown", **choices)
    )
    assert r"$[0.00, 0.003]$ & $[0.00, 9{\times}10^{-8}]$ & empty" in text(
        table, "latex", **choices
    )
    rounded = json.loads(text(table, "json", decimals=0, **choices))["intervals"]
    assert [x["upper"] for x in rounded] == [0.003, 9e-8, 0]


def test_markdown_cells_are_in_place():
    # Feldman and Cousins, Tables IV and X.
    counts = text(load(), "markdown", n=[0, 6], b=[0, 3])
    assert "|   6 | [2.21, 11.47] | [0.15, 8.47] |" in counts
    measured = text(load("gaussian"), "markdown", x=[0, 2], cl=[0.9, 0.95])
    assert "|       2 | [0.58, 3.64] | [0.35, 3.96] |" in measured


def test_a_custom_table_keeps_its_options_and_level(with_options):
    row = next(csv.DictReader(io.StringIO(text(with_options, "csv", x=1))))
    exact = gaussian.interval(1, cl=0.8, method="exponential-prior", prior_mean=2)
    assert (row["cl"], row["prior_mean"]) == ("0.8", "2")
    assert float(row["upper"]) == pytest.approx(exact.upper, abs=1e-6)
    assert "prior_mean = 2 sigma" in citing.bibtex(with_options).replace("\\", "")


def test_text_from_a_file_stays_text(hostile, capsys):
    assert "=1+1" not in text(hostile, "csv")
    assert json.loads(text(hostile, "json"))["citation"] == markup.plain(HOSTILE)
    caption = text(hostile, "markdown").splitlines()[-2]
    assert caption.startswith("Gaussian model")
    assert not re.search(r"[<>\[\]`*|$]", re.sub(r"\\.", "", caption))
    assert main(["info", str(hostile.path)]) == 0
    assert capsys.readouterr().out.replace("\n", "").isprintable()


@needs("pdflatex")
@pytest.mark.parametrize("options", ["11pt", "12pt", "twocolumn"])
def test_latex_compiles_and_fits(hostile, tmp_path, options):
    fragments = [
        text(load(), "latex"),
        text(load(method="rolke"), "latex", n_min=100, n_max=200, b_max=30, decimals=4),
        text(load(method="classical-upper"), "latex", n=0, b=[1e-300, 2.302585, *range(60)]),
        text(load("student", "bayes"), "latex", cl=0.99),
        text(hostile, "latex", cl=hostile.levels),
    ]
    body = "\\clearpage\n".join(fragments)
    (tmp_path / "paper.tex").write_text(
        f"\\documentclass[{options}]{{article}}\\begin{{document}}\n{body}\\end{{document}}"
    )
    log = shell("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper").decode()
    assert not re.findall("Overfull.*|.*too large.*", log)
    assert fragments[0].count(r"\begin{tabular}") == 1


@needs("hepdata-validate")
@pytest.mark.parametrize(("flag", "output"), [("-d", "record"), ("-a", "record.zip")])
def test_hepdata_validates(run, flag, output):
    for _ in range(2):
        run(f"--format hepdata --method garwood --cl 0.9 0.9973002039367 -o {output}")
    assert f"{output} is valid" in shell("hepdata-validate", flag, output).decode()


def test_hepdata_values_are_numbers_in_tables_of_bounded_size(monkeypatch):
    yaml = pytest.importorskip("yaml")
    monkeypatch.setattr(hepdata, "_MAX_ROWS", 2)
    table, stream = load(method="classical-upper"), io.BytesIO()
    export(table, "hepdata", stream, n=0, b=[1e-5, 2.302585, 3])
    with zipfile.ZipFile(stream) as archive:
        record, *entries = yaml.safe_load_all(archive.read("submission.yaml"))
        first, second = (yaml.safe_load(archive.read(x["data_file"])) for x in entries)
        resource = archive.read(record["additional_resources"][0]["location"])
    assert resource == table.path.read_bytes()
    assert all(table.sha256 in entry["description"] for entry in entries)
    assert first["independent_variables"][1]["values"] == [{"value": 1e-5}, {"value": 2.302585}]
    assert first["dependent_variables"][1]["values"] == [{"value": 2.302575}, {"value": 9e-8}]
    assert second["dependent_variables"][1]["values"] == [{"value": "empty"}]


def test_hepdata_leaves_out_a_table_file_that_is_too_large(monkeypatch):
    monkeypatch.setattr(hepdata, "_MAX_UPLOAD_BYTES", 100_000)
    stream = io.BytesIO()
    export(load(), "hepdata", stream)
    assert zipfile.ZipFile(stream).namelist() == ["submission.yaml", "cl90_part1.yaml"]


def compiled_limits(tmp_path, header, queries):
    """(status, lower, upper) for each row of arguments and cl."""
    count = queries.shape[1]
    (tmp_path / "t.h").write_text(header)
    (tmp_path / "main.c").write_text(f"""
#include <stdio.h>
#include "t.h"
int main(void) {{
    double q[{count}], out[3];
    while (fread(q, sizeof q, 1, stdin)) {{
        out[0] = t_interval({", ".join(f"q[{i}]" for i in range(count))}, out + 1, out + 2);
        fwrite(out, sizeof out, 1, stdout);
    }}
    return 0;
}}
""")
    shell("gcc", "-std=c99", "-O2", *STRICT, "main.c", "-o", "main")
    return np.frombuffer(shell("./main", stdin=queries.tobytes())).reshape(-1, 3).T


def assert_same_as_table(tmp_path, table, queries, inside, **choices):
    header = text(table, "c", name="t", **choices)
    status, lower, upper = compiled_limits(tmp_path, header, queries)
    assert 0 < inside.sum() < len(inside)
    np.testing.assert_array_equal(status, ~inside)
    assert np.isnan([lower[~inside], upper[~inside]]).all()
    *arguments, cl = queries[inside].T
    np.testing.assert_array_equal([lower[inside], upper[inside]], table.interval(*arguments, cl=cl))


@needs("gcc")
@pytest.mark.parametrize("method", ["feldman-cousins", "garwood"])
def test_c_gives_the_same_bits_for_counts(tmp_path, method):
    table, rng = load(method=method), np.random.default_rng(1)
    knots = table.file.pieces(table.levels.index(0.9)).starts
    knots = knots[knots < 13]
    edges = [1.3, 12.0, np.nan, np.inf, -1, *range(14)]
    b = np.concatenate([knots, rng.uniform(0, 13, 2000), edges])
    b = np.concatenate([b, np.nextafter(b, 0), np.nextafter(b, 99)])
    axes = np.meshgrid([-1, 0, 2, 2.5, 3, 7, 15, 16, np.nan], b, [0.9, 0.95, 0.99, np.nan])
    n, b, cl = (axis.ravel() for axis in axes)
    inside = np.isin(n, [2, 7, 15]) & (b >= 1.3) & (b <= 12) & (cl <= 0.95)
    choices = {"n": [2, 7, 15], "b_min": 1.3, "b_max": 12, "cl": [0.9, 0.95]}
    assert_same_as_table(tmp_path, table, np.stack([n, b, cl], 1), inside, **choices)


@needs("gcc")
@pytest.mark.parametrize("kind", ["hostile", "with_options", "bayes", "effect-size"])
def test_c_gives_the_same_bits_for_measurements(tmp_path, request, kind):
    is_student = kind in ("bayes", "effect-size")
    table = load("student", kind) if is_student else request.getfixturevalue(kind)
    rng, cl = np.random.default_rng(2), table.levels[0]
    unit = rng.choice([1e-30, 0.3, 1, 4.05, 1e30, -1], 5000)
    x, dof = unit * rng.uniform(-4, 4, 5000), rng.integers(0, 33, 5000)
    inside = (unit > 0) & (abs(x / unit) <= 3.3) & ((dof >= 1) & (dof <= 30) | (not is_student))
    queries = np.stack([x, unit, *([dof] if is_student else []), np.full(5000, cl)], 1)
    assert_same_as_table(tmp_path, table, queries, inside, cl=cl, x_max=3.3)


@needs("g++")
def test_headers_combine_in_a_cpp_program(run, tmp_path):
    run("-o fc.h")
    run("--model gaussian --name normal -o normal.h")
    (tmp_path / "other.cpp").write_text('#include "fc.h"\n#include "fc.h"\n')
    (tmp_path / "karmen.cpp").write_text("""
#include <cstdio>
#include "fc.h"
#include "normal.h"
int main() {
    double lower, upper;
    if (beltbook_poisson_feldman_cousins_interval(0, 2.88, 0.9, &lower, &upper)) return 1;
    std::printf("%.3f ", upper);
    if (normal_interval(0, 1, 0.9, &lower, &upper)) return 1;
    std::printf("%.3f %s", upper, NORMAL_SHA256);
}
""")
    shell("g++", *STRICT, "karmen.cpp", "other.cpp", "-o", "karmen")
    assert shell("./karmen").decode() == f"1.078 1.645 {load('gaussian').sha256}"


@needs("gcc")
def test_different_headers_of_one_name_do_not_hide_each_other(run, tmp_path):
    run("--n 0 -o a.h")
    run("--n 1 -o b.h")
    (tmp_path / "both.c").write_text('#include "a.h"\n#include "b.h"\n')
    assert b"redefinition" in subprocess.run(["gcc", "-c", "both.c"], capture_output=True).stderr


def test_c_holds_the_evaluator_itself_and_has_a_size_limit(monkeypatch):
    assert Path(standard.data_file("csrc", "piecewise.h")).read_text() in text(load(), "c", n=0)
    monkeypatch.setattr(c_header, "MAX_PIECES", 10)
    with pytest.raises(ValueError, match="polynomial pieces"):
        text(load(), "c")
