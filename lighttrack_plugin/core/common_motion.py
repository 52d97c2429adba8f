"""Camera motion as the boxes show it, for whatever the background did not: no frames, or a failed estimate."""

import math

import numpy as np

from lighttrack_plugin.core import geometry, kalman, tracks
from lighttrack_plugin.core.candidates import Candidates
from lighttrack_plugin.core.detections import Detections

_DRIFT_WITNESSES = 4
_WELL_EXPLAINED = 0.72  # the detections' mean affinity, above which no jolt is looked for
_MAX_WITNESSES, _OPTIONS = 24, 6  # tracks that vote, and detections that each may have become
_WITNESS_STRENGTH, _OPTION_STRENGTH = 0.45, 0.3
_SIDE_SPREAD = np.array([0.24, 0.12])[:, None, None]  # of log width and log height, from one frame to the next
_PLACE_SPREAD = np.array([0.25, 0.18])[:, None]  # box sizes, along x and y
_SPEED_COST = 0.02  # votes per box size a second, so that the shortest of equal shifts wins
_MIN_GAIN = 1.0  # in summed squared IoU. Dancers in a row also fit their neighbours' places, but no better.


def follow_drift(table: np.ndarray, matched: np.ndarray, centres: np.ndarray) -> None:
    """After matching: the steady guesses follow the shift that most matches share."""
    settled = table[tracks.HITS][matched] > 2
    count = np.count_nonzero(settled)
    if count >= _DRIFT_WITNESSES:
        steady = tracks.motion(table)[kalman.POSITION, :2, kalman.STEADY]
        shifts = np.sort((centres - steady.take(matched, axis=1)).compress(settled, axis=1))
        steady += 0.5 * (shifts[:, count // 2, None] + shifts[:, (count - 1) // 2, None])


def follow_jolt(table: np.ndarray, found: Candidates, detections: Detections, seconds: float) -> bool:
    """Before matching: move every track, if one shift puts those in view clearly better on the detections."""
    explained = np.zeros(len(detections))
    np.maximum.at(explained, found.detections, found.affinity)
    weights = detections.strength**2
    if explained @ weights >= _WELL_EXPLAINED * weights.sum():
        return False
    in_view = ~tracks.missed_last_frame(table, seconds) & (table[tracks.MEAN_STRENGTH] > _WITNESS_STRENGTH)
    witnesses, options = in_view.nonzero()[0][:_MAX_WITNESSES], detections.strength > _OPTION_STRENGTH
    if len(witnesses) < 2 or np.count_nonzero(options) < 2:
        return False
    positions = tracks.motion(table)[kalman.POSITION]
    shapes = positions.take(witnesses, axis=2)
    shift = _likeliest_shift(shapes[:, kalman.AGILE], detections.shapes.compress(options, axis=1), seconds)
    guesses, corners = geometry.to_corners(shapes), detections.corners.compress(options, axis=1)
    if _fit(guesses + np.tile(shift, 2)[:, None, None], corners) - _fit(guesses, corners) < _MIN_GAIN:
        return False
    positions[:2] += shift[:, None, None]
    return True


def _likeliest_shift(before: np.ndarray, after: np.ndarray, seconds: float) -> np.ndarray:
    """Each shape `before` proposes the shifts to nearby shapes of its size `after`, and all vote on them."""
    sizes = np.exp(0.5 * (before[2] + before[3]))
    usual_size = math.exp(0.5 * before[2:].sum(axis=0).mean())
    offsets = after[:, None] - before[:, :, None]
    misfit = 0.5 * np.square(offsets[2:] / _SIDE_SPREAD).sum(axis=0)
    nearest = (misfit + 0.3 * np.hypot(offsets[0], 2 * offsets[1]) / usual_size).argsort(axis=1)[:, :_OPTIONS].T
    each = np.arange(len(sizes))
    shifts, misfit = offsets[:2, each, nearest], misfit[each, nearest]  # (2, options, witnesses)

    proposals = shifts.reshape(2, -1)
    apart = (proposals[:, :, None, None] - shifts[:, None]) / (_PLACE_SPREAD * sizes)[:, None, None]
    # The ceiling keeps every vote above zero, and `exp` off its slow path.
    votes = np.exp(-np.minimum(misfit + 0.5 * (apart[0] ** 2 + apart[1] ** 2), 30))
    speeds = np.hypot(*proposals) / (usual_size * seconds)
    weights = votes[(votes.max(axis=1).sum(axis=1) - _SPEED_COST * speeds).argmax()] / sizes**2
    return proposals @ weights.ravel() / weights.sum()


def _fit(guesses: np.ndarray, corners: np.ndarray) -> float:
    """How well (4, 3, T) guesses cover the detections. Two tracks on one detection do not count twice."""
    overlaps = geometry.iou(guesses[..., None], corners[:, None, None]).max(axis=0) ** 2
    return float(min(overlaps.max(axis=0).sum(), overlaps.max(axis=1).sum()))
