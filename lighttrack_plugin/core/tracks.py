"""The track table: one column per track, so that adding or ending tracks is one array operation."""

import math

import numpy as np

from lighttrack_plugin.core import kalman
from lighttrack_plugin.core.detections import COVERED, Detections

MAX_TRACKS = 20_000
_JUMP = 2.0  # box sizes
_PASSING_SPEED = 2.5  # box sizes a second, twice a walk
_RECEDING = 0.3  # log size a second, which distance alone can take off a box
TENTATIVE_SECONDS = 0.11  # how long a track that was never reported may go unseen

# The scorer reads the rows before CLASS. Saved states hold the table, so a change here is a new state format.
(
    UNSEEN,  # seconds since the last match
    UNEMBEDDED,  # seconds since a match was embedded
    UNREMEMBERED,  # seconds since a view entered the memory
    AGE,
    HITS,
    SEEN_SECONDS,
    VIEWS,
    CLEAN_VIEWS,
    CONFIRMED,
    STRENGTH,
    MEAN_STRENGTH,
    COVER,
    JITTER,  # how far matches usually fall from the agile guess, in box sizes
    SURPRISE,  # how far the last one did
    TRUST,  # how sure the scorer was of the last match
    OUTBID,  # how strongly it has lately wanted detections that went to other tracks
    TAKEOVERS,  # how often it has lately taken a detection from a track that was in view
    BELIEF,  # how real the scorer has lately found its boxes
    CLASS,
    ID,  # 0 until the track is first reported
    SERIAL,  # counts every track, reported or not
    WITHHELD,  # seconds for which its boxes have not been shown; a spell out of sight counts as one step
    FORMER_CLASS,  # what it was called before CLASS, which the detector may well call it again
    SHRUNK,  # the log of how much smaller its box is than it lately was, as when the picture's edge cuts it
    _MOTION,
) = range(25)
ROWS = _MOTION + math.prod(kalman.SHAPE)


def motion(table: np.ndarray) -> np.ndarray:
    """A view of the table's Kalman states."""
    return table[_MOTION:].reshape(*kalman.SHAPE, table.shape[1])


def predict(table: np.ndarray, seconds: float, warp: np.ndarray | None) -> None:
    table[UNSEEN : AGE + 1] += seconds
    state = motion(table)
    kalman.predict(state, seconds)
    if warp is not None:
        kalman.move(state, warp)


def start(detections: Detections, chosen: np.ndarray, first_serial: int) -> np.ndarray:
    table = np.zeros((ROWS, len(chosen)))
    table[UNEMBEDDED : UNREMEMBERED + 1] = table[HITS] = 1
    table[STRENGTH : MEAN_STRENGTH + 1] = detections.strength[chosen]
    table[COVER] = detections.overlaps[COVERED][chosen]
    table[CLASS] = table[FORMER_CLASS] = detections.classes[chosen]
    table[SERIAL] = np.arange(first_serial, first_serial + len(chosen))
    motion(table)[:] = kalman.start(detections.shapes.take(chosen, axis=1))
    return table


