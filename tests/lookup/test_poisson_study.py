from functools import partial

import numpy as np
import pytest
from scipy import stats

import lookup
from lookup import poisson
from reference import poisson as reference

METHODS = lookup.methods("poisson")
by_name = partial(pytest.mark.parametrize, "method", ids=lambda method: method.name)


@by_name(METHODS)
def test_belt_and_coverage_invert_the_intervals(method):
    random = np.random.default_rng(1)
    # Exact, because some mu lie on limits that several counts share to the last bit.
    settings = {"method": method.name, "source": "exact"}
    interval = partial(poisson.interval, b=2.88, **settings)
    lower, upper = interval(np.arange(120))
    mu = np.concatenate([[0], random.uniform(0, 30, 200), lower[:20], upper[:20]])
    holds = (lower <= mu[:, None]) & (mu[:, None] <= upper)
    for b in (2.88, np.full(len(mu), 2.88)):  # a window of counts, and bisection
        low, high = poisson.belt(mu, b, **settings)
        k = np.arange(120)
        np.testing.assert_array_equal((low[:, None] <= k) & (k <= high[:, None]), holds)
        assert np.isinf(high).all() == method.one_sided
        found = poisson.coverage(mu, b, **settings)
        np.testing.assert_allclose(found, reference.coverage(interval, mu, mu + 2.88), atol=1e-12)


def test_belt_of_scalars_is_in_whole_counts():
    assert repr(poisson.belt(0.5, 3)) == "Belt(low=0, high=6)"  # Feldman and Cousins, Table I
    assert poisson.belt(0, 3, method="bayes-central") == (0, -1)


def test_belt_far_outside_the_tables():
    mu = np.array([0.0, 40.0, 3e6])
    low, high = poisson.belt(mu, 1e6, cl=0.8)
    assert np.all(poisson.interval(low, 1e6, cl=0.8).upper >= mu)
    assert np.all(poisson.interval(low[1:] - 1, 1e6, cl=0.8).upper < mu[1:])
    assert np.all(poisson.interval(high, 1e6, cl=0.8).lower <= mu)
    assert np.all(poisson.interval(high + 1, 1e6, cl=0.8).lower > mu)


def test_coverage_with_errors_and_wrong_true_values():
    mu, settings = (
        np.linspace(0, 20, 41),
        {"b_error": 0.6, "efficiency": 0.5, "efficiency_error": 0.1},
    )
    found = poisson.coverage(mu, 3, true_b=3.6, true_efficiency=0.4, **settings)
    expected = reference.coverage(partial(poisson.interval, b=3, **settings), mu, 0.4 * mu + 3.6)
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_van_dyk_wrong_background():
    found = poisson.coverage(1, 3, method="garwood", true_b=[1, 3, 5])
    assert found == pytest.approx([0.86442727, 0.96032093, 0.84475874], abs=1e-8)
    biases = poisson.bias(1, 3, true_b=[1, 3, 5])
    assert biases == pytest.approx([-0.78198245, 0.34799714, 2.08179882], abs=1e-8)
    assert poisson.goodness_of_fit(0, 1.25 + 2.88) == pytest.approx(0.01608288, abs=1e-8)


def test_goodness_of_fit_with_an_uncertain_background():
    found = poisson.goodness_of_fit([0, 2, 2, 500], 6, b_error=[1, 1, 0, 1])
    smeared = stats.nbinom(36, 6 / 7).cdf([0, 2])
    assert found == pytest.approx([*smeared, stats.poisson.cdf(2, 6), 1])


def flip_flop(n, b, cl):
    found = poisson.goodness_of_fit(max(n - 1, 0), b) > 0.99865
    return poisson.interval(n, b, cl=cl, method="garwood" if found else "classical-upper")


@pytest.mark.parametrize("rule", [flip_flop, lambda n, b, cl: (n % 3, n % 3 + n % 7)])
def test_coverage_of_any_rule(rule):
    mu, b = np.linspace(0, 20, 81), np.array([[1.0], [3.0]])
    found = poisson.coverage(mu, b, cl=0.8, method=rule)
    for row, background in zip(found, b[:, 0], strict=True):
        limits = np.transpose([rule(n, background, 0.8) for n in range(300)])
        expected = reference.coverage(lambda k, limits=limits: limits[:, k], mu, mu + background)
        np.testing.assert_allclose(row, expected, atol=1e-12)


