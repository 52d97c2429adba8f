"""Pair sampling (APS): the pairs that the tracker itself met, labelled, with the hard ones kept most often."""

import numpy as np

from lighttrack_plugin.core import geometry, kalman, pairs
from lighttrack_plugin.core.association import MAX_CORRECTION, Step
from lighttrack_plugin.models.runtime import Networks
from lighttrack_plugin.models.weights import LASTING, MATCH, REAL
from lighttrack_plugin.training.cache import Arrays
from lighttrack_plugin.training.clips import Clip
from lighttrack_plugin.training.recordings import BOX, COUNTED, IDENTITY
from lighttrack_plugin.training.replay import replay

PAIRS_PER_FRAME = 50
_EASY_SHARE = 0.04
_GOOD_IOU = 0.8  # a box this good counts as wholly real
_INCUMBENCY = 2.0  # how much longer an earlier track must have held an object to win it back
_TENURE_SECONDS = 0.7
_VOTE_SECONDS = 1.0  # a track that has followed someone else for about this long belongs to them

# Columns of a sample's targets
IS_MATCH, REALNESS, TENURE, WEIGHT, REAL_WEIGHT, TENURE_WEIGHT, BOX_WEIGHT = range(7)
BOX_ERROR, PULLS = slice(7, 11), slice(11, 19)


class _Referee:
    """Knows whom each track has followed. Identity 0 is nobody."""

    def __init__(self, clip: Clip) -> None:
        identities = np.unique(clip.labels[:, IDENTITY], return_inverse=True)[1] + 1
        self.identities = np.where(clip.truth < 0, 0, identities[clip.truth])
        self.votes = np.zeros((len(clip.truth) + 1, identities.max() + 1), np.float32)
        self.frames_with = np.zeros_like(self.votes)
        self.holders = np.zeros(self.votes.shape[1], np.intp)
        self.kept = np.exp(-1 / max(clip.frame_rate * _VOTE_SECONDS, 4))

    def right_answers(self, rows: np.ndarray, step: Step) -> np.ndarray:
        """Marks one verdict per detection: the track that has held its object longest, or else itself alone."""
        identities, serials = self.identities[rows], step.found.tracks.astype(np.intp)
        wanted = identities[step.found.detections]
        fits = (self.votes[serials].argmax(axis=1) == wanted) & ((wanted > 0) | (step.found.affinity > 0.25))
        standing = np.where(wanted > 0, self.frames_with[serials, wanted], 1) + 0.1 * np.maximum(step.found.affinity, 0)
        standing *= np.where((wanted > 0) & (self.holders[wanted] == serials), _INCUMBENCY, 1)
        standing = np.concatenate([standing * fits, np.full(len(rows), 0.5)])
        detections = np.concatenate([step.found.detections, np.arange(len(rows))])
        order = np.lexsort((-standing, detections))
        right = np.zeros(len(detections))
        right[order[detections[order].searchsorted(np.arange(len(rows)))]] = 1

        holders = step.serials.astype(np.intp)
        self.votes[holders] *= np.where(identities > 0, self.kept, self.kept**0.3)[:, None]
        self.votes[holders, identities] += np.where(identities > 0, 1, 0.3)
        self.frames_with[holders, identities] += 1
        self.holders[identities] = holders
        return right


def _tenures(identities: np.ndarray, serials: np.ndarray, frames: np.ndarray, frame_rate: float) -> np.ndarray:
    """For each detection, the share of its object's coming detections that go to the same track."""
    span = max(round(_TENURE_SECONDS * frame_rate), 3)

    def coming(groups: np.ndarray) -> np.ndarray:
        keys = groups * (frames.max() + span + 1) + frames
        ordered = np.sort(keys)
        return ordered.searchsorted(keys + span) - ordered.searchsorted(keys)

    return coming(identities * (serials.max() + 1) + serials) / coming(identities)


def sample_pairs(clip: Clip, networks: Networks, rng: np.random.Generator) -> Arrays | None:
    """`tokens` (S, 7, F) and `targets` (S, 19). Weights undo the preference for hard pairs."""
    steps = list(replay(clip, networks, {}))
    if not steps:
        return None
    referee, labels = _Referee(clip), clip.labels[clip.truth]
    true = clip.truth >= 0
    realness = true * np.minimum(geometry.iou(clip.boxes.corners.T, labels[:, BOX].T) / _GOOD_IOU, 1)
    judged = ~true | (labels[:, COUNTED] > 0)
    shapes = geometry.to_shapes(clip.boxes.corners.T)
    errors = (shapes - geometry.to_shapes(labels[:, BOX].T)).T
    errors[:, :2] /= np.exp(0.5 * (shapes[2] + shapes[3]))[:, None]
    serials, frames = np.zeros((2, len(true)), int)
    for number, (rows, step) in enumerate(steps):
        serials[rows], frames[rows] = step.serials, number
    tenures = _tenures(referee.identities * (serials > 0), serials, frames, clip.frame_rate)

    tokens, records = [], []
    for rows, step in steps:
        assert step.pairs is not None
        right = referee.right_answers(rows, step)
        rows = np.concatenate([rows[step.found.detections], rows])
        match, real, lasting = step.verdicts[:, [MATCH, REAL, LASTING]].T
        taken = np.zeros(len(rows))
        taken[step.taken] = 1
        relevance = np.maximum(np.maximum(right, taken), 0.02) * judged[rows]
        held = taken * realness[rows]
        misses = relevance * np.abs(realness[rows] - real) + held * np.abs(tenures[rows] - lasting)
        chance = np.minimum(_EASY_SHARE + 2 * np.abs(right - match) + np.maximum(misses - 0.15, 0), 1)
        chance *= min(1, PAIRS_PER_FRAME / chance.sum())
        chosen = np.flatnonzero(rng.random(len(chance)) < chance)[:PAIRS_PER_FRAME]
        tokens.append(step.pairs.features[step.pairs.rivals[:, chosen].T].astype(np.float16))
        records.append(np.array([rows, right, 1 / chance, relevance, held])[:, chosen])

    samples = np.concatenate(tokens)
    row_numbers, right, weight, relevance, held = np.concatenate(records, axis=1)
    rows = row_numbers.astype(np.intp)
    offsets = pairs.offsets_of(samples[:, 0].astype(np.float32))[:, :, : kalman.LAST].reshape(len(rows), 8)
    weights = weight * [np.ones(len(rows)), relevance, held, (held > 0.5) * (samples[:, 0, pairs.PAIRED] > 0)]
    pulls = np.clip(offsets, -MAX_CORRECTION, MAX_CORRECTION)
    targets = np.column_stack([right, realness[rows], tenures[rows], weights.T, errors[rows], pulls])
    return {"tokens": samples, "targets": targets.astype(np.float32)}
