"""Tables rely on the kernels' labels to find every jump and kink."""

import numpy as np
import pytest
from scipy.ndimage import maximum_filter1d

from lookup import solver
from lookup.registry.gaussian import METHODS, MODEL


def labelled(method, reach, cl, **options):
    numbers = {"x": np.arange(-reach, reach, 1e-3), "sigma": 1.0, "cl": cl}
    (query,) = MODEL.queries(method, numbers | MODEL.split_options(options))
    *limits, labels = solver.labelled_limits(query, method.scaling)
    return limits, labels


def assert_smooth_between_knots(limits, labels):
    changes = np.diff(labels) != 0
    assert changes.sum() == len(np.unique(labels)) - 1
    for limit in limits:
        near_knot = maximum_filter1d(changes | np.diff(limit > 0), 201)[2:-1]
        assert abs(np.diff(limit, 4))[~near_knot].max() < 1e-7


@pytest.mark.parametrize("cl", [0.6, 0.81, 0.9, 0.9973, 1 - 1e-8])
@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_limits_rise_and_are_smooth_while_the_label_holds(method, cl):
    limits, labels = labelled(method, 35, cl)
    assert np.diff(limits).min() >= 0
    assert_smooth_between_knots(limits, labels)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("bayes", {"contamination": (0.05, 3.0)}),
        ("feldman-cousins", {"contamination": (0.05, 3.0)}),
        ("bayes-frequentist", {"alpha_prime": 0.008}),
    ],
)
def test_labels_with_options(method, options):
    assert_smooth_between_knots(*labelled(MODEL.method(method), 10, 0.99, **options))
