import json
import shutil

import pytest

import lookup
from tablegen.cli import COMMANDS, main


def run(line, capsys):
    status = main(line.split())
    return status, *capsys.readouterr()


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("poisson --n 0 --b 2.88 --source table", "[0, 1.078]  (feldman-cousins, 90% CL)"),
        ("poisson --n 0 --cl 95% --source table", "[0, 3.093]  (feldman-cousins, 95% CL)"),
        (
            "poisson --n 0 --cl 1sigma --source table",
            "[0, 1.290]  (feldman-cousins, 68.268949% CL)",
        ),
        ("poisson --n 0 --b 5 --method garwood", "empty  (garwood, 90% CL)"),
        ("poisson --n 1e7 --method garwood", "[9994799, 10005203]  (garwood, 90% CL)"),
        ("poisson --n 0 --method bayes", "[0, 2.303]  (bayes, 90% CL, coverage not guaranteed)"),
        (
            "gaussian --x -1.9e-30 --sigma 4.05e-30 --cl=0.95",
            "[0, 6.155e-30]  (feldman-cousins, 95% CL)",
        ),
    ],
)
def test_one_interval(line, printed, capsys):
    assert run(line, capsys) == (0, printed + "\n", "")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("poisson --n 4 --b 2 --b_error 0.5", lambda: lookup.poisson.interval(4, 2, b_error=0.5)),
        (
            "gaussian --x 1 --contamination 0.1,3",
            lambda: lookup.gaussian.interval(1, contamination=(0.1, 3)),
        ),
        ("student --x 1 --s 2 --dof 5", lambda: lookup.student.interval(1, 2, 5)),
        (
            "binomial --k 1 --n 20 --selected 0 1",
            lambda: lookup.binomial.interval(1, 20, selected=(0, 1)),
        ),
        (
            "onoff --n-on 9 --n-off 5 --tau 2 --method bayes",
            lambda: lookup.onoff.interval(9, 5, 2, method="bayes"),
        ),
    ],
)
def test_json_has_every_digit(line, expected, capsys):
    found = json.loads(run(line + " --json", capsys)[1])
    assert (found["lower"], found["upper"]) == expected()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("poisson", "required: --n"),
        ("poisson --n two", "invalid number value: 'two'"),
        ("poisson --n 0.9", "whole number"),
        ("poisson --n nan", "NaN"),
        ("poisson --n 1 --cl 90", "cl=0.9"),
        ("poisson --n 1 --method baye", "did you mean 'bayes'"),
        ("gaussian --x 1 --contamination 0.1", "must be a pair"),
        ("possion --n 1", "invalid choice"),
        ("build -o x --n-max 1e12", "at most 100000"),
        ("info absent.h5", "No such file"),
    ],
)
def test_bad_input_gets_one_line(line, message, capsys):
    status, printed, errors = run(line, capsys)
    assert (status, printed, errors.count("\n")) == (2, "", 1)
    assert message in errors


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: beltbook {command}")


def test_verify_checks_every_file_and_fails_on_any(tmp_path, capsys):
    shutil.copyfile(lookup.table_path("gaussian", "bayes"), tmp_path / "good.h5")
    (tmp_path / "bad.h5").write_text("n,b\n")
    status, printed, errors = run(f"verify {tmp_path}", capsys)
    assert (status, printed[:11], errors.count("bad.h5")) == (1, "good.h5: ok", 1)
