"""The shipped tables against their kernels, and against the format page."""

import doctest
import hashlib
import re
from pathlib import Path

import h5py
import numpy as np
import pytest

import lookup
from lookup import calls, poisson
from lookup.table_format import TOLERANCE
from tablegen.spec import standard_levels, standard_paths, standard_set
from tablegen.verify import verify

SPECS = standard_set()
FORMAT_PAGE = Path(__file__).resolve().parents[2] / "docs" / "format.md"


def test_the_set_is_complete_and_small():
    paths = standard_paths()
    assert sorted(paths[0].parent.glob("*.h5")) == sorted(paths)
    assert sum(path.stat().st_size for path in paths) <= 32_000_000


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.file_name)
def test_table_agrees_with_its_kernel(spec):
    path = lookup.table_path(spec.model, spec.method)
    assert verify(path, seed=1) <= TOLERANCE
    table = lookup.load(path)
    assert (table.levels, table.citation) == (tuple(sorted(standard_levels())), spec.entry.citation)

    random = np.random.default_rng(2)
    level = int(random.integers(len(table.levels)))
    pieces = table.file.pieces(level)
    chosen = random.integers(len(pieces.starts), size=500)
    knot_rows = np.repeat(pieces.rows, pieces.counts)[chosen]
    rows = np.concatenate([knot_rows, knot_rows, random.choice(spec.rows, 1000)])
    variables = np.concatenate(
        [
            pieces.starts[chosen] - 2e-9,
            pieces.starts[chosen] + 2e-9,
            random.integers(spec.least, spec.greatest + 1, 500),
            10 ** random.uniform(-8.5, 0, 500),
        ]
    ).clip(spec.least, spec.greatest)
    numbers = spec.numbers(table.levels[level], rows, variables)
    tabled = np.array(calls.limits(spec.call._replace(source="table"), numbers))
    exact = np.array(calls.limits(spec.call, numbers))
    np.testing.assert_allclose(tabled, exact, rtol=0, atol=TOLERANCE)
    np.testing.assert_array_equal(tabled[1] == 0, exact[1] == 0)


def test_whole_backgrounds_are_on_the_right_side_of_their_jumps():
    b = np.arange(1.0, 101)
    for beside in (b, np.nextafter(b, 0)):
        tabled, exact = (
            poisson.interval(0, beside, method="max-likelihood", source=source).upper
            for source in ("table", "exact")
        )
        np.testing.assert_allclose(tabled, exact, rtol=0, atol=TOLERANCE)
    lower = poisson.interval(
        15, [0, 5e-324, 1e-4], method="conditional-modified", source="table"
    ).lower
    assert lower == pytest.approx([9.484, 8.597, 8.597], abs=1e-3)


@pytest.mark.parametrize("method", ["feldman-cousins", "conditional", "bayes-upper", "garwood"])
def test_stored_belt_is_the_inverse_of_the_intervals(method):
    path = lookup.table_path("poisson", method)
    with h5py.File(path) as file:
        cl, b, mu = (file["belt"][axis][:] for axis in ("cl", "b", "mu"))
        low, high = (file["belt"][end][3, ::25] for end in ("low", "high"))
    np.testing.assert_array_equal(b, np.arange(101) / 2)
    np.testing.assert_array_equal(mu, np.arange(5001) / 100)
    lower, upper = poisson.interval(
        np.arange(200)[:, None, None], b[::25, None], cl=cl[3], method=method
    )
    holds = (lower <= mu) & (mu <= upper)
    np.testing.assert_array_equal(low, holds.argmax(axis=0))
    np.testing.assert_array_equal(
        high, np.where(holds[-1], np.inf, 199 - holds[::-1].argmax(axis=0))
    )
    np.testing.assert_array_equal(lookup.load(path).belt(mu, b[::25, None], cl=cl[3]), (low, high))


def test_belt_of_a_table_off_its_grid_and_in_other_units():
    table = lookup.load(lookup.table_path("poisson", "giunti"))
    for mu, keywords in (([2.0, 2.005, 70.0], {}), (2.0, {"efficiency": 0.5})):
        expected = poisson.belt(mu, 3, method="giunti", **keywords)
        np.testing.assert_array_equal(table.belt(mu, b=3, **keywords), expected)
    assert table.belt(1, 3, cl=0.8) == poisson.belt(1, 3, cl=0.8, method="giunti")
    with pytest.raises(ValueError, match="no table covers"):
        table.belt(1, 3, cl=0.8, source="table")
    table = lookup.load(lookup.table_path("gaussian", "giunti"))
    expected = lookup.gaussian.belt([0, 3, 3.001], 2.0, method="giunti")
    np.testing.assert_allclose(table.belt([0, 3, 3.001], 2.0), expected, atol=1e-7)


def reader_from_the_format_page():
    (block,) = re.findall(r"```python\n(.*?)```", FORMAT_PAGE.read_text("utf-8"), re.S)
    namespace = {}
    exec("".join(e.source for e in doctest.DocTestParser().get_examples(block)[:3]), namespace)
    return namespace["interval"]


def hash_as_specified(arrays):
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        array = np.asarray(array)
        digest.update(f"{name} {array.dtype.str} {'x'.join(map(str, array.shape))}\n".encode())
        digest.update(array.tobytes())
    return digest.hexdigest().encode()


@pytest.mark.parametrize(
    ("model", "method"), [("poisson", "garwood"), ("gaussian", "conditional"), ("student", "bayes")]
)
def test_the_format_page_is_enough_to_read_and_check_a_table(model, method):
    path, read = lookup.table_path(model, method), reader_from_the_format_page()
    table, random = lookup.load(path), np.random.default_rng(3)
    for _ in range(20):
        row, v = int(random.integers(1, 9)), random.uniform(0 if model == "poisson" else -10, 10)
        arguments = {"poisson": (row, v), "gaussian": (v,), "student": (v, 1, row)}[model]
        found = read(path, 0.95, 0 if model == "gaussian" else row, v)
        assert found == pytest.approx(table.interval(*arguments, cl=0.95), abs=1e-11)

    with h5py.File(path) as file:
        whole = {name: value for name, value in file.attrs.items() if name != "sha256"}
        levels = [f"polynomials/{i}" for i in range(len(file["axes/cl"]))]
        for name in ["axes", *levels, "grid", *({"belt"} & set(file))]:
            arrays = {key: dataset[()] for key, dataset in file[name].items()}
            for key, dataset in file[name].items():
                if "scale_factor" in dataset.attrs:
                    arrays[f"{key}@scale_factor"] = dataset.attrs["scale_factor"]
            whole[f"/{name}"] = hash_as_specified(arrays)
            assert whole[f"/{name}"] == file[name].attrs["sha256"]
        assert hash_as_specified(whole) == file.attrs["sha256"]


def test_xarray_sees_named_axes():
    xarray = pytest.importorskip("xarray")
    pytest.importorskip("h5netcdf")
    with xarray.open_datatree(
        lookup.table_path("poisson", "feldman-cousins"), engine="h5netcdf"
    ) as tree:
        assert float(tree["grid/upper"].sel(cl=0.9, n=0, b=3)) == pytest.approx(1.078274)
        assert tree["belt/low"].dims == ("cl", "b", "mu")
        assert tree["polynomials/0/coefficient"].dims == ("limit", "order", "piece")
