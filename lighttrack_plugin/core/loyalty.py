"""Keeping an object with the track that holds it. The scorer judges each frame anew, so near ties would flicker."""

import math

import numpy as np

from lighttrack_plugin.core import tracks
from lighttrack_plugin.core.candidates import Candidates

_LENIENCE = 0.15  # by which a track in view may fall short of the match confidence
_HEAD_START = 0.1  # that it has over hidden tracks, from 15 frames a second up
_TAKEOVER_SECONDS = 1.0


def in_view(table: np.ndarray, seconds: float) -> np.ndarray:
    """Which tracks have an id and were matched in the frame before."""
    return ~tracks.missed_last_frame(table, seconds) & (table[tracks.CONFIRMED] > 0)


def favour_holders(gains: np.ndarray, holding: np.ndarray, takeovers: np.ndarray, seconds: float) -> np.ndarray:
    """All three arrays are per pair. A track that took an object and lost it again finds a second try harder."""
    lenient = gains + _LENIENCE
    head_start = _HEAD_START * min(1, 1 / (15 * seconds))
    return np.where(holding, lenient + head_start * (lenient > 0), gains / (1 + 3 * takeovers))


def note_bids(
    table: np.ndarray, found: Candidates, scores: np.ndarray, matches: np.ndarray, holding: np.ndarray, seconds: float
) -> None:
    """Doubt is carried to the next frame, where it lets the scorer take back a wrong match."""
    winners = found.tracks[matches]
    table[tracks.TRUST][winners] = scores[matches]
    lost_bids = 0.3 * scores.astype(float)
    lost_bids[matches] = 0
    table[tracks.OUTBID] *= 0.7
    table[tracks.OUTBID] += np.bincount(found.tracks, lost_bids, table.shape[1])

    table[tracks.TAKEOVERS] *= math.exp(-seconds / _TAKEOVER_SECONDS)
    newcomers = matches[~holding[winners]]
    if len(newcomers):
        robbed = holding.copy()
        robbed[winners] = False
        taken = np.bincount(found.detections, robbed[found.tracks] & (found.affinity > 0.3)) > 0
        table[tracks.TAKEOVERS][found.tracks[newcomers]] += taken[found.detections[newcomers]]
