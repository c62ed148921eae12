"""Keeps text as text in a terminal, LaTeX, Markdown or a C comment, whatever file it came from."""

import re
import unicodedata

# Braces are spelled out because BibTeX counts even escaped ones.
_LATEX = {char: rf"\{char}" for char in "#$%&_"} | {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
}
_LATEX_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c", "`'^~\"v", strict=True))
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def plain(text: str) -> str:
    """One line, without control characters."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _latex_character(char: str) -> str:
    if char.isascii():
        return _LATEX.get(char, char)
    parts = unicodedata.normalize("NFD", char)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _LATEX_ACCENTS:
        return rf"{{\{_LATEX_ACCENTS[accent]}{{{letter}}}}}"
    return f"(U+{ord(char):04X})"


def latex(text: str) -> str:
    """ASCII that needs no package, and is also safe in a BibTeX field."""
    return "".join(map(_latex_character, plain(text)))


def markdown(text: str) -> str:
    """For use after the start of a line."""
    escaped = re.sub(r"[\\`*_\[\]|~$@{}]|:(?=//)|(?<=www)\.", r"\\\g<0>", plain(text))
    return escaped.translate(str.maketrans(_ENTITIES))


def c_comment(text: str) -> str:
    """Cannot open or close a comment, or form a trigraph."""
    return re.sub(r"\*(?=/)|/(?=\*)|\?(?=\?)", r"\g<0> ", plain(text))
