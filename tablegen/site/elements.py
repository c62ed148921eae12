"""Builds HTML in which every plain string stays text."""

from collections.abc import Iterable
from html import escape

_VOID = {"img", "link", "meta"}
_NAVIGATION = {
    "index.html": "Methods",
    "calculator.html": "Calculator",
    "downloads.html": "Downloads",
    "errata.html": "Errata",
    "cite.html": "How to cite",
}


class Html(str):
    """Markup, as opposed to text."""


def tag(element: str, *children: str, **attributes: str) -> Html:
    """An attribute such as `aria_label` or `class_` loses its underscores."""
    opening = element + "".join(
        f' {name.rstrip("_").replace("_", "-")}="{escape(value)}"'
        for name, value in attributes.items()
    )
    inner = "".join(x if isinstance(x, Html) else escape(x, quote=False) for x in children)
    return Html(f"<{opening}>" if element in _VOID else f"<{opening}>{inner}</{element}>")


def link(text: str, target: str) -> Html:
    return tag("a", text, href=target)


def table(header: Iterable[str], rows: Iterable[Iterable[str]], kind: str = "prose") -> Html:
    """A table that scrolls within the page. Each row's first cell heads it."""
    head = tag("tr", *(tag("th", cell, scope="col") for cell in header))
    body = (
        tag("tr", tag("th", first, scope="row"), *(tag("td", cell) for cell in rest), "\n")
        for first, *rest in rows
    )
    grid = tag("table", tag("thead", head), tag("tbody", *body), class_=kind)
    return tag("div", grid, class_="scroll", tabindex="0")


def document(path: str, title: str, *content: str) -> bytes:
    """The page at `path` in the site."""
    up = "../" * path.count("/")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title} · beltbook"),
        tag("link", rel="icon", href="data:,"),
        tag("link", rel="stylesheet", href=f"{up}assets/style.css"),
    )
    links = (
        tag("a", text, href=up + target, aria_current="page" if target == path else "false")
        for target, text in _NAVIGATION.items()
    )
    body = tag(
        "body",
        tag("header", tag("nav", tag("strong", "beltbook"), *links)),
        tag("main", tag("h1", title), *content),
    )
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n".encode()
