from functools import partial

import numpy as np
import pytest
from scipy import integrate, stats

import lookup
from lookup import gaussian

METHODS = lookup.methods("gaussian")
by_name = partial(pytest.mark.parametrize, "method", ids=lambda method: method.name)
LEVELS = np.array([0.6827, 0.9, 0.95])
OUTLIERS = {"contamination": (0.05, 3)}


def summed_coverage(mu, cdf, **settings):
    edges = np.linspace(-30, 40, 140_001)
    lower, upper = gaussian.interval((edges[1:] + edges[:-1]) / 2, **settings)
    return [np.diff(cdf(edges - value))[(lower <= value) & (value <= upper)].sum() for value in mu]


@by_name(METHODS)
def test_belt_ends_are_the_last_measurements_that_hold_mu(method):
    mu = np.array([0, 1e-4, 0.03, 0.7, 1.6448536269514722, 2.8, 9.5, 50])
    interval = partial(gaussian.interval, method=method.name, source="exact")
    low, high = gaussian.belt(mu, method=method.name)
    step = 1e-7 * np.maximum(1, abs(np.nan_to_num(low, neginf=0)))
    finite = np.isfinite(low)
    assert np.all(interval(np.where(finite, low + step, -1e300)).upper >= mu)
    assert np.all(interval(low[finite] - step[finite]).upper < mu[finite])
    assert np.isinf(high).all() == method.one_sided
    if not method.one_sided:
        assert np.all(interval(high - 1e-7).lower <= mu)
        assert np.all(interval(high + 1e-7).lower > mu)


@by_name([method for method in METHODS if method.name != "variance-function"])
def test_coverage_matches_a_plain_sum(method):
    mu = [0, 0.2, 1.3, 2.8, 6]
    expected = summed_coverage(mu, stats.norm.cdf, method=method.name)
    assert gaussian.coverage(mu, method=method.name) == pytest.approx(expected, abs=2e-4)


def test_coverage_when_the_limit_is_not_monotone():
    def cdf(z):
        return 0.95 * stats.norm.cdf(z) + 0.05 * stats.norm.cdf(z / 3)

    mu = [0, 0.2, 1.3, 2.8, 3.9]
    expected = summed_coverage(mu, cdf, method="bayes", **OUTLIERS)
    assert gaussian.coverage(mu, method="bayes", **OUTLIERS) == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {}, {"method": "giunti"}, {"method": "max-likelihood"}, {"method": "classical"},
        {"method": "variance-function"}, {"extra_sigma": 3e-20}, OUTLIERS, {"cl": 0.9 + 1e-9},
    ],
)  # fmt: skip
def test_exact_coverage_at_any_scale(settings):
    mu = 2e-20 * np.append(np.linspace(0.013, 12, 300), 1e6)
    np.testing.assert_allclose(gaussian.coverage(mu, 2e-20, **settings), 0.9, atol=2e-6)


@by_name([method for method in METHODS if method.guarantees_coverage()])
def test_methods_said_to_cover_do(method):
    cl = np.array([0.6, 0.6827, 0.9, 0.99, 0.9999])
    assert np.all(gaussian.min_coverage(cl=cl, method=method.name).coverage >= cl - 1e-8)


def test_known_minima():
    least, mu = gaussian.min_coverage(2.0, cl=LEVELS, method="bayes")
    assert least == pytest.approx([0.59764480, 0.85908732, 0.92738092], abs=2e-8)
    assert mu == pytest.approx(4 * stats.norm.ppf(1 / (2 - LEVELS)), abs=1e-6)
    least, mu = gaussian.min_coverage(cl=LEVELS, method="bayes-frequentist")
    assert least == pytest.approx([0.67428284, 0.89977257, 0.94997893], abs=2e-8)
    assert gaussian.min_coverage(method="conditional") == pytest.approx((0.5, 0), abs=1e-8)


