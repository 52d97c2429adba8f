"""The optimisation loop that every stage shares: schedule, progress bar, checkpoints and resume."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress, TextColumn
from safetensors.torch import load_file, save_file
from torch import nn

CHECKPOINT_SECONDS = 30


def optimise(
    module: nn.Module,
    loss_of_batch: Callable[[int, np.random.Generator], torch.Tensor],
    *,
    steps: int,
    checkpoint: Path,
    seed: int,
    learning_rate: float = 1e-3,
    weight_decay: float = 0.02,
    anneal: bool = True,
) -> None:
    """Train `module` for `steps`, going on from `checkpoint` if it exists.

    Each step draws from its own generator, so a resumed run sees the batches that an unbroken one would.
    """
    optimiser = torch.optim.AdamW(module.parameters(), learning_rate, weight_decay=weight_decay, fused=True)
    done = _restore(checkpoint, module, optimiser) if checkpoint.exists() else 0
    saved_at = time.monotonic()
    module.train()
    columns = *Progress.get_default_columns(), TextColumn("loss {task.fields[loss]:.4f}")
    with Progress(*columns, console=Console(stderr=True)) as progress:
        task = progress.add_task(checkpoint.stem, total=steps, completed=done, loss=math.nan)
        for step in range(done, steps):
            factor = min(1, (step + 1) / (0.03 * steps)) * (1 + math.cos(math.pi * step / steps)) / 2
            optimiser.param_groups[0]["lr"] = learning_rate * (factor if anneal else 1)
            loss = loss_of_batch(step, np.random.default_rng([seed, step]))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            progress.update(task, advance=1, loss=loss.item())
            if step + 1 == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                _save(checkpoint, module, optimiser, step + 1)
                saved_at = time.monotonic()
    module.eval()


def _save(path: Path, module: nn.Module, optimiser: torch.optim.Optimizer, done: int) -> None:
    tensors = {f"module/{name}": value for name, value in module.state_dict().items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in moments.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".partial")
    save_file({name: value.contiguous() for name, value in tensors.items()} | {"done": torch.tensor(done)}, draft)
    draft.replace(path)


def _restore(path: Path, module: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    tensors = load_file(path)
    module.load_state_dict({name: tensors[f"module/{name}"] for name in module.state_dict()})
    state: dict[int, dict[str, torch.Tensor]] = {}
    parameters = list(module.parameters())
    for key, value in tensors.items():
        if key.startswith("optimiser/"):
            _, index, name = key.split("/")
            # The fused optimiser walks raw memory, so a moment must have its parameter's layout.
            laid_out = torch.empty_like(parameters[int(index)]).copy_(value) if value.ndim else value
            state.setdefault(int(index), {})[name] = laid_out
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return int(tensors["done"])
