"""OSNet x0.25, the appearance model that the peers get with `+reid`."""

import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from lighttrack_plugin.media.images import imagenet_normalised
from lighttrack_plugin.media.offline import require_offline
from lighttrack_plugin.models.onnx_runtime import open_session

Embed = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (N, 4) corners and a BGR frame -> (N, D) of unit length


@cache
def load_reid(path: Path) -> Embed:
    """A safetensors file runs in boxmot's own PyTorch code, and an ONNX export in ONNX Runtime."""
    if not path.is_file():
        raise ValueError(f"{path} does not exist; models are never downloaded")
    if path.suffix == ".safetensors":
        return load_osnet(path).get_features
    if path.suffix != ".onnx":
        raise ValueError(f"{path}: the ReID model must be a .safetensors or .onnx file")
    session = open_session(path, threads=0)
    given = session.get_inputs()[0]

    def embed(boxes: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        height, width = pixels.shape[:2]
        corners = np.clip(boxes.round(), 0, [width - 1, height - 1, width, height]).astype(int)
        cuts = (pixels[y1 : max(y2, y1 + 1), x1 : max(x2, x1 + 1)] for x1, y1, x2, y2 in corners)
        crops = imagenet_normalised(np.stack([cv2.resize(cut, given.shape[:1:-1]) for cut in cuts]))
        features = session.run(None, {given.name: np.ascontiguousarray(crops.transpose(0, 3, 1, 2))})[0]
        return features / np.linalg.norm(features, axis=1, keepdims=True).clip(1e-12)

    return embed


def load_osnet(path: Path, device: str = "cpu") -> Any:
    """boxmot's runner, which picks the architecture by the name of a PyTorch file."""
    import torch
    from safetensors.torch import load_file

    runner = require_offline("boxmot.reid.core", "boxmot").ReID
    weights = load_file(path)
    # boxmot skips the layers that don't fit, and would run on random weights.
    if getattr(weights.get("conv1.conv.weight"), "shape", None) != (16, 3, 7, 7):
        raise ValueError(f"{path} is not OSNet x0.25; export other ReID models as ONNX")
    with tempfile.TemporaryDirectory() as scratch:
        torch.save(weights, copy := Path(scratch, "osnet_x0_25_msmt17.pt"))
        return runner(weights=copy, device=torch.device(device), half=False).model
