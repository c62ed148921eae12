"""The smeared kernels against their definitions, and at the edges of the valid range."""

from functools import partial

import numpy as np
import pytest
from scipy import special

from lookup import poisson
from reference import smeared

BAYESIAN = ("bayes", "bayes-upper", "bayes-central", "bayes-log")
METHODS = ("feldman-cousins-raw", "cls", *BAYESIAN)
MODELS = ("gamma", "normal")
HIGHEST = 1 - 1e-8


def limits(method, n, b, b_error, r, cl, model):
    return poisson.interval(
        n, b, cl=cl, method=method, b_error=b_error, efficiency_error=r, error_model=model,
        source="exact",
    )  # fmt: skip


@pytest.mark.parametrize(
    ("n", "b", "b_error", "r", "model", "lower", "upper"),
    [
        (4, 2, 0.5, 0, "normal", 0, 6.94035),
        (4, 2, 0.5, 0, "gamma", 0, 6.93923),
        (1, 0, 0, 0.2, "normal", 0.10558, 4.63936),
        (1, 0, 0, 0.2, "gamma", 0.10558, 4.63320),
        (30, 0, 0, 0.2, "normal", 18.74287, 47.65235),
        (30, 0, 0, 0.2, "gamma", 18.73342, 47.70057),
        (0, 2.88, 0.13, 0.05, "normal", 0, 1.00323),
        (0, 2.88, 0.13, 0.05, "gamma", 0, 1.00324),
    ],
)
def test_known_feldman_cousins_limits(n, b, b_error, r, model, lower, upper):
    found = limits("feldman-cousins-raw", n, b, b_error, r, 0.9, model)
    assert found == pytest.approx((lower, upper), abs=5e-6)


def test_known_one_sided_limits():
    r = np.array([0, 0.1, 0.2, 0.3, 0.5])
    found = limits("cls", 3, 2, 0.7, r, 0.9, "gamma").upper
    assert found == pytest.approx([5.088, 5.160, 5.385, 5.782, 7.277], abs=5e-4)
    found = limits("bayes-upper", 3, 2, 0.7, r, 0.9, "gamma").upper
    assert [float(f"{x:.4g}") for x in found] == [5.088, 5.213, 5.623, 6.435, 10.96]


@pytest.mark.parametrize("cl", [0.6, 0.9, HIGHEST])
def test_no_counts_give_closed_forms_whatever_the_background(cl):
    r, b = np.array([[0.01], [0.2], [0.5]]), np.array([0.1, 3, 1e4])
    shape = np.broadcast_to(r**-2, (3, 3))
    for method, power in (("cls", shape), ("bayes-upper", shape - 1), ("bayes", shape - 1)):
        expected = shape * np.expm1(-np.log1p(-cl) / power)
        assert limits(method, 0, b, b / 3, r, cl, "gamma").upper == pytest.approx(expected, 1e-9)


def random_small_cases(count):
    rng = np.random.default_rng(1998)
    for _ in range(count):
        b = rng.uniform(0, 9)
        r = rng.choice([0, rng.uniform(0, 0.25)])
        cl = rng.choice([0.6, 0.6827, 0.9, 0.95])
        yield int(rng.integers(13)), b, b * rng.uniform(0, 0.5), r, cl, "gamma", 110


@pytest.mark.parametrize(
    "case",
    [
        *random_small_cases(20),
        (8, 3, 3, 0, 0.9, "gamma", 70),
        (2, 1, 0.5, 0.5, 0.9, "gamma", 90),
        (5, 11.46, 2, 0.1, 0.9, "gamma", 50),
        (5, 11.48, 2, 0.1, 0.9, "gamma", 50),
        (3, 0.5, 0.2, 0.05, 1 - 1e-6, "gamma", 100),
        (2, 0, 0.5, 0, 0.95, "normal", 40),
        (12, 1, 4, 0, 0.6827, "normal", 50),
        (4, 2, 1, 0.4, 0.9, "normal", 50),
        (0, 6, 1, 0.2, 0.9, "normal", 30),
    ],
)
def test_feldman_cousins_matches_a_construction_that_ranks_every_count(case):
    found = limits("feldman-cousins-raw", *case[:-1])
    assert found == pytest.approx(smeared.feldman_cousins(*case), rel=1e-7, abs=1e-12)


@pytest.mark.parametrize(
    ("n", "b", "b_error", "r", "cl", "model"),
    [
        (10_000, 0, 0, 0.1, 0.9, "gamma"),
        (10_000, 500, 0, 0.5, HIGHEST, "gamma"),
        (10_000, 100, 0, 0.16, HIGHEST, "normal"),
        (3000, 0, 0, 0.3, 0.99, "normal"),
        (10_000, 2000, 200, 0, 1 - 1e-6, "normal"),
    ],
)
def test_large_counts_change_from_accepted_to_rejected_at_the_limits(n, b, b_error, r, cl, model):
    def law_at(s):
        prior = (b, s, r * s) if r else (s, b, b_error)
        return smeared.OneError(*prior, model)

    outside = partial(smeared.outside_rivals, n, law_at=law_at)
    lower, upper = limits("feldman-cousins-raw", n, b, b_error, r, cl, model)
    assert outside(upper * (1 - 1e-6)) > 1 - cl > outside(upper * (1 + 1e-6))
    if r < 0.15:  # otherwise the lowest rivals are too few for the reference's quadrature
        assert outside(lower * (1 + 1e-6)) > 1 - cl > outside(lower * (1 - 1e-6))


