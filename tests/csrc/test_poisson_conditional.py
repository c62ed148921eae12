import numpy as np
import pytest

from lookup import poisson, solver
from lookup.registry.entries import UNSCALED, Query
from reference import conditional as reference

METHODS = ["conditional", "conditional-modified"]


def exact(n, b, cl=0.9, method="conditional"):
    return poisson.interval(n, b, cl=cl, method=method, source="exact")


@pytest.mark.parametrize(
    ("n", "b", "cl"),
    [
        (0, 3.0, 0.9), (1, 1e-9, 0.6), (2, 700.0, 0.99), (5, 0.0, 0.9), (6, 3.0, 0.9),
        (7, 7.0, 1 - 1e-8), (12, 1.3, 0.9973), (19, 14.04, 0.9), (19, 14.05, 0.9),
        (40, 3.0, 0.6827), (60, 14.5, 1 - 1e-8), (110, 95.2, 0.95), (700, 560.0, 0.6),
    ],
)  # fmt: skip
def test_conditional_matches_its_definition(n, b, cl):
    assert exact(n, b, cl) == pytest.approx(reference.conditional(n, b, cl), abs=1e-9)


@pytest.mark.parametrize(
    ("n", "b", "cl"), [(1, 0.01, 0.9), (8, 3.0, 0.9), (14, 0.0, 0.95), (16, 9.5, 0.6827)]
)
def test_modified_matches_its_definition(n, b, cl):
    found = exact(n, b, cl, "conditional-modified")
    assert found == pytest.approx(reference.modified(n, b, cl), abs=1e-9)


def assert_lower_limits_follow_from_upper(counts, b, cl):
    lower, upper = exact(np.arange(max(counts) + 1), b, cl, "conditional-modified")
    expected = [reference.modified_lower(n, b, cl, upper) for n in counts]
    np.testing.assert_allclose(lower[counts], expected, rtol=0, atol=1e-8, err_msg=f"{b=} {cl=}")


@pytest.mark.parametrize("cl", [0.6827, 0.9, 0.9973])
def test_tie_rule_holds_at_small_backgrounds(cl):
    for b in (0.0, 5e-324, *np.geomspace(1e-17, 0.03, 16), *np.linspace(0.05, 2, 40)):
        assert_lower_limits_follow_from_upper(list(range(25)), b, cl)


def test_root_beside_a_rejected_tie_is_for_the_level_itself():
    assert_lower_limits_follow_from_upper([239, 901], 0.0, 0.99)


def test_an_island_below_a_rejected_upper_limit_is_found():
    assert_lower_limits_follow_from_upper([9646], 8390.1, 1 - 1e-8)


def test_modified_reproduces_mandelkerns_table_2():
    # The printed 3.00 for the last lower limit is an erratum.
    lower = [0, 0, 0, 0, 0, 0, 0.16, 0.90, 1.66, 2.44, 2.98]
    upper = [2.44, 2.95, 3.75, 4.80, 6.01, 7.28, 8.42, 9.58, 11.02, 12.23, 13.51]
    found = exact(np.arange(11), 3.0, method="conditional-modified")
    np.testing.assert_allclose(found, [lower, upper], rtol=0, atol=0.01)


def test_no_count_gives_one_limit_whatever_the_background():
    found = exact(0, [0, 5e-324, 1e-15, 1e-3, 3, 1e4])
    np.testing.assert_allclose(found.upper, reference.upper(0, 0.0, 0.9), rtol=1e-12)


def test_the_least_excess_excludes_zero_where_the_count_is_improbable():
    assert (exact(17, 17 - np.geomspace(1e-14, 1e-5, 200), 0.6).lower > 0).all()


def test_no_background_gives_feldman_cousins():
    n = np.arange(200)
    np.testing.assert_allclose(exact(n, 0), exact(n, 0, method="feldman-cousins-raw"), atol=1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_limits_rise_with_the_count(method):
    random = np.random.default_rng(1)
    b, cl = 10 ** random.uniform(-2, 2.3, (60, 1)), 1 - 10 ** random.uniform(-8, -0.4, (60, 1))
    lower, upper = exact(np.arange(400), b, cl, method)
    assert (np.diff(lower) >= 0).all()
    assert (np.diff(upper) > 0).all()


@pytest.mark.parametrize("method", METHODS)
def test_extreme_input_gives_an_interval(method):
    n, b = [0, 1, 2, 300, 9200, 9999, 1e4], [0, 5e-324, 1e-20, 1e-8, 1, 300, 9200, 9900, 1e4]
    lower, upper = exact(*np.ix_(n, b, [0.6, 0.999, 1 - 1e-8]), method)
    assert ((lower >= 0) & (lower < upper) & (upper < 11_000)).all()


@pytest.mark.parametrize("kernel", ["conditional", "conditional_modified"])
def test_labels_mark_every_jump(kernel):
    b = np.arange(40, 75, 0.002)
    query = Query(f"poisson_conditional.{kernel}", 72.0, b, 1.0, 0.6827)
    lower, upper, branch = solver.labelled_limits(query, UNSCALED)
    changes = branch[1:] != branch[:-1]
    assert abs(np.diff([lower, upper]))[:, ~changes].max() < 0.05
    assert 2 < len(set(branch)) == changes.sum() + 1


@pytest.mark.parametrize(
    ("kernel", "n", "cl", "before", "within", "after"),
    [
        ("conditional", 29, 0.9, 14.07, 14.2, 14.41),
        ("conditional", 16, 0.9973, 0.99, 1.4, 1.81),
        ("conditional_modified", 79, 0.95, 50.70, 50.78, 50.87),
    ],
)
def test_labels_differ_on_the_two_sides_of_a_tooth(kernel, n, cl, before, within, after):
    b = np.array([before, within, after])
    query = Query(f"poisson_conditional.{kernel}", float(n), b, 1.0, cl)
    assert len(set(solver.labelled_limits(query, UNSCALED)[2])) == 3
