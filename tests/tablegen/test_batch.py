import csv
import io
import sys
import tracemalloc
from importlib import import_module

import numpy as np
import pytest

from lookup import poisson
from tablegen import delimited
from tablegen.cli import main
from tablegen.numerals import Notation

CLEAN = "name,n,b\nKARMEN,0,2.88\nother,7,1.5\n"


@pytest.fixture
def run(tmp_path, capsys):
    """Returns the output's bytes as text, or for a failure the message."""

    def run(text, *flags, fails=False):
        source, target = tmp_path / "in.csv", tmp_path / "out.csv"
        source.write_bytes(text if isinstance(text, bytes) else text.encode())
        target.write_text("previous")
        status = main(["batch", str(source), "-o", str(target), *flags])
        message = capsys.readouterr().err
        assert (status, message.count("\n")) == ((2, 1) if fails else (0, 0)), message
        assert sorted(tmp_path.iterdir()) == [source, target]
        if fails:
            assert target.read_text() == "previous"
        return message if fails else target.read_bytes().decode("latin-1")

    return run


def limits(output, delimiter=","):
    rows = list(csv.reader(io.StringIO(output, newline=""), delimiter=delimiter))[1:]
    return np.array([[float(cell.replace(",", ".")) for cell in row[-2:]] for row in rows])


def close(intervals):
    """Equal but for rounding to nine decimals."""
    return pytest.approx(np.array(intervals), rel=0, abs=5.01e-10, nan_ok=True)


EXPECTED = close([poisson.interval(0, 2.88), poisson.interval(7, 1.5)])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffn,b\n0,2.88\n7,1.5",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.upper(),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        "n,b\n0,2.88,,\n7,1.5,\n",
        "n,b,note\n0,2.88\n7,1.5,late\n",
        'Search for "axions, 2024\nn,2\n\n' + CLEAN,
        "# n,b\n0.0,2.88e+00\n7.0,+1.5\n",
        '"n","b"\n"0","2.88"\n"7","1.5"\n',
        '"run\nname",n,b\n"a,\n\n""b""",0,2.88\nc,7,1.5\n',
        'n,b\n0,"2,88"\n7,"1,5"\n',
        "x,y,n,b,source\n1,1,0,2.88,Crab\n1,2,7,1.5,Vela\n",
    ],
)
def test_files_as_people_save_them(run, text):
    assert limits(run(text)) == EXPECTED


@pytest.mark.parametrize("delimiter", [";", "\t", "|"])
@pytest.mark.parametrize("mark", [".", ","])
def test_output_has_the_file_s_delimiter_and_mark(run, delimiter, mark):
    theirs = str.maketrans({",": delimiter, ".": mark})
    assert run("Title, with commas\n" + CLEAN.translate(theirs)) == run(CLEAN).translate(theirs)


def test_user_text_is_kept_byte_for_byte(run):
    lines = [b'id,"N", b,note', b'007,0,2.880,"caf\xe9, ""x"""', b"1e3,7, 1.50,100%s \x0c\x85"]
    output = run(b"\r\n".join(lines)).encode("latin-1").split(b"\r\n")
    assert [line.rsplit(b",", 2)[0] for line in output] == [*lines, b""]
    assert output[0].endswith(b",lower,upper")


def test_named_encoding(run):
    text = CLEAN.encode("utf-16")
    assert "give --encoding utf-16" in run(text, fails=True)
    assert run(text, "--encoding", "utf-16").encode("latin-1").decode("utf-16") == run(CLEAN)


def test_standard_streams(run, monkeypatch, capsys):
    expected = run(CLEAN)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert main(["batch", "-"]) == 0
    assert capsys.readouterr().out == expected


