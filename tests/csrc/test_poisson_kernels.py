import math
from functools import partial

import numpy as np
import pytest
from scipy import stats

import lookup
from lookup import _count_law, cl_from_sigma, poisson
from reference import poisson as reference

exact = partial(poisson.interval, source="exact")
METHODS = [method.name for method in lookup.methods("poisson")]


def cases(seed, size):
    random = np.random.default_rng(seed)
    for _ in range(size):
        scale = random.choice([4, 20, 150])
        b = random.choice([0, random.integers(scale), random.uniform(0, scale)], p=[0.1, 0.2, 0.7])
        cl = random.choice([0.6, 0.6827, 0.9, random.uniform(0.6, 0.999), 1 - 1e-5])
        yield int(random.integers(scale)), float(b), float(cl)


@pytest.mark.parametrize(
    "method",
    [
        "feldman-cousins-raw", "giunti", "garwood", "classical", "classical-upper",
        "max-likelihood", "bayes", "bayes-upper", "bayes-central", "bayes-log", "bayes-frequentist",
    ],
)  # fmt: skip
def test_kernel_matches_the_definition(method):
    define = getattr(reference, method.replace("-", "_"))
    for n, b, cl in cases(len(method), 25):
        found = exact(n, b, cl=cl, method=method)
        assert found == pytest.approx(define(n, b, cl), abs=1e-8), (n, b, cl)


def test_published_limit_is_the_supremum_of_the_raw_one_over_larger_backgrounds():
    step = 2e-4
    for n, b, cl in cases(1, 12):
        raw = exact(n, b + np.arange(0, 4, step), cl=cl, method="feldman-cousins-raw")
        lower, upper = exact(n, b, cl=cl)
        assert lower == raw.lower[0]
        assert -1e-10 <= upper - raw.upper.max() <= step, (n, b, cl)


# Feldman and Cousins (1998), Tables II to IX: (cl, n, b, lower, upper).
@pytest.mark.parametrize(
    ("cl", "n", "b", "lower", "upper"),
    [
        (0.6827, 0, 0, 0, 1.29), (0.9, 0, 0, 0, 2.44), (0.9, 0, 2, 0, 1.26), (0.9, 0, 3, 0, 1.08),
        (0.9, 1, 0, 0.11, 4.36), (0.9, 6, 3, 0.15, 8.47), (0.9, 10, 3, 2.63, 13.50),
        (0.95, 0, 0, 0, 3.09), (0.99, 0, 0, 0, 4.74), (0.99, 20, 15, 0, 19.32),
    ],
)  # fmt: skip
def test_published_cells(cl, n, b, lower, upper):
    assert poisson.interval(n, b, cl=cl) == pytest.approx((lower, upper), abs=0.01)


@pytest.mark.parametrize("source", ["auto", "exact"])
@pytest.mark.parametrize(
    ("n", "b", "keywords", "expected", "digits"),
    [
        (40, 40, {}, (0, 11.5330), 4),
        (20, 0, {"cl": 0.99}, (10.2833, 34.3210), 4),
        (0, 3.5, {"method": "feldman-cousins-raw"}, (0, 1.0583), 4),
        (0, 2, {}, (0, 1.265), 3),
        (0, 1600, {}, (0, 0.8318), 4),
        (98, 3.8, {"cl": 0.95, "method": "bayes"}, (76.04, 114.92), 2),
        (np.int64(160), 154.543, {"cl": 0.95, "method": "bayes"}, (0, 30.3045), 4),
        (101, 0, {"cl": cl_from_sigma(3), "method": "garwood"}, (73.4967, 134.9784), 4),
        (0, 1, {"cl": 0.95, "method": "cls"}, (0, 2.9957), 4),
    ],
)
def test_inputs_on_which_other_tools_went_wrong(n, b, keywords, expected, digits, source):
    found = poisson.interval(n, b, source=source, **keywords)
    assert tuple(round(limit, digits) for limit in found) == expected


