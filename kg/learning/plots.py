"""Figures without pyplot's global state, and the plots that several jobs draw."""

import io
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kg.errors import InputError
from kg.formats.files import File, extension, write_bytes
from kg.formats.xml_output import well_formed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike

PLOT_EXTENSIONS = (".png", ".svg", ".pdf")

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", ":", "-.")


def check_plot_path(path: File | None) -> None:
    """Refuse a name that `save_figure` would, before any long work."""
    if path is not None and extension(path) not in PLOT_EXTENSIONS:
        raise InputError(f"Cannot draw {path}. End its name in {', '.join(PLOT_EXTENSIONS)}.")


def new_figure(width: float = 6.4, height: float = 4.8) -> "Figure":
    """An empty figure of that size in inches, which lays itself out."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def notice(text: str) -> "Figure":
    """What stands in for a figure that has nothing to show."""
    figure = new_figure(6, 2)
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure


def figure_bytes(figure: "Figure", format: str) -> bytes:
    """A `png` at print resolution, or an `svg` or `pdf` whose text can be edited."""
    from matplotlib import rc_context

    drawn = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
        figure.savefig(drawn, format=format, dpi=300 if max(figure.get_size_inches()) < 15 else 150)
    return well_formed(drawn.getvalue()) if format == "svg" else drawn.getvalue()


def save_figure(figure: "Figure", path: File) -> None:
    """Write the whole file or none of it, in the format that the extension names."""
    check_plot_path(path)
    drawn = figure_bytes(figure, extension(path)[1:])
    with write_bytes(path) as stream:
        stream.write(drawn)


def plain(text: str, width: int = 60) -> str:
    """A label that is cut to a width, and that matplotlib will not read as a formula."""
    text = " ".join(text.split())
    return (text if len(text) <= width else text[: width - 1].rstrip() + "…").replace("$", r"\$")


def wrapped(text: str, width: int) -> str:
    """A whole label on lines of a width. The names of gene sets break after an underscore."""
    lines = textwrap.wrap(
        " ".join(text.split()).replace("_", "_\v"), width, replace_whitespace=False
    )
    return "\n".join(lines).replace("\v", "").replace("$", r"\$")


def line_style(place: int) -> dict[str, Any]:
    dashes = _DASHES[place // len(COLOURS) % len(_DASHES)]
    return {"color": COLOURS[place % len(COLOURS)], "linestyle": dashes}


def tidy(axes: "Axes") -> None:
    """A light grid behind the data, and no frame above or to the right."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)


def draw_curves(
    axes: "Axes",
    curves: "Mapping[str, tuple[ArrayLike, ArrayLike]]",
    *,
    x: str,
    y: str,
    title: str = "",
    markers: bool = False,
) -> None:
    """One named line for each (x values, y values)."""
    lines = [
        axes.plot(
            *points,
            **line_style(place),
            marker="o" if markers else None,
            markersize=4,
        )[0]
        for place, points in enumerate(curves.values())
    ]
    axes.set(xlabel=plain(x), ylabel=plain(y), title=plain(title, 80))
    tidy(axes)
    if len(lines) > 1:
        axes.legend(lines, [plain(name) for name in curves], frameon=False)


def curve_figure(
    curves: "Mapping[str, tuple[ArrayLike, ArrayLike]]", *, x: str, y: str
) -> "Figure":
    """`draw_curves` on a figure of its own."""
    figure = new_figure()
    draw_curves(figure.add_subplot(), curves, x=x, y=y)
    return figure
