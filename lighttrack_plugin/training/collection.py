"""Tracking random clips to collect the pairs that the scorer learns from. Workers that import this need no PyTorch."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from lighttrack_plugin.core import pairs
from lighttrack_plugin.models.onnx_runtime import open_session
from lighttrack_plugin.models.weights import LASTING, MATCH, OUTPUTS, REAL, Spec
from lighttrack_plugin.training.cache import Arrays
from lighttrack_plugin.training.clips import random_clip
from lighttrack_plugin.training.invented_scenes import invent_scene
from lighttrack_plugin.training.recordings import Recording
from lighttrack_plugin.training.sampling import sample_pairs

INVENTED_SHARE = 0.16
# Of the clips from recordings: with pixels, with real detections only, with labels only.
_SHARES = np.array([0.56, 0.34, 0.1])


class ScorerOnly:
    """Networks for replays, whose embeddings are recorded. Without a scorer's ONNX file, overlap stands in for it."""

    def __init__(self, spec: Spec, scorer: Path | None) -> None:
        self.spec, self._session = spec, scorer and open_session(scorer)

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


@dataclass
class Collector:
    """Each clip has its own seed, so the pairs do not depend on the number of processes."""

    recordings: list[Recording]
    spec: Spec
    scorer: Path | None
    seed: int

    def collect(self, clips: int, jobs: int) -> Arrays:
        parts = list(track(self._parts(clips, jobs), "tracking", total=clips, console=Console(stderr=True)))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _parts(self, clips: int, jobs: int) -> Iterator[Arrays]:
        if jobs == 1:
            yield from map(self.one_clip, range(clips))
            return
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _adopt, (self,)) as pool:
            yield from pool.map(_one_clip, range(clips))

    @cached_property
    def _networks(self) -> ScorerOnly:
        return ScorerOnly(self.spec, self.scorer)

    def one_clip(self, number: int) -> Arrays:
        rng = np.random.default_rng([self.seed, number])
        kinds = np.array([0 if r.camera is not None else 1 if r.detectors else 2 for r in self.recordings])
        chances = _SHARES[kinds] / np.bincount(kinds)[kinds]
        while True:
            recording = self.recordings[rng.choice(len(kinds), p=chances / chances.sum())]
            clip = random_clip(invent_scene(rng) if rng.random() < INVENTED_SHARE else recording, rng)
            if clip and (samples := sample_pairs(clip, self._networks, rng)):
                return samples


_collector: Collector  # a worker's own, sent once and not with every clip


def _adopt(collector: Collector) -> None:
    global _collector
    _collector = collector


def _one_clip(number: int) -> Arrays:
    return _collector.one_clip(number)
