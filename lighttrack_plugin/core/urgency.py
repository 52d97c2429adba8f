"""Which detections are worth embedding now. The encoder costs more than all else, so it sees only a few."""

import math

import numpy as np

from lighttrack_plugin.core import tracks
from lighttrack_plugin.core.candidates import NO_AFFINITY, Candidates
from lighttrack_plugin.core.detections import COVERED, IOU_WITH_STRONGER, Detections

_STALE_SECONDS = 0.5  # a memory this old gives a clear view an urgency of 1, the least that is embedded
_CANNOT_WAIT = 3.0  # the urgency of a clear view of a new or returning object
_FULL_BATCH, _BATCH_URGENCY = 4, 8.0
_CROWD_URGENCY = 1 / 8  # per detection, by which a crowd raises the urgency that starts a batch
_CROPS, _CROWD_CROPS = 2.0, 1 / 16  # the budget at 30 frames a second: in all, or per detection if that is more
_MAX_CATCH_UP = 8.0  # budgets in one frame


def worth_embedding(found: Candidates, table: np.ndarray, detections: Detections, seconds: float) -> np.ndarray:
    """Those in doubt, and those whose track's memory is stale.

    Starting the encoder costs as much as two crops, so what can wait is gathered into fewer calls.
    """
    count = len(detections)
    urgency, unexplained = _urgency(found, table, detections, seconds)
    chosen = (-urgency).argsort(kind="stable")[: _budget(count, seconds)]
    chosen = chosen[urgency[chosen] > 1]
    gathered = urgency[chosen].sum() >= min(count, _BATCH_URGENCY + _CROWD_URGENCY * count)
    return chosen if gathered or (unexplained & (urgency > _CANNOT_WAIT)).any() else chosen[:0]


def _budget(count: int, seconds: float) -> int:
    """It follows video time, so a low frame rate embeds more in each frame."""
    catch_up = min(max(30 * seconds - 0.25, 1.0), _MAX_CATCH_UP)
    return max(math.ceil(max(_CROPS, _CROWD_CROPS * count) * catch_up), _FULL_BATCH)


def _urgency(
    found: Candidates, table: np.ndarray, detections: Detections, seconds: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each detection's urgency, and whether no track in view explains it."""
    count, ranks = len(detections), found.ranks()
    first, second = found.take(ranks == 0), found.take(ranks == 1)
    owner = table[: tracks.CLASS].take(first.tracks, axis=1)
    runner_up = np.full(count, NO_AFFINITY)
    runner_up[second.detections] = second.affinity
    contested = runner_up[first.detections] > first.affinity - 0.35
    young = owner[tracks.CLEAN_VIEWS] < 3
    waited = np.minimum(owner[tracks.UNEMBEDDED], 1.5)

    unexplained = np.ones(count, bool)
    unexplained[first.detections] = tracks.missed_last_frame(owner, seconds) | (first.affinity < 0.4)
    urgency = 4.0 * unexplained
    urgency[first.detections] += waited / _STALE_SECONDS * (1 + 4 * contested + 3 * young)
    # Covered, weak and doubled boxes show little of their object.
    urgency *= np.minimum(detections.strength, 0.8) * (1.25 - 0.75 * detections.overlaps[COVERED])
    urgency *= 1 - 0.7 * detections.overlaps[IOU_WITH_STRONGER]
    return urgency, unexplained
