"""Finding hidden tracks again by their looks. A wrong recall loses an object from a count, so it is guarded."""

import numpy as np

from lighttrack_plugin.core import kalman, memory, tracks
from lighttrack_plugin.core.candidates import Candidates
from lighttrack_plugin.core.detections import Detections
from lighttrack_plugin.core.scene import Scene

_MIN_LIKENESS = (0.55, 0.85)  # where a track was last seen, and at the end of its range
_SURE_LIKENESS = 0.75  # about one stranger in 500 reaches it
_LENIENCE = 0.2  # for such a likeness. The scorer has seen few jumps, and doubts them however alike the two look.
_RANGE, _RANGE_AFTER_LEAVING = 5.0, 2.0  # box sizes
_MIN_LEAD = 0.15  # in likeness, over every other object
_HIDDEN_SECONDS, _SETTLED_SECONDS = 0.25, 1.0


def with_lookalikes(
    found: Candidates,
    table: np.ndarray,
    looks: np.ndarray,
    detections: Detections,
    views: memory.Views,
    scene: Scene,
    departed: np.ndarray,
) -> tuple[Candidates, np.ndarray | float]:
    """Add pairs of a detection and the one hidden track that it looks like, if that was last seen nearby.

    Also gives how far each pair may fall short of the match confidence.
    """
    hidden, settled = table[tracks.UNSEEN] > _HIDDEN_SECONDS, table[tracks.SEEN_SECONDS] > _SETTLED_SECONDS
    known = ((hidden | settled) & (table[tracks.CLEAN_VIEWS] > 1)).nonzero()[0]
    if not hidden[known].any():
        return found, 0.0
    likeness = scene.likeness(views.embeddings @ memory.unit(looks[known, memory.CLEAN]).T)
    likeness *= tracks.known_as(table, known, detections.classes[views.detections, None])
    track, best, seen = known[likeness.argmax(axis=1)], likeness.max(axis=1), views.detections
    # One more white car is not the white car that has just left.
    unique = (likeness > best[:, None] - _MIN_LEAD).sum(axis=1) == 1
    allowed = hidden[track] & unique & (best > _MIN_LIKENESS[0])
    if not allowed.any():
        return found, 0.0

    recalled = table.take(track, axis=1)
    last = tracks.motion(recalled)[kalman.POSITION, :, kalman.LAST]
    size = np.minimum(np.exp(0.5 * (last[2] + last[3])), detections.units[0, seen])
    distance = np.hypot(*(detections.shapes[:2, seen] - last[:2])) / size
    allowed &= distance < np.where(departed[track], _RANGE_AFTER_LEAVING, _RANGE)
    allowed &= ~(departed[track] & tracks.was_passing(recalled, size))
    allowed &= best > np.interp(distance, (1, _RANGE), _MIN_LIKENESS)
    held = (settled & ~hidden)[found.tracks] & (found.affinity > 0.3)
    allowed &= np.bincount(found.detections, held, len(detections))[seen] == 0
    added = Candidates(track, seen, 0.2 * best - 0.2).take(allowed)
    merged = Candidates(*map(np.concatenate, zip(found, added, strict=True)))
    found = merged.take(np.unique(merged.detections * table.shape[1] + merged.tracks, return_index=True)[1]).ranked()
    recognised = np.full(len(detections), -1)
    recognised[seen] = np.where(allowed & (best > _SURE_LIKENESS), track, -1)
    return found, _LENIENCE * (recognised[found.detections] == found.tracks)