def test_a_rule_takes_what_it_asks_for():
    expected = poisson.coverage(2, 3)
    for rule in (
        lambda n: poisson.interval(n, 3),
        lambda n, b: poisson.interval(n, b),
        poisson.interval,
    ):
        assert poisson.coverage(2, 3, method=rule) == pytest.approx(expected)
    with pytest.raises(ValueError, match=r"must return \(lower, upper\)"):
        poisson.coverage(2, 3, method=lambda n: 1.0)


@by_name([method for method in METHODS if method.guarantees_coverage()])
def test_methods_said_to_cover_do(method):
    b, cl = np.array([[0, 0.5, 2.88, 3, 10, 25.3]]), np.array([[0.6], [0.6827], [0.9], [0.99]])
    found = poisson.min_coverage(b, cl=cl, method=method.name, mu_max=25)
    assert np.all(found.coverage >= cl - 1e-9)


@pytest.mark.parametrize(
    ("method", "b", "minima"),
    [
        ("conditional", 3, (0.6126, 0.8698, 0.9862)),
        ("conditional", 10, (0.5709, 0.7780, 0.9829)),
        ("conditional", 25.3, (0.5263, 0.6697, 0.9731)),
        ("bayes", 3, (0.5668, 0.8510, 0.9858)),
        ("bayes-frequentist", 0, (0.5838, 0.8582, 0.9861)),
        ("bayes-frequentist", 3, (0.5955, 0.8656, 0.9865)),
        ("bayes-frequentist", 10, (0.6045, 0.8719, 0.9864)),
    ],
)
def test_known_minima(method, b, minima):
    cl = np.array([0.6827, 0.9, 0.99])
    least, mu = poisson.min_coverage(b, cl=cl, method=method, mu_max=25)
    assert least == pytest.approx(minima, abs=5e-5)
    assert poisson.coverage(mu, b, cl=cl, method=method) == pytest.approx(least, abs=1e-5)
    curve = poisson.coverage(np.linspace(0, 25, 2000)[:, None], b, cl=cl, method=method)
    assert np.all(curve.min(axis=0) >= least - 1e-6)


@pytest.mark.parametrize(
    ("method", "errors", "expected"),
    [
        ("feldman-cousins", (0, 0), (4.421045, 1.078274, 1.877102, 4.424984, 6.987094, 9.530874)),
        (
            "feldman-cousins",
            (1, 0.2),
            (4.903032, 1.167814, 2.156484, 4.793933, 7.704961, 12.054066),
        ),
        ("cls", (0, 0), (4.550870, 2.302585, 2.838921, 4.362388, 6.437135, 8.795844)),
        ("cls", (1, 0.2), (5.085393, 2.411955, 3.092980, 4.873790, 7.132853, 10.996456)),
        ("rolke", (1, 0.2), (4.590210, 1.391497, 2.027040, 4.285797, 7.359925, 11.869552)),
    ],
)
def test_sensitivity_bands(method, errors, expected):
    mean, median, one, two = poisson.sensitivity(
        3, method=method, b_error=errors[0], efficiency_error=errors[1]
    )
    assert (mean, two.low, one.low, median, one.high, two.high) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "settings", [{"mu_max": 0}, {"mu_max": 0.01}, {"b_error": 1, "efficiency": 1e-4}]
)
@pytest.mark.parametrize("method", ["bayes-central", "bayes-log"])
def test_least_coverage_when_no_interval_reaches_down_to_mu_max(method, settings):
    assert poisson.min_coverage(3, method=method, **settings) == (0, 0)


def test_published_sensitivities():
    """Feldman and Cousins (1998), Table XII."""
    found = poisson.sensitivity([[0], [3], [15]], cl=[0.6827, 0.9, 0.95, 0.99]).mean
    printed = [[1.29, 2.44, 3.09, 4.74], [2.62, 4.42, 5.36, 7.49], [5.03, 7.99, 9.54, 12.90]]
    np.testing.assert_allclose(found, printed, atol=0.01)


