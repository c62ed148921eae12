"""The input rules, and the choice between table and kernel."""

import _thread
import subprocess
import sys
import threading
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import lookup
from lookup import Interval, cl_from_sigma, gaussian, poisson

random = np.random.default_rng(0)
N, B = random.integers(0, 21, 1003), random.uniform(0, 15, 1003)


def assert_same(found, expected):
    np.testing.assert_array_equal(tuple(found), tuple(expected))


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ((0.9,), {}, r"n \(observed count\) must be a whole number.*got 0\.9"),
        ((-1,), {}, "at least 0.*got -1.*without subtracting"),
        (([1, 2, 2.5, -1],), {}, r"got 2\.5 at index 2"),
        (([[1, 2], [3, -4]], 1.0), {}, r"got -4 at index \(1, 1\)"),
        (([-1, 2], [np.nan, 1]), {}, "got -1 at index 0"),
        ((10**7 + 1,), {}, "at most 10000000"),
        ((10**400,), {}, "n must be numeric"),
        ((1, -0.5), {}, r"b \(expected background\).*got -0\.5"),
        ((1, np.inf), {}, "got inf"),
        ((1,), {"cl": 90}, r"at least 0\.6.*for 90% write cl=0\.9"),
        ((1,), {"cl": 3}, r"cl_from_sigma\(3\)"),
        ((1,), {"cl": 0.05}, r"cl=0\.95"),
        ((1,), {"method": "Feldman_Cousins"}, "did you mean 'feldman-cousins'"),
        ((1,), {"method": ["bayes"]}, "unknown poisson method"),
        ((1,), {"source": "tables"}, "source must be one of auto, table, exact"),
        ((1,), {"workers": 0}, "workers must be"),
        ((1,), {"efficiency": 0}, "above 0"),
        ((1,), {"alpha_prime": 0.08}, "cannot use alpha_prime; these can: bayes-frequentist"),
        ((1,), {"prior_mean": 1}, "no option 'prior_mean'"),
        ((1, 1.3), {"b_error": 0.9, "method": "giunti"}, "these can: feldman-cousins, .*rolke"),
        ((20_000,), {"method": "conditional"}, "'conditional'.*at most 10000;"),
        (("3",), {}, "real number"),
        ((None,), {}, "real number"),
        ((1 + 2j,), {}, "real number"),
        (([1, 2, 3], [1, 2]), {}, r"n has shape \(3,\), b has shape \(2,\)"),
    ],
)
def test_bad_input_names_its_cause(arguments, keywords, message):
    for method in ("feldman-cousins", "conditional"):  # so that the scalar shortcuts are armed
        poisson.interval(1, method=method)
        poisson.interval(300, method=method)
    with pytest.raises(ValueError, match=message):
        poisson.interval(*arguments, **keywords)


@pytest.mark.parametrize("n", [3, 3.0, np.uint8(3), np.float32(3), np.array(3), Fraction(3)])
def test_any_scalar_count_gives_floats(n):
    for _ in range(2):
        found = poisson.interval(n, 0.5)
        assert type(found) is Interval
        assert [type(limit) for limit in found] == [float, float]
        assert found == poisson.interval(3, 0.5)


@pytest.mark.parametrize("source", ["auto", "table", "exact"])
def test_nan_gives_nan(source):
    found = poisson.interval(
        [np.nan, 1, 1, 1], [1, np.nan, 1, 1], cl=[0.9, 0.9, np.nan, 0.9], source=source
    )
    assert np.isnan(found).tolist() == [[True, True, True, False]] * 2
    for keywords in ({"n": np.nan}, {"n": 1, "cl": np.nan}, {"n": 1, "efficiency": np.nan}):
        assert np.isnan(poisson.interval(**keywords, source=source)).all()


@pytest.mark.parametrize("method", ["feldman-cousins", "garwood", "bayes-frequentist"])
@pytest.mark.parametrize("keywords", [{}, {"efficiency": 0.3}, {"cl": 0.87}, {"source": "exact"}])
def test_scalars_and_arrays_agree_to_the_last_bit(method, keywords):
    """Scalars use the portable evaluator, and arrays the vectorised one where there is one."""
    n = np.where(N == 20, 250, N)
    singly = [poisson.interval(*x, method=method, **keywords) for x in zip(n, B, strict=True)]
    assert_same(poisson.interval(n, B, method=method, **keywords), np.transpose(singly))


def test_gaussian_scalars_and_arrays_agree_to_the_last_bit():
    sigma = 10 ** random.uniform(-30, 30, 1003)
    x = sigma * random.normal(0, 6, 1003)
    singly = [gaussian.interval(*pair) for pair in zip(x, sigma, strict=True)]
    assert_same(gaussian.interval(x, sigma), np.transpose(singly))


@pytest.mark.parametrize("source", ["auto", "exact"])
def test_layout_and_type_do_not_matter(source):
    n, b = N[:1000].reshape(20, 50), B[:1000].astype("f4").reshape(20, 50)
    expected = np.array(poisson.interval(n.astype(float), b.astype(float), source=source))
    assert_same(poisson.interval(n.astype("u1"), b, source=source), expected)
    assert_same(poisson.interval(n.astype(">i2"), b.astype(">f8"), source=source), expected)
    assert_same(poisson.interval(n.T, b.T, source=source), expected.transpose(0, 2, 1))
    strided = poisson.interval((1.0 * n)[::-1, ::3], b.astype(float)[::-1, ::3], source=source)
    assert_same(strided, expected[:, ::-1, ::3])
    outer = poisson.interval(n[:, :1], b[0], source=source)
    assert_same(outer, poisson.interval(*np.broadcast_arrays(n[:, :1], b[0]), source=source))
    assert poisson.interval(np.zeros((0, 3)), source=source).upper.shape == (0, 3)


