"""What is refused when errors are given, and how elements are shared out."""

import re

import numpy as np
import pytest

from lookup import poisson
from lookup.keywords import InputError
from lookup.registry import uncertainty

SMEARED = ("feldman-cousins", "feldman-cousins-raw", "cls")
BAYESIAN = ("bayes", "bayes-upper", "bayes-central", "bayes-log")
PROFILED = ("rolke", "rolke-unbounded")
NORMAL = {"error_model": "normal"}

REFUSALS = [
    (SMEARED + BAYESIAN, {"b": 0, "b_error": 0.5}, "mean zero.*b_error=0.5"),
    (SMEARED + BAYESIAN, {"b": 3, "b_error": 3.1}, "piles up.*b=3 with b_error=3.1"),
    (SMEARED + BAYESIAN, {"efficiency_error": 0.51}, "at most 0.5 .*got 0.51"),
    (SMEARED + BAYESIAN, {"efficiency_error": 0.7}, "at most 0.5 .*got 0.7"),
    (SMEARED + BAYESIAN, {"n": 10_001, "b_error": 1}, "n must be at most 10000; got 10001"),
    (SMEARED + BAYESIAN, {"b": 2e4, "efficiency_error": 0.1}, "b must be at most 10000"),
    (SMEARED + BAYESIAN, {"b_error": 1e300, **NORMAL}, "b_error must be at most 10000"),
    (SMEARED, {"efficiency_error": 0.431, **NORMAL}, "at most 0.429858 .*negative"),
    (SMEARED, {"efficiency_error": 0.389, "cl": 0.95, **NORMAL}, "at most 0.388"),
    (SMEARED, {"efficiency_error": 0.324, "cl": 0.99, **NORMAL}, "at most 0.323"),
    (BAYESIAN, {"efficiency_error": 1.0}, "improper once"),
    (BAYESIAN, {"efficiency_error": 0.151, **NORMAL}, "improper.*at most 0.15; got 0.151"),
    (BAYESIAN, {"b": 0, "b_error": 1, "efficiency_error": 0.3}, "mean zero"),
    (BAYESIAN, {"b": 0, "b_error": 1, "efficiency_error": 0.3, **NORMAL}, "improper"),
    (PROFILED, {"efficiency_error": 0.608}, "no upper limit at cl=0.9 .*below 0.607956"),
    (PROFILED, {"efficiency_error": 0.389, "cl": 0.99}, "no upper limit.*got 0.389"),
    (PROFILED, {"efficiency_error": 0.18, "cl": 1 - 1e-8}, "no upper limit"),
    (SMEARED + BAYESIAN + PROFILED, {"efficiency_error": 5.0}, "got 5"),
    (SMEARED + PROFILED, {"efficiency_error": 1e300, "efficiency": np.array([1e-300])}, "got inf"),
]


def suggestions(message, call):
    for advice in message.partition("would work with ")[2].split(", or "):
        change = dict(re.findall(r"(\w+)='([\w-]+)'", advice))
        if level := re.search(r"cl=([\d.]+)", advice):
            change["cl"] = float(level[1])
        if reduced := re.search(r"reduced to ([\d.]+)", advice):
            change["efficiency_error"] = float(reduced[1]) * call.get("efficiency", 1)
        yield change


@pytest.mark.parametrize(("methods", "given", "cause"), REFUSALS)
def test_a_refusal_names_its_cause_and_changes_that_work(methods, given, cause):
    for method in methods:
        call = {"n": 5, "b": 3, "method": method} | given
        with pytest.raises(InputError, match=cause) as refusal:
            poisson.interval(**call)
        for change in suggestions(str(refusal.value), call):
            assert change
            assert np.all(np.isfinite(poisson.interval(**call | change)))


def test_a_refusal_locates_the_element():
    with pytest.raises(InputError, match=r"b=1 with b_error=2.*index \(1, 1\)") as refusal:
        poisson.interval(3, [[5], [1]], b_error=[0.5, 2, np.nan])
    assert (refusal.value.argument, refusal.value.index) == ("b_error", (1, 1))


@pytest.mark.parametrize("kind", [float, np.float32])
def test_values_on_a_bound_pass(kind):
    efficiency = np.arange(1, 200) / 100
    given = {"efficiency": efficiency.astype(kind), "method": "bayes-upper"}
    for ratio, model in ((0.5, "gamma"), (0.15, "normal")):
        error = np.round(ratio * efficiency, 10).astype(kind)
        found = poisson.interval(3, 1, efficiency_error=error, error_model=model, **given)
        unit = poisson.interval(
            3, 1, efficiency_error=ratio, error_model=model, method="bayes-upper"
        )
        assert found.upper * efficiency == pytest.approx(unit.upper, rel=1e-5)
    assert poisson.interval(3, 0.3, b_error=np.array([0.1 + 0.2], kind)).upper > 0


@pytest.mark.parametrize("method", SMEARED + BAYESIAN + PROFILED)
def test_elements_without_errors_are_answered_as_if_alone(method):
    n, b = [4, 1e6, 4, 4], [2, 1e6, 2, 2]
    found = np.array(poisson.interval(n, b, b_error=[0, 0, 0.5, np.nan], method=method))
    np.testing.assert_array_equal(found[:, :2], poisson.interval(n[:2], b[:2], method=method))
    assert tuple(found[:, 2]) == poisson.interval(4, 2, b_error=0.5, method=method)
    assert np.isnan(found[:, 3]).all()


def test_rolke_takes_errors_at_counts_too_large_to_smear():
    lower, upper = poisson.interval(1e7, 9e6, b_error=1e5, method="rolke")
    assert (lower, upper) == pytest.approx((1e6 - 1.6457e5, 1e6 + 1.6457e5), rel=1e-4)


def test_errors_are_divided_in_double_precision():
    efficiency = np.array([0.7], np.float32)
    found = poisson.interval(4, 2, efficiency=efficiency, efficiency_error=0.1)
    assert (
        found.upper[0]
        == poisson.interval(4, 2, efficiency=float(efficiency[0]), efficiency_error=0.1).upper
    )


def test_the_profile_rule_stands_alone():
    uncertainty.refuse_infinite_profile(np.array([0.6, np.nan]), 0.9)
    with pytest.raises(InputError, match=r"got 0\.61\. It does with cl=0\.898 or lower.*index 1"):
        uncertainty.refuse_infinite_profile(np.array([0.1, 0.61]), 0.9)
