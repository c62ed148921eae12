import numpy as np
import pytest
from scipy import special

from lookup import gaussian, registry, solver, student
from lookup.registry.entries import Query
from reference import student as reference

LEVELS = [0.6, 0.9, 0.9973, 1 - 1e-8]
METHODS = ["bayes", "effect-size"]


def exact(t, dof, cl, method):
    return student.interval(t, 1.0, dof, cl=cl, method=method, source="exact")


@pytest.mark.parametrize("cl", LEVELS)
@pytest.mark.parametrize("dof", [1, 1.7, 5, 30, 444.4, 1e7])
def test_bayes_matches_the_definition(dof, cl):
    t = np.linspace(-20, 20, 161)
    np.testing.assert_allclose(exact(t, dof, cl, "bayes"), reference.bayes(t, dof, cl), rtol=1e-9)


@pytest.mark.parametrize("cl", LEVELS)
@pytest.mark.parametrize("dof", [1, 2.5, 30, 500, 1e5])
def test_effect_size_matches_the_definition(dof, cl):
    for t in (-300, -3, -0.4, 0, 0.7, 2, 4, 9, 27, 40, 900):
        expected = reference.effect_size(t, dof, cl)
        assert exact(t, dof, cl, "effect-size") == pytest.approx(expected, rel=1e-9, abs=1e-8), t


@pytest.mark.parametrize(
    ("method", "sigma_known"), [("bayes", "bayes"), ("effect-size", "feldman-cousins")]
)
def test_many_degrees_of_freedom_give_the_gaussian_interval(method, sigma_known):
    t = np.linspace(-8, 8, 65)
    expected = gaussian.interval(t, method=sigma_known, source="exact")
    np.testing.assert_allclose(exact(t, 1e7, 0.9, method), expected, atol=2e-5)


@pytest.mark.parametrize("dof", [1, 7.5, 1e7])
@pytest.mark.parametrize("t", [-1e12, -1e29, -1e290])
def test_bayes_upper_limit_grows_in_proportion_to_a_very_negative_t(t, dof):
    expected = -t * np.expm1(np.log(10) / dof)
    assert exact(t, dof, 0.9, "bayes").upper == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("dof", "turn"), [(1, 0.94), (5, -0.92), (20, -3.62)])
def test_bayes_upper_limit_is_u_shaped(dof, turn):
    t = np.linspace(-10, 10, 4001)
    assert t[np.argmin(exact(t, dof, 0.9, "bayes").upper)] == pytest.approx(turn, abs=0.01)


@pytest.mark.parametrize("dof", [1, 4, 1e7])
def test_effect_size_is_proportional_to_a_very_large_t(dof):
    t = np.array([1e10, 1e12, 1e13, 1e300])
    lower, upper = exact(t, dof, 0.9, "effect-size") / t
    between = np.diff(special.gammainc(dof / 2, dof / 2 * np.array([lower, upper]) ** 2), axis=0)
    np.testing.assert_allclose(between, 0.9, atol=1e-7)


@pytest.mark.parametrize("dof", [1, 3.3, 1e4])
def test_effect_size_excludes_zero_beyond_the_one_sided_quantile(dof):
    t = special.stdtrit(dof, 0.9) * np.array([1 - 1e-9, 1 + 1e-9])
    at_zero, above = exact(t, dof, 0.9, "effect-size").lower
    assert at_zero == 0 < above < 1e-7


@pytest.mark.parametrize("method", METHODS)
def test_whole_range_gives_ordered_finite_limits(method):
    random = np.random.default_rng(5)
    size = 6000
    t = random.choice([-1, 1], size) * 10 ** random.uniform(-3, 5, size)
    t[::3] *= 10 ** random.uniform(-300, 290, size // 3)
    dof = np.clip(10 ** random.uniform(-1, 8, size), 1, 1e7)
    cl = np.clip(1 - 10 ** random.uniform(-9, 0, size), 0.6, 1 - 1e-8)
    lower, upper = exact(t, dof, cl, method)
    assert np.all((lower >= 0) & (lower <= upper) & (upper > 0) & np.isfinite(upper))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("dof", "cl"), [(1, 0.68), (2, 0.9), (12, 0.9973), (30, 0.95)])
def test_limits_are_smooth_while_the_label_stays(method, dof, cl):
    entry = registry.model("student").method(method)
    query = Query(entry.kernel, float(dof), np.linspace(-10, 10, 4001), 1.0, cl)
    *limits, labels = solver.labelled_limits(query, entry.scaling)
    assert np.all(labels[1:] >= labels[:-1])
    # Right beside a change of label, a limit can behave as a fractional power.
    inside = labels[:-46] == labels[46:]
    assert np.max(abs(np.diff(limits, 6))[:, 20:-20][:, inside]) < 1e-8
