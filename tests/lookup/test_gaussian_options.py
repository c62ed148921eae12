"""Units, options and refusals of gaussian.interval."""

import math

import numpy as np
import pytest

import lookup
from lookup import gaussian
from lookup.registry.gaussian import MODEL, noise

METHODS = lookup.methods("gaussian")
X = np.linspace(-4, 6, 21)


def names_with(option):
    return [method.name for method in METHODS if option in method.options]


@pytest.mark.parametrize("method", [method.name for method in METHODS])
@pytest.mark.parametrize("sigma", [1e-200, 1e-30, 4.05, 1e30, 1e200])
def test_limits_scale_with_sigma(method, sigma):
    scaled = gaussian.interval(X * sigma, sigma, method=method, source="exact")
    unit = gaussian.interval(X, method=method, source="exact")
    np.testing.assert_allclose(np.divide(scaled, sigma), unit, rtol=1e-12)


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_the_registry_tells_the_truth(method):
    assert method.one_sided == np.all(gaussian.interval(X, method=method.name).lower == 0)
    coverage = gaussian.coverage(np.linspace(0.05, 6, 120), cl=0.6827, method=method.name)
    assert method.covers == (coverage.min() > 0.6827 - 2e-6)


@pytest.mark.parametrize("method", names_with("extra_sigma"))
def test_a_random_effect_adds_in_quadrature(method):
    found = gaussian.interval(X, 3, extra_sigma=4, method=method)
    np.testing.assert_array_equal(found, gaussian.interval(X, 5, method=method))


@pytest.mark.parametrize(
    ("method", "options", "tabulated"),
    [
        ("giunti", {"extra_sigma": 2.0, "length_floor": 1.0}, True),
        ("exponential-prior", {"prior_mean": 1.5}, True),
        ("exponential-prior", {"prior_mean": 5.0}, False),
        ("bayes-frequentist", {"alpha_prime": 0.05}, True),
        ("bayes-frequentist", {"alpha_prime": 0.04}, False),
        ("bayes", {"contamination": (0.0, 3.0)}, True),
        ("bayes", {"contamination": (0.1, 3.0)}, False),
    ],
)
def test_which_options_the_standard_tables_answer(method, options, tabulated):
    numbers = {"x": 1.0, "sigma": 0.3, "cl": 0.9} | MODEL.split_options(options)
    (query,) = MODEL.queries(MODEL.method(method), numbers)
    assert query.tabulated is tabulated


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("giunti", lambda value: {"extra_sigma": value}),
        ("classical", lambda value: {"length_floor": value}),
        ("exponential-calibrated", lambda value: {"prior_mean": value + 5}),
        ("bayes-frequentist", lambda value: {"alpha_prime": 0.05 - 0.01 * value}),
        ("bayes", lambda value: {"contamination": (value, 3), "length_floor": 3}),
        ("feldman-cousins", lambda value: {"contamination": (0, value + 1)}),
    ],
)
def test_options_broadcast_and_carry_nan(method, options):
    values = [0, 0.5, math.nan]
    found = np.array(gaussian.interval(X[:, None], method=method, **options(np.array(values))))
    singly = [[gaussian.interval(x, method=method, **options(v)) for v in values] for x in X]
    np.testing.assert_allclose(found, np.moveaxis(singly, -1, 0), atol=1e-6)
    assert np.isnan(found[..., 2]).all()
    assert np.isfinite(found[..., :2]).all()


@pytest.mark.parametrize("method", names_with("length_floor"))
def test_the_length_floor_raises_only_short_intervals(method):
    lower, upper = gaussian.interval(X, 2, method=method)
    floor = 1.5 * np.sqrt(gaussian.risk(np.maximum(X, 0), 2))
    found = gaussian.interval(X, 2, method=method, length_floor=1.5)
    np.testing.assert_allclose(found, [lower, np.maximum(upper, lower + floor)], rtol=1e-14)


def test_the_length_floor_is_in_units_of_the_total_sigma():
    found = gaussian.interval(-50, 3, extra_sigma=4, method="classical", length_floor=2)
    assert found == pytest.approx((0, 10 * math.sqrt(0.5)))
    assert type(found.upper) is type(found.lower) is float


def test_noise():
    plain = MODEL.method("bayes")
    assert noise(plain, {"sigma": 3.0, "extra_sigma": 4.0}, 1.0) == [(1, 5)]
    outliers = {"sigma": 2.0, "contamination_fraction": 0.25, "contamination_scale": 3.0}
    assert noise(plain, outliers, 1.0) == [(0.75, 2), (0.25, 6)]
    ((_, deviation),) = noise(MODEL.method("variance-function"), {"sigma": 2.0}, np.array([0, 2]))
    np.testing.assert_allclose(deviation, [math.inf, 2 + 2 * math.log(2)])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": math.inf}, "x .* must be finite"),
        ({"sigma": 0}, "sigma .* above 0"),
        ({"sigma": [1, -1]}, "sigma .* at index 1"),
        ({"extra_sigma": -1}, "extra_sigma .* at least 0"),
        ({"sigma": 1.5e308, "extra_sigma": 1.5e308}, "overflow"),
        ({"extra_sigma": 1, "method": "variance-function"}, "cannot use extra_sigma"),
        ({"prior_mean": 5}, "cannot use prior_mean"),
        ({"prior_mean": 0, "method": "exponential-prior"}, "prior_mean .* above 0"),
        ({"prior_mean": 1e-70, "method": "exponential-prior"}, "at least 1e-60 sigma"),
        ({"contamination": 0.05}, "must be a pair"),
        ({"contamination": (5, 3)}, "5% is 0.05"),
        ({"contamination": (0.05, 0.5)}, "contamination_scale .* at least 1 and at most 100"),
        ({"contamination": (0.05, 3), "method": "giunti"}, "cannot use contamination"),
        ({"contamination": (0.05, 3), "extra_sigma": 1}, "give one of them"),
        ({"length_floor": -1}, "length_floor .* at least 0"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        gaussian.interval(**{"x": 1.0} | arguments)