def test_worked_coverages():
    assert gaussian.coverage(0, cl=0.6827, method="classical") == pytest.approx(0.84135, abs=1e-6)
    casella = partial(gaussian.coverage, cl=0.75, method="exponential-prior")
    expected = [0.99369083, 0.86804358, 0.71293457, 0.68529870, 0.68242465]
    assert casella([0.5, 1, 2, 3, 100]) == pytest.approx(expected, abs=1e-6)
    near_zero = gaussian.coverage(np.linspace(0, 1, 20_001), cl=0.6827, method="bayes-frequentist")
    assert near_zero.max() == pytest.approx(0.80322956, abs=1e-5)


def test_flip_flopping_covers_85_percent():
    """Feldman and Cousins (1998), section III B."""

    def rule(x, sigma):
        if x > 3 * sigma:
            return gaussian.interval(x, sigma, method="classical")
        return gaussian.interval(max(x, 0), sigma, method="classical-upper")

    found = gaussian.coverage(np.array([2, 4, 8, 1000]) * 5.0, 5.0, method=rule)
    assert found == pytest.approx([0.85, 0.85, 0.9, 0.9], abs=2e-6)


@by_name(METHODS)
def test_sensitivity(method):
    def upper(x):
        return gaussian.interval(x, method=method.name, source="exact").upper

    kinks = [-1.6448536, -1.2815516, 0, 1.3351777]
    mean = integrate.quad(lambda x: upper(x) * np.exp(-x * x / 2), -9, 9, points=kinks)[0]
    found = gaussian.sensitivity(3.0, method=method.name)
    assert found.mean == pytest.approx(3 * mean / np.sqrt(2 * np.pi), abs=3e-6)
    bands = (
        found.two_sigma.low,
        found.one_sigma.low,
        found.median,
        found.one_sigma.high,
        found.two_sigma.high,
    )
    assert bands == pytest.approx(3 * upper(np.arange(-2.0, 3)), abs=3e-6)


def test_sensitivity_quantiles_when_the_limit_is_not_monotone():
    x = np.linspace(-25, 25, 400_001)
    upper = gaussian.interval(x, method="bayes", **OUTLIERS).upper
    weights = (0.95 * stats.norm.pdf(x) + 0.05 * stats.norm.pdf(x, scale=3)) * (x[1] - x[0])
    found = gaussian.sensitivity(method="bayes", **OUTLIERS)
    assert found.mean == pytest.approx(weights @ upper, abs=1e-5)
    for limit, z in ((found.two_sigma.low, -2), (found.median, 0), (found.one_sigma.high, 1)):
        assert weights[upper <= limit].sum() == pytest.approx(stats.norm.cdf(z), abs=1e-4)


def test_settings_broadcast():
    sigma, cl = np.array([[1.0], [1e10]]), np.array([0.8, 0.9, np.nan])
    low, _ = gaussian.belt(2 * sigma, sigma, cl=cl)
    assert low[1, :2] == pytest.approx(1e10 * low[0, :2])
    assert low[0, 1] == gaussian.belt(2.0).low
    assert np.isnan(low[:, 2]).all()
    assert gaussian.goodness_of_fit(-2 * sigma, sigma) == pytest.approx(stats.norm.cdf(-2))
    with pytest.raises(ValueError, match="at most 1e\\+09 sigma"):
        gaussian.coverage(1e10)


def test_goodness_of_fit_follows_the_options():
    cdf = stats.norm.cdf
    assert gaussian.goodness_of_fit(-5, 3, extra_sigma=4) == pytest.approx(cdf(-1))
    assert gaussian.goodness_of_fit(-3, **OUTLIERS) == pytest.approx(
        0.95 * cdf(-3) + 0.05 * cdf(-1)
    )


def test_coverage_where_the_variance_function_is_wide():
    for mu in (1e-5, 1e-9, 1e-200):
        found = gaussian.coverage(mu, cl=0.99, method="variance-function")
        assert found == pytest.approx(0.99, abs=1e-6)


def test_a_narrow_prior_shifts_the_belt():
    flat = gaussian.belt(1, method="bayes-upper").low
    shifted = gaussian.belt(1, method="exponential-prior", prior_mean=1e-4).low
    assert shifted == pytest.approx(flat + 1e4, abs=1e-6)


def test_the_default_range_of_mu_allows_for_a_random_effect():
    least, _ = gaussian.min_coverage(1e-3, extra_sigma=1, method="bayes")
    assert least == pytest.approx(0.85908732, abs=1e-7)
