"""Decides from a file's header which model it is for, and which column holds which keyword."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from lookup import registry
from lookup.keywords import Pair
from lookup.registry.entries import Model

# Words that people write for a word of a keyword. They are only ever suggested, never assumed.
_OTHER_WORDS = {
    "b": ("background", "bkg", "bkgd", "bg"),
    "cl": ("confidence", "conf"),
    "error": ("uncertainty", "unc", "sigma", "sd", "std"),
    "low": ("lo", "min", "lower"),
    "high": ("hi", "max", "upper"),
}
_SIMILAR = 0.8


def key(heading: str) -> str:
    """A heading in the spelling of a keyword. numpy.savetxt starts its header with #."""
    return re.sub(r"(?<=\w)[\s-]+(?=\w)", "_", heading.strip().lstrip("# ").casefold())


def column_names(model: Model) -> list[str]:
    """Everything that a column can hold."""
    return [*model.numbers(), "method"]


class Layout(NamedTuple):
    model: Model
    columns: dict[str, int]  # by keyword


class Recogniser(NamedTuple):
    """What the user has said about a file, apart from its header."""

    model_name: str | None
    options: Collection[str]  # the keywords that have one value for all rows
    renamed: Mapping[str, str]  # keywords by key(heading), and "" for a column to leave alone

    def rank(self, headings: list[str]) -> int:
        """How much a line is like a header: 2 with all that a model needs, 1 with part of it."""
        found = set(self._keys(headings))
        named = [model for model in self._models() if found.intersection(column_names(model))]
        return max((1 if self._missing(model, found) else 2 for model in named), default=0)

    def layout(self, headings: list[str]) -> Layout:
        for heading in self.renamed.keys() - map(key, headings):
            raise ValueError(f"there is no column {heading!r} among {_listed(headings)}")
        keys = self._keys(headings)
        model = self._model(headings, keys)
        columns: dict[str, int] = {}
        for place, name in enumerate(keys):
            if name not in column_names(model):
                continue
            if name in columns:
                raise ValueError(f"columns {columns[name] + 1} and {place + 1} are both {name}")
            if name in self.options:
                raise ValueError(
                    f"{name} is both a column and an option; drop the option, "
                    f"or leave the column unused with --keep {headings[place]!r}"
                )
            columns[name] = place
        self._refuse_lookalikes(model, headings, keys)
        return Layout(model, columns)

    def _keys(self, headings: list[str]) -> list[str]:
        return [self.renamed.get(name, name) for name in map(key, headings)]

    def _models(self) -> list[Model]:
        names = [self.model_name] if self.model_name else registry.MODEL_NAMES
        return [registry.model(name) for name in names]

    def _missing(self, model: Model, keys: Collection[str]) -> list[str]:
        return [x.name for x in model.arguments if x.name not in {*keys, *self.options}]

    def _model(self, headings: list[str], keys: list[str]) -> Model:
        models = self._models()
        fitting = [model for model in models if not self._missing(model, keys)]
        if len(fitting) > 1:
            names = " and ".join(model.name for model in fitting)
            raise ValueError(f"the columns fit the models {names}; choose one with --model")
        if fitting:
            return fitting[0]
        for model in models:
            missing = self._missing(model, keys)
            if all(model.numbers()[name].default is not None for name in missing):
                # Unless told the model, do not take a default that another column may be meant for.
                if self.model_name or {*column_names(model), ""}.issuperset(keys):
                    return model
                name = missing[0]
                raise ValueError(
                    f"there is no column {name} among {_listed(headings)}; name it with "
                    f"--column {name}=HEADING, or give one value with --{name}"
                )
        if any("\0" in heading for heading in headings):
            raise ValueError("the header has zero bytes, as UTF-16 does; give --encoding utf-16")
        needs = "; ".join(f"{', '.join(x.name for x in m.arguments)} ({m.name})" for m in models)
        raise ValueError(
            f"the header must name the columns {needs}; found {_listed(headings)}. "
            "See --column, --delimiter and --encoding"
        )

    def _refuse_lookalikes(self, model: Model, headings: list[str], keys: list[str]) -> None:
        unused = [name for name in column_names(model) if name not in {*keys, *self.options}]
        pairs = {x.name: x.parts for x in model.keywords if isinstance(x, Pair)}
        for heading, name in zip(headings, keys, strict=True):
            if not name or name in column_names(model):
                continue
            keep = f"leave it unused with --keep {heading!r}"
            if name in pairs and pairs[name][0].name in unused:
                parts = " and ".join(part.name for part in pairs[name])
                raise ValueError(f"{name} takes two columns, {parts}; split it, or {keep}")
            if similar := [keyword for keyword in unused if _resembles(name, keyword)]:
                meant = max(similar, key=lambda keyword: _similarity(name, keyword))
                raise ValueError(
                    f"column {heading!r} looks like {meant}; "
                    f"use it with --column {f'{meant}={heading}'!r}, or {keep}"
                )


def _listed(headings: Sequence[str]) -> str:
    text = ", ".join(map(repr, headings))
    return text if len(text) < 200 else text[:200] + "..."


def _similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, one.replace("_", ""), other.replace("_", "")).ratio()


def _resembles(name: str, keyword: str) -> bool:
    """True for a slip of the keys, other punctuation, an added unit or a shortened word."""
    bare = re.sub(r"[(\[].*|(?<=.)_level$", "", name)
    words, wanted = re.findall(r"[^\W_]+", bare), keyword.split("_")
    joined = "".join(words)
    enough = _SIMILAR if len(keyword) > 3 else 1.0  # one letter makes another short word
    if joined[:1] == keyword[0] and _similarity(joined, keyword) >= enough:
        return True
    return len(words) == len(wanted) and any(
        all(map(_stands_for, order, wanted)) for order in (words, words[::-1])
    )


def _stands_for(word: str, wanted: str) -> bool:
    shortened = len(word) >= min(3, len(wanted)) and wanted.startswith(word)
    return shortened or word in _OTHER_WORDS.get(wanted, ())
