"""Generated streams of any size for the timing benchmarks. Nothing was trained or tuned on them."""

from collections.abc import Iterator
from itertools import count

import cv2
import numpy as np

from lighttrack_plugin.media.sources import Frame

SIZES = {"480p": (854, 480), "1080p": (1920, 1080), "4K": (3840, 2160)}
_COVERED = 0.25  # of the frame, so that crowds of every size overlap alike


def walkers(
    objects: int, size: tuple[int, int], *, pixels: bool = True, stay: int = 150, seed: int = 0
) -> Iterator[tuple[Frame, np.ndarray]]:
    """Endless frames of a slow pan with (N, 6) detections. Each object is replaced after `stay` frames."""
    rng, (width, height) = np.random.default_rng(seed), size
    sides = min(np.sqrt(_COVERED * width * height / objects / 2.5), height / 10) * np.array([1, 2.5])
    room = size - sides
    ground = cv2.resize(
        rng.integers(40, 220, (30, 60, 3), np.uint8), (width + 200, height), None, 0, 0, cv2.INTER_CUBIC
    )
    places, speeds, colours = np.zeros((objects, 2)), np.zeros((objects, 2)), np.zeros((objects, 2, 3), int)
    phases = rng.integers(stay, size=objects)
    for number in count(1):
        new = (phases == number % stay) | (number == 1)
        places[new], speeds[new] = rng.random((new.sum(), 2)) * room, rng.normal(0, 0.03 * sides[0], (new.sum(), 2))
        colours[new] = rng.integers(255, size=(new.sum(), 2, 3))
        speeds[(places + speeds < 0) | (places + speeds > room)] *= -1
        places += speeds
        pan = abs(number % 400 - 200)
        corners = np.hstack([places, places + sides]) - np.array([pan - 200, 0] * 2)
        frame = _paint(ground[:, pan : pan + width].copy(), corners, colours) if pixels else None
        noisy = corners + rng.normal(0, 0.02 * sides[0], corners.shape)
        boxes = np.column_stack([noisy, rng.uniform(0.7, 0.95, objects), np.zeros(objects)])
        yield Frame(number, frame), boxes[rng.random(objects) > 0.03]


def _paint(frame: np.ndarray, corners: np.ndarray, colours: np.ndarray) -> np.ndarray:
    for (x1, y1, x2, y2), (shirt, trousers) in zip(corners.astype(int).tolist(), colours.tolist(), strict=True):
        cv2.rectangle(frame, (x1, y1), (x2, (y1 + y2) // 2), shirt, cv2.FILLED)
        cv2.rectangle(frame, (x1, (y1 + y2) // 2), (x2, y2), trousers, cv2.FILLED)
    return frame
