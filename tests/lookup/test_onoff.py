import pickle

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from lookup import onoff
from reference import onoff as reference
from reference.profile import on_off_deviance
from tablegen.cli import main

METHODS = ["rolke", "rolke-unbounded", "bayes", "bayes-upper"]


@pytest.mark.parametrize("method", ["bayes", "bayes-upper"])
@pytest.mark.parametrize("counts", [(9, 4, 2.0), (2, 0, 0.5), (1, 30, 5.0)])
def test_credible_intervals_hold_their_level_of_the_posterior(method, counts):
    def density(mu):
        return quad(lambda beta: np.exp(reference.log_likelihood(*counts, mu, beta)), 0, 40)[0]

    lower, upper = onoff.interval(*counts, method=method)
    assert quad(density, lower, upper)[0] / quad(density, 0, 70)[0] == pytest.approx(0.9, abs=1e-7)
    if lower > 0:
        assert density(lower) == pytest.approx(density(upper), rel=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_arrays_broadcast_and_the_efficiency_rescales(method):
    n_on = np.array([[3], [255]], dtype=np.uint8)
    found = onoff.interval(n_on, n_on, [2, np.nan], method=method, efficiency=0.5)
    assert np.isnan(found.upper[:, 1]).all()
    assert found.upper[1, 0] == 2 * onoff.interval(255, 255, 2, method=method).upper


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((1.5, 2, 1), {"method": "rolke"}, "n_on .* whole number"),
        ((1, -2, 1), {"method": "rolke"}, "n_off .* at least 0"),
        ((1, 2, 0), {"method": "rolke"}, "tau .* at least"),
        ((1, 1e6, 1e-3), {"method": "rolke"}, "n_off / tau"),
        ((1, 2, 1), {"method": "rolke", "efficiency_error": 0.61}, "no upper limit"),
        ((1, 2, 1), {"method": "bayes", "efficiency_error": 0.51}, "at most 0.5.*rolke"),
        ((10_001, 2, 1), {"method": "bayes"}, "n_on to be at most 10000.*rolke"),
        ((1, 20, 1e-3), {"method": "bayes-upper"}, "background's mean.*rolke"),
        ((1, 2, 1), {"method": "feldman-cousins"}, "unknown onoff method"),
    ],
)
def test_refusals_name_the_cause(arguments, options, cause):
    with pytest.raises(ValueError, match=cause):
        onoff.interval(*arguments, **options)


def test_command(capsys):
    main(["onoff", "--n-on", "9", "--n-off", "4", "--tau", "2", "--method", "rolke"])
    assert capsys.readouterr().out.startswith(str(onoff.interval(9, 4, 2, method="rolke")))


@pytest.mark.parametrize("counts", [(0, 0, 1.0), (0, 5, 2.0), (5, 0, 2.0), (9, 4, 0.3)])
def test_log_likelihood_is_the_profile(counts):
    mu, deviance = [0, 1e-9, 0.7, 6, 300], on_off_deviance(*counts[1:])
    expected = [(deviance(counts[0], 0) - deviance(counts[0], x)) / 2 for x in mu]
    np.testing.assert_allclose(onoff.log_likelihood(mu, *counts), expected, atol=1e-9)


def test_ratio_maps_the_clopper_pearson_limits():
    shares = np.array(stats.binomtest(30, 40).proportion_ci(0.95))
    assert onoff.ratio(30, 10, 2, cl=0.95) == pytest.approx(2 * shares / (1 - shares) - 1)


def test_ratio_at_the_edges():
    assert onoff.ratio(0, 0, 1) == (0, np.inf)
    assert onoff.ratio(10, 0, 1).upper == np.inf
    assert onoff.ratio(0, 10, 1).is_empty
    assert np.isnan(onoff.ratio(np.nan, 3, 1)).all()
    assert onoff.ratio(1e7, 1, 1).upper == pytest.approx(1 / np.expm1(-np.log(0.95) / (1e7 + 1)))


@pytest.mark.parametrize(("tau", "mu", "beta"), [(1.0, 0.0, 2.0), (2.0, 3.0, 1.5), (0.3, 1.0, 0.2)])
def test_ratio_and_region_cover(tau, mu, beta):
    on, off, probability = reference.outcomes(tau, mu, beta)
    lower, upper = onoff.ratio(on, off, tau)
    assert probability[(lower <= mu / beta) & (mu / beta <= upper) & (upper > 0)].sum() >= 0.9
    likely = np.argwhere(probability > 1e-7)
    covered = [probability[n, m] for n, m in likely if onoff.region(n, m, tau).contains(mu, beta)]
    assert 0.9 <= sum(covered) < 0.96


REGIONS = [(0, 0, 1.0), (9, 4, 2.0), (3, 0, 1.0), (1, 12, 1.0), (30, 10, 1.0), (20, 1, 0.05)]


@pytest.mark.parametrize("counts", REGIONS)
def test_p_values_match_the_sum_over_all_counts(counts):
    region = onoff.region(*counts)
    mu, beta = np.meshgrid([0, 0.5, 2, 7, 25], [0, 0.1, 1, 4, 12])
    expected = np.vectorize(reference.p_value)(*counts, mu, beta)
    np.testing.assert_allclose(region.p_value(mu, beta), expected, rtol=1e-9, atol=1e-18)
    assert region.p_value(*region.best_fit) == pytest.approx(1)


@pytest.mark.parametrize("cl", [0.6827, 0.95, 1 - 1e-8])
@pytest.mark.parametrize("counts", REGIONS)
def test_bounds_and_projection_enclose_the_region(counts, cl):
    region = onoff.region(*counts, cl=cl)
    mu_max, beta_min, beta_max = region.bounds
    mu, beta = np.meshgrid(np.linspace(0, 1.2 * mu_max, 80), np.linspace(0, 1.2 * beta_max, 80))
    inside, (lower, upper) = region.contains(mu, beta), region.projection
    assert beta_min <= beta[inside].min() < beta[inside].max() < beta_max
    assert lower <= mu[inside].min() < mu[inside].max() <= upper < mu_max


@pytest.mark.parametrize("counts", [(9, 4, 2.0), (30, 10, 1.0)])
def test_the_region_reaches_the_ends_of_its_projection(counts):
    region = onoff.region(*counts)
    (lower, upper), beta = region.projection, np.linspace(*region.bounds[1:], 20_000)
    margin = 2e-4 * (upper - lower)
    assert region.contains([[lower + margin], [upper - margin]], beta).any(axis=1).all()


def test_region_input():
    region = pickle.loads(pickle.dumps(onoff.region(9, 4, 2)))
    assert region.contains(7, 2) is True
    np.testing.assert_array_equal(region.p_value([np.nan, 1e308], 1e308), [np.nan, 0])
    undefined = onoff.region(np.nan, 4, 2)
    assert np.isnan([*undefined.best_fit, *undefined.projection, undefined.p_value(1, 1)]).all()
    with pytest.raises(ValueError, match="beta"):
        region.p_value(1, -1)
    with pytest.raises(ValueError, match="single n_on"):
        onoff.region([1, 2], 4, 2)
    with pytest.raises(ValueError, match=r"n_off .* at most 10000"):
        onoff.region(1, 10_001, 2)


@pytest.mark.parametrize("method", METHODS)
def test_float32_efficiencies_give_the_limits_of_the_same_values_in_float64(method):
    narrow, wide = (
        onoff.interval(5, 3, 2.0, method=method, efficiency=efficiency, efficiency_error=0.07)
        for efficiency in (np.float32([0.5, 0.75]), np.float64([0.5, 0.75]))
    )
    np.testing.assert_array_equal(narrow, wide)
