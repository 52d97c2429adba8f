"""What the scorer (TBSS) sees of each pair. Every quantity is relative, so it carries over between cameras."""

from typing import NamedTuple

import numpy as np

from lighttrack_plugin.core import geometry, kalman, tracks
from lighttrack_plugin.core.candidates import Candidates
from lighttrack_plugin.core.detections import Detections
from lighttrack_plugin.core.scene import Scene

RIVALS_PER_SIDE = 3

# Rows of the features. Trained weights depend on this order.
IOUS = slice(0, 3)  # with each guess
OFFSETS = slice(3, 15)  # from each guess, along each axis
TRACK = slice(15, 33)
SPEED = slice(33, 35)
SPREAD, PAIRED = 35, 36
LOOKS = slice(37, 45)  # five values on the detection's own view, then three on its holder's
MARGINS = slice(45, 47)  # over the best other pair of its detection and of its track
STRENGTH = 47
OVERLAPS = slice(48, 52)
SIZE = slice(52, 54)  # against the frame's other detections
SCENE = slice(54, 62)
FEATURES = 62

# The features go through arcsinh, which is linear below 1 / scale and logarithmic above.
_SCALES = np.ones((FEATURES, 1), np.float32)
_SCALES[OFFSETS] = 15
_SCALES[TRACK, 0] = [15, 3, 3, 3, 0.5, 3, 0.5, 0.5, 1, 1, 1, 1, 15, 15, 1, 1, 1, 1]
_SCALES[SPEED] = _SCALES[SPREAD] = _SCALES[MARGINS] = 3
_SCALES[SCENE, 0] = [30, 1, 15, 1, 0.2, 1, 1, 1]
# Training clips run for half a minute at most, so longer counts must look like those.
_CEILINGS = np.array([20, 2, 4, 8, 200, 8, 20, 20, 1, 2, 2, 1, 2, 2, 1, 1, 4, 1], float)[:, None]
_STEPS = np.arange(RIVALS_PER_SIDE)[:, None]


class Pairs(NamedTuple):
    """The scorer's input: the P candidates, then each of the N detections alone, then one blank."""

    features: np.ndarray  # (P + N + 1, F)
    rivals: np.ndarray  # (7, P + N) itself, its detection's best other pairs, its track's; the blank fills gaps


def describe(
    found: Candidates,
    table: np.ndarray,
    guesses: np.ndarray,
    detections: Detections,
    appearance: np.ndarray | None,
    scene_features: list[float],
) -> Pairs:
    count = len(found.tracks)
    features = np.zeros((FEATURES, count + len(detections) + 1), np.float32)
    paired, alone = features[:, :count], features[:, count:-1]

    log_sides = detections.shapes[2:]
    alone[STRENGTH] = detections.strength
    alone[OVERLAPS] = detections.overlaps
    alone[SIZE] = log_sides - log_sides.sum(axis=1, keepdims=True) / len(detections)
    alone[SCENE] = np.array(scene_features)[:, None]
    paired[STRENGTH:] = alone[STRENGTH:].take(found.detections, axis=1)

    track = table.take(found.tracks, axis=1)
    state, units = tracks.motion(track), detections.units.take(found.detections, axis=1)
    corners = detections.corners.take(found.detections, axis=1)
    offsets = (detections.shapes.take(found.detections, axis=1)[:, None] - state[kalman.POSITION]) / units[:, None]
    paired[IOUS] = geometry.iou(guesses.take(found.tracks, axis=2), corners[:, None])
    paired[OFFSETS] = offsets.reshape(12, count)
    paired[TRACK] = np.minimum(track[: tracks.CLASS], _CEILINGS)
    paired[SPEED] = state[kalman.VELOCITY, :2, kalman.STEADY] / units[0]
    paired[SPREAD] = np.sqrt(state[kalman.POSITION_VARIANCE, 0, kalman.STEADY])
    paired[PAIRED] = 1
    if appearance is not None:
        paired[LOOKS] = appearance
    # With these, a rival also tells whether it has somewhere better to go.
    rivals = _rivals(found, len(detections))
    affinity = np.full(features.shape[1], -0.5)
    affinity[:count] = found.affinity
    paired[MARGINS] = found.affinity - affinity[rivals[1:, :count]].reshape(2, RIVALS_PER_SIDE, count).max(axis=1)
    return Pairs(np.arcsinh(features * _SCALES).T.copy(), rivals)


def describe_scene(scene: Scene, seconds: float, typical_score: float, count: int, steadied: bool) -> list[float]:
    """`steadied` says whether camera motion was taken out."""
    margin = (scene.same - scene.lookalike) / scene.contrast
    return [min(seconds, 1), typical_score, scene.jitter, steadied, min(count, 60), scene.contrast, margin, scene.same]


def _rivals(found: Candidates, detection_count: int) -> np.ndarray:
    count = len(found.tracks)
    blank = count + detection_count
    # Each pair is listed twice, under its detection and under its track, so one sort serves both sides.
    groups = np.concatenate([found.detections, found.tracks + detection_count, [-1] * RIVALS_PER_SIDE]).astype(np.intp)
    order = np.lexsort((np.concatenate([-found.affinity, -found.affinity]), groups[: 2 * count]))
    members = np.concatenate([order % max(count, 1), groups[2 * count :]])
    groups[: 2 * count] = groups[order]
    asked = np.concatenate([found.detections, np.arange(detection_count), found.tracks + detection_count])
    places = groups[: 2 * count].searchsorted(asked) + _STEPS
    best = np.where(groups[places] == asked, members[places], blank)

    rivals = np.full((1 + 2 * RIVALS_PER_SIDE, blank), blank)
    rivals[0] = np.arange(blank)
    rivals[1 : 1 + RIVALS_PER_SIDE], rivals[1 + RIVALS_PER_SIDE :, :count] = best[:, :blank], best[:, blank:]
    rivals[1:][rivals[1:] == rivals[0]] = blank
    return rivals


def describe_as_published(
    track_corners: np.ndarray, detection_corners: np.ndarray, frame_size: tuple[float, float]
) -> np.ndarray:
    """(P, 9) the first of the paper's 73 values: both boxes as x, y, w, h in frame sizes, and their IoU."""
    scale = np.array([*frame_size, *frame_size])[:, None]
    boxes = [np.concatenate([box[:2], box[2:] - box[:2]]) / scale for box in (detection_corners, track_corners)]
    return np.vstack([*boxes, geometry.iou(track_corners, detection_corners)]).T.astype(np.float32)


def offsets_of(features: np.ndarray) -> np.ndarray:
    """(P, 4, 3) each detection's offset from each guess, in box sizes, read back from (P, F) features."""
    return (np.sinh(features[:, OFFSETS]) / _SCALES[OFFSETS, 0]).reshape(-1, *kalman.SHAPE[1:])
