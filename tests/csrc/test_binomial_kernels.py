import numpy as np
import pytest
from scipy import special

from lookup import binomial, methods
from reference import binomial as reference

NAMES = [method.name for method in methods("binomial")]


def queries(seed, size, greatest_n):
    """(k, n, cl, low, high), with counts often at or beside the ends of their ranges."""
    random = np.random.default_rng(seed)

    def between(low, high):
        offset = ((high - low + 2) ** random.random(size)).astype(int) - 1
        return np.where(random.random(size) < 0.5, low + offset, high - offset)

    n = (greatest_n ** random.random(size)).astype(int)
    ends = np.sort([between(0, n), between(0, n)], axis=0)
    low, high = np.where(random.random(size) < 0.3, [0 * n, n], ends)
    return between(low, high), n, 1 - 0.4 * 2.5e-8 ** (random.random(size) ** 2), low, high


@pytest.mark.parametrize("method", ["blaker", "clopper-pearson", "classical-upper"])
def test_frequentist_limits_match_the_definitions(method):
    definition = getattr(reference, method.replace("-", "_"))
    for k, n, cl, low, high in zip(*queries(1, 80, 150), strict=True):
        found = binomial.interval(k, n, cl=cl, selected=(low, high), method=method)
        expected = definition(k, n, cl, low, high)
        assert found == pytest.approx(expected, rel=1e-8, abs=0), (k, n, cl, low, high)


def test_fresh_p_is_the_beta_posterior_to_relative_accuracy():
    k, n, cl, low, high = queries(2, 2000, 1e6)
    a, b = 10 ** np.random.default_rng(2).uniform(-1, 4, (2, k.size))
    found = binomial.interval(
        k, n, cl=cl, selected=(low, high), method="bayes-fresh-p", prior=(a, b)
    )
    np.testing.assert_allclose(found, reference.bayes_fresh_p(k, n, cl, a, b), rtol=1e-8)


def test_same_p_leaves_equal_tails_of_the_posterior():
    a, b = 0.7, 2.5
    for k, n, cl, low, high in zip(*queries(3, 30, 60), strict=True):
        model = {"selected": (low, high), "prior": (a, b)}
        lower, upper = binomial.interval(k, n, cl=cl, method="bayes-same-p", **model)
        below = reference.same_p_tails(lower, k, n, low, high, a, b)[0]
        above = reference.same_p_tails(upper, k, n, low, high, a, b)[1]
        assert [below, above] == pytest.approx([(1 - cl) / 2] * 2, rel=1e-8, abs=0)
        assert binomial.posterior_cdf(lower, k, n, **model) == pytest.approx(below, rel=1e-8)


@pytest.mark.parametrize("prior", [(1e-3, 1e-3), (0.05, 1), (1e6, 1e6), (2, 1e6)])
def test_a_single_selected_count_leaves_the_prior(prior):
    found = binomial.interval(7, 10**6, selected=(7, 7), method="bayes-same-p", prior=prior)
    np.testing.assert_allclose(
        found, special.betaincinv(*prior, [0.05, 0.95]), rtol=1e-8, atol=1e-300
    )
    assert binomial.interval(7, 10**6, selected=(7, 7)) == (0, 1)


@pytest.mark.parametrize("cl", [0.6, 0.95, 1 - 1e-8])
@pytest.mark.parametrize("n", [1, 20, 10**6])
def test_blaker_gives_mandel_and_rinotts_equation_7(n, cl):
    alpha = 1 - cl
    expected = [[0, alpha / (cl * n + alpha)], [cl / (alpha * n + cl), 1]]
    found = binomial.interval([0, 1], n, cl=cl, selected=(0, 1))
    np.testing.assert_allclose(found, expected, rtol=1e-11)


def test_blaker_reports_the_hull_of_a_set_with_a_hole():
    accepted = reference.acceptability(special.logit([0.16, 0.163, 0.1665]), 1, 31, 0, 31) > 0.05
    assert accepted.tolist() == [True, False, True]
    assert binomial.interval(1, 31, cl=0.95).upper > 0.1665


@pytest.mark.parametrize("method", NAMES)
def test_a_selection_far_from_the_count_changes_nothing(method):
    k, n = np.array([300, 41_234, 500_000, 999_000]), 10**6
    selected = binomial.interval(k, n, selected=(1, n - 1), method=method)
    np.testing.assert_allclose(selected, binomial.interval(k, n, method=method), rtol=1e-9)


@pytest.mark.parametrize("method", NAMES)
@pytest.mark.parametrize(("n", "low", "high"), [(300, 0, 300), (300, 40, 130), (10**6, 0, 90)])
def test_both_limits_rise_with_the_count(method, n, low, high):
    found = binomial.interval(np.arange(low, high + 1), n, selected=(low, high), method=method)
    assert np.all(np.diff(found) >= 0)


def test_whole_range_keeps_blaker_within_clopper_pearson():
    k, n, cl, low, high = queries(4, 4000, 1e6)
    inner = binomial.interval(k, n, cl=cl, selected=(low, high))
    outer = binomial.interval(k, n, cl=cl, selected=(low, high), method="clopper-pearson")
    assert np.all((outer.lower <= inner.lower) & (inner.upper <= outer.upper))
    assert np.all(inner.lower < inner.upper)
    assert np.array_equal(inner.lower == 0, k == low)


@pytest.mark.parametrize("method", ["bayes-same-p", "bayes-fresh-p"])
def test_extreme_priors_give_ordered_limits_that_are_never_empty(method):
    k, n, cl, low, high = queries(5, 1500, 1e6)
    prior = np.clip(10 ** np.random.default_rng(5).uniform(-5, 7, (2, k.size)), 1e-3, 1e6)
    lower, upper = binomial.interval(k, n, cl=cl, selected=(low, high), method=method, prior=prior)
    assert np.all((lower >= 0) & (lower <= upper) & (upper > 0) & (upper <= 1))
