"""Made-up detectors and made-up looks, for labels whose real detections are too clean or have no pixels."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

from lighttrack_plugin.core import geometry
from lighttrack_plugin.core.memory import unit
from lighttrack_plugin.training.recordings import BOX, FRAME, IDENTITY, VISIBILITY, Boxes, occluders


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def wander(rng: np.random.Generator, identities: np.ndarray, steps: float, width: int = 1) -> np.ndarray:
    """(N, width) unit noise that each identity's rows carry on from one to the next, fading over `steps`."""
    kept = np.exp(-1 / steps)
    noise = np.empty((len(identities), width))
    shocks = rng.standard_normal(noise.shape)
    start = kept * rng.standard_normal((1, width))
    noise[identities.argsort(kind="stable")] = lfilter([np.sqrt(1 - kept**2)], [1, -kept], shocks, axis=0, zi=start)[0]
    return noise


def _displaced(corners: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each edge moves by its share of the box's size."""
    sizes = np.tile(corners[:, 2:] - corners[:, :2], 2)
    moved = corners + offsets * sizes
    moved[:, 2:] = np.maximum(moved[:, 2:], moved[:, :2] + 0.3 * sizes[:, :2])
    return moved


def _box_noise(rng: np.random.Generator, identities: np.ndarray, rate: float) -> np.ndarray:
    slow = rng.uniform(0.6, 0.97)
    noise = slow * wander(rng, identities, rate * log_uniform(rng, 0.1, 1.5), 4)
    noise += np.sqrt(1 - slow**2) * rng.standard_t(5, noise.shape) * 0.8
    return noise * (1, 0.4, 1, 0.55)


def _absences(rng: np.random.Generator, identities: np.ndarray, rate: float) -> np.ndarray:
    """0 to 1: spells behind things that have no label, short ones and long ones."""
    absent = expit(8 * (wander(rng, identities, rate * log_uniform(rng, 0.3, 2))[:, 0] - rng.uniform(1.6, 3.4)))
    share = rng.uniform(0, 0.25)
    for identity in np.unique(identities):
        if rng.random() < share:
            rows = np.flatnonzero(identities == identity)
            absent[rows[rng.integers(len(rows)) :][: int(rate * log_uniform(rng, 0.3, 10))]] = 1
    return absent


def degraded(
    boxes: Boxes, identities: np.ndarray, visibility: np.ndarray, rate: float, rng: np.random.Generator
) -> Boxes:
    """A detector's output on its own training frames, made as unsure as it is on new ones."""
    true = identities >= 0
    harm = rng.uniform(0.15, 1.0)
    hardness = 3 * (0.45 - visibility) + wander(rng, identities, rate * log_uniform(rng, 0.15, 1))[:, 0]
    hardness += 0.7 * rng.standard_normal(identities.max() + 2)[identities] + 2.2 * harm - 2.6
    doubt = true * np.maximum(expit(2.2 * hardness), _absences(rng, identities, rate))
    spread = harm * (0.03 + 0.1 * doubt + 0.04 * (1 - visibility))
    # A box that the detector had only memorised slides towards whoever hides its object.
    in_front, cover = occluders(boxes.frames, boxes.corners)
    slide = rng.uniform(0, 0.8) * cover**2 * expit(2 * wander(rng, identities, rate * 0.4)[:, 0])
    corners = boxes.corners + slide[:, None] * (boxes.corners[in_front] - boxes.corners)
    corners = _displaced(corners, spread[:, None] * _box_noise(rng, identities, rate))
    found = Boxes(boxes.frames, corners, boxes.scores * (1 - doubt) * (1 - 0.04 * harm), boxes.embeddings)
    return _with_false_boxes(found, found.corners, identities + 1, visibility, rate, rng, rarity=(1.7, 3.5))


def simulated(labels: np.ndarray, embeddings: np.ndarray | None, rate: float, rng: np.random.Generator) -> Boxes:
    """A detector of random quality, from near perfect to poor, with misses, doubles and clutter."""
    identities, corners = labels[:, IDENTITY].astype(int), labels[:, BOX]
    count, quality = identities.max() + 1, rng.random()
    log_height = np.log(corners[:, 3] - corners[:, 1])
    ease = rng.uniform(2, 6) * (np.minimum(labels[:, VISIBILITY], 0.8) - 0.8) + 0.3 + 4 * quality
    ease += rng.uniform(0, 1.5) * (log_height - np.median(log_height))
    ease += rng.uniform(0.2, 1.2) * rng.standard_normal(count)[identities]
    ease += rng.uniform(0.2, 1) * wander(rng, identities, rate * log_uniform(rng, 0.1, 1))[:, 0]
    ease += log_uniform(rng, 0.05, 0.6) * rng.standard_t(3, len(ease))
    sureness = expit(ease) * (1 - _absences(rng, identities, rate))
    if rng.random() < 0.15:  # scores that collapse for single frames
        sureness *= np.where(rng.random(len(ease)) < rng.uniform(0.02, 0.4), rng.uniform(0, 0.4, len(ease)), 1)
    spread = log_uniform(rng, 0.015, 0.07) * (1.3 - 0.6 * quality) * (1 + 2.5 * (1 - sureness)) * (rng.random() > 0.07)
    noisy = _displaced(corners, spread[:, None] * _box_noise(rng, identities, rate))
    found = Boxes(labels[:, FRAME], noisy, sureness * rng.uniform(0.88, 0.98), embeddings)
    return _with_false_boxes(found, corners, identities, labels[:, VISIBILITY], rate, rng, rarity=(1, 3.5))


def _with_false_boxes(
    found: Boxes,
    corners: np.ndarray,
    identities: np.ndarray,
    visibility: np.ndarray,
    rate: float,
    rng: np.random.Generator,
    rarity: tuple[float, float],
) -> Boxes:
    """Adds doubles on the objects at `corners` and clutter around them, then applies NMS."""
    count, parts = identities.max() + 1, [(np.arange(len(corners)), found.corners, found.scores)]
    for clutter in False, True:
        steps = rate * log_uniform(rng, 0.01, 1.5)
        presence = wander(rng, identities, steps)[:, 0] + 0.3 * rng.standard_normal(len(corners))
        presence += 0.5 * rng.standard_normal(count)[identities] if clutter else 1 - visibility
        presence -= rng.uniform(*rarity)
        offsets = 0.3 * wander(rng, identities, rate, 4) * (1, 0.4, 1, 0.7) + 0.04 * _box_noise(rng, identities, rate)
        if clutter:
            places = rng.standard_normal((count + len(corners), 2)) * (5, 1.2)
            offsets += np.tile(places[identities] if rng.random() < 0.7 else places[count:], 2)  # lasting or scattered
        scores = np.minimum(0.08 + rng.uniform(0.1, 0.5) * presence, 0.8) * (1 if clutter else np.sqrt(found.scores))
        rows = np.flatnonzero(presence > 0)
        parts.append((rows, _displaced(corners, offsets)[rows], scores[rows]))

    rows, boxes, scores = map(np.concatenate, zip(*parts, strict=True))
    if (embeddings := found.embeddings) is not None:
        embeddings = embeddings[rows]
        clutter_rows = slice(len(rows) - len(parts[-1][0]), None)
        backgrounds = unit(rng.standard_normal((count, embeddings.shape[1])))[identities[rows[clutter_rows]]]
        embeddings[clutter_rows] = unit(backgrounds + 0.6 * embeddings[clutter_rows])
    found = Boxes(found.frames[rows], boxes, scores, embeddings)
    return _suppressed(found.take(np.lexsort((-scores, found.frames))), rng.uniform(0.6, 0.8))


def _suppressed(boxes: Boxes, threshold: float) -> Boxes:
    """NMS on boxes sorted by frame and falling score. Frames are laid side by side, so that one search serves all."""
    span = np.ptp(boxes.corners) + 1
    corners = (boxes.corners + span * boxes.frames[:, None] * (1, 0, 1, 0)).T.copy()
    this, other = geometry.touching(corners, corners)
    beaten = this[(other < this) & (geometry.iou(corners[:, this], corners[:, other]) > threshold)]
    return boxes.take(np.delete(np.arange(len(boxes.frames)), beaten))


def invented_looks(labels: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    """(N, 32) embeddings for a cast that ranges from all different, through teams, to all alike."""
    identities = labels[:, IDENTITY].astype(int)
    count = identities.max() + 1
    axes = unit(np.arange(1, 33) ** -rng.uniform(0.3, 0.8))  # a few directions matter most, so lookalikes exist

    def vectors(number: int) -> np.ndarray:
        return axes * rng.standard_normal((number, 32))

    teams = int(rng.integers(1, 4))
    individuality = 1.0 if rng.random() < 0.45 else rng.uniform(0, 0.8)
    looks = individuality * unit(vectors(count)) + rng.uniform(0.2, 0.9) * unit(vectors(1))
    looks += np.sqrt(1 - individuality**2) * unit(vectors(teams))[rng.integers(teams, size=count)]
    restlessness = log_uniform(rng, 0.2, 0.8) * np.exp(0.3 * rng.standard_normal(count))[identities, None]
    change = wander(rng, identities, rate * log_uniform(rng, 1, 6), 32) + 0.7 * wander(rng, identities, rate * 0.15, 32)
    change *= np.exp(0.3 * wander(rng, identities, rate * 0.5))
    views = unit(unit(looks)[identities] + restlessness * axes * change)
    in_front, cover = occluders(labels[:, FRAME], labels[:, BOX])
    share = np.clip(cover * np.exp(0.3 * wander(rng, identities, rate * 0.3)[:, 0]), 0, 0.95)[:, None] ** 1.3
    return unit((1 - share) * views + share * views[in_front]).astype(np.float32)
