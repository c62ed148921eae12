import pickle

import numpy as np
import pytest

from lookup import Interval, poisson

MIXED = Interval(np.array([0.0, 0.0, 0.5]), np.array([1.07812, 0.0, 2.0]))


@pytest.mark.parametrize(
    ("limits", "text"),
    [
        ((0.0, 0.0), "empty"),
        ((0, 2), "[0, 2.000]"),
        ((0.0, 1e-30), "[0, 1.000e-30]"),
        ((1000.001, 1000.003), "[1000.00100, 1000.00300]"),
        ((0.25, np.inf), "[0.2500, inf]"),
        ((np.nan, np.nan), "[nan, nan]"),
    ],
)
def test_scalars(limits, text):
    assert str(Interval(*limits)) == text
    assert str(Interval(*limits)) in Interval(*limits)._repr_html_()


def test_karmen():
    assert str(poisson.interval(0, 2.88)) == "[0, 1.078]"
    assert f"{poisson.interval(0, 2.88):.2f}" == "[0.00, 1.08]"


def test_arrays_list_each_interval():
    assert repr(MIXED) == str(MIXED)
    assert str(MIXED).splitlines() == [
        "Interval of shape (3,), 1 empty",
        "    lower  upper",
        "0       0  1.078",
        "1   empty  empty",
        "2  0.5000  2.000",
    ]
    assert f"{MIXED:.1f}".splitlines()[-1].split() == ["2", "0.5", "2.0"]
    assert "<td>empty</td>" in MIXED._repr_html_()
    assert "empty" in repr(Interval(0.0, 0.0))


def test_large_arrays_stay_short_and_count_what_is_hidden():
    upper = np.ma.masked_array(np.ones((1000, 1000)))
    upper[500, :3] = upper[0, 0] = 0
    upper[0, 0] = np.ma.masked
    lines = str(Interval(upper * 0, upper)).splitlines()
    assert lines[0] == "Interval of shape (1000, 1000), 3 empty, 1 masked"
    assert lines[2].split() == ["0,", "0", "--", "--"]
    assert lines[-1].startswith("999, 999")
    assert len(lines) == 13


def test_no_elements_and_masked_scalars():
    assert str(Interval(np.empty(0), np.empty(0))) == "Interval of shape (0,)"
    assert "1 masked" in str(Interval(np.ma.masked, np.ma.masked))


def test_labels_are_shown_as_text():
    pd = pytest.importorskip("pandas")
    found = Interval(*(pd.Series(x, ["<b>", "y", "z"], dtype="Float64") for x in MIXED))
    found.upper["z"] = pd.NA
    assert str(found).splitlines()[3].split() == ["y", "empty", "empty"]
    assert "<th>&lt;b&gt;</th>" in found._repr_html_()


def test_coordinates_are_shown():
    xr = pytest.importorskip("xarray")
    found = Interval(*(xr.DataArray(x, {"run": [7, 8, 9]}) for x in MIXED))
    assert str(found).splitlines()[3].split() == ["run=8", "empty", "empty"]


def test_jagged_arrays_are_shown_as_lists():
    ak = pytest.importorskip("awkward")
    found = Interval(ak.Array([[0, 0, None], None]), ak.Array([[1.5, 0, None], None]))
    assert "1 empty" in str(found)
    assert "[1.500, empty, None]" in str(found)


@pytest.mark.parametrize("interval", [Interval(0.0, 0.0), MIXED])
def test_pickles(interval):
    copy = pickle.loads(pickle.dumps(interval))
    assert type(copy) is Interval
    assert np.array_equal(copy, interval)
    assert np.array_equal(copy.is_empty, interval.is_empty)


def test_membership_is_by_the_limits():
    assert [x in Interval(1.0, 2.0) for x in (0.5, 1, 1.5, 2, 3)] == [
        False,
        True,
        True,
        True,
        False,
    ]
