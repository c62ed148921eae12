import math
import pickle
from functools import partial

import numpy as np
import pytest
from scipy import special, stats

from lookup import poisson
from lookup.keywords import InputError
from reference import smeared

METHODS = ("bayes", "bayes-upper", "bayes-central", "bayes-log")
near = partial(pytest.approx, rel=1e-7, abs=0)


@pytest.mark.parametrize(
    ("psi", "upper", "central", "in_log", "estimate"),
    [
        (0, 2.83892065, (0.06819944, 3.64326245), (0.11277606, 4.77336791), 0.72092825),
        (1, 3.11102837, (0.08455648, 3.94233215), (0.14024471, 5.13989426), 0.83759912),
    ],
)
def test_van_dyks_figures(psi, upper, central, in_log, estimate):
    law = poisson.posterior(1, 3, b_error=math.sqrt(3 * psi))
    assert law.interval(0.9, "bayes-upper") == near((0, upper))
    assert law.interval(0.9, "bayes-central") == near(central)
    assert law.interval(0.9, "bayes-log") == near(in_log)
    assert law.geometric_mean() == near(estimate)


@pytest.mark.parametrize(
    ("n", "b", "options"),
    [
        (0, 2.88, {"b_error": 0.13, "efficiency": 0.4, "efficiency_error": 0.02}),
        (12, 3, {"b_error": 3, "efficiency_error": 0.5}),
        (9, 0, {"b_error": 2, "efficiency_error": 0.15, "error_model": "normal"}),
        (10_000, 9000, {"b_error": 4000, "efficiency_error": 0.1, "error_model": "normal"}),
        (10_000, 10_000, {"b_error": 10_000, "efficiency_error": 0.3}),
        (3, 10_000, {"b_error": 30, "efficiency_error": 1e-300}),
        (10**7, 9_900_000, {}),
    ],
)
def test_intervals_agree_with_the_kernels(n, b, options):
    law, cl = poisson.posterior(n, b, **options), np.array([0.6827, 1 - 1e-8])
    for method in METHODS:
        expected = poisson.interval(n, b, cl=cl, method=method, source="exact", **options)
        np.testing.assert_allclose(law.interval(cl, method), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("n", "prior"), [(0, None), (0, (0.05, 2)), (6, (0.5, math.inf)), (3000, (400, 0.01))]
)
def test_without_background_a_gamma_prior_gives_a_gamma_law(n, prior):
    shape, scale = prior or (1, math.inf)
    law = poisson.posterior(n, efficiency=0.25, prior=prior)
    exact = stats.gamma(n + shape, scale=1 / (0.25 + 1 / scale))
    q = np.array([0, 1e-12, 0.01, 0.5, 0.99, 1 - 1e-12, 1])
    mu = np.append(exact.ppf(q[:-1]), [-1, exact.isf(1e-100)])
    assert law.ppf(q) == near(exact.ppf(q))
    for name in ("pdf", "cdf", "sf"):
        assert getattr(law, name)(mu) == near(getattr(exact, name)(mu))
    assert law.mean() == near(exact.mean())
    assert law.geometric_mean() == near(np.exp(special.digamma(n + shape)) / (0.25 + 1 / scale))


def test_van_dyks_efficiency_is_ours_with_the_background_scaled():
    n, b, psi, efficiency, shape, scale = 6, 3.0, 0.5, 0.4, 2.0, 5.0
    k, rate = np.arange(n + 1), efficiency + 1 / scale
    weights = stats.nbinom.pmf(n - k, b / psi, 1 / (1 + efficiency * psi))
    weights *= special.poch(k + 1, shape - 1) * (efficiency / rate) ** k
    law = poisson.posterior(
        n, efficiency * b, b_error=efficiency * math.sqrt(b * psi), efficiency=efficiency,
        prior=(shape, scale),
    )  # fmt: skip
    mu = np.array([[0.5], [8], [40]])
    mixture = stats.gamma.cdf(mu, k + shape, scale=1 / rate) @ weights / weights.sum()
    assert law.cdf(mu.ravel()) == near(mixture)


def test_a_precise_calibration_is_a_known_efficiency_that_thins_the_background():
    calibrated = poisson.posterior(6, 3, b_error=1, calibration=(4e8, 1e9))
    known = poisson.posterior(6, 0.4 * 3, b_error=0.4, efficiency=0.4)
    assert calibrated.interval() == pytest.approx(known.interval(), rel=1e-6)


