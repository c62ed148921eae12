"""The work that has a stated speed target, each beside its peer."""

import importlib.util
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import peers
from scipy.interpolate import RegularGridInterpolator
from scipy.special import betaincinv, gammaincinv
from timing import MILLION, Row, best, each, processes, random, small

from lookup import binomial, gaussian, poisson

exact = partial(poisson.interval, source="exact")


def lookups():
    n, b = small()
    ours = best(lambda: poisson.interval(n, b), MILLION, 1)
    axes = np.arange(21.0), np.arange(0, 15.5, 0.5)
    grid = RegularGridInterpolator(axes, poisson.interval(axes[0][:, None], axes[1]).upper)
    points = np.stack([n, b], axis=1)
    work = "1e6 look-ups, both limits"
    yield Row(
        work, ours, "RegularGridInterpolator, one limit", best(lambda: grid(points), MILLION, 1), 10
    )
    yield Row(work, ours, "n + b, n - b", best(lambda: (n + b, n - b), MILLION), 1 / 3)

    def quantiles(n, b):
        return gammaincinv(n, 0.05), gammaincinv(n + 1, 0.95)

    yield Row(
        "one scalar look-up",
        each(poisson.interval, n, b),
        "two gammaincinv calls",
        each(quantiles, n, b),
        3,
    )

    mu = np.linspace(0, 10, 10_000)
    for work, call in {
        "Poisson coverage, 10,000 points": lambda: poisson.coverage(mu, b[0]),
        "Gaussian coverage, 10,000 points": lambda: gaussian.coverage(mu),
        "Poisson sensitivity": lambda: poisson.sensitivity(b[0]),
        "Gaussian sensitivity": gaussian.sensitivity,
    }.items():
        yield Row(work, best(call), "1e6 look-ups", ours * MILLION, 1)


def kernels():
    size = 50_000
    n, b = small(size)
    unified = best(lambda: exact(n, b), size)
    yield Row(
        "exact feldman-cousins",
        unified,
        "ROOT TFeldmanCousins",
        peers.root_feldman_cousins(n, b),
        2000,
    )
    ours = best(lambda: exact(n, b, method="bayes"), size)
    yield Row("exact bayes", ours, "astropy kraft-burrows-nousek", peers.astropy_bayes(n, b), 1000)
    ours = best(lambda: exact(n, b, method="garwood"), size)
    peer = best(lambda: (gammaincinv(n, 0.05), gammaincinv(n + 1, 0.95)), size)
    yield Row("exact garwood", ours, "two gammaincinv array calls", peer, 1 / 1.2)

    errors = {"b_error": 0.2 * b, "efficiency_error": 0.1}
    ours = best(lambda: poisson.interval(n, b, method="rolke", **errors), size)
    yield Row("rolke with errors", ours, "ROOT TRolke", peers.root_rolke(n, b, 0.2, 0.1), 4)
    ours = best(lambda: poisson.interval(n, b, **errors), size)
    yield Row("feldman-cousins with errors", ours, "exact feldman-cousins", unified, 1 / 30)

    trials = random.integers(1, 101, size)
    k = random.integers(0, trials + 1)
    ours = best(lambda: binomial.interval(k, trials, method="clopper-pearson"), size)
    peer = best(
        lambda: (betaincinv(k, trials - k + 1, 0.05), betaincinv(k + 1, trials - k, 0.95)), size
    )
    yield Row("clopper-pearson", ours, "two betaincinv array calls", peer, 1 / 1.2)

    n, b = small(MILLION // 2)
    one, two = (best(partial(exact, n, b, workers=count), len(n), 2) for count in (1, 2))
    yield Row("exact feldman-cousins, workers=2", two, "workers=1", one, 1.7)


def start_up():
    first = "from lookup import poisson; poisson.interval(0, 2.88)"
    ours, peer = processes(["-c", first], ["-c", "import numpy, h5py"], rounds=40)
    yield Row("import and first look-up", ours, "import numpy, h5py", peer, 1 / 1.3)


def batch():
    with tempfile.TemporaryDirectory() as directory:
        source, target = str(Path(directory, "in.csv")), str(Path(directory, "out.csv"))
        np.savetxt(source, np.transpose(small()), "%d,%.4f", header="n,b", comments="")
        (ours,) = processes(["-m", "tablegen", "batch", source, "-o", target], rounds=3)
        peer = None
        if importlib.util.find_spec("pandas"):
            import pandas as pd

            peer = best(lambda: pd.read_csv(source).to_csv(target, index=False))
    yield Row("beltbook batch, 1e6 rows", ours, "pandas read and write", peer, 1 / 2)


def build():
    (ours,) = processes(["-m", "tablegen", "build", "-o", "."], rounds=1)
    yield Row("building the standard set", ours, "three minutes", 180, 1)


GROUPS = [lookups, kernels, start_up, batch]
