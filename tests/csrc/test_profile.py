import numpy as np
import pytest
from scipy.special import ndtri

from lookup import onoff, poisson, solver
from lookup.registry.entries import UNSCALED, Query
from reference import profile as reference

both_methods = pytest.mark.parametrize("method", ["rolke", "rolke-unbounded"])


@both_methods
@pytest.mark.parametrize(
    ("n", "b", "b_error", "r", "cl"),
    [
        (0, 0.0, 0.0, 0.0, 0.9), (0, 1.23, 0.0, 0.0, 0.6827), (0, 2.0, 3.0, 0.0, 0.9),
        (1, 0.0, 0.0, 0.0, 0.9999), (3, 0.0, 0.5, 0.0, 0.95), (2, 14.0, 0.0, 0.0, 0.9),
        (4, 9.0, 1.0, 0.3, 0.9), (8, 3.0, 0.7, 0.1, 0.99), (30, 2.0, 0.0, 0.55, 0.9),
        (900, 800.0, 20.0, 0.05, 1 - 1e-8),
    ],
)  # fmt: skip
def test_normal_errors_match_direct_minimisation(method, n, b, b_error, r, cl):
    found = poisson.interval(
        n, b, cl=cl, method=method, b_error=b_error, efficiency_error=r, source="exact"
    )
    deviance = reference.normal_deviance(b, b_error)
    expected = reference.interval(n, b, deviance, r, cl, method == "rolke")
    assert found == pytest.approx(expected, rel=1e-7, abs=1e-9)


@both_methods
@pytest.mark.parametrize(
    ("n_on", "n_off", "tau", "r", "cl"),
    [
        (0, 0, 2.0, 0.0, 0.9), (0, 7, 1.0, 0.0, 0.9), (6, 0, 0.5, 0.0, 0.95), (6, 0, 3.0, 0.3, 0.9),
        (9, 4, 2.0, 0.1, 0.99), (2, 90, 10.0, 0.0, 0.6827), (3, 5, 1.0, 0.5, 0.9),
        (500, 40, 0.1, 0.0, 0.9),
    ],
)  # fmt: skip
def test_off_counts_match_direct_minimisation(method, n_on, n_off, tau, r, cl):
    found = onoff.interval(n_on, n_off, tau, method=method, cl=cl, efficiency_error=r)
    deviance = reference.on_off_deviance(n_off, tau)
    expected = reference.interval(n_on, n_off / tau, deviance, r, cl, method == "rolke")
    assert found == pytest.approx(expected, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize(("method", "upper"), [("rolke", 1.35507), ("rolke-unbounded", 0.77323)])
def test_karmen(method, upper):
    found = poisson.interval(0, 2.88, method=method, b_error=0.13, efficiency_error=0.05)
    assert found == pytest.approx((0, upper), abs=5e-6)


@both_methods
def test_a_long_off_exposure_fixes_the_background(method):
    n = np.arange(20)
    known = poisson.interval(n, 3.0, method=method, source="exact")
    np.testing.assert_allclose(onoff.interval(n, 9e6, 3e6, method=method), known, atol=1e-4)


@both_methods
def test_a_dominant_error_gives_the_normal_limit(method):
    b_error = np.array([1e12, 1e30, 1e200])
    found = poisson.interval(5, 3.0, method=method, b_error=b_error)
    np.testing.assert_allclose(found.upper, ndtri(0.95) * b_error, rtol=1e-9)


@both_methods
def test_extreme_input_gives_an_interval(method):
    counts = [0, 1, 2, 70, 6069, 1e7]
    n, b, b_error, share, cl = np.ix_(
        counts, [5e-324, *counts], [0, 1e-200, 1, 1e9], [0, 1e-200, 0.5, 1 - 1e-13], [0.6, 1 - 1e-8]
    )
    settings = {"method": method, "cl": cl, "efficiency_error": share / -ndtri((1 - cl) / 2)}
    for lower, upper in (
        poisson.interval(n, b, b_error=b_error, source="exact", **settings),
        onoff.interval(n, np.floor(b), np.maximum(b_error, np.maximum(b / 5e6, 1e-9)), **settings),
    ):
        assert ((lower >= 0) & (lower < upper) & np.isfinite(upper)).all()


@pytest.mark.parametrize("kernel", ["rolke", "rolke_unbounded"])
@pytest.mark.parametrize("cl", [0.6, 0.9, 0.9973])
@pytest.mark.parametrize("n", [0.0, 3.0])
def test_labels_mark_every_jump_and_kink(kernel, cl, n):
    query = Query(f"profile.{kernel}", n, np.arange(0, 25, 0.001), 1.0, cl)
    _, upper, branch = solver.labelled_limits(query, UNSCALED)
    assert abs(np.diff(upper, 2))[branch[2:] == branch[:-2]].max() < 1e-5
    assert len(set(branch)) == np.count_nonzero(np.diff(branch)) + 1