@pytest.mark.parametrize(
    ("b_error", "calibration", "prior"),
    [(0, (8, 10), None), (1.5, (1, 4), None), (1.5, (20, 20), (2, 3)), (0, (0, 5), (1, 30))],
)
def test_calibration_matches_direct_integration(b_error, calibration, prior):
    likelihood = smeared.calibrated_likelihood(4, 3, b_error, *calibration)
    shape, scale = prior or (1, math.inf)
    exact = smeared.Density(lambda mu: likelihood(mu) * mu ** (shape - 1) * np.exp(-mu / scale), 4)
    law = poisson.posterior(4, 3, b_error=b_error, calibration=calibration, prior=prior)
    assert law.pdf(2.5) == near(exact.pdf(2.5))
    assert exact.sf(law.ppf(0.9)) == near(0.1)
    assert law.geometric_mean() == near(np.exp(exact.expectation(np.log)))


def test_the_mean_is_infinite_only_where_the_tail_is_too_long():
    assert poisson.posterior(4, calibration=(1, 4)).mean() == math.inf
    # Without background mu is Gamma(n + 1) over an efficiency that is Beta(detected, missed + 1).
    assert poisson.posterior(4, calibration=(2, 4)).mean() == near(5 * 4)


def test_the_shortest_interval_chooses_between_two_modes():
    law = poisson.posterior(14, 4, prior=(0.5, math.inf))
    assert law.pdf(0) == math.inf
    below = np.linspace(0, 0.3999, 2000)
    lower, upper = law.interval(0.6)
    assert lower > 0
    assert upper - lower == pytest.approx(min(law.ppf(below + 0.6) - law.ppf(below)), rel=1e-6)


def test_arrays_masks_and_nan():
    law = pickle.loads(pickle.dumps(poisson.posterior(3, 1, b_error=0.3)))
    assert type(law.cdf(2)) is float
    assert law.cdf(np.full((2, 3), 2, np.float32)).tolist() == [[law.cdf(2)] * 3] * 2
    np.testing.assert_array_equal(law.sf([-np.inf, 0, np.inf, np.nan]), [1, 1, 0, np.nan])
    assert law.ppf(np.ma.masked_array([0.5, 7], [False, True])).mask.tolist() == [False, True]
    assert law.pdf([]).shape == (0,)
    unknown = poisson.posterior(math.nan, 1)
    assert np.isnan([unknown.pdf(1), unknown.mean(), *unknown.interval()]).all()
    assert repr(law) == "poisson.posterior(n=3, b=1, b_error=0.3)"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"calibration": (0, 9)}, "improper.*Detect at least 1,"),
        ({"calibration": (2, 9), "prior": (3, math.inf)}, "improper.*Detect at least 3,"),
        ({"efficiency_error": 1.0}, "improper once"),
        ({"efficiency_error": 0.5, "prior": (4, math.inf)}, "improper.*finite scale"),
        ({"efficiency_error": 0.2, "error_model": "normal"}, "improper"),
        ({"efficiency_error": 0.14, "error_model": "normal", "prior": (5, math.inf)}, "improper"),
        ({"calibration": (5, 4)}, "5 test events of 4"),
        ({"calibration": (1.5, 4)}, "whole number"),
        ({"calibration": (3, 4), "efficiency": 0.5}, "without efficiency"),
        ({"prior": 2}, "must be a pair"),
        ({"prior": (0, 1)}, "prior_shape"),
        ({"prior": (1, 1e300)}, "at most 1e\\+15"),
        ({"b_error": 2}, "piles up"),
        ({"b_error": [0.1, 0.2]}, "single number"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        poisson.posterior(3, 1, **options)


def test_methods_refuse_bad_arguments():
    law = poisson.posterior(3, 1)
    with pytest.raises(InputError, match="probability"):
        law.ppf(1.5)
    with pytest.raises(InputError, match=r"cl=0\.9"):
        law.interval(90)
    with pytest.raises(InputError, match="bayes-central"):
        law.interval(0.9, "cls")


def test_quantiles_when_most_of_the_mass_is_next_to_zero():
    q = np.linspace(0.05, 0.95, 91)
    found = poisson.posterior(0, prior=(0.01, np.inf)).ppf(q)
    np.testing.assert_allclose(found, stats.gamma.ppf(q, 0.01), rtol=1e-8)
