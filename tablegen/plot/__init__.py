"""Figures. Each function draws on the Matplotlib axes given, or on new ones, and returns them.

>>> from tablegen import plot
>>> ax = plot.coverage(b=3, method=["feldman-cousins", "bayes"])

Keywords are those of the model's `interval`, and decide the model unless `model` names it.
`method` is a name, a rule as for `lookup.poisson.coverage`, a list of them, or a dict by label.
"""

from importlib.util import find_spec

if find_spec("matplotlib") is None:
    raise ModuleNotFoundError("figures need Matplotlib: pip install matplotlib", name="matplotlib")

from tablegen.plot.evidence import likelihood, posterior, region
from tablegen.plot.files import new_axes, save
from tablegen.plot.intervals import belt, limits
from tablegen.plot.performance import coverage, sensitivity

__all__ = [
    "belt", "coverage", "likelihood", "limits", "new_axes", "posterior", "region", "save",
    "sensitivity",
]  # fmt: skip
