"""One tracker on a long stream with constant turnover: memory and time per frame, by tenth of the run.

python benchmarks/soak.py --frames 1000000
python benchmarks/soak.py --frames 50000 --pixels
"""

from itertools import islice
from time import perf_counter

import numpy as np
import psutil
import typer
from scenes import SIZES, walkers

from lighttrack_plugin import LightTrack


def main(frames: int = 1_000_000, pixels: bool = False, objects: int = 10) -> None:
    tracker, stream, highest = LightTrack(), walkers(objects, SIZES["480p"], pixels=pixels, stay=60), 0.0
    seconds = np.zeros(frames // 10)
    print("| Frames | Ids given | Hidden tracks | Median ms | Memory, MB |\n|" + " ---: |" * 5)
    for tenth in range(1, 11):
        for place, (frame, boxes) in enumerate(islice(stream, len(seconds))):
            start = perf_counter()
            rows = tracker.update(boxes, frame.pixels)
            seconds[place] = perf_counter() - start
            highest = rows[:, 4].max(initial=highest)
        print(
            f"| {tenth * len(seconds):,} | {highest:,.0f} | {len(tracker.hidden_tracks())} "
            f"| {1000 * np.median(seconds):.3f} | {psutil.Process().memory_info().rss / 1e6:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
