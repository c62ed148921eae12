"""The kernels for normal noise against their definitions and published values."""

import math
import sys
from functools import partial

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

import lookup
from lookup import gaussian
from reference import gaussian as reference

exact = partial(gaussian.interval, source="exact")
METHODS = [method.name for method in lookup.methods("gaussian")]
LEVELS = (0.6, 0.6827, 0.9, 0.9973, 1 - 1e-8)


def definition(method):
    return getattr(reference, method.replace("-", "_"))


def sample(least, greatest, size=8):
    random = np.random.default_rng(2002)
    return [(x, cl) for cl in LEVELS for x in random.uniform(least, greatest, size)]


@pytest.mark.parametrize(
    "method",
    ["classical", "classical-upper", "bayes", "bayes-upper", "bayes-frequentist",
     "exponential-prior", "exponential-calibrated"],
)  # fmt: skip
def test_limits_match_their_definition(method):
    for x, cl in sample(-4, 8) + sample(-60, 30):
        expected = definition(method)(x, cl)
        assert exact(x, cl=cl, method=method) == pytest.approx(expected, abs=1e-10), (x, cl)


@pytest.mark.parametrize(
    "method",
    ["feldman-cousins", "giunti", "max-likelihood", "conditional", "conditional-modified",
     "variance-function"],
)  # fmt: skip
def test_limits_invert_their_belt(method):
    for x, cl in sample(-3, 4) + sample(-3, 20):
        lower, upper = exact(x, cl=cl, method=method)
        margin = partial(definition(method), x=x, cl=cl)
        if lower < 1e-3 and method.startswith("conditional"):  # beyond the reference's reach
            assert margin(upper - 1e-8) > 0 > margin(upper + 1e-8), (x, cl)
        else:
            beyond = np.linspace(0.1, upper + 1, 7)
            assert reference.is_hull(margin, lower, upper, 1e-8, beyond), (x, cl)


@pytest.mark.parametrize("prior_mean", [0.01, 0.06, 1.0, 1e6])
@pytest.mark.parametrize("method", ["exponential-prior", "exponential-calibrated"])
def test_any_prior_mean(method, prior_mean):
    for x, cl in sample(-20, 150):
        found = exact(3 * x, 3, cl=cl, method=method, prior_mean=3 * prior_mean).upper
        assert found == pytest.approx(3 * definition(method)(x, cl, prior_mean)[1], rel=1e-9)


@pytest.mark.parametrize("alpha_prime", [1e-10, 0.01, 0.08, 0.5])
def test_any_alpha_prime(alpha_prime):
    for x, cl in sample(-35, 10):
        found = exact(x, cl=cl, method="bayes-frequentist", alpha_prime=alpha_prime)
        assert found == pytest.approx(reference.bayes_frequentist(x, cl, alpha_prime), abs=1e-10)


# Table 1 of Mandelkern, Statist. Sci. 17 (2002) 149, recomputed: x = -3 to 3 at 68.27%.
TABLE_1 = {
    "classical": ([0, 0.99998, 1.99998], [0, 0, 0.00002, 1.00002, 2.00002, 3.00002, 4.00002]),
    "bayes": (
        [0.20328, 1.03157, 2.00188],
        [0.33381, 0.44620, 0.64155, 1.00002, 1.79672, 2.96843, 3.99812],
    ),
    "feldman-cousins": (
        [0.24051, 0.99998, 1.99998],
        [0.03794, 0.06905, 0.27244, 1.00002, 2.00002, 3.00002, 4.00002],
    ),
    "max-likelihood": ([0.52474, 1.00002, 1.99998], [1.00002] * 4 + [2.00002, 3.00002, 4.00002]),
    "conditional-modified": (
        [0.48752, 1.00000, 1.71223],
        [0.33381, 0.44620, 0.64155, 1.00002, 1.79672, 2.96843, 3.99812],
    ),
    "bayes-frequentist": (
        [0.20328, 1.03157, 2.00188],
        [0.33381, 0.44620, 0.64155, 1.00002, 2.00002, 3.00002, 4.00002],
    ),
}


@pytest.mark.parametrize("source", ["auto", "exact"])
@pytest.mark.parametrize("method", TABLE_1)
def test_mandelkern_table_1(method, source):
    lower, upper = TABLE_1[method]
    found = gaussian.interval(np.arange(-3, 4), cl=0.6827, method=method, source=source)
    np.testing.assert_allclose(found, [[0] * 4 + lower, upper], rtol=0, atol=6e-6)


