import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import lookup
from lookup import gaussian, onoff, poisson
from tablegen.cli import main

pytest.importorskip("matplotlib")
from tablegen import plot
from tablegen.plot.tracing import trace


def draw(kind, **keywords):
    ax = plot.new_axes()
    assert getattr(plot, kind)(ax, **keywords) is ax
    return ax


def series(ax):
    """Each labelled line's points."""
    lines = {line.get_label(): line.get_xydata().T for line in ax.lines}
    return {label: points for label, points in lines.items() if not label.startswith("_")}


def assert_follows(points, function, tolerance):
    """Every segment that has any width stays near the function: no jump is drawn as a slope."""
    x, y = points
    wide = (np.diff(x) > 2e-6 * np.ptp(x)) & np.isfinite(np.diff(y))
    assert np.diff(x)[wide].sum() > 0.2 * np.ptp(x)
    for share in (0.1, 0.5, 0.9):
        at, drawn = (v[:-1][wide] + share * np.diff(v)[wide] for v in (x, y))
        np.testing.assert_allclose(drawn, function(at), atol=tolerance, rtol=0)


def test_tracing_finds_jumps_and_gaps():
    def stairs(x):
        return np.where(x < 0.1234, np.nan, np.floor(7 * x) + np.sqrt(x))

    x, (y,) = trace(stairs, 0, 1)
    assert_follows((x, y), stairs, 0.005)
    assert x[np.isfinite(y)][0] == pytest.approx(0.1234, abs=2e-6)


def test_a_belt_of_counts_is_steps_with_empty_sets_marked():
    ax = draw("belt", b=3, method="classical")
    ((label, (n, upper)),) = series(ax).items()
    assert "empty" in label and np.isnan(upper[n < 0.5]).all()
    assert [line.get_xdata() for line in ax.lines if line.get_marker() == "x"] == [[0]]
    exact = poisson.interval(np.arange(100), 3, method="classical").upper
    assert_follows((n, upper), lambda x: exact[np.rint(x).astype(int)], 1e-12)


def test_a_jump_of_a_lower_limit_is_upright():
    lower = draw("belt", sigma=2, method="conditional-modified").lines[1].get_xydata().T
    assert_follows(lower, lambda x: gaussian.interval(x, 2, method="conditional-modified")[0], 0.02)


def test_limits_against_the_background():
    for method, points in series(draw("limits", n=0, method=["giunti", "max-likelihood"])).items():
        assert_follows(points, lambda b, m=method: poisson.interval(0, b, method=m).upper, 0.01)


def test_coverage_reaches_its_true_minimum():
    points = series(draw("coverage", b=3, method="bayes"))["bayes"]
    assert_follows(points, lambda mu: poisson.coverage(mu, 3, method="bayes"), 1e-4)
    assert points[1].min() == pytest.approx(poisson.min_coverage(3, method="bayes")[0], abs=1e-5)


def test_a_rule_is_drawn_under_its_own_label():
    def flip_flop(x):
        return (0, max(x, 0) + 1.2816) if x < 3 else (x - 1.6449, x + 1.6449)

    ax = draw("coverage", model="gaussian", method={r"_$\bad$": flip_flop})
    ((_, values),) = series(ax).values()
    assert values.min() == pytest.approx(0.85, abs=1e-3)  # Feldman and Cousins, figure 4
    ax.figure.draw_without_rendering()  # would fail if the label were read as mathematics
    assert list(series(draw("belt", sigma=1, method=flip_flop))) == ["flip_flop"]


@pytest.mark.parametrize("model", ["poisson", "gaussian"])
def test_all_methods_differ_without_colour_or_in_it(model):
    names = [method.name for method in lookup.methods(model)]
    ax = draw("limits", model=model, method=names[:2])
    plot.limits(ax, model=model, method=names[2:])
    lines = ax.get_legend().get_lines()
    looks = [(line._unscaled_dash_pattern[1], line.get_color()) for line in lines]
    assert len(set(map(str, looks))) == len(names)
    assert len({str(dashes) for dashes, _ in looks[:9]}) == 9


