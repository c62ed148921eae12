"""Printed figures beside exact ones. `python -m tablegen.errata` writes docs/errata.md."""

import sys
import textwrap
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from lookup import binomial, gaussian, poisson
from lookup.registry.references import MANDEL_RINOTT, MANDELKERN
from lookup.result import Interval

TITLE = "Errata in the printed literature"
TOLERANCE = 0.01  # the paper often rounds a limit up in its last digit


class Printed(NamedTuple):
    """A table of Mandelkern (2002). Each column is "lower upper" for every observation."""

    title: str
    model: str
    observable: str
    observations: range
    settings: dict[str, float]
    columns: dict[str, tuple[str, str]]  # by method: the paper's heading and figures
    remark: str

    def printed(self, method: str) -> list[list[str]]:
        return [cell.split() for cell in self.columns[method][1].split(",")]

    def exact(self, method: str) -> list[Interval]:
        interval = import_module(f"lookup.{self.model}").interval
        keywords = self.settings | {"method": method, "source": "exact"}
        return [interval(observed, **keywords) for observed in self.observations]


TABLE_1 = Printed(
    "Table 1: Gaussian, 68.27%, in units of σ", "gaussian", "x", range(-3, 4), {"cl": 0.6827},
    {
        "classical": ("Classical", "0 0, 0 0, 0 0, 0 1.00, 0 2.00, 1.00 3.00, 2.00 4.00"),
        "bayes": ("Bayesian", "0 0.34, 0 0.45, 0 0.65, 0 1.00, 0.20 1.80, 1.03 2.97, 2.00 4.00"),
        "feldman-cousins": (
            "Unified", "0 0.04, 0 0.07, 0 0.27, 0 1.00, 0.24 2.00, 1.00 3.00, 2.00 4.00"),
        "max-likelihood": (
            "Max Lik", "0 1.00, 0 1.00, 0 1.00, 0 1.00, 0.53 2.00, 1.00 3.00, 2.00 4.00"),
        "conditional-modified": (
            "Cond(mod)", "0 0.30, 0 0.48, 0 0.64, 0 1.00, 0.48 1.81, 1.00 2.94, 1.75 3.96"),
        "bayes-frequentist": (
            "Bayes-Freq", "0 0.34, 0 0.45, 0 0.65, 0 1.00, 0.20 2.00, 1.00 3.00, 2.00 4.00"),
    },
    "By construction the Cond(mod) upper limits equal the Bayesian ones, and so do the Bayes-Freq "
    "lower limits. The classical interval at x = -1 is not quite empty, because 68.27% is a "
    "little more than one standard deviation.",
)  # fmt: skip
TABLE_2 = Printed(
    "Table 2: Poisson, 90%, b = 3", "poisson", "n", range(11), {"b": 3.0, "cl": 0.9},
    {
        "classical": (
            "Classical", "0 0, 0 1.70, 0 3.17, 0 4.69, 0 5.60, 0 7.04, 0 8.64, 0.29 9.54, "
            "0.99 11.08, 1.70 12.30, 5.43 13.55"),
        "bayes": (
            "Bayesian", "0 2.31, 0 2.84, 0 3.55, 0 4.35, 0 5.33, 0 6.44, 0 7.63, 0.55 9.21, "
            "1.21 10.62, 1.90 11.91, 2.64 13.24"),
        "feldman-cousins": (
            "Unified", "0 1.08, 0 1.88, 0 3.04, 0 4.42, 0 5.60, 0 6.99, 0.15 8.47, 0.89 9.53, "
            "1.51 11.00, 1.88 12.30, 2.63 13.50"),
        "max-likelihood": (
            "Max Lik", "0 4.69, 0 4.69, 0 4.69, 0 4.69, 0 5.60, 0 7.04, 0.16 8.64, 0.90 9.54, "
            "1.66 11.08, 2.44 12.30, 3.23 13.55"),
        "conditional-modified": (
            "Cond(mod)", "0 2.44, 0 2.95, 0 3.75, 0 4.80, 0 6.01, 0 7.28, 0.16 8.42, 0.90 9.58, "
            "1.66 11.02, 2.44 12.23, 3.00 13.51"),
        "bayes-frequentist": (
            "Bayes-Freq", "0 2.53, 0 3.09, 0 3.82, 0 4.71, 0 5.74, 0 6.85, 0 8.07, 0.55 9.29, "
            "1.21 10.62, 1.90 11.91, 2.64 13.24"),
    },
    "The classical lower limit for n = 10 was printed without subtracting the background. The "
    "Bayesian and Bayes-Freq limits miss in both directions, by about 0.002 or less in posterior "
    "probability, which suggests coarse numerics.",
)  # fmt: skip


class Section(NamedTuple):
    """Text, then a table. In the cells, **stars** mark emphasis."""

    title: str
    text: str
    header: list[str]
    rows: list[list[str]]


def _is_wrong(printed: str, exact: float) -> bool:
    return abs(float(printed) - exact) > TOLERANCE


def _exact_cell(interval: Interval) -> str:
    if interval.is_empty:
        return "empty"
    return ", ".join(f"{x:.1g}" if x < 1e-4 else f"{x:.4f}" for x in interval)


