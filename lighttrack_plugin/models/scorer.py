"""The pair scorer (TBSS)."""

import torch
from torch import nn

from lighttrack_plugin.models.weights import OUTPUTS

WIDTH, HIDDEN, HEADS = 48, 128, 4


class PairScorer(nn.Module):
    """One transformer layer with four heads, in which a pair attends to itself and its rivals.

    With one token this is the paper's scorer: a linear map in, the layer, a linear map out.
    """

    centre: torch.Tensor
    scale: torch.Tensor
    heads: torch.Tensor

    def __init__(self, features: int, tokens: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        self.register_buffer("heads", torch.eye(HEADS).repeat_interleave(WIDTH // HEADS, dim=0), persistent=False)
        self.embed = nn.Linear(features, WIDTH) if tokens == 1 else _perceptron(features, WIDTH)
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        # A token's place says whether it is the pair itself, or a rival for its detection or for its track.
        self.key_place = nn.Parameter(0.3 * torch.randn(tokens, 1, WIDTH))
        self.value_place = nn.Parameter(1 + 0.3 * torch.randn(tokens, 1, WIDTH))
        self.feed_forward = _perceptron(WIDTH, WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))
        self.verdict = nn.Linear(WIDTH, OUTPUTS)

    def forward(self, features: torch.Tensor, rivals: torch.Tensor) -> torch.Tensor:
        """(R, F) features and (tokens, P) rows of them, each pair's own first, become (P, OUTPUTS) logits."""
        tokens = self.embed((features - self.centre) * self.scale)
        pair = nn.functional.embedding(rivals[0], tokens)
        keys = nn.functional.embedding(rivals, self.key(tokens)) + self.key_place
        values = nn.functional.embedding(rivals, self.value(tokens)) * self.value_place
        # Summing over each head by a matrix product is far faster than thousands of tiny batched ones.
        attention = torch.softmax((keys * self.query(pair)) @ (self.heads * (WIDTH // HEADS) ** -0.5), dim=0)
        pair = self.norms[0](pair + self.mix((attention @ self.heads.T * values).sum(dim=0)))
        return self.verdict(self.norms[1](pair + self.feed_forward(pair)))


def _perceptron(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))
