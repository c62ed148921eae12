"""Everything without a stated target, each beside the nearest work of the same kind."""

from functools import partial

import numpy as np
from timing import MILLION, Row, best, each, processes, random, small

import lookup
from lookup import binomial, gaussian, onoff, poisson, student


def _beside_first(calls, per=1, measure=None):
    times = {work: measure(call) if measure else best(call, per) for work, call in calls.items()}
    (peer, peer_seconds), *others = times.items()
    for work, seconds in others:
        yield Row(work, seconds, peer, peer_seconds)


def _methods(model, label, function, *args, able="", **keywords):
    return {
        f"{model} {method.name}, {label}": partial(function, *args, method=method.name, **keywords)
        for method in lookup.methods(model)
        if not able or able in method.options
    }


def table_methods():
    n, b = small()
    x, dof = random.normal(0, 2, MILLION), random.integers(1, 31, MILLION)
    calls = _methods("poisson", "table", poisson.interval, n, b)
    calls |= _methods("gaussian", "table", gaussian.interval, x)
    calls["student interval, table"] = partial(student.interval, x, 1.0, dof)
    calls["student effect size, table"] = partial(student.effect_size, x, 1.0, dof)
    yield from _beside_first(calls, MILLION)


def array_layouts():
    n, b = small()
    wide = np.stack([n, b], axis=1)
    everywhere = random.integers(0, 201, MILLION), random.uniform(0, 100, MILLION)
    mixed = np.where(random.random(MILLION) < 0.01, 300, n)
    masked = np.ma.masked_array(n, random.random(MILLION) < 0.1)
    arguments = {
        "1e6 look-ups": (n, b),
        "float32 input": (n.astype("f4"), b.astype("f4")),
        "uint8 counts": (n.astype("u1"), b),
        "strided input": (wide[:, 0], wide[:, 1]),
        "transposed input": (n.reshape(1000, -1).T, b.reshape(1000, -1).T),
        "broadcast input": (n[:1000, None], b[:1000]),
        "scalar background": (n, 3.0),
        "the whole table": everywhere,
        "1% outside the table": (mixed, b),
        "10% masked": (masked, b),
    }
    calls = {work: partial(poisson.interval, *args) for work, args in arguments.items()}
    calls["known efficiency"] = partial(poisson.interval, n, b, efficiency=0.7)
    calls["array of levels"] = partial(
        poisson.interval, n, b, cl=random.choice([0.9, 0.95], MILLION)
    )
    yield from _beside_first(calls, MILLION)


def array_sizes():
    usual = best(partial(poisson.interval, *small()), MILLION)
    for size in (1, 100, 10**4, 10**7, 10**8):
        n, b = small(size)
        seconds = best(partial(poisson.interval, n, b), size)
        yield Row(f"look-ups in an array of {size:.0e}", seconds, "1e6 look-ups", usual)


def exact_methods():
    size = 2000
    n, b = small(size)
    x, dof = random.normal(0, 2, size), random.uniform(1, 50, size)
    off, trials = random.integers(0, 21, size), n + random.integers(1, 80, size)
    calls = _methods("poisson", "off-table level", poisson.interval, n, b, cl=0.87)
    calls |= _methods("gaussian", "off-table level", gaussian.interval, x, cl=0.87)
    calls |= _methods(
        "gaussian",
        "contaminated",
        gaussian.interval,
        x,
        able="contamination",
        contamination=(0.05, 3),
    )
    calls |= _methods("onoff", "exact", onoff.interval, n, off, 2.0)
    calls |= _methods("binomial", "exact", binomial.interval, n, trials)
    calls |= _methods("binomial", "selected", binomial.interval, n, trials + 20, selected=(0, 20))
    calls["student interval, exact"] = partial(student.interval, x, 1.0, dof)
    calls["student effect size, exact"] = partial(student.effect_size, x, 1.0, dof)
    calls["onoff ratio"] = partial(onoff.ratio, n, off, 2.0)
    yield from _beside_first(calls, size)

    calls = {}
    for law in ("gamma", "normal"):
        errors = {"b_error": 0.2 * b, "efficiency_error": 0.1, "error_model": law}
        calls |= _methods(
            "poisson", f"{law} errors", poisson.interval, n, b, able="b_error", **errors
        )
    yield from _beside_first(calls, size)


