import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lookup import containers, poisson

N = np.array([0, 3, 7, 1])
B = np.array([2.88, 1.0, 0.5, 4.0])
UPPER = poisson.interval(N, B).upper


def upper(n, b, **keywords):
    return poisson.interval(n, b, **keywords).upper


def total(values):
    return (sum(values.values()),)


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def xr():
    return pytest.importorskip("xarray")


@pytest.fixture
def ak():
    return pytest.importorskip("awkward")


@pytest.fixture
def da():
    return pytest.importorskip("dask.array")


@pytest.fixture
def no_computing(da):
    import dask

    def refuse(*args, **kwargs):
        raise AssertionError("computed too early")

    return lambda: dask.config.set(scheduler=refuse)


@pytest.fixture(params=["masked", "pandas", "xarray", "awkward", "dask.array"])
def wrap(request):
    if request.param == "masked":
        return np.ma.masked_array
    module = pytest.importorskip(request.param)
    makers = {"pandas": "Series", "xarray": "DataArray", "awkward": "Array"}
    return getattr(module, makers.get(request.param, "from_array"))


@pytest.mark.parametrize("name", ["n", "b", "cl", "efficiency"])
def test_any_argument_may_be_the_container(wrap, name):
    plain = {"n": N, "b": B, "cl": np.array([0.9, 0.95, 0.8, 0.9]), "efficiency": B / 4}
    found = poisson.interval(**plain | {name: wrap(plain[name])})
    for limit, expected in zip(found, poisson.interval(**plain), strict=True):
        assert type(limit) is type(wrap(N))
        assert_array_equal(np.asarray(limit), expected)


def test_one_output(wrap):
    (found,) = containers.apply(total, {"a": wrap(B), "b": 1.0}, 1)
    assert_array_equal(np.asarray(found), B + 1)


def test_no_elements(wrap):
    assert np.asarray(upper(wrap(N[:0]), 1.0)).shape == (0,)


def test_bad_input_is_named(wrap):
    with pytest.raises(ValueError, match=r"n \(observed count\).*got -1"):
        np.asarray(upper(wrap(N - 1), B))
    with pytest.raises(ValueError, match=r"write cl=0\.9"):
        upper(wrap(N), B, cl=90)
    with pytest.raises(ValueError, match="broadcast"):
        upper(wrap(N), B[:3])