def test_sensitivity_as_curves_and_as_bars():
    mean, median = series(draw("sensitivity", b_max=5)).values()
    assert_follows(mean, lambda b: poisson.sensitivity(b).mean, 0.01)
    assert_follows(median, lambda b: poisson.sensitivity(b).median, 0.01)
    means = series(draw("sensitivity", sigma=2, method=["bayes", "giunti"]))["mean"][0]
    assert list(means) == [gaussian.sensitivity(2, method=m).mean for m in ("bayes", "giunti")]


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_likelihoods_multiply_at_any_scale(unit):
    ax = draw("likelihood", x=[-unit, 3 * unit], sigma=unit)
    assert_follows(series(ax)["combined"], lambda mu: np.exp(-((mu / unit - 1) ** 2)), 1e-3)


def test_posterior_with_its_interval():
    density, (ends, _) = series(draw("posterior", n=1, b=3, method="bayes-upper")).values()
    assert_follows(density, lambda mu: stats.poisson.pmf(1, mu + 3) / stats.poisson.cdf(1, 3), 1e-3)
    assert ends == pytest.approx([0, 2.8389207])


def test_the_region_is_shown_whole():
    ax = draw("region", n_on=10, n_off=6, tau=3)
    region = onoff.region(10, 6, 3)
    edge = ax.collections[-1].get_paths()[0].vertices
    assert [edge[:, 0].min(), edge[:, 0].max()] == pytest.approx(region.projection, abs=0.3)
    assert ax.get_xlim()[1] > region.projection.upper


@pytest.mark.parametrize(
    ("words", "suffix", "magic"),
    [
        ("belt --b 3 --method bayes,giunti --method cls", "png", b"\x89PNG"),
        ("coverage --dof 5", "pdf", b"%PDF"),
        ("likelihood --n 2,7 --b 1,3", "svg", b"<?xml"),
        ("posterior --n 0 --prior 0.5 inf", "svg", b"<?xml"),
    ],
)
def test_the_command_writes_the_same_file_each_time(tmp_path, words, suffix, magic):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        assert main(["plot", *words.split(), "-o", str(path)]) == 0
    assert paths[0].read_bytes().startswith(magic)
    assert paths[0].read_bytes() == paths[1].read_bytes()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("belt --b 3 --sigma 1", "poisson takes"),
        ("belt --b nan", "one number"),
        ("belt --b 1,2", "one number"),
        ("belt --b three", "not a number"),
        ("belt --method bays", "did you mean 'bayes'"),
        ("belt --mu-max 1e9", "narrow its range"),
        ("belt --b-max 3", "does not apply"),
        ("belt --b 3 --b-error 1 --method garwood", "cannot use b_error"),
        ("belt --dof 3 --method bayes,effect-size", "cannot share an axis"),
        ("coverage --n 3", "cannot use n"),
        ("belt --sigma 1e308", "overflows"),
        ("sensitivity --b-max 1e7", "at most 10000"),
        ("likelihood --x 1e9", "too narrow"),
        ("posterior --n 1 --prior nan 1", "is NaN"),
        ("likelihood --b 3", "needs n"),
        ("likelihood --n 1,2 --b 1,2,3", "broadcast"),
        ("region --model poisson", "must be onoff"),
        ("belt -o figure.txt", "end it in .png"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    assert main(["plot", "-o", "figure.png", *words.split()]) == 2
    err = capsys.readouterr().err
    assert cause in err and err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def run_python(tmp_path, script, **variables):
    env = {k: v for k, v in os.environ.items() if "DISPLAY" not in k} | variables
    env["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", f"import sys; from tablegen.cli import main; {script}"]
    return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)


def test_no_display_is_needed(tmp_path):
    done = run_python(tmp_path, "main(['plot', 'belt', '-o', 'a.png'])", MPLBACKEND="TkAgg")
    assert (tmp_path / "a.png").exists(), done.stderr


def test_without_matplotlib_the_error_names_the_extra(tmp_path):
    commands = "main(['plot', 'belt', '-o', 'a.png']); main(['publish', '-o', 'site'])"
    done = run_python(tmp_path, f"sys.modules['matplotlib'] = None; {commands}")
    line = "beltbook: error: figures need Matplotlib: pip install matplotlib"
    assert done.stderr.splitlines() == [line, line]
    assert not list(tmp_path.iterdir())
