"""The kernels for noise with outliers against their definitions."""

import math
from functools import partial

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from lookup import gaussian
from reference import gaussian as reference
from reference.gaussian import Noise

exact = partial(gaussian.interval, source="exact")
METHODS = ["classical", "classical-upper", "bayes", "feldman-cousins"]
NOISES = [Noise(0.05, 3), Noise(0.01, 10), Noise(0.3, 100), Noise(1e-7, 4), Noise(0.9, 1.5)]


def sample(noise):
    random = np.random.default_rng(2002)
    x = np.append(random.uniform(-6, 6, 12), noise.scale * random.uniform(-8, 8, 8))
    return zip(x, random.choice([0.6, 0.6827, 0.9, 0.99, 1 - 1e-8], len(x)), strict=True)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("method", METHODS[:3])
def test_limits_match_their_definition(method, noise):
    for x, cl in sample(noise):
        expected = getattr(reference, method.replace("-", "_"))(x, cl, noise)
        found = exact(x, cl=cl, method=method, contamination=noise)
        assert found == pytest.approx(expected, abs=1e-9), (x, cl)


@pytest.mark.parametrize("noise", NOISES)
def test_unified_limits_are_the_hull_of_the_accepted_means(noise):
    for x, cl in sample(noise):
        lower, upper = exact(x, cl=cl, contamination=noise)
        margin = partial(reference.feldman_cousins, x=x, cl=cl, noise=noise)
        beyond = upper * np.geomspace(1.01, 10, 10)
        assert reference.is_hull(margin, lower, upper, 1e-8, beyond), (x, cl)


def test_the_unified_interval_spans_a_hole():
    noise = Noise(0.05, 10)
    margin = partial(reference.feldman_cousins, x=-2, cl=0.97, noise=noise)
    upper = exact(-2, cl=0.97, contamination=noise).upper
    assert margin(1) > 0 > margin(1.66)
    assert upper > 2
    assert reference.is_hull(margin, 0, upper, 1e-8)


@pytest.mark.parametrize(("x", "noise"), [(-2, Noise(0.05, 10)), (-3, Noise(0.01, 100))])
def test_the_narrowest_island_beyond_a_hole_is_found(x, noise):
    def minus_p_value(mu):
        return -reference.feldman_cousins(mu, x, 1, noise)

    top = minimize_scalar(minus_p_value, bounds=(2, 2 * noise.scale))
    barely_in, barely_out = 1 + top.fun * (1 + np.array([-1e-9, 1e-9]))
    assert exact(x, cl=barely_in, contamination=noise).upper == pytest.approx(top.x, rel=1e-3)
    assert exact(x, cl=barely_out, contamination=noise).upper < 2


def test_a_very_negative_measurement_is_read_as_an_outlier():
    upper = exact([-2, -4, -40], contamination=(0.05, 3)).upper
    np.testing.assert_allclose(upper, [0.486, 2.522, 0.200], atol=5e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("noise", "sigma"), [((0, 3), 1), ((1e-300, 3), 1), ((0.3, 1), 1), ((1, 3), 3)]
)
def test_a_single_component_gives_the_normal_interval(method, noise, sigma):
    x = np.linspace(-10, 15, 101)
    found = exact(x, method=method, contamination=noise)
    np.testing.assert_allclose(found, exact(x, sigma, method=method), rtol=0, atol=1e-11)


@pytest.mark.parametrize("x", [-1e8, -1e10, -1e300])
def test_upper_limits_keep_their_relative_accuracy(x):
    noise = Noise(0.05, 3)
    unified = noise.log_density(0) - noise.log_density(noise.cut(0.1))
    for method, product in (("bayes", math.log(10)), ("feldman-cousins", unified)):
        upper = exact(x, method=method, contamination=noise).upper
        assert -x * upper == pytest.approx(9 * product, rel=1e-11)


@pytest.mark.parametrize("method", METHODS)
def test_every_valid_query_has_an_interval(method):
    random, size = np.random.default_rng(1), 6000

    def powers(*ranges):
        return random.permutation(10 ** np.ravel([random.uniform(*r, size // 2) for r in ranges]))

    x = random.choice([-1, 1], size) * powers((-323, 308), (-1, 3))
    cl = np.clip(1 - powers((-9, 0), (-2, 0)), 0.6, 1 - 1e-8)
    noise = powers((-323, 0), (-4, 0)), 1 + powers((-17, 0), (0, 1.99))
    lower, upper = exact(x, cl=cl, method=method, contamination=noise)
    assert np.all((lower >= 0) & (lower <= upper) & np.isfinite(upper))
    assert np.all(upper > 0) != method.startswith("classical")