def test_each_element_takes_its_own_source():
    n, cl = np.array([5, 201, 5, 5]), np.array([0.9, 0.9, 0.87, 0.95])
    found, exact = (poisson.interval(n, 2.3, cl=cl, source=source) for source in ("auto", "exact"))
    tabled = poisson.interval(5, 2.3, cl=[0.9, 0.95], source="table")
    np.testing.assert_array_equal(found.upper[[0, 3]], tabled.upper)
    np.testing.assert_array_equal(found.upper[[1, 2]], exact.upper[[1, 2]])


@pytest.mark.parametrize(
    "keywords", [{"n": 201}, {"n": [1, 201]}, {"n": 1, "b": 100.01}, {"n": 1, "cl": 0.9 + 1e-11}]
)
def test_table_source_never_extrapolates_or_rounds(keywords):
    with pytest.raises(ValueError, match=r"no table covers .*n from 0 to 200, b from 0 to 100"):
        poisson.interval(**keywords, source="table")


def test_level_within_rounding_of_a_tabulated_one():
    assert poisson.interval(1, cl=1 - 0.1 - 5e-13, source="table") == poisson.interval(1)
    assert poisson.interval(1, cl=cl_from_sigma(2), source="table").upper > 0


def test_small_limits_are_neither_empty_nor_rough():
    edge = -np.log(0.05)  # the upper limit for no counts is this, minus b
    b = edge - np.array([1e-4, 1e-9, 1e-14, -1e-14, -2])
    found = poisson.interval(0, b, method="garwood")
    assert found.is_empty.tolist() == [False, False, False, True, True]
    np.testing.assert_array_equal(found, poisson.interval(0, b, method="garwood", source="exact"))
    tabled = poisson.interval(0, b, method="garwood", source="table")
    np.testing.assert_array_equal(tabled.is_empty, found.is_empty)
    assert str(poisson.interval(0, 5, method="garwood")) == "empty"


def test_measurements_whose_ratio_to_sigma_overflows():
    assert gaussian.interval(1e300, 1e-30) == pytest.approx((1e300, 1e300))
    settled = gaussian.interval(-1e300, 1e-30, method="max-likelihood").upper
    assert settled == pytest.approx(1.64485363e-30, rel=1e-8, abs=0)


@pytest.mark.parametrize("cl", [0.9, 0.87])
def test_workers_change_nothing(cl):
    n, b = np.tile(N, 250), np.tile(B, 250)
    n[::1000] = 500
    assert_same(poisson.interval(n, b, cl=cl, workers=3), poisson.interval(n, b, cl=cl))


def test_input_is_never_copied_whole():
    n, b = np.zeros(10**6, np.uint8), np.ones(10**6, np.float32)
    poisson.interval(0, 1.0)
    tracemalloc.start()
    poisson.interval(n, b)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 17 * n.size  # the two results take 16 bytes an element


@pytest.mark.parametrize("workers", [1, 2])
def test_a_call_that_would_take_hours_can_be_interrupted(workers):
    n = np.broadcast_to(5000, 10**7)
    poisson.interval(5000, 5000.0, method="conditional-modified")
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        poisson.interval(n, 5000.0, method="conditional-modified", workers=workers)


def test_a_look_up_imports_no_heavy_package(tmp_path):
    code = (
        "import sys; from lookup import poisson, gaussian, student;"
        "poisson.interval(0, 2.88); poisson.interval([1, float('nan')]); gaussian.interval(1.0);"
        "student.interval(1.0, 1.0, 3);"
        "print(sorted({'scipy', 'tablegen', 'pandas', 'matplotlib', 'tables'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("[]\n", "")


def test_levels_from_sigmas():
    assert cl_from_sigma(3) == pytest.approx(0.9973002039, abs=1e-10)
    assert cl_from_sigma([1, 3], one_sided=True) == pytest.approx([0.84134475, 0.99865010])
    with pytest.raises(ValueError, match="above 0"):
        cl_from_sigma(-1)


def test_public_names():
    functions = ["cl_from_sigma", "load", "methods", "table_path"]
    assert lookup.__all__ == ["InputError", "Interval", "Table", "TableError", *functions]
    shared = "belt coverage min_coverage sensitivity goodness_of_fit log_likelihood combine"
    for model, names in {
        "poisson": f"{shared} posterior bias",
        "gaussian": f"{shared} risk risk_interval",
        "student": "effect_size effect_size_floor coverage",
        "binomial": "coverage sequence_coverage posterior_cdf",
        "onoff": "region ratio log_likelihood",
    }.items():
        module = getattr(lookup, model)
        assert module.__all__ == sorted(["interval", *names.split()])
        assert all(callable(getattr(module, name)) for name in module.__all__)
    with pytest.raises(ValueError, match="did you mean 'poisson'"):
        lookup.methods("Poison")
