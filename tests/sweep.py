"""Long random checks, which the tests also run briefly.

python tests/sweep.py kernels [SECONDS]   # for each kind of call; default 3
python tests/sweep.py tables [QUERIES]    # for each table; default 1000000
"""

import sys
import time
from functools import partial

import numpy as np

import lookup
from lookup import binomial, calls, gaussian, onoff, poisson, student
from lookup.table_format import TOLERANCE
from tablegen.spec import standard_set


class Draw:
    """Random arrays of one size, with plenty of values at the ends of their ranges."""

    def __init__(self, random, size):
        self.random, self.size = random, size

    def mix(self, *columns):
        return np.choose(self.random.integers(len(columns), size=self.size), columns)

    def log(self, least, greatest):
        exponents = self.random.uniform(np.log(least) - 1, np.log(greatest) + 1, self.size)
        return np.exp(exponents).clip(least, greatest)

    def uniform(self, least, greatest):
        return self.random.uniform(least, greatest, self.size)

    def level(self):
        return self.mix(1 - self.log(1e-8, 0.4), self.uniform(0.6, 0.99), 0.9).clip(0.6, 1 - 1e-8)

    def count(self, greatest):
        return np.floor(self.mix(self.log(0.5, greatest), self.uniform(0, 30)))

    def background(self, n, greatest):
        near = n + np.sqrt(n + 1) * self.uniform(-7, 7)
        columns = near, np.round(near), self.log(1e-3, greatest), self.log(5e-324, 1), 0.0
        return self.mix(*columns).clip(0, greatest)

    def standardised(self):
        far = self.mix(-1, 1) * self.mix(self.log(1e-300, 1e270), self.log(1e-3, 1e4))
        return self.mix(far, self.uniform(-12, 12), self.uniform(-60, 60))


def counts(method, draw):
    n = draw.count(method.max_count)
    b = draw.background(n, method.max_count)
    return partial(poisson.interval, n, b, cl=draw.level(), efficiency=draw.log(1e-6, 1e6))


def uncertain_counts(law, method, draw):
    greatest = method.max_count if method.name.startswith("rolke") else 1e4
    n, cl = draw.count(greatest), draw.level()
    b = draw.background(n, greatest)
    share = draw.mix(draw.uniform(0, 1), draw.log(1e-12, 1), 0.0)
    b_error = b * share if law == "gamma" else draw.mix(b * share, draw.log(1e-9, 1e4))
    relative = greatest_relative_error(law, method, cl) * draw.mix(
        draw.uniform(0, 1), draw.log(1e-12, 1), 0.0
    )
    errors = {"b_error": b_error, "efficiency_error": relative, "error_model": law}
    return partial(poisson.interval, n, b, cl=cl, **errors)


def greatest_relative_error(law, method, cl):
    from scipy.special import ndtri

    if method.name.startswith("rolke"):
        return -0.999999 / ndtri((1 - cl) / 2)
    if law == "gamma":
        return 0.5
    return 0.15 if method.name.startswith("bayes") else -1 / ndtri((1 - cl) / 10)


def measurements(method, draw, **options):
    sigma = draw.log(1e-30, 1e30)
    if "prior_mean" in method.options:
        options["prior_mean"] = sigma * draw.log(1e-6, 1e6)
    return partial(
        gaussian.interval, draw.standardised() * sigma, sigma, cl=draw.level(), **options
    )


def contaminated(method, draw):
    fraction = draw.mix(draw.uniform(0, 1), draw.log(1e-12, 1))
    return measurements(method, draw, contamination=(fraction, draw.log(1, 100)))


def estimated_sigma(_method, draw):
    s, dof = draw.log(1e-30, 1e20), draw.mix(draw.log(1, 1e7), draw.count(40) + 1)
    return partial(student.interval, draw.standardised() * s, s, dof, cl=draw.level())


def proportions(method, draw):
    n = draw.count(method.max_count - 1) + 1
    k = draw.mix(np.round(n * draw.uniform(0, 1)), draw.count(30), n - draw.count(30)).clip(0, n)
    low, high = (
        draw.mix(end, k + side * draw.count(1e6)).clip(0, n) for end, side in ((0, -1), (n, 1))
    )
    prior = (
        {"prior": (draw.log(1e-3, 1e6), draw.log(1e-3, 1e6))} if "prior" in method.options else {}
    )
    return partial(binomial.interval, k, n, cl=draw.level(), selected=(low, high), **prior)


def on_and_off(method, draw):
    n, cl = draw.count(method.max_count), draw.level()
    tau = draw.mix(draw.log(1e-3, 1e6), draw.uniform(0.1, 10))
    off = np.floor(tau * draw.background(n, method.max_count / 2)).clip(0, method.max_count)
    relative = greatest_relative_error("gamma", method, cl) * draw.mix(draw.uniform(0, 1), 0.0)
    return partial(onoff.interval, n, off, tau, cl=cl, efficiency_error=relative)


KINDS = {
    f"{model} {method.name}{label}": (method, maker)
    for model, label, needs, maker in [
        ("poisson", "", "", counts),
        ("poisson", ", gamma errors", "b_error", partial(uncertain_counts, "gamma")),
        ("poisson", ", normal errors", "b_error", partial(uncertain_counts, "normal")),
        ("gaussian", "", "", measurements),
        ("gaussian", ", contaminated", "contamination", contaminated),
        ("student", "", "", estimated_sigma),
        ("binomial", "", "", proportions),
        ("onoff", "", "", on_and_off),
    ]
    for method in lookup.methods(model)
    if not needs or needs in method.options
}


def check_kernel(kind, random, size):
    method, maker = KINDS[kind]
    lower, upper = maker(method, Draw(random, size))(method=method.name)
    assert np.all((lower >= 0) & (lower <= upper) & np.isfinite(upper)), kind


def table_error(spec, random, size):
    draw = Draw(random, size)
    anywhere = draw.uniform(spec.least, spec.greatest)
    variables = draw.mix(*[anywhere] * 6, anywhere / 50, anywhere.round(), draw.log(2e-9, 1))
    numbers = spec.numbers(
        random.choice(spec.levels, size), random.choice(spec.rows, size), variables
    )
    tabled = calls.limits(spec.call._replace(source="table"), numbers)
    return abs(np.subtract(tabled, calls.limits(spec.call._replace(workers=-1), numbers))).max()


def kernels(random, seconds=3.0):
    total = 0
    for kind in KINDS:
        size, count, end = 20, 0, time.perf_counter() + seconds
        while (start := time.perf_counter()) < end:
            check_kernel(kind, random, size)
            count += size
            size *= 2 if time.perf_counter() - start < seconds / 20 else 1
        total += count
        print(f"{kind:50}{count:>12,}", flush=True)
    print(f"{total:,} queries of {len(KINDS)} kinds, all sound")


def tables(random, queries=1e6):
    errors = []
    for spec in standard_set():
        errors.append(table_error(spec, random, int(queries)))
        print(f"{spec.file_name:40}{errors[-1]:.2e}", flush=True)
    assert np.max(errors) <= TOLERANCE


if __name__ == "__main__":
    check = {"kernels": kernels, "tables": tables}[sys.argv[1]]
    check(np.random.default_rng(), *map(float, sys.argv[2:]))
