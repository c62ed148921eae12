"""Figures for n = 20 at 95% are those of Mandel and Rinott (2007), given here to more digits."""

from functools import partial

import numpy as np
import pytest
from scipy import special, stats

from lookup import binomial, methods
from reference import binomial as reference

FREQUENTIST = [method.name for method in methods("binomial") if method.covers]
paper_interval = partial(binomial.interval, n=20, cl=0.95)
paper_coverage = partial(binomial.coverage, n=20, cl=0.95, selected=(0, 1))
central = partial(paper_interval, method="clopper-pearson")


@pytest.mark.parametrize(
    ("k", "method", "selected", "expected"),
    [
        (0, "blaker", (0, 1), (0, 0.48717949)),
        (1, "blaker", (0, 1), (0.00262467, 1)),
        (0, "classical-upper", None, (0, 0.13910834)),
        (0, "clopper-pearson", None, (0, 0.16843347)),
        (1, "clopper-pearson", None, (0.00126509, 0.24873276)),
        (0, "bayes-same-p", (0, 1), (0.00291541, 0.69823641)),
        (1, "bayes-same-p", (0, 1), (0.06204998, 0.97782095)),
        (0, "bayes-fresh-p", (0, 1), (0.00120488, 0.16109762)),
        (1, "bayes-fresh-p", (0, 1), (0.01174932, 0.23815991)),
        (1, "bayes-same-p", (1, 1), (0.025, 0.975)),
    ],
)
def test_the_papers_intervals(k, method, selected, expected):
    assert paper_interval(k, selected=selected, method=method) == pytest.approx(expected, abs=1e-8)


def test_ignoring_the_selection_is_always_wrong_for_the_statistician_but_rarely_matters():
    assert paper_coverage([0.25, 0.26, 0.9], method=central).tolist() == [0, 0, 0]
    assert paper_coverage(0.26, method=central, given_selection=False) > 0.95
    consulted = paper_coverage(0.25, method=lambda k: (0, k <= 1), given_selection=False)
    assert consulted == pytest.approx(0.02431262, abs=1e-8)


def test_clopper_pearson_with_one_sided_ends_undercovers():
    end = paper_interval(0, method="classical-upper").upper

    def as_printed(k):
        return {0: (0, end), 20: (1 - end, 1)}.get(k) or central(k)

    p = np.r_[end + 1e-12, np.linspace(0, 1, 200)]
    found = paper_coverage(p, method=as_printed, given_selection=False)
    assert found[0] == found.min() == pytest.approx(0.93516268, abs=1e-8)


def test_conditioning_on_one_side_only_undercovers_for_the_scientist():
    def mixed(k):
        return paper_interval(k, selected=(0, 1)) if k <= 1 else central(k)

    def conditional(k):
        return paper_interval(k, selected=(0, 1) if k <= 1 else (2, 20))

    p = np.r_[mixed(1).lower - 1e-14, np.linspace(0, 1, 200)]
    found = paper_coverage(p, method=mixed, given_selection=False)
    assert found[0] == found.min() == pytest.approx(0.94879507, abs=1e-8)
    assert paper_coverage(p, method=conditional, given_selection=False).min() >= 0.95


@pytest.mark.parametrize("method", [method.name for method in methods("binomial")])
@pytest.mark.parametrize(("n", "low", "high"), [(20, 0, 1), (35, 6, 19), (12, 0, 12)])
def test_both_coverages_are_sums_over_the_counts(method, n, low, high):
    p, k = np.linspace(0.003, 0.997, 83), np.arange(n + 1)
    chosen = slice(low, high + 1)
    lower, upper = binomial.interval(k, n, method=method)
    lower[chosen], upper[chosen] = binomial.interval(
        k[chosen], n, selected=(low, high), method=method
    )
    holds = (lower <= p[:, None]) & (p[:, None] <= upper)
    statistician = np.sum(
        reference.selected_law(special.logit(p), n, low, high) * holds[:, chosen], 1
    )
    scientist = np.sum(stats.binom.pmf(k, n, p[:, None]) * holds, 1)
    for rule in (method, lambda k: (lower[k], upper[k])):
        coverage = partial(binomial.coverage, p, n, selected=(low, high), method=rule)
        np.testing.assert_allclose(coverage(), statistician, atol=1e-12)
        np.testing.assert_allclose(coverage(given_selection=False), scientist, atol=1e-12)


@pytest.mark.parametrize("method", FREQUENTIST)
@pytest.mark.parametrize(
    ("n", "selected"), [(31, None), (50, (10, 22)), (10**6, (0, 3)), (10**6, (400_000, 10**6))]
)
def test_frequentist_methods_cover_among_the_selected(method, n, selected):
    p = np.r_[np.linspace(0, 1, 41), np.logspace(-9, -1, 40)]
    assert binomial.coverage(p, n, selected=selected, method=method).min() >= 0.9 - 1e-9


def test_a_rule_need_not_rise_with_the_count():
    n, p = 10**6, 1e-6
    even = binomial.coverage(p, n, method=lambda k: (k % 2, 1))
    assert even == pytest.approx((1 + np.exp(n * np.log1p(-2 * p))) / 2, abs=1e-12)


@pytest.mark.parametrize("p", [[0.003] * 12, [0.55, 0.2, 0.0024, 0.3], [0.27, 0.14, 0.002]])
@pytest.mark.parametrize("method", ["blaker", "bayes-same-p", central])
def test_simulated_selection_confirms_the_coverage(p, method):
    counts = np.random.default_rng(7).binomial(20, p, (100_000, len(p)))
    counts = counts[(counts <= 1).any(axis=1)]
    stop = np.argmax(counts <= 1, axis=1)
    seen, true_p = counts[np.arange(stop.size), stop], np.take(p, stop)
    named = partial(paper_interval, selected=(0, 1), method=method)
    lower, upper = np.take((method if callable(method) else named)([0, 1]), seen, axis=1)
    share = np.mean((lower <= true_p) & (true_p <= upper))
    expected = binomial.sequence_coverage(p, 20, cl=0.95, selected=(0, 1), method=method)
    assert share == pytest.approx(expected, abs=0.003)
    assert method != "blaker" or expected >= 0.95


