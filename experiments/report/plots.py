"""Plots, as SVG. Labels stand above their rows, so that a plot still reads on a narrow screen."""

import io
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from experiments.analysis import rules, summaries
from experiments.analysis.rules import CONFIRMED
from experiments.analysis.statistics import METRICS
from experiments.analysis.verdicts import Verdict
from experiments.report.study import Study
from experiments.runs.records import Record

_WIDTH = 4.8
_COLOURS = {
    CONFIRMED: "#0072b2",
    rules.SMALLER: "#009e73",
    rules.NEGLIGIBLE: "#cc79a7",
    rules.CONTRADICTED: "#d55e00",
    rules.INCONCLUSIVE: "#767676",
}
_PAPER: dict[str, Any] = {
    "marker": "D",
    "color": "black",
    "markerfacecolor": "#f0c419",
    "linestyle": "",
    "zorder": 4,
}
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "lines.solid_capstyle": "butt",  # An interval's line ends where the interval does.
    "svg.fonttype": "none",
    "svg.hashsalt": "biorepro",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 11,
    "legend.frameon": False,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.3,
    "legend.handlelength": 1.2,
}


def _svg(figure: Figure, description: str | None = None) -> str:
    stream = io.StringIO()
    metadata = dict.fromkeys(("Date", "Creator", "Format", "Type")) | {"Description": description}
    figure.savefig(stream, format="svg", metadata=metadata)
    text = stream.getvalue()
    return text[text.index("<svg") :]


def _label_rows(axes: Any, labels: Sequence[str], title: str, unit: str) -> None:
    for row, label in enumerate(labels):
        where = axes.get_yaxis_transform()
        axes.text(
            0,
            row - 0.24,
            label,
            transform=where,
            fontsize=9,
            in_layout=False,
            va="bottom",
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5},
        )
    axes.set(ylim=(len(labels) - 0.6, -0.8), yticks=[], title=title, xlabel=unit)
    axes.spines.left.set_visible(False)
    axes.grid(axis="x", color="#e8e8e8")


def _forest(axes: Any, verdicts: Sequence[Verdict], title: str, unit: str) -> None:
    """A thick line for the answer on these documents, and under it a thin one for in general."""
    axes.axvline(0, color="black", linewidth=0.8)
    for row, verdict in enumerate(verdicts):
        lines = ((verdict.here, row - 0.06, 3.5, "o"), (verdict.general, row + 0.18, 1.2, "|"))
        for answer, height, width, marker in lines:
            if not answer.missing:
                colour = _COLOURS[answer.verdict]
                axes.plot(answer.value, height, marker, color=colour)
                if answer.interval:
                    axes.plot(answer.interval, [height, height], color=colour, linewidth=width)
        if verdict.claim.figure is not None and verdict.claim.kind == "difference":
            axes.plot(verdict.claim.figure, row - 0.06, **_PAPER)
    labels = [f"{v.claim.says} (%)" if v.claim.relative else v.claim.says for v in verdicts]
    _label_rows(axes, labels, title, f"{unit}, with 95% intervals")


def _legend(figure: Figure, verdicts: Sequence[Verdict], columns: int) -> None:
    shown = {answer.verdict for verdict in verdicts for answer in (verdict.here, verdict.general)}
    handles = [
        Line2D([], [], color="black", linewidth=3.5, label="on these documents"),
        Line2D([], [], color="black", linewidth=1.2, label="in general"),
        Line2D([], [], label="the paper's figure", **_PAPER),
    ]
    for name, colour in _COLOURS.items():
        if name in shown:
            handles.append(Line2D([], [], color=colour, marker="s", linestyle="", label=name))
    figure.legend(handles=handles, loc="outside lower center", ncols=columns, fontsize=9)


