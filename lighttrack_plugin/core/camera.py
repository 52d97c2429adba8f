"""Camera motion from the background of a small copy of each frame."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from lighttrack_plugin.models.crops import resized

_LONG_SIDE = 320
_GRID = (12, 8)
_POINTS = 40
_MIN_POINTS = 8
_CHANGE = 10  # grey levels
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)
_COARSENESS = 4
_MIN_CORRELATION = 0.35


class _Search(NamedTuple):
    window: int  # pixels of the small copy
    levels: int
    mismatch: float  # grey levels between a window and its match
    tolerance: float  # pixels by which a point may stray from the camera's motion
    turn: float  # the most zoom and roll, as a share


_NEAR = _Search(window=8, levels=3, mismatch=25, tolerance=1, turn=0.2)
_FAR = _Search(window=16, levels=2, mismatch=40, tolerance=3, turn=0.3)  # near and far things move apart too


class Camera:
    """Compares each frame with a key frame, which is kept while the camera is still so that a slow pan adds up."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.key = np.empty((0, 0), np.uint8)
        self.corners = np.empty((0, 2), np.float32)  # the key frame's best corner in each cell, strongest first

    def follow(self, frame: Any, boxes: np.ndarray) -> np.ndarray | None:
        """The (2, 3) map from the last frame to this one, or None if it stood still or cannot be told.

        `boxes` is (4, N), the objects, which are left out because they move by themselves.
        """
        grey = _shrink(frame)
        scale = np.array([frame.shape[1] / grey.shape[1], frame.shape[0] / grey.shape[0]])
        warp = None
        if self.key.shape == grey.shape:
            points = _outside(self.corners, boxes, scale)[:_POINTS]
            if len(points) >= _MIN_POINTS:
                if _is_still(self.key, grey, points):
                    return None
                warp = _estimate(self.key, grey, points)
        self.key, self.corners = grey, _corners(grey)
        if warp is not None:
            warp[:, 2] *= scale
        return warp


def _shrink(frame: Any) -> np.ndarray:
    """Reads only the pixels that it samples, so a 4K frame costs no more than a small one."""
    height, width = frame.shape[:2]
    step = max(height, width, _LONG_SIDE) / _LONG_SIDE
    size = max(round(width / step), 1), max(round(height / step), 1)
    if not isinstance(frame, np.ndarray):
        skip = max(int(step / 2), 1)
        frame = frame[::skip, ::skip].cpu().numpy()
    small = resized(frame, size)
    return small[..., 0] if small.shape[2] == 1 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)


def _corners(grey: np.ndarray) -> np.ndarray:
    columns, rows = _GRID
    half = np.ascontiguousarray(grey[::2, ::2])
    height, width = (half.shape[0] - 4) // rows, (half.shape[1] - 4) // columns
    if min(height, width) < 1:
        return np.empty((0, 2), np.float32)
    quality = cv2.cornerMinEigenVal(half, 3)[2 : 2 + rows * height, 2 : 2 + columns * width]
    cells = quality.reshape(rows, height, columns, width).swapaxes(1, 2).reshape(rows * columns, -1)
    best = cells.argmax(axis=1)
    strength = cells[np.arange(len(best)), best]
    cell = (-strength).argsort(kind="stable")[: np.count_nonzero(strength > 1e-4)]
    x, y = cell % columns * width + best[cell] % width, cell // columns * height + best[cell] // width
    return (2 * (np.column_stack([x, y]) + 2)).astype(np.float32)


def _outside(points: np.ndarray, boxes: np.ndarray, scale: np.ndarray) -> np.ndarray:
    full = (points * scale).T[:, :, None]
    inside = (full > boxes[:2, None] - 2 * scale[0]) & (full < boxes[2:, None] + 2 * scale[0])
    return points[~(inside[0] & inside[1]).any(axis=1)]


def _is_still(key: np.ndarray, grey: np.ndarray, points: np.ndarray) -> bool:
    centres = (points[:, 1] * grey.shape[1] + points[:, 0]).astype(np.intp)
    around = centres + (np.arange(-1, 2)[:, None] * grey.shape[1] + np.arange(-1, 2)).reshape(-1, 1)
    changed = cv2.absdiff(key.ravel()[around], grey.ravel()[around]).max(axis=0) > _CHANGE
    return bool(np.count_nonzero(changed) < 0.4 * len(points))


def _estimate(key: np.ndarray, grey: np.ndarray, points: np.ndarray) -> np.ndarray | None:
    """A quick search and, if that fails, a wide one: one missed turn of the camera can lose every id."""
    if (warp := _fit(key, grey, points, points.copy(), _NEAR)) is not None:
        return warp
    if (warp := _fit(key, grey, points, points + _overall_shift(key, grey), _FAR)) is None:
        return None
    # The wide search is lenient enough for a few points to agree by chance across a cut.
    moved, overlap = (cv2.warpAffine(picture, warp, key.shape[::-1]) for picture in (key, np.ones_like(key)))
    return warp if cv2.computeECC(grey, moved, overlap) > _MIN_CORRELATION else None


def _overall_shift(key: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """Rough, but it reaches further than optical flow can."""
    size = key.shape[1] // _COARSENESS, key.shape[0] // _COARSENESS
    before, after = (cv2.resize(one, size, interpolation=cv2.INTER_AREA).astype(np.float32) for one in (key, grey))
    shift, _ = cv2.phaseCorrelate(before, after, cv2.createHanningWindow(size, cv2.CV_32F))
    return _COARSENESS * np.array(shift, np.float32)


def _fit(
    key: np.ndarray, grey: np.ndarray, points: np.ndarray, guesses: np.ndarray, search: _Search
) -> np.ndarray | None:
    window = search.window, search.window
    moved, found, error = cv2.calcOpticalFlowPyrLK(
        key, grey, points, guesses, None, None, window, search.levels, _STOP, cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    good = (found.ravel() > 0) & (error.ravel() < search.mismatch)
    if np.count_nonzero(good) < _MIN_POINTS:
        return None
    warp, agree = cv2.estimateAffinePartial2D(
        points[good], moved[good], ransacReprojThreshold=search.tolerance, maxIters=100, refineIters=2
    )
    # After a cut or a flash the points disagree, and no camera zooms or rolls that much between frames.
    if warp is None or np.count_nonzero(agree) < max(_MIN_POINTS, 0.25 * len(points)):
        return None
    return warp if math.hypot(warp[0, 0] - 1, warp[1, 0]) < search.turn else None