def _side_by_side(table: Printed) -> Section:
    rows = []
    for observed in table.observations:
        rows += [[str(observed), "printed"], ["", "exact"]]
    wrong = 0
    for method in table.columns:
        pairs = zip(table.printed(method), table.exact(method), strict=True)
        for i, (printed, exact) in enumerate(pairs):
            flags = list(map(_is_wrong, printed, exact))
            marked = (f"**{x}**" if flag else x for x, flag in zip(printed, flags, strict=True))
            rows[2 * i].append(", ".join(marked))
            rows[2 * i + 1].append(_exact_cell(exact))
            wrong += sum(flags)
    total = 2 * len(table.columns) * len(table.observations)
    text = f"Of {total} printed limits, the {wrong} in bold miss by more than {TOLERANCE}."
    header = [f"{heading} ({method})" for method, (heading, _) in table.columns.items()]
    return Section(table.title, f"{text} {table.remark}", [table.observable, "", *header], rows)


def _crossing_of_casella_limits() -> float:
    def gap(x: float) -> float:
        growing = gaussian.interval(x, cl=0.68, method="variance-function", source="exact")
        prior = gaussian.interval(x, cl=0.75, method="exponential-prior", source="exact")
        return float(growing.upper - prior.upper)

    return float(brentq(gap, 0, 2))


def _mandelkern_text() -> list[list[str]]:
    mixed = "bayes-frequentist"
    mu = np.linspace(0, 1, 1001)
    normal = gaussian.coverage(mu, cl=0.6827, method=mixed, source="exact")
    counted = poisson.min_coverage(3.0, method=mixed, mu_max=5.0)
    karmen = poisson.interval(0, 2.88, source="exact").upper
    garwood = poisson.interval(0, 2.88, cl=0.95, method="garwood", source="exact").upper
    return [
        ["Section 1, b⁻", "the smallest integer ≤ b", "the greatest"],
        ["Section 1, the limit quoted from KARMEN", "1.07", f"{karmen:.4f}, which rounds to 1.08"],
        ["Section 2.1.1, d for X > x₀", "½ + ½Φ", "½ + ½(1 − α)Φ, as Table 1 uses"],
        ["Figure 1, caption", "empty for X ≤ g (f)", "X ≤ −g (−f)"],
        ["Equation 3", "the normal term everywhere", "only for a positive estimate"],
        ["Equation 4", "a sum over i", "over j"],
        ["Section 2.2.4, Gaussian coverage for μ < 1", "above 95%",
         f"from {normal.min():.1%} to {normal.max():.1%}"],
        ["Section 2.2.4, Poisson coverage for μ < 5", "above 97%",
         f"down to {counted.coverage:.1%}, at μ = {counted.mu:.2f}"],
        ["Casella, variance-function limit", "between the other two",
         f"only for x < {_crossing_of_casella_limits():.2f}; beyond, it is the greatest"],
        ["Gleser, likelihood", "(μX − μ²/2)/d²", "its exponential"],
        ["van Dyk, upper limit for N = 0", "0.081", f"{garwood:.4f}"],
        ["van Dyk, an empty interval", "N = 1 in Figure 2", "probably N = 0 in Figure 3"],
        ["van Dyk, frequentist marginal interval", "for β", "for μ"],
        ["Woodroofe and Zhang, likelihood", "θ", "μ"],
        ["Woodroofe and Zhang, posterior density", "no factor 1/s", "a factor 1/s"],
        ["Woodroofe and Zhang, inversion", "a with subscript μ", "subscript u"],
        ["Woodroofe and Zhang, maximum likelihood belt", "Mandelkern's Figure 3", "Figure 7"],
    ]  # fmt: skip


def _mandel_rinott_text() -> list[list[str]]:
    central = binomial.interval(0, 20, cl=0.95, method="clopper-pearson").upper
    one_sided = binomial.interval(0, 20, cl=0.95, method="classical-upper").upper
    return [
        ["Section 2.2, 95% Clopper-Pearson limit for 0 of 20", "0.1391",
         f"{central:.4f}; {one_sided:.4f} is one-sided, and undercovers among central intervals"],
        ["After equation 9, g", "a probability given p, over its marginal", "the numerator alone"],
        ["Proof of Proposition 3.1", "F = π", "F = πₙ"],
        ["Section 3.2, selection probability", "given p", "the marginal P(X ≤ 1)"],
    ]  # fmt: skip


def introduction() -> str:
    return (
        f"The printed figures are from {MANDELKERN}, with its discussion, and {MANDEL_RINOTT}. "
        "The exact ones come from the kernels. Intervals read lower, upper."
    )


def sections() -> list[Section]:
    header = ["Place", "Printed", "Should be"]
    return [
        _side_by_side(TABLE_1),
        _side_by_side(TABLE_2),
        Section("Mandelkern's text and the discussion", "", header, _mandelkern_text()),
        Section("Mandel and Rinott", "", header, _mandel_rinott_text()),
    ]


def _blocks() -> Iterator[str]:
    yield f"# {TITLE}"
    yield "<!-- Made by `python -m tablegen.errata > docs/errata.md`. -->"
    yield textwrap.fill(introduction(), 100)
    for section in sections():
        yield f"## {section.title}"
        if section.text:
            yield textwrap.fill(section.text, 100, break_on_hyphens=False)
        rows = [section.header, ["---"] * len(section.header), *section.rows]
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def markdown() -> str:
    return "\n\n".join(_blocks()) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(markdown().encode())
