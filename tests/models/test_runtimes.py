"""Every runtime gives the same numbers."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from lighttrack_plugin import LightTrack
from lighttrack_plugin.models import tensor_file, weights
from lighttrack_plugin.models.model import Model
from lighttrack_plugin.models.runtime import load_networks
from lighttrack_plugin.models.torch_runtime import DeviceNetworks, TorchNetworks
from tests.core.scenes import crowd, ground, track

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")
CUDA = [pytest.mark.cuda, NO_GPU]
RUNTIMES = [(TorchNetworks, "cpu"), (DeviceNetworks, "cpu"), pytest.param(DeviceNetworks, "cuda", marks=CUDA)]


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize(("runtime", "device"), RUNTIMES)
def test_the_networks_agree_with_onnx_runtime(runtime, device, preset):
    folder, rng = weights.shipped_folder(preset), np.random.default_rng(0)
    ours, reference = runtime(Model.load(folder), device), load_networks(folder, "cpu", "onnx")
    for count in (70, 3, 1) if preset == "default" else (3,):
        low = rng.uniform(-20, 400, (count, 2))
        boxes = np.hstack([low, low + rng.uniform(30, 300, (count, 2))])
        for frame in ground(), ground()[..., :1], ground()[..., ::-1], torch.from_numpy(ground()).to(device):
            assert (ours.embed(frame, boxes) * reference.embed(frame, boxes)).sum(axis=1).min() > 0.995
    for count in 300, 20, 5000:
        features = rng.random((count, ours.spec.features), np.float32)
        rivals = rng.integers(count, size=(ours.spec.tokens, count - 1))
        np.testing.assert_allclose(ours.score(features, rivals), reference.score(features, rivals), atol=2e-3)


@pytest.mark.parametrize(("runtime", "device"), RUNTIMES)
def test_the_tracks_agree_with_onnx_runtime(runtime, device):
    tracker = LightTrack()
    tracker._networks = runtime(Model.load(weights.shipped_folder("default")), device)
    tracker.reset()
    frames = [(rows, torch.from_numpy(frame).to(device)) for rows, frame in crowd(0, count=5)]
    ours, reference = np.vstack(track(tracker, frames)), np.vstack(track(LightTrack(), crowd(0, count=5)))
    np.testing.assert_array_equal(ours[:, 4:], reference[:, 4:])
    np.testing.assert_allclose(ours[:, :4], reference[:, :4], atol=1)


def test_a_pair_sees_its_rivals():
    networks = load_networks(weights.shipped_folder("default"), "cpu", "onnx")
    features = np.random.default_rng(0).random((3, networks.spec.features), np.float32)
    first, second = networks.score(features, np.array([[0, 0], *[[1, 2]] * 6]))
    assert np.abs(first - second).max() > 0.01


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_shipped_weights_are_small_and_name_no_path(preset):
    contents = [file.read_bytes() for file in weights.shipped_folder(preset).iterdir()]
    assert sum(map(len, contents)) < 10e6 and not any(b"site-packages" in content for content in contents)


@pytest.mark.parametrize("name", [weights.TENSORS, weights.ENCODER_ONNX])
def test_truncated_weights_are_named(tmp_path, name):
    folder = shutil.copytree(weights.shipped_folder("default"), tmp_path / "weights")
    (folder / name).write_bytes((folder / name).read_bytes()[:100_000])
    with pytest.raises(ValueError, match=f"{name} is cut short"):
        LightTrack(weights=folder)


def test_newer_weights_are_named(tmp_path):
    tensor_file.write(tmp_path / weights.TENSORS, weights.FORMAT, 2, {}, {})
    with pytest.raises(ValueError, match="upgrade"):
        LightTrack(weights=tmp_path)


def test_weights_for_other_features_are_named(tmp_path):
    folder = shutil.copytree(weights.shipped_folder("default"), tmp_path / "weights")
    facts, arrays = tensor_file.read(folder / weights.TENSORS, weights.FORMAT, weights.VERSION)
    tensor_file.write(folder / weights.TENSORS, weights.FORMAT, weights.VERSION, facts | {"features": 9}, arrays)
    with pytest.raises(ValueError, match="read 9 values a pair"):
        LightTrack(weights=folder)


def test_no_telemetry_and_no_change_to_the_process(tmp_path):
    """With telemetry on, ONNX Runtime writes a device id and a queue of events under the home folder."""
    program = (
        "import os, cv2, numpy; before = dict(os.environ), cv2.getNumThreads(); import lighttrack_plugin; "
        "lighttrack_plugin.LightTrack().update([[1, 1, 20, 40, 0.9, 0]], numpy.zeros((64, 64, 3), 'uint8')); "
        "assert before == (dict(os.environ), cv2.getNumThreads())"
    )
    subprocess.run([sys.executable, "-c", program], check=True, env={"HOME": str(tmp_path), "PATH": os.environ["PATH"]})
    assert not list(tmp_path.iterdir())