def test_output_may_replace_the_input(tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text(CLEAN)
    assert main(["batch", str(path), "-o", str(path)]) == 0
    assert limits(path.read_text()) == EXPECTED


def test_endless_cell_is_refused(run):
    assert "line 1: this is not delimited text" in run("x" * (1 << 25), fails=True)


def test_header_alone(run):
    assert run("n,b\n") == "n,b,lower,upper\n"


def test_keywords_as_columns_with_gaps(run):
    text = (
        "n,b,CL,Method,Alpha Prime,efficiency\n3,1,,,,\n3,1,0.95,Bayes,,0.5\n"
        "3,1,,bayes-frequentist,0.01,\n4,1,,bayes-frequentist,,\n5,2,,,,\nnan,1,,,,\n"
    )
    assert limits(run(text)) == close(
        [
            poisson.interval(3, 1),
            poisson.interval(3, 1, cl=0.95, method="bayes", efficiency=0.5),
            poisson.interval(3, 1, method="bayes-frequentist", alpha_prime=0.01),
            poisson.interval(4, 1, method="bayes-frequentist"),
            poisson.interval(5, 2),
            (np.nan, np.nan),
        ]
    )


@pytest.mark.parametrize(
    ("model", "text", "flags", "arguments", "keywords"),
    [
        ("poisson", "n\n3", "", (3,), {}),
        ("poisson", "id,n\na,3", "--b 2 --cl 0.95", (3, 2), {"cl": 0.95}),
        ("poisson", "k,n,b\n1,3,2", "--model poisson", (3, 2), {}),
        ("poisson", "Seen,bkg\n3,2", "--column n=seen --column b=bkg", (3, 2), {}),
        ("poisson", "n,b,method\n3,2,cuts", "--keep method", (3, 2), {}),
        ("poisson", "n,b,B-Error,error_model\n3,2,0.5,normal", "", (3, 2),
         {"b_error": 0.5, "error_model": "normal"}),
        ("poisson", "n,b,b_error\n3,2,0.5", "--error-model normal", (3, 2),
         {"b_error": 0.5, "error_model": "normal"}),
        ("gaussian", "x,sigma\n−1.9,4.05", "", (-1.9, 4.05), {}),
        ("student", "x,s,dof\n1,2,5", "", (1, 2, 5), {}),
        ("binomial", "k,n\n1,20", "", (1, 20), {}),
        ("binomial", "k,n\n1,20", "--selected 0 1", (1, 20), {"selected": (0, 1)}),
        ("binomial", "k,n,selected_low,selected_high\n1,20,0,1", "", (1, 20), {"selected": (0, 1)}),
        ("onoff", "n_on,n_off,tau\n9,4,2", "--method rolke", (9, 4, 2), {"method": "rolke"}),
    ],
)  # fmt: skip
def test_every_model(run, model, text, flags, arguments, keywords):
    expected = import_module(f"lookup.{model}").interval(*arguments, **keywords)
    assert limits(run(text, *flags.split())) == close([expected])


def test_digits_lose_nothing(run):
    n, efficiency = np.array([9_999_999, 2000, 3]), np.array([1, 1, 1e25])
    text = "n,b,efficiency\n" + "".join(f"{i},1,{e}\n" for i, e in zip(n, efficiency, strict=True))
    expected = np.transpose(poisson.interval(n, 1, efficiency=efficiency))
    assert limits(run(text)).tolist() == expected.tolist()


@pytest.mark.parametrize("notation", [Notation(",", "."), Notation(";", ","), Notation(",", ",")])
def test_limits_of_any_size_survive_writing(notation):
    values = np.sort(10 ** np.random.default_rng(0).uniform(-4, 4, (2, 5000)), axis=0)
    values[:, :3] = [[0, 0.9999999999, 1], [998.9999999999, np.inf, 1 + 1e-12]]
    text = "\n".join(["header", *notation.write(*values)])
    found = limits(text, notation.delimiter)
    assert found == close(values.T)
    assert found == pytest.approx(values.T, rel=5.01e-8, abs=0)
    assert (found[:, 0] < found[:, 1]).all()


def test_empty_interval_is_written_as_such(run):
    assert run("n,b\n0,9\n", "--method", "garwood").splitlines()[1] == "0,9,empty,empty"


def test_second_pair_of_limits(run):
    once = run(CLEAN)
    assert "already a column 'lower'" in run(once, fails=True)
    assert run(once, "--prefix", "b_").startswith("name,n,b,lower,upper,b_lower,b_upper\n")


@pytest.mark.parametrize(
    ("heading", "meant"),
    [
        ("b_eror", "b_error"),
        ("berror", "b_error"),
        ("B err", "b_error"),
        ("bkg_unc", "b_error"),
        ("error.b", "b_error"),
        ("eff", "efficiency"),
        ("efficency", "efficiency"),
        ("C.L.", "cl"),
        ("CL (%)", "cl"),
        ("Confidence level", "cl"),
        ("metod", "method"),
    ],
)
def test_lookalike_columns_are_not_ignored(run, heading, meant):
    text = f"n,b,{heading}\n0,2.88,1\n7,1.5,1\n"
    assert f"{heading!r} looks like {meant};" in run(text, fails=True)
    assert limits(run(text, "--keep", heading)) == EXPECTED


@pytest.mark.parametrize("heading", ["n_error", "energy", "bin", "class", "model", "error", "cls"])
def test_ordinary_columns_pass(run, heading):
    assert limits(run(f"n,b,{heading}\n0,2.88,1\n7,1.5,1\n")) == EXPECTED


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("", "", "empty"),
        ("1,2\n3,4\n", "", "must name the columns n, b"),
        ("1,2\nn,b\n3,4\n", "", "line 1: numbers come before the header"),
        ("k,n,b\n1,2,3\n", "", "poisson and binomial; choose one with --model"),
        ("n,expected\n1,2\n", "", "no column b"),
        ("n,bkg\n1,2\n", "--model poisson", "looks like b"),
        ("n,b,N\n1,2,3\n", "", "columns 1 and 3 are both n"),
        ("n,b,cl\n1,2,0.9\n", "--cl 0.95", "both a column and an option"),
        (CLEAN, "--cl 90", "error: cl (confidence level)"),
        (CLEAN, "--sigma 1", "no option 'sigma'"),
        (CLEAN, "--keep nothing", "no column 'nothing'"),
        (CLEAN, "--encoding nothing", "unknown text encoding"),
        ("Title\n\nN,b\n1,2\n\n-1,2\n", "", "line 6, column 'N': n (observed count)"),
        ("n,b\n1,2\n1,-2\nx,2\n", "", "line 3, column 'b'"),
        ('n,b,note\n1,2,"a\nb"\n1,two,c\n', "", "line 4, column 'b': 'two' is not a number"),
        ("n,b\n1,\n", "", "line 2, column 'b': the cell is empty"),
        ("n,b\n1_0,1\n", "", "'1_0' is not a number"),
        ("n,b,cl\n1,1,90%\n", "", "percentage"),
        ("n,b\n1,2,88\n", "", "line 2, column 3: 3 cells"),
        ('n,b,note\n1,2,"open\n3,4,x\n', "", "line 2: a quote is unclosed"),
        ("n,b,method\n1,2,\n1,2,baies\n", "", "line 3, column 'method'"),
        ("n,b,b_error\n1,2,0\n1,2,1\n", "--method garwood", "line 3, column 'b_error'"),
        ('n,b\n"1,234",2\n', "", "line 2, column 'n': '1,234' is ambiguous"),
        ("n\tb\n1\t1,234\n", "", "'1,234' is ambiguous"),
        ("n;b\n1.000;2\n", "", "'1.000' is ambiguous"),
        ("n;b\n1.000;2,5\n", "", "thousands separators"),
        ('n,b\n"1,000",2.5\n', "", "thousands separators"),
        ("k,n,selected\n1,2,0-1\n", "", "selected takes two columns"),
        ("k,n,selected_low,selected_high\n1,2,0,\n", "", "column 'selected_high'"),
        ("n_on,n_off,tau\n1,2,3\n", "", "no default method"),
    ],
)
def test_refusals_name_the_place_and_the_cause(run, text, flags, message):
    assert message in run(text, *flags.split(), fails=True)


