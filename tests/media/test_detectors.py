import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from lighttrack_plugin.core.geometry import iou
from lighttrack_plugin.media.detectors import DetectorSettings, open_detector
from lighttrack_plugin.media.sources import open_source
from lighttrack_plugin.media.yolox import YoloxDetector


@pytest.mark.parametrize("model", ["yolox_nano.onnx", "yolo11n_int8_openvino_model"])
def test_real_detectors_find_the_labelled_people(shared, model):
    source = open_source(str(shared / "data/mot17/MOT17-09"), range(1, 2))
    settings = DetectorSettings(shared / "models" / model, classes=(0,))
    ((_, boxes),) = open_detector(settings, source, "").over(source)
    labels = source.sequence.labels()
    people = labels[(labels[:, 6] == 1) & (labels[:, 8] > 0.8)]
    assert set(boxes[:, 5]) == {0}
    assert (iou(people.T[2:6, :, None], boxes.T[:4, None]).max(axis=1) > 0.5).mean() >= 0.75


class TinyYolox:
    """A 32x64 network that sees one thing of class 1, in the cell at row 1 and column 2 of the stride-16 level."""

    def __init__(self, decoded):
        self.output = np.zeros((1, 32 + 8 + 2, 7), np.float32)
        self.output[..., 0] = 32 * decoded
        box = [40, 24, 16, 32] if decoded else [0.5, 0.5, 0, np.log(2)]
        self.output[0, 32 + 4 + 2] = [*box, 0.8, 0.1, 0.5]
        self.get_inputs = lambda: [SimpleNamespace(name="images", shape=[1, 3, 32, 64])]
        self.get_outputs = lambda: [SimpleNamespace(shape=self.output.shape)]

    def run(self, _, inputs):
        self.image = inputs["images"][0]
        return [self.output]


@pytest.mark.parametrize(
    ("normalise", "decoded", "pixel", "padding"),
    [(False, False, [255, 0, 0], [114] * 3), (True, True, [-2.118, -2.036, 2.64], [-0.166, -0.040, 0.182])],
)
def test_yolox_preprocessing_and_decoding(normalise, decoded, pixel, padding):
    network = TinyYolox(decoded)
    detect = YoloxDetector(network, 0.1, normalise)
    blue = np.full((64, 64, 3), (255, 0, 0), np.uint8)
    np.testing.assert_allclose(detect(blue), [[64, 16, 96, 80, 0.4, 1]], atol=1e-4)
    np.testing.assert_allclose(network.image[:, 0, [0, 63]].T, [pixel, padding], atol=1e-3)
    network.output[..., 4] = 0
    assert detect(blue).shape == (0, 6)


def test_a_model_is_never_downloaded(walkers):
    with pytest.raises(ValueError, match="never downloaded"):
        open_detector(DetectorSettings(walkers / "yolo11n.pt"), open_source(str(walkers)), "")


def test_a_longer_videos_detections_are_refused(walkers):
    (walkers / "long.txt").write_text("31,-1,1,2,3,4,0.9")
    source = open_source(str(walkers / "video.mp4"))
    with pytest.raises(ValueError, match="31"):
        list(open_detector(DetectorSettings(file=walkers / "long.txt"), source, "").over(source))


def test_the_hosts_start_offline_and_a_checkpoint_runs_no_code(walkers, tmp_path):
    script = """
import os, sys, torch
from pathlib import Path
from lighttrack_plugin.media.detectors import DetectorSettings, open_detector
from lighttrack_plugin.media.sources import open_source

class Payload:
    def __reduce__(self):
        return os.mkdir, ("ran",)

torch.save({"model": Payload()}, "bad.pt")
try:
    open_detector(DetectorSettings(Path("bad.pt")), open_source(sys.argv[1]), "")
except Exception:
    online = sys.modules["ultralytics.utils"].ONLINE
    print("refused", online, sys.modules["openvino_telemetry"], os.environ["YOLO_OFFLINE"])
"""
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("YOLO_", "ULTRA", "TORCH_"))}
    result = subprocess.run([sys.executable, "-c", script, walkers], cwd=tmp_path, env=plain, capture_output=True)
    assert result.stdout.split()[-4:] == [b"refused", b"False", b"None", b"true"], result.stderr
    assert not (tmp_path / "ran").exists()
