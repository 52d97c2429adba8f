"""The appearance encoder (LAE)."""

from functools import partial

import torch
from torch import nn
from torchvision.models import mobilenet_v3_small

from lighttrack_plugin.extras import require

EMBEDDING_SIZE = 32
BACKBONE_CHANNELS = 576


class AppearanceEncoder(nn.Module):
    """MobileNetV3-Small, pooling and a projection: (N, H, W, 3) BGR bytes become (N, 32) unit vectors.

    Pooling into `stripes` horizontal bands keeps a red shirt over blue trousers apart from the reverse.
    """

    mean: torch.Tensor
    scale: torch.Tensor

    def __init__(self, stripes: int) -> None:
        super().__init__()
        self.stripes = stripes
        self.backbone = mobilenet_v3_small(norm_layer=partial(nn.BatchNorm2d, eps=1e-5)).features
        self.project = nn.Linear(BACKBONE_CHANNELS * stripes, EMBEDDING_SIZE, bias=False)
        self.centre = nn.BatchNorm1d(EMBEDDING_SIZE, affine=False)
        self.register_buffer("mean", 255 * torch.tensor([0.406, 0.456, 0.485]).view(3, 1, 1), persistent=False)
        self.register_buffer("scale", 1 / (255 * torch.tensor([0.225, 0.224, 0.229]).view(3, 1, 1)), persistent=False)

    def pooled(self, crops: torch.Tensor) -> torch.Tensor:
        """(N, 576 * stripes) backbone features."""
        pixels = (crops.permute(0, 3, 1, 2).to(self.mean.dtype) - self.mean) * self.scale
        maps = self.backbone(pixels)
        return nn.functional.avg_pool2d(maps, (maps.shape[2] // self.stripes, maps.shape[3])).flatten(1)

    def embed(self, pooled: torch.Tensor) -> torch.Tensor:
        return nn.functional.normalize(self.centre(self.project(pooled)).float())

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        return self.embed(self.pooled(crops))

    def start_from_imagenet(self) -> None:
        """Download timm's ImageNet weights, which list the same layers in the same order."""
        timm = require("timm", "train")
        source = timm.create_model("mobilenetv3_small_100.lamb_in1k", pretrained=True).state_dict()
        state = dict(zip(self.backbone.state_dict(), source.values(), strict=False))
        state["0.0.weight"] = state["0.0.weight"].flip(1)  # theirs reads RGB
        self.backbone.load_state_dict(state)
