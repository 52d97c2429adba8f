"""One table of every suite, and the plot of HOTA against time, from the figures that suites.py wrote.

python benchmarks/summary.py runs/suites.json --plot docs/images/hota-time.png
"""

import json
from pathlib import Path

import typer
from matplotlib.figure import Figure
from suites import YARDSTICK, table

US, PLOTTED = "lighttrack", "mot17-video"


def markdown(results: dict[str, dict]) -> str:
    best = {title: max(row["HOTA"] for row in suite.values()) for title, suite in results.items()}

    def cell(title: str, name: str) -> str:
        if name not in results[title]:
            return ""
        score = results[title][name]["HOTA"]
        return f"**{score:.2f}**" if score == best[title] else f"{score:.2f}"

    return table(
        ["Tracker", *results], [[name, *(cell(title, name) for title in results)] for name in results[PLOTTED]]
    )


def draw(suite: dict[str, dict], path: Path) -> None:
    figure = Figure(figsize=(8, 4.4), layout="constrained")
    panel = figure.subplots()
    for name, row in suite.items():
        point, ours = (row["mean_ms"] / suite[YARDSTICK]["mean_ms"], row["HOTA"]), name == US
        panel.scatter(*point, s=110 if ours else 35, color="tab:red" if ours else "tab:gray", zorder=2)
        # A label goes on the left where it would run into a neighbour's.
        crowded = any(
            abs(other["HOTA"] - row["HOTA"]) < 0.15 and 1 < other["mean_ms"] / row["mean_ms"] < 2.2
            for other in suite.values()
        )
        side = {"xytext": (-8, -3), "ha": "right"} if crowded else {"xytext": (8, -3)}
        panel.annotate(name, point, textcoords="offset points", fontsize=9, weight="bold" if ours else None, **side)
    panel.set(xscale="log", xlabel=f"Time per update, as a multiple of {YARDSTICK}'s", ylabel=f"HOTA on {PLOTTED}")
    panel.set_xlim(0.7, 4 * panel.get_xlim()[1])
    panel.xaxis.set_major_formatter("{x:g}")
    panel.grid(alpha=0.3)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)


def main(figures: Path, plot: Path = Path("runs/hota-time.png")) -> None:
    results = json.loads(figures.read_text())
    print(markdown(results))
    draw(results[PLOTTED], plot)


if __name__ == "__main__":
    typer.run(main)
