"""Other tools, timed on the same inputs. Each gives None if it is not installed."""

import importlib.util
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from timing import best

# Timed inside C++, so that ROOT pays nothing for Python.
_MACRO = """
#include <chrono>
#include "TFeldmanCousins.h"
#include "TRolke.h"
void timed() {
    const int n[] = {%s};
    const double b[] = {%s};
    const int size = sizeof n / sizeof *n;
    double least = 1e9, lower, upper;
    %s;
    for (int round = 0; round < 4; round++) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < size; i++) { %s; }
        const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
        least = std::min(least, took.count() / size);
    }
    printf("%%g\\n", least);
}
"""


def _root(n, b, setup, statement):
    if not shutil.which("root"):
        return None
    with tempfile.TemporaryDirectory() as directory:
        columns = (", ".join(map(str, column.tolist())) for column in (n, b))
        Path(directory, "timed.C").write_text(_MACRO % (*columns, setup, statement))
        command = ["root", "-l", "-b", "-q", "timed.C"]
        done = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=True)
    return float(done.stdout.split()[-1])


def root_feldman_cousins(n, b):
    # One call finds both limits.
    return _root(
        n[:60], b[:60], "TFeldmanCousins tool(0.9)", "tool.CalculateUpperLimit(n[i], b[i])"
    )


def root_rolke(n, b, background_error, efficiency_error):
    statement = (
        f"tool.SetGaussBkgGaussEff(n[i], b[i], 1, {efficiency_error}, {background_error} * b[i]);"
        "tool.GetLimits(lower, upper)"
    )
    return _root(n[:3000], b[:3000], "TRolke tool(0.9); tool.SetBounding(true)", statement)


def astropy_bayes(n, b):
    if not importlib.util.find_spec("astropy"):
        return None
    from astropy.stats import poisson_conf_interval

    def call(n, b):
        poisson_conf_interval(n, "kraft-burrows-nousek", background=b, confidence_level=0.9)

    answered = []
    for index in range(100):
        with suppress(ValueError):  # it fails on some valid input
            call(n[index : index + 1], b[index : index + 1])
            answered.append(index)
    return best(lambda: call(n[answered], b[answered]), len(answered))
