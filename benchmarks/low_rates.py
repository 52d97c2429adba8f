"""Score trackers on MOT17's second halves when frames are skipped, by the tracker or by the detector alone.

python benchmarks/low_rates.py
"""

from pathlib import Path

import typer
from suites import BOX_TRACKERS, SHARED, Suite, overview, run_suite

RATES = {
    "Every 12th frame": Suite("mot17", stride=12),
    "Every 6th, no frames": Suite("mot17", stride=6, frames=False),
    "Every 12th, no frames": Suite("mot17", stride=12, frames=False),
    "Every 6th, rate not told": Suite("mot17", stride=6, timed=False),
    "Boxes on every 6th": Suite("mot17", stride=6, empty_between=True),
}


def main(trackers: str = BOX_TRACKERS, shared: Path = SHARED) -> None:
    results = {
        title: run_suite(suite, trackers.split(","), sequences=suite.sequences(shared / "data"))
        for title, suite in RATES.items()
    }
    print(overview(results))


if __name__ == "__main__":
    typer.run(main)
