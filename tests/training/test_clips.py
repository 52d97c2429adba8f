"""The clips that the scorer trains on, and the pairs collected from them."""

import numpy as np
import pytest

from lighttrack_plugin.media.sequence import Sequence
from lighttrack_plugin.models.runtime import load_networks
from lighttrack_plugin.models.weights import SCORER_ONNX, shipped_folder
from lighttrack_plugin.training.clips import random_clip
from lighttrack_plugin.training.collection import Collector
from lighttrack_plugin.training.recordings import BOX, record

WEIGHTS = shipped_folder("default")


@pytest.fixture
def recording(walkers, tmp_path):
    return record(Sequence.open(walkers), load_networks(WEIGHTS, "cpu", "onnx"), [], tmp_path / "cache")


def test_objects_stay_in_the_picture_when_it_is_mirrored(recording):
    clips = filter(None, (random_clip(recording, np.random.default_rng(seed)) for seed in range(30)))
    corners = [clip.labels[:, BOX] for clip in clips if clip.frame_size == (160, 120)]
    assert {boxes[0, 0] < boxes[1, 0] for boxes in corners} == {True, False}
    assert all((boxes >= 0).all() and (boxes[:, 2] <= 160).all() for boxes in corners)


def test_the_pairs_do_not_depend_on_the_number_of_processes(recording):
    spec = load_networks(WEIGHTS, "cpu", "onnx").spec
    alone, shared = (Collector([recording], spec, WEIGHTS / SCORER_ONNX, seed=0).collect(5, jobs) for jobs in (1, 2))
    assert len(alone["targets"])
    np.testing.assert_equal(shared, alone)
