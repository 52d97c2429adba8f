"""Training the scorer in rounds: the tracker runs with it, and it learns from what the tracker then met."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch.nn import functional

from lighttrack_plugin.core import pairs
from lighttrack_plugin.models.model import Model
from lighttrack_plugin.models.onnx_runtime import open_session
from lighttrack_plugin.models.runtime import Networks
from lighttrack_plugin.models.scorer import PairScorer
from lighttrack_plugin.models.weights import GAINS, LASTING, MATCH, OUTPUTS, REAL, Spec
from lighttrack_plugin.training import sampling
from lighttrack_plugin.training.cache import Arrays, cached
from lighttrack_plugin.training.clips import random_clip
from lighttrack_plugin.training.invented_scenes import invent_scene
from lighttrack_plugin.training.loop import optimise
from lighttrack_plugin.training.recordings import Recording

BATCH = 512
ROUNDS_KEPT = 3
INVENTED_SHARE = 0.16
# Of the clips from recordings: with pixels, with real detections only, with labels only.
_SHARES = np.array([0.47, 0.41, 0.12])


class ScorerOnly:
    """Networks for replays, whose embeddings are recorded. Without a scorer, overlap stands in for it."""

    def __init__(self, model: Model, *, trained: bool = True) -> None:
        self.spec: Spec = model.spec
        self._session = None
        if trained:
            with tempfile.TemporaryDirectory() as scratch:
                model.export_scorer(Path(scratch, "scorer.onnx"))
                self._session = open_session(Path(scratch, "scorer.onnx"))

    def embed(self, frame: Any, boxes: np.ndarray) -> np.ndarray:
        raise TypeError("a replay has no pixels to embed")

    def score(self, features: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        if self._session:
            return self._session.run(None, {"features": features, "rivals": rivals})[0]
        logits = np.zeros((rivals.shape[1], OUTPUTS))
        own = features[:-1]
        logits[:, MATCH] = np.where(own[:, pairs.PAIRED], 10 * (own[:, pairs.IOUS].mean(axis=1) - 0.35), 1)
        logits[:, REAL] = 10 * (own[:, pairs.STRENGTH] - 0.5)
        logits[:, LASTING] = 3
        return logits


def train_scorer(
    model: Model,
    recordings: list[Recording],
    *,
    rounds: int,
    clips: int,
    steps: int,
    learning_rate: float,
    from_scratch: bool,
    folder: Path,
    seed: int,
) -> None:
    """The last round gets `clips` and `steps` in full, and each earlier one half as many as the next."""
    pool: list[Arrays] = []
    for number in range(rounds):
        share, round_seed = 0.5 ** (rounds - 1 - number), 1000 * seed + number
        untrained = from_scratch and number == 0

        def build(count: int = int(clips * share) + 1, untrained: bool = untrained, seed: int = round_seed) -> Arrays:
            return collect(recordings, ScorerOnly(model, trained=not untrained), count, np.random.default_rng(seed))

        pool = [*pool, cached(folder, f"pairs-{number}", build)][-ROUNDS_KEPT:]
        if untrained:
            own = torch.from_numpy(pool[0]["tokens"][:, 0].astype(np.float32))
            model.scorer.centre, model.scorer.scale = own.mean(dim=0), 1 / (own.std(dim=0) + 0.05)
        optimise(
            model.scorer,
            partial(batch_loss, model.scorer, pool),
            steps=int(steps * share) + 1,
            checkpoint=folder / f"scorer-{number}.safetensors",
            seed=round_seed,
            learning_rate=learning_rate,
            weight_decay=0.05,
        )


def collect(recordings: list[Recording], networks: Networks, clips: int, rng: np.random.Generator) -> Arrays:
    kinds = np.array([0 if r.camera is not None else 1 if r.detectors else 2 for r in recordings])
    chances = _SHARES[kinds] / np.bincount(kinds)[kinds]
    parts: list[Arrays] = []
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("tracking", total=clips)
        while len(parts) < clips:
            recording = recordings[rng.choice(len(recordings), p=chances / chances.sum())]
            clip = random_clip(invent_scene(rng) if rng.random() < INVENTED_SHARE else recording, rng)
            if clip and (samples := sampling.sample_pairs(clip, networks, rng)):
                parts.append(samples)
                progress.advance(task)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def batch_loss(scorer: PairScorer, pool: list[Arrays], step: int, rng: np.random.Generator) -> torch.Tensor:
    sizes = np.array([len(part["targets"]) for part in pool])
    picks = [
        rng.integers(size, size=count)
        for size, count in zip(sizes, rng.multinomial(BATCH, sizes / sizes.sum()), strict=True)
    ]
    tokens, targets = (
        torch.from_numpy(np.concatenate([part[name][pick] for part, pick in zip(pool, picks, strict=True)]))
        for name in ("tokens", "targets")
    )
    # Most rivals are blank, and one row serves for all of those.
    present = tokens[:, :, pairs.STRENGTH] > 0
    rivals = (present.flatten().cumsum(0).view_as(present) * present).T
    logits = scorer(functional.pad(tokens[present].float(), (0, 0, 1, 0)), rivals)

    cross_entropy = functional.binary_cross_entropy_with_logits
    match = cross_entropy(logits[:, MATCH], targets[:, sampling.IS_MATCH], targets[:, sampling.WEIGHT])
    real = cross_entropy(logits[:, REAL], targets[:, sampling.REALNESS], targets[:, sampling.REAL_WEIGHT])
    lasting = cross_entropy(logits[:, LASTING], targets[:, sampling.TENURE], targets[:, sampling.TENURE_WEIGHT])
    pull = (logits[:, GAINS].sigmoid() * targets[:, sampling.PULLS]).view(-1, 4, 2).sum(dim=2)
    box = ((targets[:, sampling.BOX_ERROR] - pull).abs().sum(dim=1) * targets[:, sampling.BOX_WEIGHT]).mean()
    return match + 0.5 * (real + lasting) + box
