"""Which pairs of a track and a detection are worth scoring."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lighttrack_plugin.core import geometry, kalman, tracks
from lighttrack_plugin.core.detections import Detections

_MAX_REACH = 4.0  # box sizes around a track's guesses
_MAX_LOG_HEIGHT_RATIO = 0.8
_LEAVING_SECONDS = 0.5  # for which the detector may still catch the tail of what is leaving
_OUTCLASSED = 0.45  # a pair this far behind better options on both sides is not scored
_PAIRS_PER_DETECTION = 5
_PAIRS_AT_ONCE = 500_000
MAX_PUBLISHED_PAIRS = 500_000
NO_AFFINITY = -9.0


class Candidates(NamedTuple):
    """Pairs, grouped by detection with the likeliest first."""

    tracks: np.ndarray
    detections: np.ndarray
    affinity: np.ndarray  # a rough overlap that ranks pairs before the scorer has seen them

    def take(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(self.tracks[chosen], self.detections[chosen], self.affinity[chosen])

    def ranked(self) -> "Candidates":
        return self.take(np.lexsort((-self.affinity, self.detections)))

    def ranks(self) -> np.ndarray:
        return np.arange(len(self.detections)) - self.detections.searchsorted(self.detections)


def every_pair(track_count: int, detection_count: int) -> Candidates:
    detections, track_indices = np.indices((detection_count, track_count)).reshape(2, -1)
    return Candidates(track_indices, detections, np.zeros(len(detections)))


def by_motion(
    table: np.ndarray, guesses: np.ndarray, detections: Detections, lost_seconds: float, departed: np.ndarray
) -> Candidates:
    """Pairs that motion makes plausible. `guesses` is (4, 3, T), the tracks' predicted corners."""
    unseen = table[tracks.UNSEEN]
    low, high = guesses[:2].min(axis=1), guesses[2:].max(axis=1)
    size = np.sqrt(geometry.area(guesses[:, kalman.LAST]))
    # A track with one detection has no velocity yet, so it may be anywhere near.
    reach = size * np.minimum(3 * unseen + table[tracks.JITTER] + _MAX_REACH * (table[tracks.HITS] < 2), _MAX_REACH)
    reach[departed] = -0.2 * size[departed]  # whatever enters beside a track that has left is a newcomer
    passed = departed & (unseen > _LEAVING_SECONDS) & tracks.was_passing(table, size)
    reach[passed | (unseen > lost_seconds)] = -np.inf
    regions = np.concatenate([low - reach, high + reach])
    parts = [_likeliest(*pairs, table, guesses, size, detections) for pairs in _within(regions, detections.corners)]
    return parts[0] if len(parts) == 1 else Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def _within(regions: np.ndarray, corners: np.ndarray, first: int = 0) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pairs of a region and a detection that touch: all at once, or in parts if that would take much memory."""
    try:
        track, detection = geometry.touching(regions, corners, _PAIRS_AT_ONCE)
    except OverflowError:
        half = corners.shape[1] // 2
        yield from _within(regions, corners[:, :half], first)
        yield from _within(regions, corners[:, half:], first + half)
    else:
        yield track, detection + first


def _likeliest(
    track: np.ndarray,
    detection: np.ndarray,
    table: np.ndarray,
    guesses: np.ndarray,
    size: np.ndarray,
    detections: Detections,
) -> Candidates:
    unseen = table[tracks.UNSEEN]
    offsets = detections.shapes.take(detection, axis=1)
    offsets -= tracks.motion(table)[kalman.POSITION, :, kalman.AGILE].take(track, axis=1)
    overlap = geometry.iou(guesses.take(track, axis=2), detections.corners.take(detection, axis=1)[:, None]).max(axis=0)
    handicap = 0.1 * np.minimum(unseen, 1.0) + 0.1 * (1 - table[tracks.CONFIRMED])
    affinity = overlap - 0.05 * np.hypot(offsets[0], offsets[1]) / size[track] - handicap[track]
    plausible = np.abs(offsets[3]) < _MAX_LOG_HEIGHT_RATIO
    same_class = tracks.known_as(table, track, detections.classes[detection])
    if not same_class.all():
        plausible &= same_class | _may_change_class(track, detection, overlap, same_class)

    # Only a confirmed track can outclass another, or a newcomer would keep a returning track from being scored.
    explained = np.where(plausible & (table[tracks.HITS][track] > 1), affinity, NO_AFFINITY)
    best = np.minimum(_best(detection, explained)[detection], _best(track, explained)[track])
    found = Candidates(track, detection, affinity).take(plausible & (affinity > best - _OUTCLASSED)).ranked()
    return found.take(found.ranks() < _PAIRS_PER_DETECTION)


def _best(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    best = np.full(groups.max(initial=0) + 1, NO_AFFINITY)
    np.maximum.at(best, groups, values)
    return best


def _may_change_class(track: np.ndarray, detection: np.ndarray, overlap: np.ndarray, same: np.ndarray) -> np.ndarray:
    """A car may be called a truck where it stands, unless either side has as good a partner in its own class."""
    own = overlap * same
    return (overlap > 0.4) & (np.maximum(_best(track, own)[track], _best(detection, own)[detection]) < overlap - 0.3)