def drawable(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The comparisons of scores that were tested."""
    tested = (
        verdict for verdict in verdicts if verdict.claim.compares and not verdict.here.missing
    )
    return [verdict for verdict in tested if verdict.claim.metric in METRICS]


@matplotlib.rc_context(_STYLE)
def differences(verdicts: Sequence[Verdict], title: str, unit: str) -> str:
    figure = Figure((_WIDTH, 1.5 + 0.46 * len(verdicts)), layout="constrained")
    _forest(figure.subplots(), verdicts, title, unit)
    _legend(figure, verdicts, 3)
    return _svg(figure)


@matplotlib.rc_context(_STYLE)
def overview(study: Study, description: str) -> str:
    """Both papers' primary claims, side by side."""
    primary = [verdict for verdict in drawable(study.verdicts) if verdict.claim.primary]
    figure = Figure((len(study.papers) * _WIDTH, 3.9), layout="constrained")
    [panels] = figure.subplots(1, len(study.papers), squeeze=False)
    for axes, paper in zip(panels, study.papers, strict=True):
        own = [verdict for verdict in primary if verdict.claim.paper == paper.number]
        _forest(axes, own, paper.name, paper.difference_unit)
    _legend(figure, primary, 8)
    return _svg(figure, description)


@matplotlib.rc_context(_STYLE)
def rankings(systems: Mapping[str, Sequence[Record]], title: str) -> str:
    """Each system's precision-recall curve, from the scores of all its runs' candidates."""
    figure = Figure((_WIDTH, 3.6), layout="constrained")
    axes = figure.subplots()
    for (name, runs), colour in zip(systems.items(), cycle(_COLOURS.values())):
        truths, scores = map(np.concatenate, zip(*map(summaries.ranked, runs), strict=True))
        precision, recall = summaries.precision_and_recall(truths, scores)
        steps = np.unique(np.searchsorted(recall, np.linspace(2, recall[-1], 99)))
        axes.plot(recall[steps], precision[steps], color=colour, label=name)
    axes.set(xlabel="Recall", ylabel="Precision", title=title, xlim=(0, 100), ylim=(0, 100))
    axes.legend(loc="lower left", fontsize=9)
    return _svg(figure)


@matplotlib.rc_context(_STYLE)
def seeds(rows: Sequence[tuple[str, np.ndarray, float | None]], title: str, unit: str) -> str:
    """Each row is a system, its runs' scores, and the paper's figure if we have it."""
    figure = Figure((_WIDTH, 1.2 + 0.46 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for row, (_, scores, paper) in enumerate(rows):
        jitter = (np.arange(len(scores)) % 3 - 1) * (0.09 if len(scores) > 5 else 0)
        axes.plot(
            scores,
            row + jitter,
            "o",
            color=_COLOURS[CONFIRMED],
            alpha=0.5,
            markersize=5,
            markeredgewidth=0,
        )
        axes.plot(scores.mean(), row, "|", color="black", markersize=13, markeredgewidth=2)
        if paper is not None:
            axes.plot(paper, row, **_PAPER)
    _label_rows(axes, [name for name, _, _ in rows], title, unit)
    handles = [
        Line2D(
            [], [], marker="o", color=_COLOURS[CONFIRMED], alpha=0.5, linestyle="", label="a seed"
        ),
        Line2D([], [], marker="|", color="black", markeredgewidth=2, linestyle="", label="mean"),
    ]
    if any(paper for _, _, paper in rows):
        handles.append(Line2D([], [], label="the paper, on test", **_PAPER))
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
    return _svg(figure)


@matplotlib.rc_context(_STYLE)
def curves(runs: Sequence[Record], title: str) -> str:
    """A line a seed. A dot marks an epoch that was chosen on dev."""
    figure = Figure((_WIDTH, 2.5), layout="constrained")
    figure.suptitle(title, x=0.01, ha="left", fontsize=11, fontweight="bold")
    for axes, key, label in zip(
        figure.subplots(1, 2), ("loss", "dev_f1"), ("Training loss", "Dev F"), strict=True
    ):
        for run in runs:
            values = [epoch[key] for epoch in run["epochs"]]
            axes.plot(
                range(1, len(values) + 1), values, color=_COLOURS[CONFIRMED], alpha=0.5, linewidth=1
            )
            if chosen := run.get("chosen", {}).get("epoch"):
                axes.plot(chosen, values[chosen - 1], "o", color="black", markersize=4)
        axes.set(xlabel="Epoch", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    return _svg(figure)
