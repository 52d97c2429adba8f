"""Augmentation of crops: the paper's three, and what a tracker's crops suffer besides."""

import cv2
import numpy as np

PADDING = 0.1
COLOUR_JITTER = 0.2


def augment(crops: np.ndarray, rng: np.random.Generator, *, occlude: bool) -> np.ndarray:
    """Flip, crop with padding and jitter the colours; with `occlude`, also cover, cut off and blur."""
    result = np.empty_like(crops)
    for index, crop in enumerate(crops):
        crop = _reframe(crop, rng, zoom=occlude)
        if occlude:
            if rng.random() < 0.35:
                _cover(crop, crops[rng.integers(len(crops))], rng)
            if rng.random() < 0.3:
                shrink = rng.uniform(0.25, 0.7)
                crop = cv2.resize(cv2.resize(crop, None, fx=shrink, fy=shrink), crop.shape[1::-1])
        result[index] = _jitter_colours(crop, rng)
    return result


def _reframe(crop: np.ndarray, rng: np.random.Generator, *, zoom: bool) -> np.ndarray:
    size = np.array(crop.shape[1::-1])
    scale = np.exp(rng.normal((0.03, 0.02), (0.13, 0.06))) if zoom else np.ones(2)
    if rng.random() < 0.5:
        scale[0] *= -1
    shift = size * (0.5 - scale / 2 + rng.uniform(-PADDING, PADDING, 2) * (1, 0.6 if zoom else 1))
    if zoom and rng.random() < 0.08:  # a detector that boxes only the visible upper body
        scale[1], shift[1] = rng.uniform(1.2, 1.8), 0
    matrix = np.column_stack([np.diag(scale), shift])
    return cv2.warpAffine(crop, matrix, crop.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def _cover(crop: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> None:
    """Let someone else step in from the left, the right or below."""
    height, width = crop.shape[:2]
    side = rng.integers(3)
    top = int(height * (rng.uniform(0.5, 0.8) if side == 2 else rng.uniform(0, 0.4)))
    columns = width if side == 2 else int(width * rng.uniform(0.2, 0.5))
    left = width - columns if side == 1 else 0
    start = (width - columns) // 2
    crop[top:, left : left + columns] = other[: height - top, start : start + columns]


def _jitter_colours(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    brightness, contrast, saturation = 1 + rng.uniform(-COLOUR_JITTER, COLOUR_JITTER, 3)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    offset = np.full(3, (1 - contrast) * cv2.mean(crop)[1])
    return cv2.transform(crop, brightness * np.column_stack([contrast * mix, offset]))
