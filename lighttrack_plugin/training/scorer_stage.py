"""Training the scorer in rounds: the tracker runs with it, and it learns from what the tracker then met."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from lighttrack_plugin.core import pairs
from lighttrack_plugin.models.model import Model
from lighttrack_plugin.models.scorer import PairScorer
from lighttrack_plugin.models.weights import GAINS, LASTING, MATCH, REAL, SCORER_ONNX
from lighttrack_plugin.training import sampling
from lighttrack_plugin.training.cache import Arrays, cached
from lighttrack_plugin.training.collection import Collector
from lighttrack_plugin.training.loop import optimise
from lighttrack_plugin.training.plan import Plan
from lighttrack_plugin.training.recordings import Recording

BATCH = 512
ROUNDS_KEPT = 3

Samples = dict[str, torch.Tensor]


def train_scorer(model: Model, recordings: list[Recording], plan: Plan, learning_rate: float, folder: Path) -> None:
    """The last round gets the plan's clips and steps in full, and each earlier one half as many as the next."""
    pool: list[Samples] = []
    for number in range(plan.rounds):
        share, seed = 0.5 ** (plan.rounds - 1 - number), 1000 * plan.seed + number
        untrained = plan.from_scratch and number == 0
        collect = partial(_collect, model, untrained, recordings, int(plan.clips * share) + 1, seed, plan.jobs)
        arrays = cached(folder, f"pairs-{number}", collect)
        pool = [*pool[1 - ROUNDS_KEPT :], {name: torch.from_numpy(a).to(plan.device) for name, a in arrays.items()}]
        if untrained:
            own = pool[0]["tokens"][:, 0].float()
            model.scorer.centre, model.scorer.scale = own.mean(dim=0), 1 / (own.std(dim=0) + 0.05)
        optimise(
            model.scorer.to(plan.device),
            partial(batch_loss, model.scorer, pool),
            steps=int(plan.scorer_steps * share) + 1,
            checkpoint=folder / f"scorer-{number}.safetensors",
            seed=seed,
            learning_rate=learning_rate,
            weight_decay=0.05,
        )
        model.scorer.cpu()


def _collect(model: Model, untrained: bool, recordings: list[Recording], clips: int, seed: int, jobs: int) -> Arrays:
    with tempfile.TemporaryDirectory() as scratch:
        scorer = None if untrained else Path(scratch, SCORER_ONNX)
        if scorer:
            model.export_scorer(scorer)
        return Collector(recordings, model.spec, scorer, seed).collect(clips, jobs)


def batch_loss(scorer: PairScorer, pool: list[Samples], step: int, rng: np.random.Generator) -> torch.Tensor:
    lengths = np.array([len(part["targets"]) for part in pool])
    picks = [
        torch.from_numpy(rng.integers(length, size=count)).to(scorer.centre.device)
        for length, count in zip(lengths, rng.multinomial(BATCH, lengths / lengths.sum()), strict=True)
    ]
    tokens, targets = (
        torch.cat([part[name].index_select(0, pick) for part, pick in zip(pool, picks, strict=True)])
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
