"""The paper's recipe: encoder and scorer together, on balanced pairs of labelled crops (APS)."""

import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from lighttrack_plugin.core.pairs import describe_as_published
from lighttrack_plugin.models.model import Model
from lighttrack_plugin.models.weights import MATCH
from lighttrack_plugin.training.augment import augment
from lighttrack_plugin.training.crop_sets import CropSet
from lighttrack_plugin.training.loop import optimise
from lighttrack_plugin.training.losses import triplet_loss
from lighttrack_plugin.training.recordings import BOX, FRAME, frame_slices
from lighttrack_plugin.training.sampling import PAIRS_PER_FRAME

EPOCHS = 20
TRAINING_SHARE = 0.8
_OBJECTS_PER_FRAME = 16


class FramePair(NamedTuple):
    """The objects that two neighbouring cached frames share: rows of `crop_set`, aligned by id."""

    crop_set: CropSet
    frame_size: tuple[int, int]
    earlier: np.ndarray
    later: np.ndarray


def frame_pairs(crop_set: CropSet, frame_size: tuple[int, int]) -> list[FramePair]:
    assert crop_set.labels is not None
    parts = frame_slices(crop_set.labels[:, FRAME], np.unique(crop_set.labels[:, FRAME]))
    found = []
    for before, after in itertools.pairwise(parts):
        _, earlier, later = np.intersect1d(crop_set.ids[before], crop_set.ids[after], return_indices=True)
        if len(earlier) > 1:
            found.append(FramePair(crop_set, frame_size, before.start + earlier, after.start + later))
    return found


def balanced_pairs(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Detection and track indices: at most 50 pairs, as many of one object as of two."""
    same = rng.permutation(count)[: PAIRS_PER_FRAME // 2]
    return np.tile(same, 2), np.concatenate([same, (same + rng.integers(1, count, len(same))) % count])


def joint_loss(model: Model, pair: FramePair, rng: np.random.Generator) -> torch.Tensor:
    """Triplet plus binary cross-entropy."""
    chosen = rng.permutation(len(pair.later))[:_OBJECTS_PER_FRAME]
    rows, count = np.concatenate([pair.later[chosen], pair.earlier[chosen]]), len(chosen)
    crops, device = pair.crop_set.crops[rows], model.scorer.centre.device
    embeddings = model.encoder(
        torch.from_numpy(augment(crops, rng, occlude=False) if model.training else crops).to(device)
    )

    assert pair.crop_set.labels is not None
    corners = pair.crop_set.labels[rows, BOX].T
    detections, tracks = balanced_pairs(count, rng)
    boxes = describe_as_published(corners[:, count + tracks], corners[:, detections], pair.frame_size)
    features = torch.cat(
        [torch.from_numpy(boxes).to(device), embeddings[detections], embeddings[count + tracks]], dim=1
    )
    logits = model.scorer(features, torch.arange(len(features), device=device)[None])[:, MATCH]
    same = torch.from_numpy(detections == tracks).to(logits)
    ids = torch.arange(count, device=device).repeat(2)
    return triplet_loss(embeddings, ids) + functional.binary_cross_entropy_with_logits(logits, same)


def train_as_published(
    model: Model, pairs: list[FramePair], *, steps: int, checkpoint: Path, seed: int, device: str
) -> float:
    """Twenty epochs over as many frames as `steps` allows. Returns the loss on the 20% kept for validation."""
    if len(pairs) < 2:
        raise ValueError("the paper's recipe needs frames with at least two labelled objects in them")
    order = np.random.default_rng(seed).permutation(len(pairs))[: max(round(steps / EPOCHS / TRAINING_SHARE), 2)]
    training, validation = np.split(order, [int(TRAINING_SHARE * len(order))])

    def loss(step: int, rng: np.random.Generator) -> torch.Tensor:
        epoch, place = divmod(step, len(training))
        return joint_loss(model, pairs[np.random.default_rng([seed, 0, epoch]).permutation(training)[place]], rng)

    model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimise(model, loss, steps=EPOCHS * len(training), checkpoint=checkpoint, seed=seed, weight_decay=0, anneal=False)
    with torch.no_grad():
        losses = [float(joint_loss(model, pairs[index], np.random.default_rng(seed))) for index in validation]
    model.cpu()
    return float(np.mean(losses))