POSTERIORS = [
    (0, 2.88, 0.13, 0.05, 0.9, "gamma"),
    (7, 3, 3, 0.5, 0.6, "gamma"),
    (25, 4, 1, 0.2, HIGHEST, "gamma"),
    (3, 600, 20, 0.1, 0.99, "gamma"),
    (900, 700, 60, 0, 0.95, "gamma"),
    (2, 0, 2, 0, 0.9, "normal"),
    (12, 3, 1, 0.15, HIGHEST, "normal"),
    (40, 30, 9, 0.02, 0.6827, "normal"),
]


@pytest.mark.parametrize("case", POSTERIORS)
def test_credible_intervals_match_the_integrated_likelihood(case):
    *experiment, cl, model = case
    law = smeared.flat_posterior(*experiment, model)
    near = partial(pytest.approx, rel=1e-6, abs=0)
    assert law.sf(limits("bayes-upper", *case).upper) == near(1 - cl)
    lower, upper = limits("bayes-central", *case)
    assert (law.cdf(lower), law.sf(upper)) == near(((1 - cl) / 2,) * 2)
    for method, power in (("bayes", 0), ("bayes-log", 1)):
        lower, upper = limits(method, *case)
        assert law.cdf(lower) + law.sf(upper) == near(1 - cl)
        ratio = law.pdf(lower) / law.pdf(upper) * (lower / upper) ** power
        assert ratio == near(1) if lower else ratio > 1


@pytest.mark.parametrize("case", [*POSTERIORS, (20, 5, 8, 0.4, 0.9, "normal")])
def test_cls_matches_its_definition(case):
    assert limits("cls", *case) == pytest.approx((0, smeared.cls(*case)), rel=1e-7)


def random_queries(rng, size):
    n = np.floor(10 ** rng.uniform(0, rng.choice([1.5, 4], size, p=[0.8, 0.2]))) - 1
    near_n = abs(n + 3 * np.sqrt(n) * rng.normal(size=size))
    b = np.choose(rng.integers(3, size=size), [0, near_n, 10 ** rng.uniform(-3, 4, size)])
    return n, np.minimum(b, 1e4), np.clip(1 - 10 ** rng.uniform(-9, 0, size), 0.6, HIGHEST)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("method", ["feldman-cousins", *METHODS])
def test_limits_tend_to_those_without_errors(method, model):
    rng = np.random.default_rng(7)
    n, b, cl = random_queries(rng, 120)
    tiny = rng.choice([1e-300, 1e-100, 1e-13, 1e-8], n.size)
    known = poisson.interval(n, b, cl=cl, method=method, source="exact")
    found = limits(method, n, b, tiny * b, tiny, cl, model)
    np.testing.assert_allclose(found, known, rtol=1e-7, atol=1e-11)


@pytest.mark.parametrize("model", MODELS)
def test_an_error_never_tightens_feldman_cousins(model):
    rng = np.random.default_rng(11)
    n, b = rng.integers(21, size=2000), rng.uniform(0, 15, 2000)
    case = n, b, b * rng.uniform(0, 0.3, 2000), rng.uniform(0, 0.2, 2000), 0.9, model
    known, raw = poisson.interval(n, b), limits("feldman-cousins-raw", *case)
    hull = poisson.interval(n, b, b_error=case[2], efficiency_error=case[3], error_model=model)
    assert np.any(raw.upper < known.upper - 0.01)
    np.testing.assert_array_equal(hull.lower, np.minimum(known.lower, raw.lower))
    np.testing.assert_array_equal(hull.upper, np.maximum(known.upper, raw.upper))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("method", METHODS)
def test_extreme_input_gives_an_ordered_interval(method, model):
    rng = np.random.default_rng(3)
    n, b, cl = random_queries(rng, 80)
    n[:4], b[:4], cl[:4] = [0, 1e4, 1e4, 1], [1e4, 0, 1e4, 1e-300], HIGHEST
    shares = rng.choice([1e-300, 1e-15, 0.03, 1], (2, n.size))
    shares[:, :4] = 1
    widest = 0.15 if method in BAYESIAN else -1 / special.ndtri((1 - cl) / 10)
    r = shares[0] * (0.5 if model == "gamma" else widest)
    b_error = shares[1] * (b if model == "gamma" else np.minimum(b + 5, 1e4))
    lower, upper = limits(method, n, b, b_error, r, cl, model)
    assert np.all((lower >= 0) & (lower < upper) & (upper > 0.01) & (upper < 1e8))
