import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from lookup import poisson

each_method = pytest.mark.parametrize("method", ["bayes", "bayes-upper", "bayes-central"])


def test_log_likelihood_is_relative_to_no_signal():
    mu, n = np.array([0, 0.3, 5, 80]), np.array([[0], [1], [12]])
    expected = stats.poisson.logpmf(n, 0.5 * mu + 3) - stats.poisson.logpmf(n, 3)
    np.testing.assert_allclose(poisson.log_likelihood(mu, n, 3, efficiency=0.5), expected)


def test_log_likelihood_at_the_edges():
    assert poisson.log_likelihood(4, 3, efficiency=0.5) == pytest.approx(3 * np.log(2) - 2)
    assert poisson.log_likelihood(0, [0, 3]).tolist() == [0, -np.inf]
    assert poisson.log_likelihood(1, 1, 5e-324) == pytest.approx(-np.log(5e-324) - 1)
    assert np.isnan(poisson.log_likelihood(1, 0, np.nan))
    with pytest.raises(ValueError, match="mu"):
        poisson.log_likelihood(-1, 3)


@each_method
@pytest.mark.parametrize(
    ("n", "b"), [(0, 0), (0, 1e7), (1, 0), (4, 3), (12, 3), (30, 1e-300), (1e7, 0), (1e7, 1e7)]
)
def test_one_experiment_gives_its_own_interval(method, n, b):
    cl = [0.6, 0.9, 1 - 1e-8]
    expected = poisson.interval(n, b, cl=cl, method=method, efficiency=0.4, source="exact")
    found = poisson.combine(n, b, 0.4).interval(cl, method)
    rounding = 4 * np.spacing(float(b))  # the kernel subtracts b from a total mean
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=rounding)


@each_method
def test_thousands_of_like_experiments_act_as_their_sum(method):
    random = np.random.default_rng(2)
    efficiency = random.uniform(0.1, 2, 3000)
    n, total = random.poisson(41 * efficiency), efficiency.sum()
    expected = poisson.interval(n.sum(), 40 * total, method=method, efficiency=total)
    found = poisson.combine(n, 40 * efficiency, efficiency)
    assert found.interval(method=method) == pytest.approx(expected, rel=1e-9)
    assert found.best_fit == pytest.approx(n.sum() / total - 40)


def test_unlike_experiments_match_direct_integration():
    n, b, efficiency = np.array([[7, 0, 2, 40], [1.5, 0.4, 0, 30], [1, 0.3, 0.2, 2]])

    def likelihood(mu):
        return 1e6 * stats.poisson.pmf(n, efficiency * mu + b).prod()

    combined = poisson.combine(n, b, efficiency)
    lower, upper = combined.interval()
    assert quad(likelihood, lower, upper)[0] / quad(likelihood, 0, 50)[0] == pytest.approx(0.9)
    assert likelihood(lower) == pytest.approx(likelihood(upper))
    below, best, above = combined.log_likelihood(combined.best_fit + np.array([-1e-5, 0, 1e-5]))
    assert below < best > above
    gain = np.log(likelihood(combined.best_fit) / likelihood(1))
    assert best - combined.log_likelihood(1) == pytest.approx(gain)


def test_masked_experiments_are_left_out_and_nan_spreads():
    masked = poisson.combine(np.ma.masked_equal([5, -1, 2], -1), [1, 2, 3])
    assert masked.interval() == poisson.combine([5, 2], [1, 3]).interval()
    undefined = poisson.combine([5, 0], [1, np.nan])
    assert np.isnan([undefined.best_fit, undefined.log_likelihood(1), *undefined.interval()]).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: poisson.combine([], []), "no experiments"),
        (lambda: poisson.combine([[1, 2]], 1), "one axis"),
        (lambda: poisson.combine([1, 2], [1, 2, 3]), "broadcast"),
        (lambda: poisson.combine([1, 2.5], 1), "whole number"),
        (lambda: poisson.combine(1, 1, 0), "efficiency"),
        (lambda: poisson.combine(1, 1).interval(90), "cl=0.9"),
        (lambda: poisson.combine(1, 1).interval(method="rolke"), "bayes-central"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
