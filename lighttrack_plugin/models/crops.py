"""Cutting objects out of a frame on the CPU."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

MAX_BATCH = 64  # crops; more in one batch take more memory and no less time


def pixel_bounds(boxes: np.ndarray, height: int, width: int) -> np.ndarray:
    """(N, 4) x1, y1, x2, y2 as whole pixels inside the frame, at least one pixel wide and high."""
    first = np.minimum(np.maximum(boxes[:, :2], 0), (width - 1, height - 1)).astype(np.intp)
    last = np.maximum(np.minimum(boxes[:, 2:] + 0.5, (width, height)), first + 1).astype(np.intp)
    return np.concatenate([first, last], axis=1)


def resized(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`cv2.resize` of (H, W, C) pixels. It would first copy a view, which for a frame takes four updates' time."""
    if pixels.strides[1:] == (pixels.shape[2], 1):
        return np.atleast_3d(cv2.resize(pixels, size))
    if pixels.strides[2] < 0:  # RGB, reversed
        return resized(pixels[..., ::-1], size)[..., ::-1]
    return np.dstack([cv2.resize(plane, size) for plane in pixels.transpose(2, 0, 1)])


def cut_crops(frame: np.ndarray, boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """(N, height, width, 3) BGR crops of an (H, W, 1 | 3 | 4) frame. Only the boxes' pixels are read."""
    height, width = size
    crops = np.empty((len(boxes), height, width, 3), np.uint8)
    for crop, (x1, y1, x2, y2) in zip(crops, pixel_bounds(boxes, *frame.shape[:2]).tolist(), strict=True):
        crop[:] = resized(frame[y1:y2, x1:x2], (width, height))[..., :3]
    return crops


def crop_batches(frame: Any, boxes: np.ndarray, size: tuple[int, int]) -> Iterator[np.ndarray]:
    """A frame's crops, in one batch unless there are very many."""
    pixels = frame if isinstance(frame, np.ndarray) else frame.cpu().numpy()
    for start in range(0, len(boxes), MAX_BATCH):
        yield cut_crops(pixels, boxes[start : start + MAX_BATCH], size)