def correct(
    matched: np.ndarray, detections: Detections, chosen: np.ndarray, doubt: np.ndarray, seconds: float
) -> np.ndarray:
    """Fold each track's detection into it, in place. Returns (4, 3, M) how far each guess was off."""
    state, shapes = motion(matched), detections.shapes.take(chosen, axis=1)
    strength, cover = detections.strength[chosen], detections.overlaps[COVERED][chosen]
    innovation = shapes[:, None] - state[kalman.POSITION]
    kalman.correct(state, innovation, (1 + 3 * np.maximum(1 - strength, 0.0) + 2 * cover) ** 2, doubt)

    surprise = np.abs(innovation[:, kalman.AGILE] / detections.units.take(chosen, axis=1)).sum(axis=0)
    jumped = (surprise > _JUMP) & (matched[UNSEEN] > 2.5 * seconds)
    if jumped.any():  # found again elsewhere, so its old motion says nothing
        state[..., jumped] = kalman.start(shapes[:, jumped])
        surprise[jumped] = matched[JITTER][jumped]
    rate = np.maximum(1 / matched[HITS], 0.1)
    matched[SURPRISE] = np.minimum(surprise, 2.0)
    matched[JITTER] += rate * (matched[SURPRISE] - matched[JITTER])
    matched[MEAN_STRENGTH] += np.minimum(rate, 0.5) * (strength - matched[MEAN_STRENGTH])
    matched[WITHHELD] = np.maximum(matched[WITHHELD], seconds * missed_last_frame(matched, seconds))
    growth = 0.5 * (innovation[2, kalman.LAST] + innovation[3, kalman.LAST])
    matched[SHRUNK] = np.maximum(matched[SHRUNK] - growth - _RECEDING * matched[UNSEEN], 0.0)
    matched[UNSEEN] = 0
    matched[HITS] += 1
    matched[SEEN_SECONDS] += seconds
    classes = detections.classes[chosen]
    np.copyto(matched[FORMER_CLASS], matched[CLASS], where=matched[CLASS] != classes)
    matched[STRENGTH], matched[COVER], matched[CLASS] = strength, cover, classes
    return innovation


def known_as(table: np.ndarray, chosen: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Whether the `chosen` tracks have these `classes`, or had them last. The two broadcast."""
    return (table[CLASS][chosen] == classes) | (table[FORMER_CLASS][chosen] == classes)


def update_belief(table: np.ndarray, owners: np.ndarray, realness: np.ndarray) -> None:
    belief = table[BELIEF]
    belief[owners] += np.maximum(1 / table[HITS][owners], 0.2) * (realness - belief[owners])


def missed_last_frame(table: np.ndarray, seconds: float) -> np.ndarray:
    """To be asked after `predict`, when even a track in view has gone unseen for one step of `seconds`."""
    return table[UNSEEN] > 1.5 * seconds


def travel(table: np.ndarray, sizes: np.ndarray, seconds: float) -> np.ndarray:
    """How far the confirmed tracks in view move in one step, in their `sizes`."""
    distances = np.hypot(*motion(table)[kalman.VELOCITY, :2, kalman.STEADY]) * seconds / sizes
    return distances[(table[CONFIRMED] > 0) & ~missed_last_frame(table, seconds)]


def departed(table: np.ndarray, picture: np.ndarray, seconds: float) -> np.ndarray:
    """Which tracks missed the last frame and are heading out of the picture, given as (4,) corners."""
    shapes, velocities = motion(table)[: kalman.POSITION_VARIANCE, :, kalman.STEADY]
    fronts = shapes[:2] + np.copysign(0.5 * np.exp(shapes[2:]), velocities[:2])
    outside = (fronts < picture[:2, None]) | (fronts > picture[2:, None])
    return (outside[0] | outside[1]) & missed_last_frame(table, seconds)


def was_passing(table: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which tracks were last seen as fast as traffic, which does not turn back once it has left the picture."""
    # A box that the edge cuts down to a sliver is given back only part of its size, as its centre moves slower too.
    return kalman.was_faster(motion(table), table[UNSEEN], _PASSING_SPEED * sizes * np.exp(0.5 * table[SHRUNK]))


def surviving(table: np.ndarray, seconds: float, step: float, lost_seconds: float, memory_seconds: float) -> np.ndarray:
    """Which tracks live to see a frame `seconds` on. The usual `step` between frames does not count as unseen.

    Past the limit, those unseen for longest make room.
    """
    lifetime = np.where(table[CLEAN_VIEWS] > 1, max(lost_seconds, memory_seconds), lost_seconds)
    alive = table[UNSEEN] + seconds <= np.where(table[CONFIRMED], lifetime, TENTATIVE_SECONDS) + step
    if len(alive) > MAX_TRACKS:
        alive[table[UNSEEN].argsort(kind="stable")[MAX_TRACKS:]] = False
    return alive
