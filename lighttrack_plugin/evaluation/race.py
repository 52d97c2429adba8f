"""Several trackers on the same frames and detections, with every `update` timed."""

from collections import deque
from collections.abc import Iterable, Mapping
from time import perf_counter
from typing import NamedTuple

import numpy as np

from lighttrack_plugin.evaluation.trackers import Tracker, as_tracks
from lighttrack_plugin.media.sources import Frame


class Run(NamedTuple):
    tracks: np.ndarray  # (N, 8) frame, id, x1, y1, x2, y2, score, class
    seconds: np.ndarray  # of each update


class Race:
    """Keeps what it has when feeding is cut short, and only frames that every tracker has seen."""

    def __init__(self, trackers: Mapping[str, Tracker]) -> None:
        self.needs_pixels = any(tracker.needs_pixels for tracker in trackers.values())
        self._names = list(trackers)
        self._order = deque(trackers.items())
        self._frames: list[tuple[int, np.ndarray, dict[str, tuple[np.ndarray, float]]]] = []

    def feed(self, frames: Iterable[tuple[Frame, np.ndarray]]) -> None:
        for frame, boxes in frames:
            results = {}
            for name, tracker in self._order:
                own = boxes.copy()  # a tracker may write to its input
                start = perf_counter()
                rows = tracker.update(own, frame)
                seconds = perf_counter() - start
                results[name] = as_tracks(frame.number, rows), seconds
            self._frames.append((frame.number, boxes, results))
            self._order.rotate()  # whoever goes first finds the caches cold

    @property
    def numbers(self) -> list[int]:
        return [number for number, _, _ in self._frames]

    def detections(self) -> np.ndarray:
        """(N, 7) frame, x1, y1, x2, y2, score, class."""
        return np.vstack([np.insert(boxes, 0, number, axis=1) for number, boxes, _ in self._frames])

    def runs(self) -> dict[str, Run]:
        runs = {}
        for name in self._names:
            tracks, seconds = zip(*(results[name] for _, _, results in self._frames), strict=True)
            runs[name] = Run(np.vstack(tracks), np.array(seconds))
        return runs


def timing(seconds: np.ndarray) -> dict[str, float]:
    """Milliseconds per update: the mean, the median and the slowest hundredth."""
    median, slowest = np.percentile(seconds * 1000, [50, 99]).tolist()
    return {"mean_ms": float(seconds.mean() * 1000), "median_ms": median, "p99_ms": slowest}
