"""The paper's ablation, singly and cumulatively, for the paper preset and for the default.

python benchmarks/ablation.py --plot docs/images/ablation.png
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure
from suites import SUITES, run_suite, table

PARTS = {"LAE": "use_encoder", "TBSS": "use_scorer", "CMOH": "use_memory", "ASW": "use_weighting"}
SINGLE = {"Baseline": ()} | {f"{part} alone": (part,) for part in PARTS}
CUMULATIVE = {"Baseline": ()} | {f"+ {part}": tuple(PARTS)[: place + 1] for place, part in enumerate(PARTS)}
TABLES = {"single": SINGLE, "cumulative": CUMULATIVE}
PRESETS, TITLES = ("paper", "default"), ("mot17-video", "mot20")


def tracker_name(preset: str, parts: tuple[str, ...]) -> str:
    switches = (f"{option}={str(part in parts).lower()}" for part, option in PARTS.items())
    return "+".join(["lighttrack", f"preset={preset}", *switches])


def markdown(results: dict[str, dict], rows: dict[str, tuple[str, ...]]) -> str:
    lines = []
    for label, parts in rows.items():
        scores = (results[tracker_name(preset, parts)] for preset in PRESETS)
        cells = ([*(f"{row[key]:.2f}" for key in ("HOTA", "MOTA", "IDF1")), str(row["IDSW"])] for row in scores)
        lines.append([label, *(cell for group in cells for cell in group)])
    return table(["Parts", *(key for p in PRESETS for key in (f"{p}: HOTA", "MOTA", "IDF1", "switches"))], lines)


def draw(results: dict[str, dict[str, dict]], path: Path) -> None:
    figure = Figure(figsize=(11, 6), layout="constrained")
    for title, panels in zip(TITLES, figure.subplots(2, 2, sharey="row"), strict=True):
        for (kind, rows), panel in zip(TABLES.items(), panels, strict=True):
            for preset in PRESETS:
                scores = [results[title][tracker_name(preset, parts)]["HOTA"] for parts in rows.values()]
                panel.plot(np.arange(len(rows)), scores, "o" if kind == "single" else "o-", label=preset)
            panel.set_xticks(np.arange(len(rows)), list(rows))
            panel.set(title=f"{title}, {kind}", ylabel="HOTA")
            panel.grid(alpha=0.3)
    figure.axes[0].legend(title="preset")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90)


def main(plot: Annotated[Path, typer.Option(help="Where the plots go.")] = Path("runs/ablation.png")) -> None:
    names = {tracker_name(preset, parts) for preset in PRESETS for parts in (SINGLE | CUMULATIVE).values()}
    results = {}
    for title in TITLES:
        results[title] = run_suite(SUITES[title], sorted(names))
        for kind, rows in TABLES.items():
            print(f"\n### {title}, {kind}\n\n{markdown(results[title], rows)}", flush=True)
    draw(results, plot)


if __name__ == "__main__":
    typer.run(main)
