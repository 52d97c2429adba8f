"""From scores to matches: the occlusion weighting (ASW) and the assignment."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

_ONE_GROUP_PAIRS = 400  # up to here, one solve beats finding the groups


def frame_weight(overlaps: np.ndarray) -> float:
    """The paper's weight: the sigmoid of the share of detections that overlap another with IoU above 0.5."""
    return float(expit(np.mean(overlaps > 0.5)))


def detection_weights(overlaps: np.ndarray) -> np.ndarray:
    """The same idea for each detection: the more it overlaps another, the less its IoU can be trusted."""
    return expit(2 + 3 * overlaps)


def similarity(score: np.ndarray, iou: np.ndarray, weight: np.ndarray | float) -> np.ndarray:
    """One minus the paper's cost."""
    return iou + weight * (score - iou)


def assign(tracks: np.ndarray, detections: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """The pairs with the greatest total gain that use no track or detection twice, as indices into the input."""
    allowed = (gains > 0).nonzero()[0]
    tracks, detections = tracks[allowed], detections[allowed]
    contested = np.bincount(tracks)[tracks] + np.bincount(detections)[detections] > 2
    if not contested.any():
        return allowed
    chosen = [allowed[~contested]]
    allowed, tracks, detections = allowed[contested], tracks[contested], detections[contested]
    for group in _groups(tracks, detections):
        rows, columns = _renumbered(detections[group]), _renumbered(tracks[group])
        costs = np.zeros((rows.max() + 1, columns.max() + 1))
        costs[rows, columns] = -gains[allowed[group]]
        partners, (solved, best) = np.full(len(costs), -1), linear_sum_assignment(costs)
        partners[solved] = best
        chosen.append(allowed[group][partners[rows] == columns])
    return np.sort(np.concatenate(chosen))


def _renumbered(indices: np.ndarray) -> np.ndarray:
    return (np.bincount(indices) > 0).cumsum()[indices] - 1


def _groups(tracks: np.ndarray, detections: np.ndarray) -> list[np.ndarray]:
    """Sets of pairs that share nothing with each other, small connected groups being solved together."""
    if len(tracks) <= _ONE_GROUP_PAIRS:
        return [np.arange(len(tracks))]
    nodes = detections + tracks.max() + 1
    graph = coo_array((np.ones(len(tracks)), (tracks, nodes)), shape=(nodes.max() + 1,) * 2)
    labels = connected_components(graph, directed=False)[1][tracks]
    batches = np.bincount(labels).cumsum()[labels] // _ONE_GROUP_PAIRS
    return [(batches == batch).nonzero()[0] for batch in np.unique(batches)]