@pytest.mark.parametrize(("square_mass", "mass_limit"), [(-1.9, 2.48073255), (0, 2.81731240)])
def test_troitsk(square_mass, mass_limit):
    upper = exact(square_mass, 3.4, extra_sigma=2.2, cl=0.95).upper
    assert math.sqrt(upper) == pytest.approx(mass_limit, abs=1e-8)


@pytest.mark.parametrize(
    ("cl", "f", "g"), [(0.6827, 0.47526234, 1.00002171), (0.9, 1.28155157, 1.64485363)]
)
def test_mandelkern_constants(cl, f, g):
    assert exact(0, cl=cl, method="classical-upper").upper == pytest.approx(f, abs=1e-8)
    assert exact(0, cl=cl, method="classical").upper == pytest.approx(g, abs=1e-8)


def test_where_intervals_change_their_form():
    assert exact(0.70350199, cl=0.6827, method="bayes").lower == 0
    assert exact(0.70350201, cl=0.6827, method="bayes").lower > 0
    assert exact(-1.95996399, cl=0.95, method="classical").is_empty
    assert not exact(-1.95996397, cl=0.95, method="classical").is_empty
    assert exact(0, method="conditional").lower == 0
    assert exact(1e-300, method="conditional").lower > 0


@pytest.mark.parametrize(
    ("coverage", "credibility"), [(0.68, 0.74783706), (0.6827, 0.75024545), (0.68242465, 0.75)]
)
def test_casella_calibration(coverage, credibility):
    x = np.linspace(-5, 5, 11)
    np.testing.assert_allclose(
        exact(x, cl=coverage, method="exponential-calibrated"),
        exact(x, cl=credibility, method="exponential-prior"),
        atol=5e-8,
    )


def test_casella_limits_cross():
    x = 0.81974374 + np.array([-1e-7, 1e-7])
    gap = exact(x, cl=0.68, method="variance-function").upper
    gap -= exact(x, cl=0.75, method="exponential-prior").upper
    assert gap[0] < 0 < gap[1]


def test_the_modified_conditional_interval_spans_its_hole():
    assert exact(5, method="conditional-modified") == pytest.approx((2.65183, 6.64485), abs=1e-5)
    assert reference.conditional_modified(2.9, 5, 0.9) < 0


def test_the_conditional_lower_limit_starts_as_a_parabola():
    for x in (1e-9, 1e-100):
        expected = x * x / (-2 * ndtri(0.05))
        assert exact(x, method="conditional").lower == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("method", "upper"),
    [("feldman-cousins", 0.02052441), ("giunti", 0.04506546), ("conditional", 0.05748746)],
)
def test_forty_sigma_below_zero(method, upper):
    assert exact(-40, method=method).upper == pytest.approx(upper, abs=1e-8)


@pytest.mark.parametrize("cl", LEVELS)
@pytest.mark.parametrize("x", [-1e8, -1e20, -1e300])
def test_upper_limits_keep_their_relative_accuracy(x, cl):
    f = -ndtri(1 - cl)
    shift = math.exp(-0.5 * f * f) / math.sqrt(2 * math.pi) / cl
    credible = [name for name in METHODS if name.startswith(("bayes", "conditional"))]
    asymptotes = dict.fromkeys([*credible, "exponential-prior"], -math.log1p(-cl)) | {
        "feldman-cousins": f * f / 2,
        "giunti": 1 + (f * f - shift * shift) / 2,
        "exponential-calibrated": -math.log(ndtr(-f - 0.2)),
    }
    for method, product in asymptotes.items():
        found = -x * exact(x, cl=cl, method=method).upper
        assert found == pytest.approx(product, rel=1e-12 + 1 / -x), method


def test_the_variance_function_limit_stays_positive():
    expected = math.exp(1 + 40 / ndtri(0.32))
    found = exact([-40, -1e300], cl=0.68, method="variance-function").upper
    assert found[0] == pytest.approx(expected, rel=1e-12, abs=0)
    assert found[1] > 0


@pytest.mark.parametrize("method", METHODS)
def test_every_finite_measurement_has_an_interval(method):
    random = np.random.default_rng(1)
    sizes = 10 ** np.append(random.uniform(-323, 308, 2000), random.uniform(-3, 3, 2000))
    x = np.outer([-1, 1], [0, sys.float_info.max, *sizes])
    cl = np.clip(1 - 10 ** random.uniform(-9, 0, x.shape), 0.6, 1 - 1e-8)
    lower, upper = exact(x, cl=cl, method=method)
    assert np.all((lower >= 0) & (lower <= upper) & np.isfinite(upper))
    assert np.all(upper > 0) != method.startswith("classical")
