"""Saving, loading and copying a tracker."""

import copy
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from lighttrack_plugin import LightTrack
from lighttrack_plugin.core import state, tracks
from lighttrack_plugin.models import tensor_file
from tests.core.scenes import assert_same, box, crowd, ground, track

FRAMES = list(crowd(0))
# After 20 frames of boxes at 100 + 2n and 500 - n, the second hidden for the last five. Its looks have 32 values.
SAVED = Path(__file__).parent / "fixtures" / "state-v1.safetensors"
NEW_IN_VERSION_4 = [tracks.FORMER_CLASS, tracks.SHRUNK]


@pytest.fixture
def midway():
    tracker = LightTrack(frame_rate=25)
    track(tracker, FRAMES[:20])
    return tracker


def test_it_continues_identically_in_a_new_process(midway, tmp_path):
    midway.save(tmp_path / "state")
    program = (
        "import sys, numpy; from tests.core.scenes import *; "
        "numpy.save(sys.argv[2], numpy.vstack(track(LightTrack.load(sys.argv[1]), list(crowd(0))[20:]))); "
        "assert 'torch' not in sys.modules"
    )
    command = [sys.executable, "-c", program, tmp_path / "state", tmp_path / "rows.npy"]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[2])
    np.testing.assert_array_equal(np.load(tmp_path / "rows.npy"), np.vstack(track(midway, FRAMES[20:])))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda tracker: pickle.loads(pickle.dumps(tracker))])
def test_copies_continue_identically_and_apart(midway, duplicate):
    assert_same(track(duplicate(midway), FRAMES[20:]), track(midway, FRAMES[20:]))


def test_a_new_tracker_can_be_saved(tmp_path):
    LightTrack().save(tmp_path / "state")
    assert_same(track(LightTrack.load(tmp_path / "state"), FRAMES), track(LightTrack(), FRAMES))


def test_format_version_1_opens_whole(monkeypatch):
    networks = LightTrack()._networks
    facts, arrays = state.read(SAVED)
    monkeypatch.setattr(networks, "spec", replace(networks.spec, encoder_digest=facts["encoder"]))
    tracker = LightTrack.load(SAVED)
    assert tracker.config.frame_rate == 25 and arrays["looks"].any()
    loaded = tracker.__getstate__()[1]
    loaded["table"] = np.delete(loaded["table"], [tracks.WITHHELD, *NEW_IN_VERSION_4], axis=0)
    np.testing.assert_equal({name: loaded[name] for name in arrays}, arrays)


@pytest.mark.parametrize("version", [2, 3])
def test_format_versions_2_and_3_open_whole(version, tmp_path):
    cars = [(np.add(rows, [0, 0, 0, 0, 0, 2]), frame) for rows, frame in FRAMES]
    midway = LightTrack(frame_rate=25)
    track(midway, cars[:20])
    facts, arrays = midway.__getstate__()
    del facts["version"]
    if version == 2:
        del facts["cadence"], facts["scene"]["travel"], facts["scene"]["moves"]
    arrays["table"] = np.delete(arrays["table"], NEW_IN_VERSION_4, axis=0)
    tensor_file.write(tmp_path / "state", state.FORMAT, version, facts, arrays)
    loaded = LightTrack.load(tmp_path / "state")
    assert (loaded._association.table[tracks.FORMER_CLASS] == 2).all()
    assert_same(track(loaded, cars[20:]), track(midway, cars[20:]))


def test_tracks_saved_with_another_encoder_go_on_and_learn_their_looks_again():
    tracker = LightTrack.load(SAVED)
    assert tracker.hidden_tracks()[:, 4].tolist() == [2]
    rows = tracker.update([box(480), box(140), box(700, 20)], ground())
    assert rows[:, [4, 7]].tolist() == [[1, 1], [2, 0], [3, 2]]
    assert tracker._association.looks.shape[2] == tracker._networks.spec.embedding_size


def test_bad_files_are_named(midway, tmp_path):
    path = tmp_path / "state"
    midway.save(path)
    facts, arrays = state.read(path)
    for write, cause in [
        (lambda: path.write_bytes(path.read_bytes()[:-9]), "cut short"),
        (lambda: path.write_bytes(pickle.dumps(midway)), "not a lighttrack-state file"),
        (lambda: save_file({"a": np.zeros(1)}, path), "not a lighttrack-state file"),
        (lambda: tensor_file.write(path, state.FORMAT, 99, {}, {}), "version 99.*upgrade"),
        (lambda: tensor_file.write(path, state.FORMAT, 1, {}, {}), "damaged"),
        (lambda: state.write(path, facts, arrays | {"table": arrays["table"][1:]}), "values a track"),
    ]:
        write()
        with pytest.raises(ValueError, match=cause):
            LightTrack.load(path)