def test_sensitivity_under_a_normal_background():
    prior = stats.truncnorm(-1.5, np.inf, 3, 2)
    k = np.arange(60)
    nodes, weights = np.polynomial.legendre.leggauss(100)
    beta = 12 * (nodes + 1)
    law = 12 * stats.poisson.pmf(k[:, None], beta) @ (weights * prior.pdf(beta))
    settings = {"b_error": 2, "error_model": "normal", "method": "cls"}
    expected = law @ poisson.interval(k, 3, **settings).upper
    assert poisson.sensitivity(3, **settings).mean == pytest.approx(expected, rel=1e-8)


def test_arrays_equal_scalars_and_keep_nan_and_masks():
    b = np.ma.masked_array([0.0, 700.0, np.nan, -1.0, 3.0], [0, 0, 0, 1, 0])
    error = [0, 0, 0, 0, 1]
    found = poisson.sensitivity(b, b_error=error)
    for i in (0, 1, 4):
        assert found.mean[i] == pytest.approx(poisson.sensitivity(b[i], b_error=error[i]).mean)
    assert np.isnan(found.median[2])
    assert found.two_sigma.high.mask.tolist() == b.mask.tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: poisson.coverage(-1, 3), r"mu \(true value\)"),
        (lambda: poisson.coverage(1, 3, true_b=-1), "true_b"),
        (lambda: poisson.belt(1e300, 3), "at most 1e7"),
        (lambda: poisson.belt(1e4, 3, method="conditional"), "needs intervals for counts up to"),
        (lambda: poisson.min_coverage(3, mu_max=9e6), "too wide"),
        (lambda: poisson.sensitivity(3, b_error=1, method="giunti"), "cannot use b_error"),
        (lambda: poisson.sensitivity(0, b_error=1, method="rolke"), "error_model='normal'"),
        (lambda: poisson.coverage(5, 3, method=poisson.interval, b_error=2), "inside the rule"),
        (lambda: poisson.coverage(5, 3, method=poisson.interval, efficiency=2), "true_efficiency"),
        (lambda: poisson.min_coverage(3, method=poisson.interval), "only coverage"),
        (lambda: poisson.goodness_of_fit(0.5, 3), "whole number"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("method", "at_three", "anywhere"),
    [
        ("rolke", (0.596, 0.858, 0.923, 0.984), (0.542, 0.812, 0.910, 0.980)),
        ("rolke-unbounded", (0.546, 0.846, 0.919, 0.980), (0.542, 0.812, 0.910, 0.980)),
    ],
)
def test_the_profile_likelihood_undercovers(method, at_three, anywhere):
    b, cl = np.arange(16.0)[:, None], [0.6827, 0.9, 0.95, 0.99]
    least = poisson.min_coverage(b, cl=cl, method=method, mu_max=20).coverage
    assert least[3] == pytest.approx(at_three, abs=5e-4)
    assert least.min(axis=0) == pytest.approx(anywhere, abs=5e-4)


@pytest.mark.parametrize(
    ("share", "relative", "expected"),
    [(0, 0.1, 0.885), (0, 0.2, 0.867), (0.1, 0, 0.835), (0.3, 0, 0.780), (0.3, 0.2, 0.764)],
)
def test_coverage_when_every_experiment_is_off_by_its_error(share, relative, expected):
    b, sign = np.array([0.5, 1, 2, 3, 5, 10, 15]), np.array([[-1], [1]])
    errors = {
        "b_error": share * b,
        "efficiency_error": relative,
        "error_model": "normal",
        "mu_max": 20,
    }
    assert poisson.min_coverage(b, **errors).coverage.min() >= 0.9 - 1e-6
    truth = {"true_b": b * (1 + sign * share), "true_efficiency": 1 + sign * relative}
    least = poisson.min_coverage(b, **errors, **truth).coverage.min()
    assert least == pytest.approx(expected, abs=5e-4)
