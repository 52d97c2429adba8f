"""Which detections are shown, and which tracks have earned an id."""

import numpy as np

from lighttrack_plugin.core import tracks
from lighttrack_plugin.core.config import Config
from lighttrack_plugin.core.detections import IOU, Detections
from lighttrack_plugin.models.weights import LASTING, MATCH, REAL

_SURE_STRENGTH = 0.6  # a lone box this strong is believed, however unlike the training data it is
_WEAK_STRENGTH = 0.45  # a box this weak must come again before it gets an id
_NAMING_MARGIN = 0.25  # a wrong id outlasts a wrong box
_NEWNESS, _NEWNESS_FALL = 0.87, 0.2  # the second is per second in view, so that doubt cannot hide an object for good
_IMPATIENCE, _MAX_IMPATIENCE = 0.5, 0.2  # per second between frames: the next chance to name it is that far off
_UNBROKEN_SHARE = 1 / 3  # of `id_confidence`, which is enough for a track that was shown in the frame before
_WAITING_RELIEF, _STEP_RELIEF = 0.2, 1.5  # per second withheld, and per second between frames


def worth(verdict: np.ndarray, detections: Detections) -> np.ndarray:
    """The chance that each box shows an object that stays with its track. `verdict` is (OUTPUTS, N)."""
    return np.maximum(verdict[REAL] * verdict[LASTING], 0.6 * _in_plain_sight(detections))


def deserves_id(
    table: np.ndarray,
    owners: np.ndarray,
    detections: Detections,
    verdict: np.ndarray,
    chance: np.ndarray,
    config: Config,
    seconds: float,
) -> np.ndarray:
    if config.start_score is not None:
        return detections.scores >= config.start_score
    repeated = (table[tracks.HITS][owners] > 2) | (table[tracks.SEEN_SECONDS][owners] > 0.15)
    proven = (detections.strength > _WEAK_STRENGTH) | repeated
    # While it may yet be a known object, a new id would be a switch.
    needed = _NEWNESS - min(_IMPATIENCE * seconds, _MAX_IMPATIENCE) - _NEWNESS_FALL * table[tracks.SEEN_SECONDS][owners]
    new = verdict[MATCH] * verdict[LASTING] > needed
    return proven & new & (chance >= config.report_confidence + _NAMING_MARGIN)


def sure_of_id(
    withheld: np.ndarray, verdict: np.ndarray, detections: Detections, id_confidence: float, seconds: float
) -> np.ndarray:
    """Most switches are brief: a hidden track shows on a neighbour for a few frames. Doubt marks those frames."""
    after_break = (id_confidence - _STEP_RELIEF * seconds - _WAITING_RELIEF * withheld) * (withheld > 0)
    unbroken = _UNBROKEN_SHARE * id_confidence * ~_in_plain_sight(detections)
    return verdict[MATCH] * verdict[LASTING] >= np.maximum(after_break, unbroken)


def _in_plain_sight(detections: Detections) -> np.ndarray:
    return (detections.strength > _SURE_STRENGTH) & (detections.overlaps[IOU] < 0.3)
