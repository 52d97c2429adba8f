"""One frame's usable detections, in an order that does not depend on the caller's."""

from dataclasses import dataclass

import numpy as np

from lighttrack_plugin.core import geometry

MAX_COORDINATE = 1e7
MIN_SIDE = 1e-6
MAX_OVERLAPS = 1_000_000
_TWIN_IOU = 0.8
_SPLIT_SCORE = 1.4  # a detector in doubt shares about 1 between two classes, while two objects can each have nearly 1

# Rows of `Detections.overlaps`
IOU, IOU_WITH_STRONGER, INSIDE_STRONGER, COVERED = range(4)


def usable_rows(rows: np.ndarray, has_frame: bool) -> tuple[np.ndarray, np.ndarray]:
    """The valid, distinct rows as (6, N) x1, y1, x2, y2, score, class, strongest first, and their indices."""
    columns = np.ascontiguousarray(rows.T)
    valid = (np.abs(columns) < MAX_COORDINATE).all(axis=0)
    if not valid.all():
        columns = np.where(valid, columns, 0.0)
    if len(columns) == 7:
        valid &= np.minimum(columns[2], columns[3]) > MIN_SIDE
        columns = np.concatenate([geometry.enclosing_corners(columns), columns[5:]])
    sides = columns[2:4] - columns[:2]
    valid &= np.minimum(sides[0], sides[1]) > MIN_SIDE
    index = np.lexsort((columns[5], *columns[3::-1], -columns[4]))
    index = index[valid[index]]
    columns = columns.take(index, axis=1)
    if not len(index):
        return columns, index
    if columns[4, 0] > 1 or columns[4, -1] < 0:
        wrong = columns[4, 0] if columns[4, 0] > 1 else columns[4, -1]
        raise ValueError(f"scores must lie in 0..1, but the second-last column of dets holds {wrong:g}")
    if rows.shape[1] == 7 and (columns[5] % 1).any():
        raise ValueError("seven columns mean cx, cy, w, h, angle, score, class, but the classes are not whole numbers")
    if has_frame and columns[2, 0] <= 1.05 and np.abs(columns[:4]).max() <= 1.05 and (columns[:4] % 1).any():
        raise ValueError("the boxes lie in 0..1, but with a frame they must be in pixels")
    repeats = (columns[:, 1:] == columns[:, :-1]).all(axis=0)
    if repeats.any():
        distinct = np.concatenate([[True], ~repeats])
        columns, index = columns[:, distinct], index[distinct]
    return columns, index


@dataclass(slots=True)
class Detections:
    corners: np.ndarray  # (4, N)
    shapes: np.ndarray  # (4, N)
    units: np.ndarray  # (4, N) what one box size is along each axis of a shape
    scores: np.ndarray
    strength: np.ndarray  # scores as a share of the detector's best
    classes: np.ndarray
    index: np.ndarray  # into the caller's rows
    overlaps: np.ndarray  # (4, N) each detection's worst overlaps with the others

    @classmethod
    def measure(cls, columns: np.ndarray, index: np.ndarray, best_score: float) -> "Detections":
        corners = columns[:4]
        shapes = geometry.to_shapes(corners)
        areas = geometry.area(corners)
        units = np.ones(shapes.shape)
        units[:2] = np.sqrt(areas)
        overlaps = _overlaps(columns, areas)
        return cls(corners, shapes, units, columns[4], columns[4] / best_score, columns[5], index, overlaps)

    def __len__(self) -> int:
        return len(self.index)


def without_twins(columns: np.ndarray, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """NMS within each class leaves a van boxed as both a car and a truck. Only the stronger box is kept."""
    if (columns[5] == columns[5, :1]).all():
        return columns, index
    this, other = _touching(columns)
    scores, classes = columns[4:]
    split = (other < this) & (classes[this] != classes[other]) & (scores[this] + scores[other] < _SPLIT_SCORE)
    this, other = this[split], other[split]
    twins = this[geometry.iou(columns[:4, this], columns[:4, other]) > _TWIN_IOU]
    return (np.delete(columns, twins, axis=1), np.delete(index, twins)) if len(twins) else (columns, index)


def _touching(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    try:
        return geometry.touching(columns[:4], columns[:4], MAX_OVERLAPS)
    except OverflowError:
        raise ValueError(f"over {MAX_OVERLAPS} pairs of detections overlap in one frame; apply NMS first") from None


def _overlaps(columns: np.ndarray, areas: np.ndarray) -> np.ndarray:
    this, other = _touching(columns)
    these, others, own_area = columns.take(this, axis=1), columns.take(other, axis=1), areas[this]
    shared = geometry.intersection(these[:4], others[:4])
    iou, inside = shared / (own_area + areas[other] - shared), shared / own_area
    same_class = these[5] == others[5]  # a rider neither repeats nor hides the bicycle
    stronger = (other < this) & same_class
    in_front = (others[3] > these[3]) & same_class & (others[4] > 0.5 * these[4])
    overlaps = np.zeros((4, len(areas)))
    np.maximum.at(overlaps[IOU], this, iou * ((this != other) & same_class))
    np.maximum.at(overlaps[IOU_WITH_STRONGER], this, iou * stronger)
    np.maximum.at(overlaps[INSIDE_STRONGER], this, inside * stronger)
    np.maximum.at(overlaps[COVERED], this, inside * in_front)
    return overlaps
