"""Moments worth a look: where a tracker's id for one object changes."""

from collections.abc import Iterator, Mapping
from itertools import islice, permutations, zip_longest
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from lighttrack_plugin.core.geometry import iou
from lighttrack_plugin.media.mot_files import in_frame

_SAME_OBJECT = 0.5  # overlap, as in the benchmark


class Moment(NamedTuple):
    tracker: str  # whose id changed
    witness: str | None  # the tracker that kept one id; None where labels say that it is one object
    before: np.ndarray  # the object's frame, id, x1, y1, x2, y2 when last seen under the old id
    after: np.ndarray  # and when first seen under the new one


def pick_moments(tracks: Mapping[str, np.ndarray], labels: np.ndarray | None, limit: int = 12) -> list[Moment]:
    """Trackers take turns, so that none is spared, each with its clearest moments first."""
    if labels is not None:
        counted = labels[labels[:, 6] != 0]
        found = [[Moment(name, None, *rows) for rows in id_changes(counted, tracks[name])] for name in tracks]
    else:
        pairs = [pair for pair in permutations(tracks, 2) if next(iter(tracks)) in pair]
        found = [[Moment(a, b, *rows) for rows in id_changes(tracks[b], tracks[a])] for a, b in pairs]
    turns = zip_longest(*(sorted(moments, key=_clarity, reverse=True) for moments in found))
    distinct: dict[tuple, Moment] = {}
    for moment in (moment for turn in turns for moment in turn if moment):
        distinct.setdefault((moment.witness, *moment.after[:2]), moment)  # trackers often stumble together
    return sorted(islice(distinct.values(), limit), key=lambda moment: moment.after[0])


def _clarity(moment: Moment) -> float:
    """The object's height, times its visibility where labels give that."""
    visibility = 1 if moment.witness else min(moment.before[8], moment.after[8]) + 0.1
    return (moment.after[5] - moment.after[3]) * visibility


def id_changes(reference: np.ndarray, tracks: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pairs of rows of one object in `reference` that `tracks` covers under two ids. Both are sorted by frame."""
    latest: dict[float, tuple[float, np.ndarray]] = {}
    for number in np.unique(reference[:, 0]):
        objects, found = in_frame(reference, number), in_frame(tracks, number)
        overlap = iou(objects.T[2:6, :, None], found.T[2:6, None])
        held = np.array([latest.get(who, (np.nan,))[0] for who in objects[:, 1]])
        # An id that still fits is kept, so that two overlapping objects don't seem to trade ids.
        gain = np.where(overlap >= _SAME_OBJECT, overlap + (held[:, None] == found[:, 1]), 0)
        for row, column in zip(*linear_sum_assignment(gain, maximize=True), strict=True):
            if gain[row, column]:
                who, track_id = objects[row, 1], found[column, 1]
                if who in latest and latest[who][0] != track_id:
                    yield latest[who][1], objects[row]
                latest[who] = track_id, objects[row]


def covering(tracks: np.ndarray, place: np.ndarray) -> np.ndarray:
    """The row of `tracks`, if any, that lies best on a moment's `before` or `after`: (0 or 1, 8)."""
    found = in_frame(tracks, place[0])
    overlap = iou(found.T[2:6], place[2:6, None])
    return found[np.argsort(-overlap)[: int(overlap.max(initial=0) >= _SAME_OBJECT)]]
