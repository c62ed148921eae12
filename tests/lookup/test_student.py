import numpy as np
import pytest

from lookup import student
from reference import student as reference


def test_the_mean_scales_with_the_unit_and_the_effect_size_does_not():
    unit = 1e-30
    scaled = student.interval(3 * unit, unit, 4.5)
    assert np.divide(scaled, unit) == pytest.approx(student.interval(3, 1, 4.5))
    assert student.effect_size(3 * unit, unit, 4.5) == pytest.approx(student.effect_size(3, 1, 4.5))


@pytest.mark.parametrize("function", [student.interval, student.effect_size])
def test_arguments_broadcast_and_scalars_agree_with_arrays(function):
    x, dof = np.float32([[-2], [3], [np.nan]]), np.int8([1, 9])
    found = np.array(function(x, 2, dof, workers=2))
    assert found.shape == (2, 3, 2)
    assert np.isnan(found[:, 2]).all()
    for _ in range(2):  # the second call may take the scalar shortcut
        scalar = function(3, 2, 9)
        assert type(scalar.upper) is float
        assert scalar == pytest.approx(found[:, 1, 1], abs=1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1, 0, 5), "s .* above 0"),
        ((1, 1, 0), "dof .* n - 1"),
        ((1, 1, [5, 1e8]), "dof .* index 1.* gaussian"),
        ((np.inf, 1, 5), "x .* finite"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        student.interval(*arguments)


def test_floor_of_the_effect_size():
    # Drawn in Figure 3 of Woodroofe and Zhang.
    dof, floor = [1, 5, 10, 20], [1.77124897, 0.45777065, 0.28829204, 0.19289403]
    assert student.effect_size_floor(dof) == pytest.approx(floor, abs=1e-8)
    for one, delta in zip(dof, student.effect_size_floor(dof, cl=0.99), strict=True):
        assert reference.ranked_below(-np.inf, delta, one) == pytest.approx(0.01, abs=1e-10)
    upper = student.effect_size(-np.logspace(-1, 5, 50), 1, 5, source="exact").upper
    assert np.all(np.diff(upper) < 0)
    assert 0 < upper[-1] - student.effect_size_floor(5) < 1e-8


def test_coverage_near_its_minimum():
    found = student.coverage([2.5, 2.6, 2.5], [1, 5, 20])
    assert found == pytest.approx([0.87150668, 0.87646104, 0.86963367], abs=1e-8)


@pytest.mark.parametrize(
    ("delta", "dof", "cl"), [(0.3, 1, 0.6), (1.2, 2.5, 0.9), (3, 8, 0.99), (1.5, 60, 0.6827)]
)
def test_coverage_matches_the_double_integral(delta, dof, cl):
    expected = reference.bayes_coverage(delta, dof, cl)
    assert student.coverage(delta, dof, cl=cl) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("cl", [0.6, 0.9, 0.999])
def test_coverage_keeps_to_woodroofe_and_zhangs_bound(cl):
    alpha, delta = 1 - cl, np.r_[np.linspace(0, 8, 33), 1e15]
    found = student.coverage(delta, [[1], [4.2], [30], [1e7]], cl=cl)
    assert (1 - alpha) / (1 + alpha) <= found.min() < cl
    np.testing.assert_allclose(found[:, 0], 1 / (1 + alpha), atol=1e-9)
    np.testing.assert_allclose(found[:, -1], cl, atol=1e-9)


@pytest.mark.parametrize("method", ["bayes", "effect-size"])
def test_coverage_agrees_with_simulated_experiments(method):
    random, size, delta, dof = np.random.default_rng(2), 40_000, 1.8, 3
    x, s = random.normal(delta, 1, size), np.sqrt(random.chisquare(dof, size) / dof)
    lower, upper = student.interval(x, s, dof, method=method)
    share = np.mean((lower <= delta) & (delta <= upper))
    assert share == pytest.approx(student.coverage(delta, dof, method=method), abs=0.005)


@pytest.mark.parametrize("method", ["bayes", "effect-size"])
def test_coverage_carries_gaps_and_refuses_bad_input(method):
    delta = np.ma.masked_array([1, 2, np.nan, 1], [False, True, False, False])
    found = student.coverage(delta, [5, 5, 5, np.nan], method=method)
    assert found[0] == student.coverage(1, 5, method=method)
    assert found.mask.tolist() == [False, True, False, False]
    assert np.isnan(found.data[2:]).all()
    with pytest.raises(ValueError, match=r"delta .* at least 0"):
        student.coverage(-1, 5, method=method)
    with pytest.raises(ValueError, match="broadcast"):
        student.coverage([1, 2], [3, 4, 5], method=method)