def test_doubtful_mark_is_settled_by_an_option_or_another_cell(run):
    expected = close([poisson.interval(1, 1.234)])
    assert limits(run("n;b\n1;1,234\n", "--decimal", ","), ";") == expected
    assert limits(run("n;b\n1;1,234\n1;0,5\n"), ";")[:1] == expected


def test_block_boundaries_change_nothing(run, monkeypatch):
    text = "n,b,note\n" + "".join(f'{i},1.5,"' + "a,\n" * (i % 5) + '"\n\n' for i in range(60))
    whole = run(text)
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 40)
    assert run(text) == whole
    assert f"line {text.count(chr(10)) + 1}, column 'n'" in run(text + "-1,1,\n", fails=True)


def test_memory_does_not_grow_with_the_file(tmp_path):
    def peak(rows):
        path = tmp_path / "wide.csv"
        path.write_text("n,b,note\n" + f"3,1.5,{'x' * 2000}\n" * rows)
        tracemalloc.start()
        assert main(["batch", str(path), "-o", str(path)]) == 0
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(500) * 1.5 > peak(5000)


def test_progress_shows_on_a_terminal(tmp_path, monkeypatch, capsys):
    (tmp_path / "in.csv").write_text(CLEAN)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["batch", str(tmp_path / "in.csv")]) == 0
    assert "0%" in capsys.readouterr().err
