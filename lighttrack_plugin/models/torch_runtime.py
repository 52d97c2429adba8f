"""Running the networks in PyTorch: plainly, and tuned for CUDA."""

import threading
import warnings
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from lighttrack_plugin.models.crops import MAX_BATCH, crop_batches, pixel_bounds
from lighttrack_plugin.models.model import Model

_CROP_BATCHES = (4, 16, MAX_BATCH)
_PAIR_BATCHES = (256, 1024, 4096)


class TorchNetworks:
    """Crops are cut on the CPU and the networks run as they are defined. Serves `cpu` and `mps`."""

    def __init__(self, model: Model, device: str) -> None:
        self.spec, self.device = model.spec, _available(device)
        _fold_batch_norms(model)
        self.model = model.to(self.device)

    @torch.inference_mode()
    def embed(self, frame: Any, boxes: np.ndarray) -> np.ndarray:
        batches = crop_batches(frame, boxes, self.spec.crop_size)
        return torch.cat([self.model.encoder(self._tensor(crops)) for crops in batches]).cpu().numpy()

    @torch.inference_mode()
    def score(self, features: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        return self.model.scorer(self._tensor(features), self._tensor(rivals)).cpu().numpy()

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)


class DeviceNetworks(TorchNetworks):
    """One upload of the frame, crops cut on the device, and each network replayed at a few fixed batch sizes.

    On CUDA the encoder is in half precision and the replays are CUDA graphs. The rest also runs on CPU tensors.
    """

    def __init__(self, model: Model, device: str) -> None:
        super().__init__(model, device)
        if self.device.type == "cuda":
            self.model.encoder.half()
        self._replays: dict[tuple[str, int], _Replay] = {}
        self._lock = threading.Lock()  # replays have fixed buffers

    @torch.inference_mode()
    def embed(self, frame: Any, boxes: np.ndarray) -> np.ndarray:
        bounds = pixel_bounds(boxes, *frame.shape[:2])
        if isinstance(frame, np.ndarray):
            top, bottom = bounds[:, 1].min(), bounds[:, 3].max()  # only the rows that hold a box go up
            bounds[:, 1::2] -= top
            rows = frame[top:bottom]
            if not rows.flags.c_contiguous:  # NumPy packs pixels several times slower
                rows = np.atleast_3d(cv2.merge(list(rows.transpose(2, 0, 1))))
            with warnings.catch_warnings(action="ignore"):  # a read-only frame is only read
                frame = torch.from_numpy(rows)
        pixels, parts = frame.to(self.device), []
        with self._lock:
            for batch in self._tensor(bounds).split(MAX_BATCH):
                size = next(size for size in _CROP_BATCHES if size >= len(batch))
                crops = cut_crops_on_device(pixels, batch, self.spec.crop_size)
                replay = self._replay("encoder", size, lambda: [crops.new_zeros(size, *crops.shape[1:])])  # noqa: B023
                replay.inputs[0][: len(batch)] = crops
                parts.append(replay()[: len(batch)].cpu())
        return torch.cat(parts).numpy()

    @torch.inference_mode()
    def score(self, features: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        size = next((size for size in _PAIR_BATCHES if size >= len(features)), None)
        if size is None:
            return super().score(features, rivals)
        with self._lock:
            replay = self._replay(
                "scorer",
                size,
                lambda: [
                    torch.zeros(size, self.spec.features, device=self.device),
                    torch.zeros(self.spec.tokens, size, dtype=torch.int64, device=self.device),
                ],
            )
            replay.inputs[0][: len(features)].copy_(torch.from_numpy(features), non_blocking=True)
            replay.inputs[1][:, : rivals.shape[1]].copy_(torch.from_numpy(rivals), non_blocking=True)
            return replay()[: rivals.shape[1]].cpu().numpy()

    def _replay(self, network: str, size: int, blank_inputs: Callable[[], list[torch.Tensor]]) -> "_Replay":
        if (network, size) not in self._replays:
            self._replays[network, size] = _Replay(getattr(self.model, network), blank_inputs())
        return self._replays[network, size]


class _Replay:
    """A network bound to fixed inputs. Rows left over from earlier calls are computed and ignored."""

    def __init__(self, network: nn.Module, inputs: list[torch.Tensor]) -> None:
        self.network, self.inputs = network, inputs
        self.graph: torch.cuda.CUDAGraph | None = None
        if inputs[0].is_cuda:
            with torch.cuda.device(inputs[0].device):
                side = torch.cuda.Stream()
                side.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(side):  # libraries set themselves up on a first run, which cannot be captured
                    for _ in range(3):
                        network(*inputs)
                torch.cuda.current_stream().wait_stream(side)
                self.graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(self.graph, stream=side, capture_error_mode="thread_local"):
                    self.output = network(*inputs)

    def __call__(self) -> torch.Tensor:
        if self.graph is None:
            return self.network(*self.inputs)
        self.graph.replay()
        return self.output


def cut_crops_on_device(frame: torch.Tensor, bounds: torch.Tensor, size: tuple[int, int]) -> torch.Tensor:
    """What `cut_crops` gives, as floats, for (N, 4) pixel bounds. Gathers four pixels for each one it makes."""
    neighbours, shares = [], []
    for axis, length in (1, size[0]), (0, size[1]):
        first, last = bounds[:, axis, None], bounds[:, axis + 2, None] - 1
        centres = (torch.arange(length, device=frame.device) + 0.5) / length
        place = (first + centres * (last - first + 1) - 0.5).clamp(first, last)
        below = place.long()
        neighbours.append(torch.stack([below, torch.minimum(below + 1, last)]))
        shares.append(place - below)
    pixels = frame[neighbours[0][:, None, :, :, None], neighbours[1][None, :, :, None, :], :3].float()
    rows = torch.lerp(pixels[0], pixels[1], shares[0][:, :, None, None])
    return torch.lerp(rows[0], rows[1], shares[1][:, None, :, None]).expand(-1, -1, -1, 3)


def _available(device: str) -> torch.device:
    chosen = torch.device(device)
    if chosen.type == "cuda" and (chosen.index or 0) >= torch.cuda.device_count():
        raise ValueError(f"device is {device}, but PyTorch sees {torch.cuda.device_count()} CUDA devices")
    if chosen.type == "mps" and not torch.backends.mps.is_available():
        raise ValueError("device is mps, but PyTorch sees no Apple GPU")
    return chosen


def _fold_batch_norms(model: Model) -> None:
    for block in list(model.encoder.modules()):
        if isinstance(block, nn.Sequential) and len(block) > 1 and isinstance(block[1], nn.BatchNorm2d):
            block[0], block[1] = fuse_conv_bn_eval(block[0], block[1]), nn.Identity()  # type: ignore[type-var]
