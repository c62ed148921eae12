"""Loading tables: what a Table answers, and what happens to bad files."""

import multiprocessing
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pytest
import tampering

import lookup
from lookup import TableError, gaussian, poisson
from tablegen.build import build, specify
from tablegen.verify import verify

N, B = np.arange(9)[:, None], np.linspace(0, 6, 101)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    spec = specify("poisson", "feldman-cousins", cl=0.9, n_max=8, b_max=6)
    return build(spec, tmp_path_factory.mktemp("table"))[0]


@pytest.fixture
def path(original, tmp_path):
    return shutil.copyfile(original, tmp_path / "copy.h5")


def use(path):
    return np.array(lookup.load(path).interval(N, B))


def test_a_table_takes_its_models_arguments(path):
    table = lookup.load(path)
    for _ in range(2):  # the second time through the scalar shortcut
        assert table.interval(0, 2.88) == pytest.approx((0, 1.078274), abs=1e-6)
    assert table.interval(b=2.88, n=0, method="feldman-cousins") == table.interval(0, 2.88)
    assert table.interval(3, efficiency=0.5).upper == 2 * table.interval(3).upper
    assert table.interval(9, 1.0, source="auto") == poisson.interval(9, 1.0, source="exact")
    for keywords, message in (
        ({"n": 9}, "no table covers n=9"),
        ({"n": 1, "b": 1, "b_error": 0.5}, "no table covers"),
        ({"n": 1, "method": "bayes"}, "holds method 'feldman-cousins'"),
        ({"n": -1}, "at least 0"),
    ):
        with pytest.raises(ValueError, match=message):
            table.interval(**keywords)
    with pytest.raises(TypeError, match=r"\(n, b\)"):
        table.interval(1, 2, 3)


@pytest.mark.parametrize(
    ("method", "options", "in_units"),
    [
        ("exponential-prior", {"prior_mean": 2}, {"prior_mean": 6}),
        ("conditional-modified", {"extra_sigma": 0.5}, {"extra_sigma": 1.5}),
        ("bayes", {"contamination": (0.05, 3)}, {"contamination": (0.05, 3)}),
        ("classical", {"length_floor": 1.5}, {"length_floor": 1.5}),
    ],
)
def test_fixed_options_scale_with_sigma(tmp_path, method, options, in_units):
    table = lookup.load(*build(specify("gaussian", method, cl=0.9, **options), tmp_path))
    x = np.linspace(-30, 30, 1001)
    expected = gaussian.interval(x, 3, method=method, source="exact", **in_units)
    np.testing.assert_allclose(table.interval(x, 3), expected, atol=3e-6)
    np.testing.assert_array_equal(table.interval(x, 3, **in_units), table.interval(x, 3))
    beyond = gaussian.interval(50, 3, method=method, source="exact", **in_units)
    assert table.interval(50, 3, source="auto") == beyond
    belt = gaussian.belt([3, 3.001], 3, method=method, **in_units)
    np.testing.assert_allclose(table.belt([3, 3.001], 3), belt, atol=1e-6)
    with pytest.raises(ValueError, match="this table was built for"):
        table.interval(1, 3, **{name: np.multiply(value, 2) for name, value in in_units.items()})


def test_rows_need_not_be_consecutive(tmp_path):
    table = lookup.load(*build(specify("student", cl=0.9, dof=[60, 4]), tmp_path))
    dof = np.tile([4, 60], 4)
    expected = lookup.student.interval(1.0, 2.0, dof, source="exact")
    np.testing.assert_allclose(table.interval(1.0, 2.0, dof), expected, atol=2e-6)
    with pytest.raises(ValueError, match=r"dof=5.*dof in \[4, 60\]"):
        table.interval(1.0, 2.0, dof + 1)
    with pytest.raises(TableError, match="no belt"):
        table.belt(1.0, 2.0, 4)