def test_no_container_library_is_imported():
    code = (
        "import sys, numpy; from lookup import poisson;"
        "print(poisson.interval(numpy.ma.masked_array([1]), numpy.float32(1)));"
        "assert not {'pandas', 'xarray', 'dask', 'awkward', 'astropy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize("junk", [-1, 2.5, np.inf, None, "?"])
def test_anything_may_lie_under_a_mask(junk):
    n = np.ma.masked_array([0, junk], [0, 1], dtype=object if junk == "?" else None)
    found = upper(n, [2.88, -999], efficiency=[1, 0])
    assert found.tolist() == [UPPER[0], None]
    assert np.isnan(found.filled()[1])


def test_masks_combine_and_are_not_shared():
    n, b = np.ma.masked_equal(N, 3), np.ma.masked_array([[1.0], [2.0]], [[0], [1]])
    found = poisson.interval(n, b)
    found.lower[0, 0] = np.ma.masked
    assert found.upper.mask.tolist() == [[False, True, False, False], [True] * 4]
    assert n.mask.sum() == 1


def test_masked_scalars():
    assert upper(np.ma.masked, 1.0) is np.ma.masked
    assert upper(N, B, cl=np.ma.masked).mask.all()
    assert upper(np.ma.masked_array(0), 2.88) == UPPER[0]


def test_series_pair_by_label(pd):
    n, b = pd.Series(N, list("dacb")), pd.Series(B, list("dacb"))
    pd.testing.assert_series_equal(upper(n, b.sort_index()), pd.Series(UPPER, n.index))
    found = upper(n.iloc[:3], b.iloc[:0:-1])
    assert list(found.index) == list("dacb")
    assert_array_equal(found, [np.nan, UPPER[1], UPPER[2], np.nan])


def test_ambiguous_pairing_is_refused(pd):
    n, b = pd.Series(N, list("aabc")), pd.Series(B, list("aabc"))
    assert_array_equal(upper(n, b), UPPER)
    with pytest.raises(ValueError, match="labels repeat"):
        upper(n, b[::-1])
    with pytest.raises(ValueError, match="efficiency has no labels"):
        upper(pd.Series(N), pd.Series(B)[::-1], efficiency=B)


def test_levels_pair_by_name(pd):
    index = pd.MultiIndex.from_product([[0, 1], [0, 1]], names=["run", "bin"])
    n, b = pd.Series(N, index), pd.Series(B, index)
    assert_array_equal(upper(n, b.swaplevel().sort_index()), UPPER)
    per_bin = pd.Series([2.0, 1.0], pd.Index([1, 0], name="bin"))
    assert_array_equal(upper(n, per_bin), upper(N, [1, 2, 1, 2]))
    with pytest.raises(ValueError, match="levels"):
        upper(n, per_bin.rename_axis("day"))


@pytest.mark.parametrize("dtype", ["Int64", "UInt8", "Float32", object, "category"])
def test_missing_values_in_series(pd, dtype):
    found = upper(pd.Series([0, pd.NA], dtype=dtype), 2.88)
    assert found[0] == UPPER[0]
    assert pd.isna(found[1])
    assert found.dtype == (float if dtype in (object, "category") else "Float64")
    assert np.isnan(upper(pd.NA, 1.0))


def test_data_frames(pd):
    n = pd.DataFrame(N.reshape(2, 2), ["r", "q"], ["y", "x"])
    b = pd.DataFrame(B.reshape(2, 2), n.index, n.columns)
    expected = pd.DataFrame(UPPER.reshape(2, 2), n.index, n.columns)
    pd.testing.assert_frame_equal(upper(n, b.iloc[::-1, ::-1]), expected)
    assert_array_equal(upper(n, pd.Series({"x": 1, "y": 2})), upper(n.to_numpy(), [2, 1]))
    with pytest.raises(ValueError, match="pairs with the columns"):
        upper(n, b["x"])


def test_data_arrays_pair_by_name_and_coordinate(xr):
    bins = ("bin", [4, 5, 6, 7], {"units": "keV"})
    n = xr.DataArray(N, {"bin": bins}, ["bin"], name="n", attrs={"long_name": "counts"})
    b = xr.DataArray(B, n.coords)[::-1]
    found = upper(n, b, cl=xr.DataArray([0.9, 0.95], dims="level"))
    assert found.dims == ("bin", "level")
    assert (found.name, found.attrs, found.bin.attrs) == (None, {}, {"units": "keV"})
    assert n.attrs
    assert_array_equal(found.sel(bin=n.bin, level=0), UPPER)
    assert upper(n[0], 2.88).item() == UPPER[0]
    with pytest.raises(ValueError, match="align"):
        upper(n, b, efficiency=B)
    with pytest.raises(ValueError, match="one of its variables"):
        upper(n.to_dataset(), 1.0)


def test_different_kinds_are_not_paired(pd, xr):
    with pytest.raises(ValueError, match="b comes from xarray and n from pandas"):
        upper(pd.Series(N), xr.DataArray(B))


def test_jagged_arrays(ak):
    found = upper(ak.Array([[0, None, 3], [], None, [7]]), np.array([2.88, 1, 1, 0.5]))
    assert found.tolist() == [[UPPER[0], None, upper(3, 2.88)], [], None, [UPPER[2]]]
    n = ak.Array([[-1], [0, -1]])[1:]
    assert upper(n.mask[n >= 0], 2.88).tolist() == [[UPPER[0], None]]
    assert upper(ak.Array([[], []]), 1.0).tolist() == [[], []]
    assert upper(ak.Array([[0], [1]]), np.ma.masked_less([2.88, -1], 0))[0, 0] == UPPER[0]


@pytest.mark.parametrize("content", [["a", "b"], [{"n": 1}], [["a"], None]])
def test_awkward_text_and_records_are_refused(ak, content):
    with pytest.raises(ValueError, match="n must hold numbers"):
        upper(ak.Array(content), 1.0)


def test_dask_is_lazy_and_broadcasts_unlike_chunks(da, no_computing):
    n, b = da.from_array(N[:, None], chunks=3), da.from_array(np.tile(B, (4, 1)), chunks=2)
    with no_computing():
        found = poisson.interval(n, b, efficiency=[1, 2, 3, 4])
        assert "not computed" in repr(found)
        assert "not computed" in found._repr_html_()
        assert isinstance(found.is_empty, da.Array)
    assert_array_equal(found.upper, upper(N[:, None], B, efficiency=[1, 2, 3, 4]))


def test_dask_results_of_different_calls_stay_apart(da):
    n = da.from_array(N, chunks=2)
    calls = [{}, {"cl": 0.95}, {"method": "bayes"}]
    found = da.compute(*(upper(n, B, **keywords) for keywords in calls))
    assert_array_equal(found, [upper(N, B, **keywords) for keywords in calls])


def test_dask_unknown_lengths_and_no_dimensions(da):
    n = da.from_array(N, chunks=2)
    assert_array_equal(upper(n[n > 0], 1.0).compute(), upper(N[1:], 1.0))
    assert upper(n[0], 2.88).compute() == UPPER[0]
    assert upper(n, np.ma.masked).compute().mask.all()


def test_dask_series_is_not_computed_behind_the_scenes(pd):
    dd = pytest.importorskip("dask.dataframe")
    with pytest.raises(ValueError, match="pass a Dask array"):
        upper(dd.from_pandas(pd.Series(N), npartitions=2), 1.0)


def test_data_array_of_dask_array_is_lazy(da, xr, no_computing):
    with no_computing():
        found = poisson.interval(xr.DataArray(da.from_array(N, chunks=2), dims="bin"), B)
        assert "not computed" in str(found)
    assert found.upper.chunks == ((2, 2),)
    assert_array_equal(found.upper, UPPER)


def test_masked_chunks_on_a_cluster(da):
    distributed = pytest.importorskip("distributed")
    n = da.ma.masked_less(da.from_array(np.array([0, -1, 7, 1]), chunks=2), 0)
    cluster = distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster):
        (found,) = da.compute(poisson.interval(n, B))
    assert found.upper.tolist() == [UPPER[0], None, *UPPER[2:]]


def test_units_are_refused(da, xr):
    u = pytest.importorskip("astropy.units")
    from astropy.table import Column, MaskedColumn

    rate = B * u.Hz
    inside = [Column(B, unit="Hz"), MaskedColumn(B, unit="Hz"), np.ma.masked_array(rate), [rate]]
    for b in [rate, rate[0], xr.DataArray(rate), da.from_array(rate, asarray=False), *inside]:
        with pytest.raises(ValueError, match="b has the unit Hz"):
            np.asarray(upper(N, b))
    with pytest.raises(ValueError, match="efficiency has the unit %"):
        upper(N, B, efficiency=50 * u.percent)
    assert_array_equal(upper(Column(N), B * u.one), UPPER)


def test_astropy_masks_carry_through():
    masked = pytest.importorskip("astropy.utils.masked")
    assert upper(masked.Masked([0, -1], [False, True]), 2.88).tolist() == [UPPER[0], None]
