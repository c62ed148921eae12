import math

import numpy as np
import pytest
from scipy.stats import norm

from lookup import gaussian

X, SIGMA = np.array([-2.0, 0.5, 1.0]), np.array([4.0, 1.0, 2.0])
MU = np.linspace(0, 5, 6)[:, None]


def test_log_likelihood_is_relative_to_zero():
    expected = norm.logpdf(X, MU, SIGMA) - norm.logpdf(X, 0, SIGMA)
    np.testing.assert_allclose(gaussian.log_likelihood(MU, X, SIGMA), expected, atol=1e-14)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((2e200, 3e200, 1e200), 4),
        ((2e-200, 3e-200, 1e-200), 4),
        ((0, -1e300, 1e-300), 0),
        ((1e308, -1.7e308, 1e308), -2.2),
        ((1e300, 0, 1), -math.inf),
    ],
)
def test_log_likelihood_at_extreme_scales(arguments, expected):
    found = gaussian.log_likelihood(*arguments)
    assert type(found) is float
    assert found == pytest.approx(expected)


def test_combining_multiplies_the_likelihoods():
    joint = gaussian.log_likelihood(MU, X, SIGMA).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(gaussian.log_likelihood(MU, *gaussian.combine(X, SIGMA)), joint)


@pytest.mark.parametrize("unit", [1e-300, 1e-30, 1, 1e30, 4e307])
def test_combining_at_any_scale(unit):
    found = gaussian.combine(X * unit, SIGMA * unit)
    assert type(found.x) is type(found.sigma) is float
    np.testing.assert_allclose(np.divide(found, unit), [10 / 21, 4 / math.sqrt(21)])


def test_combining_very_unequal_errors():
    assert gaussian.combine([3e-300, 1e300], [1e-300, 1e300]) == (3e-300, 1e-300)


def test_combining_along_an_axis():
    x = np.array([[1, 3], [5, 7]], dtype=np.int8)
    assert gaussian.combine(x, 2).x.tolist() == [2, 6]
    assert gaussian.combine(x, 2, axis=0).x.tolist() == [3, 5]
    assert gaussian.combine(x, 2, axis=None) == (4, 1)
    assert gaussian.combine(3, 2) == (3, 2)


def test_masked_measurements_are_left_out():
    x = np.ma.masked_invalid([[1, math.nan, 3], [math.nan] * 3, [4, 5, math.inf]])
    found = gaussian.combine(x, np.ma.masked_less([1, -1, 1], 0))
    assert found.x.tolist() == [2, None, 4]
    assert found.sigma.tolist() == [pytest.approx(math.sqrt(0.5)), None, 1]
    assert gaussian.interval(*found).upper.mask.tolist() == [False, True, False]
    assert gaussian.combine(x[2], 2) == (4.5, pytest.approx(math.sqrt(2)))
    assert gaussian.combine(x[1], 2).x is np.ma.masked


def test_nan_is_not_left_out():
    assert np.isnan(gaussian.combine([1, math.nan], 1)).all()
    assert np.isnan(gaussian.combine([1, 2], [1, math.nan])).all()
    assert math.isnan(gaussian.log_likelihood(0, math.nan))


def test_combining_series():
    pandas = pytest.importorskip("pandas")
    assert gaussian.combine(pandas.Series(X), pandas.Series(SIGMA)) == gaussian.combine(X, SIGMA)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("log_likelihood", (-1, 0), "mu .* at least 0"),
        ("combine", ([1, 2], [1, 0]), "sigma .* at index 1"),
        ("combine", ([1, 2], [1, 2, 3]), "do not broadcast"),
        ("combine", ([], []), "no measurements"),
    ],
)
def test_refusals(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(gaussian, function)(*arguments)
