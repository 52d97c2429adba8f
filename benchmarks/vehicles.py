"""Score trackers on KITTI's cars, without frames.

python benchmarks/vehicles.py runs/kitti/val
import_kitti.py writes that folder.
"""

from pathlib import Path

import typer
from suites import BOX_TRACKERS, Suite, overview, run_suite


def main(folder: Path, trackers: str = BOX_TRACKERS) -> None:
    results = {}
    for detector in "RRC", "PointRCNN":
        suite = Suite(folder.name, f"det/{detector.lower()}.txt", frames=False, second_half=False)
        results[detector] = run_suite(suite, trackers.split(","), sequences=suite.sequences(folder.parent))
    print(overview(results))


if __name__ == "__main__":
    typer.run(main)