def test_an_empty_bin_in_an_array():
    found = poisson.interval([0, 1], [0, 0], method="bayes")
    assert (found.lower[0], found.upper[0]) == pytest.approx((0, math.log(10)), abs=1e-6)


@pytest.mark.parametrize(
    ("n", "b", "cl", "upper", "tolerance"),
    [
        (938, 962, 1 - 1e-8, 187.82948827, 1e-8),
        (10**6, 1e6, 1 - 1e-8, 6348.47291, 1e-4),
        (9816121, 9817460.56456692, 1 - 1e-8, 18690.4030, 1e-4),
    ],
)
def test_bayes_log_keeps_its_digits_at_high_levels(n, b, cl, upper, tolerance):
    """The values were computed in extended precision."""
    assert exact(n, b, cl=cl, method="bayes-log").upper == pytest.approx(upper, abs=tolerance)


def test_bayes_log_without_counts_ignores_even_a_subnormal_background():
    found = exact(0, [0, 1e-315, 1e-3, 1e7], cl=0.9999, method="bayes-log")
    np.testing.assert_allclose(found, np.array(found)[:, [0, 0, 0, 0]], rtol=1e-12)


def test_karmen():
    assert exact(0, 2.88).upper == pytest.approx(1.07827411, abs=1e-8)
    assert exact(0, 2.88, method="feldman-cousins-raw").upper == pytest.approx(1.00583823, abs=1e-8)
    assert exact(3, 2.88).upper == pytest.approx(4.54498362, abs=1e-8)


def test_classical_takes_the_hull_before_subtracting_the_background():
    assert exact(0, 3, cl=0.916, method="classical") == pytest.approx((0, 0.156), abs=5e-4)


def summed_tail(k, mean, step):
    """P(N <= k) for step -1 and P(N >= k) for step 1, from ratios of neighbouring terms alone."""
    reach = int(15 * math.sqrt(mean))
    counts = np.arange(int(mean) - reach, int(mean) + reach)
    terms = np.exp(np.cumsum(np.log1p((mean - counts) / counts)) - 110)
    return terms[step * (counts - k) >= 0].sum() / terms.sum()


@pytest.mark.parametrize("n", [1000, 10**5, 10**7])
def test_five_sigma_limits_at_large_counts_leave_the_right_tails(n):
    cl = cl_from_sigma(5)
    lower, upper = exact(n, cl=cl, method="garwood")
    assert summed_tail(n, lower, 1) == pytest.approx((1 - cl) / 2, rel=1e-9)
    assert summed_tail(n, upper, -1) == pytest.approx((1 - cl) / 2, rel=1e-9)


def test_the_law_matches_scipy_where_that_is_accurate():
    random = np.random.default_rng(2)
    k = np.floor(10 ** random.uniform(-0.3, 3.7, 5000))
    mean = abs(k + np.sqrt(k + 1) * random.normal(0, 4, k.size))
    np.testing.assert_allclose(_count_law.at_most(k, mean), stats.poisson.cdf(k, mean), rtol=1e-10)
    np.testing.assert_allclose(_count_law.pmf(k, mean), stats.poisson.pmf(k, mean), rtol=1e-10)


def test_a_huge_background_without_counts():
    assert exact(0, 1e6, method="bayes").upper == pytest.approx(math.log(10), abs=1e-12)
    uppers = exact(0, 10.0 ** np.arange(2, 8)).upper
    assert np.all(np.diff(uppers) < 0)
    # As b grows, the ordering tends to a one-sided test of the signal against z^2 / 2.
    assert uppers[-1] == pytest.approx(stats.norm.ppf(0.9) ** 2 / 2, abs=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_limits_rise_with_the_count(method):
    """Belts and sensitivities rely on this."""
    random = np.random.default_rng(3)
    b = np.append([0, 1, 3], random.uniform(0, 40, 17))[:, None]
    found = exact(np.arange(90), b, cl=random.uniform(0.6, 0.999, b.shape), method=method)
    assert np.diff(found, axis=-1).min() >= -1e-9
