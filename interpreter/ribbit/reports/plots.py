"""Plots, as SVG."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from ribbit.display.results.presentation import Bars, Lengths
from ribbit.errors import plain

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555")
_WIDTH = 5.2  # inches
_LONGEST = 28  # characters in a label
_BINS = 40
_WIDE = 30  # if the longest game is so many times the shortest, lengths get a logarithmic axis

Legend = list[tuple[Artist, str]]


def as_svg(plot: Bars | Lengths) -> bytes:
    # Text is left to the browser, which has more fonts; and a dollar sign in a name is no formula.
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ribbit", "text.parse_math": False})
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        many = len(plot.series)
        abreast = 2 if max(map(len, plot.series)) > _LONGEST // 2 else 3
        height = 0.6 + len(plot.labels) * (0.1 + 0.16 * many) if isinstance(plot, Bars) else 2.4
        figure = Figure((_WIDTH, height + 0.25 * math.ceil(many / abreast)), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        legend = _bars(axes, plot) if isinstance(plot, Bars) else _lengths(axes, plot)
        if legend := [(artist, _label(name)) for artist, name in legend if name]:
            figure.legend(*zip(*legend, strict=True), loc="outside upper right", ncols=abreast, frameon=False)
        picture = io.BytesIO()
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return picture.getvalue()


def _label(text: str) -> str:
    text = plain(" ".join(text.split()))
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}…{text[1 - _LONGEST // 2 :]}"


def _colours(count: int) -> Sequence[str]:
    if count <= len(_COLOURS):
        return _COLOURS
    return [mpl.colors.to_hex(colour) for colour in mpl.colormaps["viridis"](np.linspace(0, 1, count))]


def _bars(axes: Axes, plot: Bars) -> Legend:
    legend: Legend = []
    thickness, colours = 0.75 / len(plot.series), _colours(len(plot.series))
    for number, (name, bars) in enumerate(plot.series.items()):
        shift = (number + 0.5) * thickness - 0.375
        drawn = {row + shift: bar for row, bar in enumerate(bars) if bar}
        patches = axes.barh([*drawn], [bar.value for bar in drawn.values()], thickness, color=colours[number])
        legend += [(patch, name) for patch in patches[:1]]
        for place, bar in drawn.items():
            if bar.interval:
                axes.plot(bar.interval, [place, place], "|-", color="black", linewidth=1, markersize=4)
    if axes.get_xlim()[0] < 0:
        axes.axvline(0, color="black", linewidth=0.8)
    if plot.even:
        legend.append(
            (axes.axvline(plot.even, color="#555555", linestyle="--", linewidth=1), "an even share")
        )
    axes.set_yticks(range(len(plot.labels)), [_label(label) for label in plot.labels])
    axes.set_ylim(len(plot.labels) - 0.5, -0.5)
    axes.set_xlabel(plot.axis)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(PercentFormatter(1) if plot.shares else StrMethodFormatter("{x:,g}"))
    axes.set_axisbelow(True)
    axes.grid(axis="x", color="#e8ebed")
    return legend


def _lengths(axes: Axes, plot: Lengths) -> Legend:
    low = min(min(lengths) for lengths in plot.series.values())
    high = max(max(lengths) for lengths in plot.series.values())
    # Every bin holds whole numbers of moves, or the bars would be ragged.
    if wide := low > 0 and high > _WIDE * max(low, 10):
        edges = np.unique(np.geomspace(low, high + 1, _BINS).round()) - 0.5
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        step = (high - low) // _BINS + 1
        edges = np.arange(low, high + step + 1, step, dtype=np.float64) - 0.5
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    legend: Legend = []
    for colour, (name, lengths) in zip(_colours(len(plot.series)), plot.series.items(), strict=False):
        games = np.histogram([*lengths], edges, weights=[*lengths.values()])[0]
        axes.stairs(games / games.sum(), edges, fill=True, color=colour, alpha=0.35)
        legend.append((axes.stairs(games / games.sum(), edges, color=colour, linewidth=1.5), name))
    axes.set_xlabel(f"{_label(plot.axis)}{' (logarithmic scale)' if wide else ''}")
    axes.set_ylabel("finished games")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return legend
