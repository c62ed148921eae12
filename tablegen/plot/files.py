"""Figures for files. They bypass pyplot, so they need no display and leave no window open."""

import io
import os
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tablegen.files import replacing

SIZE = (7.0, 4.4)  # inches
_DOTS_PER_INCH = 150
# Without dates and random identifiers, the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
}
_SETTINGS: Any = {"svg.hashsalt": "beltbook", "pdf.fonttype": 42, "ps.fonttype": 42}


def new_axes(size: tuple[float, float] = SIZE) -> Axes:
    return Figure(size, layout="constrained").add_subplot()


def render(ax: Axes, file_format: str) -> bytes:
    figure, stream = ax.figure.figure, io.BytesIO()
    with matplotlib.rc_context(_SETTINGS):
        figure.savefig(
            stream, format=file_format, dpi=_DOTS_PER_INCH, metadata=_METADATA.get(file_format)
        )
    return stream.getvalue()


def save(ax: Axes, path: str | os.PathLike[str]) -> None:
    """Write the figure that holds `ax`, whole or not at all, in the format of the path's suffix."""
    file_format = Path(path).suffix[1:].lower()
    if file_format not in ax.figure.canvas.get_supported_filetypes().keys() - {"pgf"}:
        raise ValueError(f"cannot tell the format of {path}: end it in .png, .pdf or .svg")
    with replacing(path) as stream:
        stream.write(render(ax, file_format))
