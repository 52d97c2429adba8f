"""Judging each pair on its own, without its rivals: the paper preset, and `use_scorer=False`."""

import numpy as np
from scipy.special import expit

from lighttrack_plugin.core import geometry, kalman, memory, pairs, tracks
from lighttrack_plugin.core.candidates import Candidates
from lighttrack_plugin.core.detections import Detections
from lighttrack_plugin.models.runtime import Networks
from lighttrack_plugin.models.weights import LASTING, MATCH, OUTPUTS, REAL

_START_STRENGTH = 0.7


def score_pairs(
    found: Candidates,
    looks: np.ndarray,
    views: memory.Views | None,
    detections: Detections,
    guesses: np.ndarray,
    scorer: Networks | None,
    frame_size: tuple[int, int] | None,
) -> np.ndarray:
    """The published scorer or, with no scorer, the cosine, or else the IoU."""
    predicted, corners = guesses[:, kalman.AGILE, found.tracks], detections.corners[:, found.detections]
    remembered = looks[found.tracks, memory.MEAN]
    seen = np.zeros((len(detections), looks.shape[2]), np.float32)
    if views is not None:
        seen[views.detections] = views.embeddings
    seen = seen[found.detections]
    if scorer is None:
        cosines = (seen * memory.unit(remembered)).sum(axis=1)
        return np.where(cosines == 0, geometry.iou(predicted, corners), cosines)
    if not looks.shape[2]:
        seen = remembered = np.zeros((len(seen), scorer.spec.embedding_size), np.float32)
    size = frame_size or tuple(np.abs(corners[2:]).max(axis=1) + 1)
    features = np.hstack([pairs.describe_as_published(predicted, corners, size), seen, remembered])
    return expit(scorer.score(features, np.arange(len(features))[None])[:, MATCH])


def verdicts_from(scores: np.ndarray, found: Candidates, table: np.ndarray, detections: Detections) -> np.ndarray:
    """In the form of the default scorer's. A box is real if it is strong or its track is confirmed."""
    count = len(detections)
    verdicts = np.zeros((len(scores) + count, OUTPUTS))
    verdicts[:, [MATCH, LASTING]] = 1
    verdicts[: len(scores), MATCH] = scores
    verdicts[:, REAL] = np.concatenate([table[tracks.CONFIRMED][found.tracks], np.zeros(count)]) + (
        np.concatenate([detections.strength[found.detections], detections.strength]) > _START_STRENGTH
    )
    return verdicts
