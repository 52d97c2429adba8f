"""Clips: stretches of a recording under one random set of conditions, with the truth about every detection."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from lighttrack_plugin.core import geometry
from lighttrack_plugin.training import simulation
from lighttrack_plugin.training.recordings import (
    BOX,
    FRAME,
    IDENTITY,
    LOWEST_SCORE,
    VISIBILITY,
    Boxes,
    Recording,
    frame_slices,
)

MIN_IOU = 0.25  # below it a detection shows no labelled object
_CONTINUITY = 2.0
_MAX_BOXES = 5000  # in one clip, so that crowds do not drown out other scenes


@dataclass
class Clip:
    numbers: np.ndarray  # of its frames, in the order of play
    frame_rate: float  # as the tracker is told
    boxes: Boxes
    labels: np.ndarray
    truth: np.ndarray  # (N,) each detection's row in `labels`, or -1
    camera: np.ndarray | None  # (frames, 3, 3)
    steadied: bool
    frame_size: tuple[int, int] | None  # known to the tracker only when it gets frames
    embed_all: bool = False


def match_to_labels(boxes: Boxes, labels: np.ndarray) -> np.ndarray:
    """Each detection's row in `labels`, or -1.

    A visible object and a strong detection win close calls. So does the object that was found in the frame before,
    or one box on two people would change hands at every frame, and the scorer would learn to flicker.
    """
    truth = np.full(len(boxes.frames), -1)
    numbers, before = np.unique(boxes.frames), np.empty(0)
    for found, true in zip(frame_slices(boxes.frames, numbers), frame_slices(labels[:, FRAME], numbers), strict=True):
        iou = geometry.iou(boxes.corners[found].T[:, :, None], labels[true, BOX].T[:, None])
        preference = (0.75 + 0.25 * labels[true, VISIBILITY]) * (0.5 + 0.5 * boxes.scores[found, None])
        preference *= np.where((labels[true, IDENTITY, None] == before).any(axis=1), _CONTINUITY, 1)
        rows, columns = linear_sum_assignment(iou**2 * (iou > MIN_IOU) * preference, maximize=True)
        good = iou[rows, columns] > MIN_IOU
        truth[found.start + rows[good]] = true.start + columns[good]
        before = labels[true.start + columns[iou[rows, columns] > 0.5], IDENTITY]
    return truth


def plain_clip(recording: Recording, detector: str, stride: int = 1, *, frames: bool = True) -> Clip:
    """A whole recording as one of its detectors saw it."""
    numbers = np.array(recording.frames[::stride])
    boxes = recording.detectors[detector]
    boxes = boxes.take(np.isin(boxes.frames, numbers) & (boxes.scores >= 0.1))
    labels = recording.labels[np.isin(recording.labels[:, FRAME], numbers)]
    camera = recording.camera[::stride] if frames and recording.camera is not None else None
    if not frames:
        boxes.embeddings = None
    truth = match_to_labels(boxes, labels)
    size = None if camera is None else recording.frame_size
    return Clip(numbers, recording.frame_rate / stride, boxes, labels, truth, camera, camera is not None, size)


def random_clip(recording: Recording, rng: np.random.Generator) -> Clip | None:
    """None if the chosen stretch happens to be empty."""
    stride = int(rng.choice([1, 2, 3, 4, 6, 8], p=[0.56, 0.12, 0.09, 0.06, 0.14, 0.03]))
    rate = recording.frame_rate / stride
    steps = int(np.clip(_MAX_BOXES * len(recording.frames) / len(recording.labels), 60, 400))
    first = rng.integers(max(len(recording.frames) - steps * stride, 0) + stride)
    numbers = np.array(recording.frames[first::stride][:steps], int)
    rows = np.flatnonzero(np.isin(recording.labels[:, FRAME], numbers))
    if not len(rows):
        return None
    labels = recording.labels[rows]
    has_pixels = recording.label_embeddings is not None
    with_looks = rng.random() < (0.8 if has_pixels else 0.4)
    looks = None
    if with_looks:
        real = recording.label_embeddings
        looks = simulation.invented_looks(labels, rate, rng) if real is None else real[rows]

    if recording.detectors and rng.random() < 0.8:
        boxes = _recorded_boxes(recording, numbers, labels, looks, rate, rng)
    else:
        if not has_pixels and rng.random() < 0.15:  # small objects, which move further for their size
            shapes = geometry.to_shapes(labels[:, BOX].T)
            shapes[2:] += np.log(rng.uniform(0.25, 1, (2, 1)))
            labels[:, BOX] = geometry.to_corners(shapes).T
        boxes = simulation.simulated(labels, looks, rate, rng)
    boxes = boxes.take(boxes.scores >= rng.choice([LOWEST_SCORE, 0.1, 0.25, 0.5], p=[0.1, 0.65, 0.2, 0.05]))
    if rng.random() < 0.04:  # detectors that give no scores
        boxes = boxes.take(boxes.scores > 0.4)
        boxes.scores[:] = 1

    camera = recording.camera[numbers - recording.frames[0]] if with_looks and recording.camera is not None else None
    steadied = camera is not None or (with_looks and rng.random() < 0.7)
    told_rate = recording.frame_rate if rng.random() < 0.1 else rate  # users forget to say that they skip frames
    truth = match_to_labels(boxes, labels)
    size = recording.frame_size if with_looks else None
    clip = Clip(numbers, told_rate, boxes, labels, truth, camera, steadied, size, embed_all=rng.random() < 0.2)
    if rng.random() < 0.4:
        clip.numbers, clip.camera = numbers[::-1], None if camera is None else camera[::-1]
    if rng.random() < 0.5:
        _mirror(clip)
    return clip


def _recorded_boxes(
    recording: Recording,
    numbers: np.ndarray,
    labels: np.ndarray,
    looks: np.ndarray | None,
    rate: float,
    rng: np.random.Generator,
) -> Boxes:
    """A real detector's boxes. The cleaner they are, the likelier it trained on these frames and must be degraded."""
    found = list(recording.detectors.values())
    counts = np.array([boxes.scores.sum() + 1 for boxes in found])
    boxes = found[rng.choice(len(found), p=counts / counts.sum())]
    boxes = boxes.take(np.isin(boxes.frames, numbers))
    if not len(boxes.frames):
        return boxes
    truth = match_to_labels(boxes, labels)
    if looks is None:
        boxes.embeddings = None
    elif boxes.embeddings is None:
        boxes.embeddings = looks[_nearest_labels(boxes, labels, truth)]
    too_clean = boxes.scores[truth >= 0].sum() > 0.7 * len(labels)
    if rng.random() < (0.75 if too_clean else 0.1):
        identities = np.where(truth < 0, -1, labels[truth, IDENTITY]).astype(int)
        return simulation.degraded(boxes, identities, labels[truth, VISIBILITY], rate, rng)
    return boxes


def _nearest_labels(boxes: Boxes, labels: np.ndarray, truth: np.ndarray) -> np.ndarray:
    nearest = truth.copy()
    stray = np.flatnonzero(truth < 0)
    for row, true in zip(stray, frame_slices(labels[:, FRAME], boxes.frames[stray]), strict=True):
        if true.stop > true.start:
            nearest[row] = true.start + np.abs(labels[true, BOX] - boxes.corners[row]).sum(axis=1).argmin()
    return nearest


def _mirror(clip: Clip) -> None:
    width = clip.frame_size[0] if clip.frame_size else 0
    clip.boxes.corners, clip.labels[:, BOX] = (
        corners[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (width, 0, width, 0)
        for corners in (clip.boxes.corners, clip.labels[:, BOX])
    )
    if clip.camera is not None:
        clip.camera = np.array([[-1, 0, width], [0, 1, 0], [0, 0, 1]]) @ clip.camera
