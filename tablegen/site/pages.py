"""The pages that concern the site as a whole."""

from collections.abc import Iterator
from itertools import groupby

from tablegen import citing, describe, errata
from tablegen.site.elements import Html, document, link, table, tag
from tablegen.site.entries import Entry
from tablegen.spec import edition


def _editions(entries: list[Entry]) -> str:
    return " and ".join(map(str, sorted({entry.table.edition for entry in entries})))


def _methods(entries: list[Entry]) -> Iterator[Html]:
    for model, group in groupby(entries, lambda entry: entry.model):
        rows = (
            [
                link(entry.name, entry.page),
                "coverage " + describe.facts(entry.table, entry.method)["coverage"],
                entry.method.summary,
            ]
            for entry in group
        )
        yield tag("h2", f"{model.name.capitalize()}: {model.summary}")
        yield table(["Method", "Guarantee", "Definition"], rows, "prose stacked")


def _index(entries: list[Entry]) -> bytes:
    lead = tag(
        "p",
        f"Edition {_editions(entries)} of the beltbook tables, for a signal or a mean that cannot "
        "be negative. Choose a method before you see the data, then read its interval from the ",
        link("calculator", "calculator.html"),
        ". Coverage is guaranteed if the interval holds the true value at least as often as its "
        "level says, whatever that value is.",
        class_="lead",
    )
    title = "Confidence intervals for bounded parameters"
    return document("index.html", title, lead, *_methods(entries))


def _calculator(entries: list[Entry]) -> bytes:
    choices = {"model": "Model", "method": "Method", "cl": "Confidence level"}
    form = tag(
        "form",
        tag("div", *(tag("label", text, tag("select", id=x)) for x, text in choices.items())),
        tag("div", id="fields"),
        id="calculator",
    )
    scripts = ("assets/polynomials.js", "assets/digits.js", "assets/calculator.js")
    return document(
        "calculator.html",
        "Calculator",
        tag("p", f"Evaluates the polynomials of edition {_editions(entries)} in your browser."),
        tag("noscript", tag("p", "It needs JavaScript. Each method's page has tables without.")),
        form,
        tag("div", tag("output", id="answer"), tag("p", id="note"), id="result", role="status"),
        tag("p", tag("a", "Definition, figures and citation of this method", id="about")),
        *(tag("script", src=source) for source in (*scripts, "data/catalogue.js")),
    )


def _downloads(entries: list[Entry]) -> bytes:
    rows = (
        [
            link(f"{entry.table.model} {entry.name}", entry.page),
            link(f"HDF5, {entry.table.path.stat().st_size / 1e6:.2f} MB", entry.hdf5),
            link("CSV", entry.csv),
        ]
        for entry in entries
    )
    return document(
        "downloads.html",
        "Downloads",
        tag(
            "p",
            "Each HDF5 file holds a method's polynomials and plain grids of its limits. To check "
            "the files that you saved, put ",
            link("SHA256SUMS", "tables/SHA256SUMS"),
            " beside them and run:",
        ),
        tag("pre", "sha256sum -c --ignore-missing SHA256SUMS"),
        tag(
            "p",
            "A copy of the whole site has ",
            link("its own list", "SHA256SUMS"),
            ", with the CSV files too. These checksums are of the files' bytes. The hash to cite, "
            "on each method's page, is of a table's contents.",
        ),
        table(["Method", "Whole table", "Selected intervals"], rows),
    )


def _emphasised(cell: str) -> Html:
    return tag("span", *(tag("mark", x) if i % 2 else x for i, x in enumerate(cell.split("**"))))


def _errata(_: list[Entry]) -> bytes:
    content = [tag("p", errata.introduction(), class_="lead")]
    for section in errata.sections():
        rows = (map(_emphasised, row) for row in section.rows)
        kind = "numbers paired" if section.text else "prose"
        content += [tag("h2", section.title), tag("p", section.text)]
        content.append(table(section.header, rows, kind))
    return document("errata.html", errata.TITLE, *content)


def _cite(entries: list[Entry]) -> bytes:
    content = [
        tag(
            "p",
            "Name the method and the level, cite the paper that defines the method, and cite the "
            "table. Each method's page has BibTeX for both. The edition rises whenever a "
            "tabulated number moves by more than 1e-6, and the hash identifies one table exactly.",
            class_="lead",
        )
    ]
    if _editions(entries) == str(edition()):
        content += [tag("h2", "The edition as a whole"), tag("pre", citing.edition_bibtex())]
    rows = (
        [
            link(f"{entry.table.model} {entry.name}", entry.page),
            describe.citation(entry.table, entry.method),
            f"edition {entry.table.edition}",
            tag("code", entry.table.sha256),
        ]
        for entry in entries
    )
    listing = table(["Method", "Paper", "Edition", "Table hash"], rows, "prose stacked")
    return document("cite.html", "How to cite", *content, tag("h2", "Each table"), listing)


PAGES = {
    "index.html": _index,
    "calculator.html": _calculator,
    "downloads.html": _downloads,
    "errata.html": _errata,
    "cite.html": _cite,
}