def large_counts():
    """Each method against itself a hundred times smaller, where it may be ten times quicker."""
    size = 20
    for method in lookup.methods("poisson"):
        times = []
        for scale in (method.max_count / 100, method.max_count):
            b = scale * random.uniform(0.5, 0.9, size)
            n = np.round(b + np.sqrt(b) * random.normal(0, 3, size)).clip(0)
            call = partial(poisson.interval, n, b, method=method.name, source="exact")
            times.append(best(call, size, 0.05))
        work = f"poisson {method.name}, counts near {method.max_count:.0e}"
        yield Row(work, times[1], "10 × (counts / 100)", 10 * times[0])


def scalars():
    n, b = small(1000)
    table = lookup.load(lookup.table_path("poisson"))
    calls = {
        "one scalar look-up": poisson.interval,
        "scalar, Table.interval": table.interval,
        "scalar, Gaussian": lambda n, b: gaussian.interval(b - 5),
        "scalar, Student": lambda n, b: student.interval(b - 5, 1.0, n + 1),
        "scalar, known efficiency": lambda n, b: poisson.interval(n, b, efficiency=0.7),
        "scalar, outside the table": lambda n, b: poisson.interval(n + 300, b),
        "scalar, off-table level": lambda n, b: poisson.interval(n, b, cl=0.87),
        "scalar, with errors": lambda n, b: poisson.interval(n, b, b_error=0.2 * b),
        "scalar, binomial": lambda n, b: binomial.interval(n, 30),
        "scalar, on/off": lambda n, b: onoff.interval(n, 5, b + 1, method="rolke"),
    }
    yield from _beside_first(calls, measure=lambda call: each(call, n, b))


def analyses():
    n, b = small(10_000)
    mu = np.linspace(0, 10, 10_000)
    posterior, region = poisson.posterior(n[0], 3.0, b_error=1.0), onoff.region(9, 5, 2.0)
    calls = {
        "poisson coverage, 1e4 points": partial(poisson.coverage, mu, b[0]),
        "poisson coverage, 1e4 backgrounds": partial(poisson.coverage, mu, b),
        "poisson coverage with errors": partial(poisson.coverage, mu, 3.0, b_error=1.0),
        "poisson coverage of a rule": partial(poisson.coverage, mu, b[0], method=poisson.interval),
        "poisson belt, 1e4 points": partial(poisson.belt, mu, b[0]),
        "poisson min_coverage": partial(poisson.min_coverage, b[0]),
        "poisson sensitivity, 1e4 backgrounds": partial(poisson.sensitivity, b),
        "poisson goodness_of_fit, 1e4 points": partial(poisson.goodness_of_fit, n, b),
        "poisson bias, 1e4 points": partial(poisson.bias, mu, b),
        "poisson log_likelihood, 1e4 points": partial(poisson.log_likelihood, mu, n, b),
        "poisson posterior cdf, 1e4 points": partial(posterior.cdf, mu),
        "poisson combine, 1e4 experiments": lambda: poisson.combine(n, b).interval(),
        "gaussian belt, 1e4 points": partial(gaussian.belt, mu),
        "gaussian min_coverage": gaussian.min_coverage,
        "gaussian risk, 1e4 points": partial(gaussian.risk, mu),
        "student coverage, 100 points": partial(student.coverage, mu[::100], 5),
        "binomial coverage, 1e4 points": partial(binomial.coverage, mu / 10, 50),
        "onoff region, 1e4 points": partial(region.p_value, mu, b),
    }
    yield from _beside_first(calls)


def commands():
    lines = [
        "poisson --n 0 --b 2.88",
        "poisson --n 0 --b 2.88 --b-error 0.13",
        "gaussian --x -1.9 --sigma 4.05",
        "student --x 1 --s 2 --dof 5",
        "binomial --k 1 --n 20",
        "onoff --n-on 9 --n-off 5 --tau 2 --method rolke",
        "compare --n 0 --b 3",
        "export --format csv",
        "info",
    ]
    bare = ["-c", "import numpy, h5py"]
    peer, *times = processes(bare, *(["-m", "tablegen", *line.split()] for line in lines), rounds=3)
    for line, seconds in zip(lines, times, strict=True):
        yield Row(f"beltbook {line}", seconds, "import numpy, h5py", peer)


GROUPS = [
    table_methods, array_layouts, array_sizes, exact_methods, large_counts, scalars, analyses,
    commands,
]  # fmt: skip
