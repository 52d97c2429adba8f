"""Score trackers on SportsMOT's players, without frames. The labelled boxes are the detections, with a score of 1.

python benchmarks/sports.py SportsMOT/codes/evaluation/TrackEval/data/ref/sportsmot-val
That folder is in a clone of github.com/MCG-NJU/SportsMOT.
"""

from pathlib import Path

import typer
from suites import BOX_TRACKERS, Suite, overview, run_suite


def main(folder: Path, trackers: str = BOX_TRACKERS) -> None:
    results = {}
    for title, stride in ("25 fps", 1), ("5 fps", 5):
        suite = Suite(folder.name, "gt/gt.txt", frames=False, second_half=False, stride=stride)
        results[title] = run_suite(suite, trackers.split(","), sequences=suite.sequences(folder.parent))
    print(overview(results))


if __name__ == "__main__":
    typer.run(main)