def test_threads_pickles_and_forks(path):
    table, expected = lookup.load(path), use(path)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: table.interval(N, B), range(8)))
    results.append(pickle.loads(pickle.dumps(table)).interval(N, B))
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(1) as pool:
            results.append(pool.apply(table.interval, (N, B)))
    for result in results:
        np.testing.assert_array_equal(result, expected)


@pytest.mark.parametrize("keep", [0, 7, 500, -1000, -1])
def test_truncated(path, keep):
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(TableError, match=r"copy\.h5: it is damaged, truncated or not a table"):
        use(path)


def test_foreign_missing_and_newer(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(TableError, match="format version is 2"):
        lookup.load(path)
    with h5py.File(path, "w") as file:
        file["data"] = [1, 2]
    with pytest.raises(TableError, match="not a beltbook table"):
        lookup.load(path)
    with pytest.raises(FileNotFoundError):
        lookup.load(path.with_name("absent.h5"))


@pytest.mark.parametrize("dataset", ["polynomials/0/coefficient", "polynomials/0/start", "axes/cl"])
def test_altered_numbers(path, dataset):
    with h5py.File(path, "r+") as file:
        file[dataset][..., -1] += 1
    with pytest.raises(TableError, match="does not match its hash"):
        use(path)


@pytest.mark.parametrize("value", [np.bytes_("giunti"), "giunti", 3])
def test_altered_metadata(path, value):
    with h5py.File(path, "r+") as file:
        file.attrs["method"] = value
    with pytest.raises(TableError, match=r"hash|altered"):
        lookup.load(path)


def test_a_file_replaced_after_opening_is_not_mixed_with_the_old_one(path):
    table = lookup.load(path)
    shutil.copyfile(lookup.table_path("poisson", "bayes"), path)
    with pytest.raises(TableError, match="altered or replaced"):
        table.interval(1, 1.0)


@pytest.mark.parametrize("dataset", ["axes/row", "polynomials/0/start"])
def test_absurd_sizes_are_refused_unread(path, dataset):
    with h5py.File(path, "r+") as file:
        del file[dataset]
        file.create_dataset(dataset, (2**40,), "f8", chunks=(1024,))
    with pytest.raises(TableError, match="over the limit of 128 MiB"):
        use(path)


def test_links_to_other_files_are_not_followed(path, original):
    with h5py.File(path, "r+") as file:
        del file["axes"]
        file["axes"] = h5py.ExternalLink(original, "axes")
    with pytest.raises(TableError, match="axes is missing"):
        lookup.load(path)


def test_flipped_bits_give_an_error_or_the_right_numbers(path, original):
    contents, expected, random = original.read_bytes(), use(original), np.random.default_rng(0)
    refused = 0
    for place in random.integers(len(contents), size=150):
        damaged = bytearray(contents)
        damaged[place] ^= 1 << random.integers(8)
        path.write_bytes(damaged)
        try:
            np.testing.assert_array_equal(use(path), expected)
        except TableError:
            refused += 1
    assert refused > 10


def test_files_with_recomputed_hashes_are_safe_to_evaluate(path, original):
    random, refused = np.random.default_rng(1), 0
    for _ in range(150):
        shutil.copyfile(original, path)
        tampering.mutate_with_valid_hashes(path, random)
        try:
            lower, upper = lookup.load(path).interval(N, B, source="auto")
        except TableError:
            refused += 1
        else:
            assert np.all((lower >= 0) & (upper >= 0))
    assert 50 < refused < 150


@pytest.mark.parametrize(
    ("dataset", "message"),
    [("polynomials/0/coefficient", "polynomials"), ("grid/upper", "grids"), ("belt/low", "belt")],
)
def test_verify_recomputes_what_a_hash_cannot_vouch_for(path, dataset, message):
    with h5py.File(path, "r+") as file:
        file[dataset][...] += 100
    with pytest.raises(TableError, match="hash"):
        verify(path)
    with h5py.File(path, "r+") as file:
        tampering.rehash(file)
    with pytest.raises(TableError, match=f"its (plain )?{message}"):
        verify(path)
