"""A MOTChallenge folder: its facts, labels, detections and frames."""

import configparser
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np


@dataclass(frozen=True)
class Sequence:
    """Frames `first` to `last` of a folder, counted from 1, both included."""

    path: Path
    name: str
    frame_rate: float
    width: int
    height: int
    first: int
    last: int

    @classmethod
    def open(cls, path: Path) -> "Sequence":
        parser = configparser.ConfigParser()
        parser.read(path / "seqinfo.ini")
        facts = parser["Sequence"]
        size = int(facts["imWidth"]), int(facts["imHeight"])
        return cls(path, path.name, float(facts["frameRate"]), *size, 1, int(facts["seqLength"]))

    @property
    def has_frames(self) -> bool:
        return (self.path / "video.mp4").exists()

    def labels(self) -> np.ndarray:
        """(N, 9) frame, id, x1, y1, x2, y2, counted, class, visibility, sorted by frame."""
        return self._read(self.path / "gt" / "gt.txt")

    def detections(self, name: str | Path = "det.txt") -> np.ndarray:
        """(N, 7) frame, x1, y1, x2, y2, score, class, sorted by frame. `name` is a file in det/, or absolute."""
        rows = self._read(self.path / "det" / name)
        return np.column_stack([rows[:, 0], rows[:, 2:7], np.zeros(len(rows))])

    def frames(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each frame's number and BGR pixels."""
        video = cv2.VideoCapture(str(self.path / "video.mp4"))
        for number in range(1, self.last + 1):
            _, frame = video.read()
            if number >= self.first:
                yield number, frame

    def _read(self, path: Path) -> np.ndarray:
        rows = np.loadtxt(path, delimiter=",", ndmin=2)
        rows[:, 4:6] += rows[:, 2:4]
        rows = rows[(rows[:, 0] >= self.first) & (rows[:, 0] <= self.last)]
        return rows[np.argsort(rows[:, 0], kind="stable")]
