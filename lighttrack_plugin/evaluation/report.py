"""A comparison as one HTML file that loads nothing and runs no script."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from lighttrack_plugin.evaluation.comparison import Pictures
from lighttrack_plugin.evaluation.moments import Moment

Figures = Mapping[str, Mapping[str, float]]  # by tracker or sequence, then by column

_HEADINGS = {"median_length": "median length", "mean_ms": "mean ms", "median_ms": "median ms", "p99_ms": "p99 ms"}
_LABEL_HEIGHT = 0.06  # of the plot's


def table_cells(figures: Figures, title: str) -> list[list[str]]:
    """The heading, then a row for each entry, as text."""
    columns = list(next(iter(figures.values())))
    rows = [[name, *(_cell(column, row[column]) for column in columns)] for name, row in figures.items()]
    return [[title, *(_HEADINGS.get(column, column) for column in columns)], *rows]


def write_report(path: Path, summary: Mapping[str, Any], moments: list[Moment], pictures: Pictures) -> None:
    """`summary` is what `compare --json` prints."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    template = environment.from_string(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    figures = summary["trackers"]
    plot = _plot(figures) if summary["labelled"] else None
    page = template.render(
        summary, table=table_cells(figures, "Tracker"), plot=plot, moments=moments, pictures=pictures
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def _cell(column: str, value: float) -> str:
    decimals = 0 if isinstance(value, int) or column == "median_length" else 2 if column.endswith("_ms") else 1
    return f"{value:,.{decimals}f}"


def _plot(figures: Figures) -> dict[str, list]:
    """HOTA against time on a log scale. Places run from 0 to 1, rightwards and upwards."""
    times = np.log10([max(row["mean_ms"], 0.001) for row in figures.values()])
    scores = np.array([row["HOTA"] for row in figures.values()])
    left, right = times.min() - 0.35, times.max() + 0.35
    step = next(step for step in (1, 2, 5, 10, 20) if np.ptp(scores) <= 5 * step)
    levels = np.arange(np.floor(scores.min() / step - 0.3), np.ceil(scores.max() / step + 0.3) + 1) * step
    marks = [digit * 10.0**power for power in range(-3, 6) for digit in (1, 2, 5)]
    xs, ys = (times - left) / (right - left), (scores - levels[0]) / np.ptp(levels)
    points: list[dict[str, Any]] = []
    for y, x, name in sorted(zip(ys, xs, figures, strict=True)):
        crowding = [point["label_y"] + _LABEL_HEIGHT for point in points if abs(point["x"] - x) < 0.25]
        points.append({"name": name, "x": x, "y": y, "label_y": max([y, *crowding])})
    return {
        "points": points,
        "times": [(f"{ms:g}", (np.log10(ms) - left) / (right - left)) for ms in marks if left < np.log10(ms) < right],
        "scores": [(f"{level:g}", (level - levels[0]) / np.ptp(levels)) for level in levels if 0 <= level <= 100],
    }
