"""Losses on embeddings."""

import torch
from torch.nn import functional

TRIPLET_MARGIN = 1.0


def triplet_loss(embeddings: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
    """The paper's triplet loss on squared distances, with each anchor's hardest positive and negative."""
    distances = 2 - 2 * embeddings @ embeddings.T
    same = ids[:, None] == ids
    farthest_same = distances.masked_fill(~same, 0).amax(dim=1)
    nearest_other = distances.masked_fill(same, 4).amin(dim=1)
    return functional.relu(farthest_same - nearest_other + TRIPLET_MARGIN).mean()


def neighbour_loss(embeddings: torch.Tensor, teacher: torch.Tensor) -> torch.Tensor:
    """Distillation: each crop should rank the batch's other crops as the teacher does."""
    itself = 1e4 * torch.eye(len(embeddings), device=embeddings.device)
    ours = functional.log_softmax(8 * embeddings @ embeddings.T - itself, dim=1)
    theirs = functional.softmax(10 * teacher @ teacher.T - itself, dim=1)
    return functional.kl_div(ours, theirs, reduction="batchmean")
