import errno
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pytest

import lookup
from tablegen import files, fit
from tablegen.build import build, specify
from tablegen.cli import main
from tablegen.sampling import Sampler, Samples
from tablegen.verify import verify

SMALL = {"cl": [0.8, 0.9], "n_max": 6, "b_max": 4.3}


def test_a_rebuilt_standard_table_has_the_shipped_values(tmp_path):
    rebuilt = lookup.load(*build(specify(cl=0.9, n_max=12, b_max=12), tmp_path))
    n, b = np.arange(13)[:, None], np.random.default_rng(0).uniform(0, 12, 2000)
    shipped = lookup.poisson.interval(n, b, source="table")
    np.testing.assert_allclose(rebuilt.interval(n, b), shipped, rtol=0, atol=1e-6)


@pytest.mark.parametrize("method", lookup.methods("gaussian"), ids=lambda method: method.name)
def test_every_gaussian_method_tabulates_at_the_extreme_levels(tmp_path, method):
    spec = specify("gaussian", method.name, cl=[0.6, 0.9999981041220826, 1 - 1e-8])
    assert verify(*build(spec, tmp_path), seed=0) <= 1e-6


@pytest.mark.parametrize("method", lookup.methods("poisson"), ids=lambda method: method.name)
@pytest.mark.parametrize("cl", [0.6, 1 - 1e-8])
def test_every_method_tabulates_at_the_extreme_levels(tmp_path, method, cl):
    (path,) = build(specify("poisson", method.name, cl=cl, n_max=25, b_max=12.3), tmp_path)
    assert verify(path, seed=0) <= 1e-6


def test_the_smallest_table(tmp_path):
    table = lookup.load(*build(specify(cl=0.9, n_max=0, b_max=0), tmp_path))
    assert table.interval(0) == pytest.approx((0, 2.435915), abs=1e-6)


def test_a_tooth_between_the_scanned_points_is_found(monkeypatch):
    def toothed(self, rows, b):
        rows, b = np.broadcast_arrays(rows, b)
        branch = (b > 1.01).astype(np.uint64) + (b > 1.010001)
        upper = 5 + np.sqrt(b) + (branch == 1)
        return Samples(np.stack([0 * b, upper], axis=-1), branch << np.uint64(2))

    monkeypatch.setattr(Sampler, "__call__", toothed)
    pieces, error = fit.fit_rows(specify(cl=0.9, n_max=0, b_max=2), 0.9, (0,))
    assert {np.nextafter(1.01, 2), np.nextafter(1.010001, 2)} <= set(pieces.starts)
    assert error <= 1e-6


def test_too_many_pieces_raise_instead_of_truncating(tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "MAX_PIECES", 10)
    with pytest.raises(fit.FitError, match="more than 10 pieces"):
        build(specify(**SMALL), tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"n_max": 10**9}, "n_max .* at most 100000"),
        ({"n_max": 5000, "b_max": 5000}, "too large"),
        ({"b_max": float("nan")}, "b_max must be"),
        ({"cl": 90}, r"cl=0\.9"),
        ({"cl": np.linspace(0.6, 0.9, 65)}, "at most 64 levels"),
        ({"method": "conditional", "n_max": 20_000, "b_max": 1}, "at most 10000"),
        ({"b_error": 1}, "cannot be fixed"),
        ({"alpha_prime": 0.05}, "cannot use alpha_prime"),
        ({"model": "binomial"}, "no tables"),
        ({"model": "gaussian", "n_max": 3}, "does not apply"),
        ({"model": "student", "dof": 2.5}, "whole number"),
    ],
)
def test_refused_specifications(keywords, message):
    with pytest.raises(ValueError, match=message):
        specify(**keywords)


def test_executors_give_the_same_table(tmp_path, capsys):
    spec = specify(**SMALL)
    expected = lookup.load(*build(spec, tmp_path / "alone")).sha256
    with ThreadPoolExecutor(3) as pool:
        assert lookup.load(*build(spec, tmp_path / "threads", executor=pool)).sha256 == expected
    options = ["--cl", "0.8,0.9", "--n-max", "6", "--b-max", "4.3", "--workers", "2"]
    assert main(["build", "-o", str(tmp_path / "processes"), *options]) == 0
    assert lookup.load(capsys.readouterr().out.strip()).sha256 == expected


def test_a_dask_cluster_gives_the_same_table(tmp_path):
    distributed = pytest.importorskip("distributed")
    spec = specify("poisson", "bayes", cl=[0.9, 0.95], n_max=220)
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "memory_limit": 0}
    with distributed.Client(**settings, dashboard_address=None) as client:
        (clustered,) = build(spec, tmp_path / "dask", executor=client.get_executor())
    assert lookup.load(clustered).sha256 == lookup.load(*build(spec, tmp_path / "alone")).sha256


def test_a_full_disk_leaves_the_previous_table(tmp_path, monkeypatch):
    (path,) = build(specify(**SMALL), tmp_path)
    before = path.read_bytes()

    def full(stream):
        stream.flush()
        assert not h5py.is_hdf5(stream.name)  # which is what a kill at this moment would leave
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "sync", full)
    with pytest.raises(OSError, match="No space"):
        build(specify(cl=0.7, n_max=1, b_max=1), tmp_path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_build_leaves_no_file_and_no_worker(tmp_path, name):
    command = [
        "-m",
        "tablegen",
        "build",
        "-o",
        "out",
        "--method",
        "conditional-modified",
        "--workers",
        "2",
    ]
    with subprocess.Popen(
        [sys.executable, *command], cwd=tmp_path, stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None and not (tmp_path / "out").exists():
            time.sleep(0.02)
        time.sleep(1)
        process.send_signal(getattr(signal, name))
        # The pipe closes only once every worker that inherited it has gone.
        errors = process.communicate(timeout=20)[1].decode()
    assert name == "SIGKILL" or (process.returncode, errors) == (130, "beltbook: interrupted\n")
    assert not list((tmp_path / "out").iterdir())
