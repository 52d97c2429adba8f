"""Which detections are shown, and which tracks have earned an id."""

from typing import NamedTuple

import numpy as np

from lighttrack_plugin.core import tracks
from lighttrack_plugin.core.config import Config
from lighttrack_plugin.core.detections import IOU, Detections
from lighttrack_plugin.models.weights import LASTING, MATCH, REAL

_SURE_STRENGTH = 0.6  # a lone box this strong is believed, however unlike the training data it is
_WEAK_STRENGTH = 0.45  # a box this weak must come again before it gets an id
_SLIVER, _AT_EDGE = 0.33, 0.03  # a box's thickness and its distance from the picture's edge, as shares of its length
_NAMING_MARGIN = 0.25  # a wrong id outlasts a wrong box
_NEWNESS, _NEWNESS_FALL = 0.87, 0.2  # the second is per second in view, so that doubt cannot hide an object for good
_IMPATIENCE, _MAX_IMPATIENCE = 0.5, 0.2  # per second between frames: the next chance to name it is that far off
_UNBROKEN_SHARE = 1 / 3  # of `id_confidence`, which is enough for a track that was shown in the frame before
_WAITING_RELIEF, _STEP_RELIEF = 0.2, 1.5  # per second withheld, and per second between frames


class Beliefs(NamedTuple):
    """What is believed of each detection."""

    worth: np.ndarray  # the chance that it shows an object that stays with its track
    certainty: np.ndarray  # the chance that it went to the right track, old or new, and stays there
    in_plain_sight: np.ndarray

    @classmethod
    def of(cls, verdict: np.ndarray, detections: Detections) -> "Beliefs":
        """`verdict` is (OUTPUTS, N)."""
        in_plain_sight = (detections.strength > _SURE_STRENGTH) & (detections.overlaps[IOU] < 0.3)
        worth = np.maximum(verdict[REAL] * verdict[LASTING], 0.6 * in_plain_sight)
        return cls(worth, verdict[MATCH] * verdict[LASTING], in_plain_sight)


def deserves_id(
    table: np.ndarray,
    owners: np.ndarray,
    detections: Detections,
    beliefs: Beliefs,
    config: Config,
    seconds: float,
    frame_size: tuple[int, int] | None,
) -> np.ndarray:
    """With a `frame_size`, a sliver at its edge must come again: it may be the last of a known object."""
    if config.start_score is not None:
        return detections.scores >= config.start_score
    repeated = (table[tracks.HITS][owners] > 2) | (table[tracks.SEEN_SECONDS][owners] > 0.15)
    proven = (detections.strength > _WEAK_STRENGTH) | repeated
    # While it may yet be a known object, a new id would be a switch.
    needed = _NEWNESS - min(_IMPATIENCE * seconds, _MAX_IMPATIENCE) - _NEWNESS_FALL * table[tracks.SEEN_SECONDS][owners]
    deserving = proven & (beliefs.certainty > needed) & (beliefs.worth >= config.report_confidence + _NAMING_MARGIN)
    first_sight = deserving & (table[tracks.HITS][owners] < 2)
    if frame_size and first_sight.any():
        deserving &= ~(first_sight & _is_sliver(detections.corners, frame_size))
    return deserving


def _is_sliver(corners: np.ndarray, frame_size: tuple[int, int]) -> np.ndarray:
    sides = corners[2:] - corners[:2]
    from_edge = np.minimum(np.abs(corners[:2]), np.abs(corners[2:] - np.array(frame_size)[:, None]))
    return ((sides < _SLIVER * sides[::-1]) & (from_edge < _AT_EDGE * sides[::-1])).any(axis=0)


def sure_of_id(withheld: np.ndarray, beliefs: Beliefs, id_confidence: float, seconds: float) -> np.ndarray:
    """Most switches are brief: a hidden track shows on a neighbour for a few frames. Doubt marks those frames."""
    after_break = (id_confidence - _STEP_RELIEF * seconds - _WAITING_RELIEF * withheld) * (withheld > 0)
    unbroken = _UNBROKEN_SHARE * id_confidence * ~beliefs.in_plain_sight
    return beliefs.certainty >= np.maximum(after_break, unbroken)