def test_sequences_stack_and_survive_a_selection_that_underflows():
    sequences = [[0.5, 0.5], [0.9, 1e-6], [0, 0.5], [np.nan, 0.5]]
    found = binomial.sequence_coverage(sequences, 10**6, selected=(0, 1), method="bayes-same-p")
    alone = binomial.coverage([0.5, 1e-6, 0, np.nan], 10**6, selected=(0, 1), method="bayes-same-p")
    np.testing.assert_allclose(found, alone)


@pytest.mark.parametrize("prior", [(1, 1), (0.5, 0.5), (3, 7)])
def test_proposition_3_1_posteriors_fall_with_n_and_bracket_the_prior(prior):
    t, n = np.linspace(0.02, 0.9, 12), np.array([1, 2, 3, 10, 11, 100, 10**4])[:, None]
    none, one = (binomial.posterior_cdf(t, k, n, selected=(0, 1), prior=prior) for k in (0, 1))
    assert np.all(np.diff([none, one], axis=1) > 0)
    assert np.all((one < special.betainc(*prior, t)) & (special.betainc(*prior, t) < none))


@pytest.mark.parametrize("prior", [(1, 1), (2, 0.5), (3, 7)])
def test_proposition_3_2_one_success_comes_to_say_nothing(prior):
    t = np.linspace(0, 1, 21)
    found = binomial.posterior_cdf(t, 1, 10**6, selected=(0, 1), prior=prior)
    np.testing.assert_allclose(found, special.betainc(*prior, t), atol=2e-5)


def test_proposition_3_3_no_success_tilts_the_prior_or_collapses_it():
    after_none = partial(binomial.posterior_cdf, k=0, selected=(0, 1))
    t = np.linspace(0, 1, 21)
    tilted = special.betainc(2, 3, t)
    np.testing.assert_allclose(after_none(t, n=10**6, prior=(3, 2)), tilted, atol=1e-5)
    assert after_none(0.01, n=10**6, prior=(0.3, 1)) > 0.999
    # Under the uniform prior the collapse is only logarithmic.
    m = np.array([10**2, 10**4, 10**6]) - 1
    expected = ((m + 1) * np.log1p(0.2 * m) - 0.2 * m) / ((m + 1) * np.log1p(m) - m)
    np.testing.assert_allclose(after_none(0.2, n=m + 1), expected, rtol=1e-9)


def test_arguments_broadcast_and_gaps_carry_through():
    k = np.ma.masked_array([1, 99, np.nan], [False, True, False])
    upper = binomial.interval(k, np.uint8([[200], [255]]), selected=(0, [[3], [255]])).upper
    assert upper[:, 0].tolist() == [
        binomial.interval(1, 200, selected=(0, 3)).upper,
        binomial.interval(1, 255).upper,
    ]
    assert upper.mask[:, 1].all()
    assert np.isnan(upper.data[:, 2]).all()
    assert binomial.interval(0, 0) == (0, 1)


@pytest.mark.parametrize("given_selection", [True, False])
@pytest.mark.parametrize("method", ["blaker", central])
def test_coverage_broadcasts_and_gaps_carry_through(method, given_selection):
    coverage = partial(binomial.coverage, method=method, given_selection=given_selection)
    found = coverage([[0.2], [np.nan]], 20, selected=(0, [3, 5, np.nan]))
    assert found[0, :2].tolist() == [coverage(0.2, 20, selected=(0, high)) for high in (3, 5)]
    assert np.isnan(found).sum() == 4
    assert type(coverage(0.2, 20)) is float


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: binomial.interval(20, 3), "k=20 successes cannot come from n=3"),
        (lambda: binomial.interval(0.3, 20), "not their fraction"),
        (lambda: binomial.interval(1, 2e6), "at most 1000000"),
        (lambda: binomial.interval([1, 2], 20, selected=(0, 1)), "k=2 lies outside .* index 1"),
        (lambda: binomial.interval(1, 20, selected=(3, 1)), "low end first"),
        (lambda: binomial.interval(1, 20, selected=(0, 21)), "beyond the n=20"),
        (lambda: binomial.interval(1, 20, selected=(0, 1.5)), "whole number"),
        (lambda: binomial.interval(1, 20, selected=1), "must be a pair"),
        (lambda: binomial.interval(1, 20, prior=(1, 1)), "cannot use prior.*bayes-same-p"),
        (lambda: binomial.interval(1, 20, method="bayes-same-p", prior=(0, 1)), "prior_a"),
        (lambda: binomial.coverage(30, 20), "p .* at most 1"),
        (lambda: binomial.coverage(0.3, 20, given_selection="no"), "True or False"),
        (lambda: binomial.coverage(0.3, 20, method=lambda k: 0.5), "lower, upper"),
        (lambda: binomial.coverage(0.3, 20, method=central, prior=(1, 1)), "cannot use prior"),
        (lambda: binomial.sequence_coverage(0.3, 20), "at least one p"),
        (lambda: binomial.sequence_coverage([], 20), "at least one p"),
        (lambda: binomial.sequence_coverage([1, 1], 20, selected=(0, 1)), "no p in p_sequence"),
        (lambda: binomial.posterior_cdf(0.5, 2, 20, selected=(0, 1)), "lies outside"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
