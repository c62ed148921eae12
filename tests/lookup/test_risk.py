import math

import numpy as np
import pytest
from scipy.integrate import quad

from lookup import gaussian


@pytest.mark.parametrize("mu", [0, 0.3, 2, 9])
def test_risk_is_the_mean_squared_error(mu):
    def weighted(x):
        return (max(x, 0) - mu) ** 2 * math.exp(-((x - mu) ** 2) / 8) / math.sqrt(8 * math.pi)

    expected = quad(weighted, -30, 40, points=[0, mu])[0]
    assert gaussian.risk(mu, 2) == pytest.approx(expected, rel=1e-9)


def test_risk_runs_from_a_half_to_one():
    np.testing.assert_array_equal(gaussian.risk([0, 1e308, math.nan]), [0.5, 1, math.nan])
    assert gaussian.risk(1e300, 1e-30) == pytest.approx(1e-60, rel=1e-14, abs=0)


def test_the_interval_is_the_risk_at_the_limits():
    x = np.linspace(-3, 8, 12, dtype=np.float32)
    limits = gaussian.interval(x, 3, extra_sigma=4, cl=0.68, method="giunti")
    found = gaussian.risk_interval(x, 3, extra_sigma=4, cl=0.68, method="giunti")
    np.testing.assert_allclose(found, gaussian.risk(np.array(limits), 5))


def test_an_empty_interval_leaves_half_the_variance():
    found = gaussian.risk_interval(-9, 2, method="classical")
    assert found == (2, 2)
    assert type(found.upper) is float
    assert not gaussian.risk_interval(0, 1e-200).is_empty


def test_outliers_add_to_the_risk():
    variance = 0.9 + 0.1 * 9
    lower, upper = gaussian.risk_interval([0, 100], contamination=(0.1, 3))
    assert (lower[0], upper[1]) == pytest.approx((variance / 2, variance))


def test_masks_and_nan_carry_through():
    upper = gaussian.risk_interval(np.ma.masked_equal([1, 7, math.nan], 7)).upper
    assert upper.mask.tolist() == [False, True, False]
    assert math.isnan(upper[2])


def test_refusals():
    with pytest.raises(ValueError, match=r"mu .* at least 0"):
        gaussian.risk(-1)
    with pytest.raises(ValueError, match="no interval for the risk"):
        gaussian.risk_interval(1, method="variance-function")
    with pytest.raises(ValueError, match="source must be one of"):
        gaussian.risk_interval(1, source="kernel")
