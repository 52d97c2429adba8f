"""Box arithmetic. Arrays hold one box per column, so that each coordinate is contiguous.

Corners are x1, y1, x2, y2. Shapes are cx, cy, log w, log h, where no filter can make a size negative.
"""

import numpy as np

_DENSE_PAIRS = 30_000  # up to here, testing every pair beats splitting the scene


def to_shapes(corners: np.ndarray) -> np.ndarray:
    return np.concatenate([(corners[:2] + corners[2:]) * 0.5, np.log(corners[2:] - corners[:2])])


def to_corners(shapes: np.ndarray) -> np.ndarray:
    half = np.exp(shapes[2:]) * 0.5
    return np.concatenate([shapes[:2] - half, shapes[:2] + half])


def area(corners: np.ndarray) -> np.ndarray:
    return (corners[2] - corners[0]) * (corners[3] - corners[1])


def intersection(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    sides = np.maximum(np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2]), 0.0)
    return sides[0] * sides[1]


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Column by column; the trailing dimensions broadcast."""
    shared = intersection(first, second)
    return shared / (area(first) + area(second) - shared)


def enclosing_corners(rotated: np.ndarray) -> np.ndarray:
    """The upright boxes around (5, N) cx, cy, w, h, angle in radians."""
    cos, sin = np.abs(np.cos(rotated[4])), np.abs(np.sin(rotated[4]))
    half = 0.5 * (rotated[2:4] * cos + rotated[3:1:-1] * sin)
    return np.concatenate([rotated[:2] - half, rotated[:2] + half])


def touching(first: np.ndarray, second: np.ndarray, limit: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
    """Indices of the boxes that overlap, without testing every pair of a large scene.

    Raises OverflowError as soon as more than `limit` pairs are found.
    """
    count = first.shape[1]
    if count * second.shape[1] <= _DENSE_PAIRS or count == 1:
        inside = (first[:2, :, None] < second[2:, None]) & (first[2:, :, None] > second[:2, None])
        rows, columns = np.divmod((inside[0] & inside[1]).ravel().nonzero()[0], second.shape[1])
        if len(rows) > limit:
            raise OverflowError
        return rows, columns
    order = first[np.ptp(first[:2], axis=1).argmax()].argsort(kind="stable")
    found = []
    for half in order[: count // 2], order[count // 2 :]:
        part = first.take(half, axis=1)
        low, high = part[:2].min(axis=1, keepdims=True), part[2:].max(axis=1, keepdims=True)
        near = ((second[2:] > low) & (second[:2] < high)).all(axis=0).nonzero()[0]
        rows, columns = touching(part, second.take(near, axis=1), limit)
        limit -= len(rows)
        found.append((half[rows], near[columns]))
    return np.concatenate([found[0][0], found[1][0]]), np.concatenate([found[0][1], found[1][1]])
