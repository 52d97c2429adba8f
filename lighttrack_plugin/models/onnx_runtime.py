"""Running the networks in ONNX Runtime."""

import os
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from lighttrack_plugin.extras import require
from lighttrack_plugin.models.crops import crop_batches
from lighttrack_plugin.models.weights import ENCODER_ONNX, SCORER_ONNX, Spec

_TELEMETRY_SWITCH = "ORT_DISABLE_TELEMETRY"


@cache
def _onnxruntime() -> ModuleType:
    """The official builds report to Microsoft unless this variable is set while they load."""
    chosen_by_user = _TELEMETRY_SWITCH in os.environ
    os.environ.setdefault(_TELEMETRY_SWITCH, "1")
    try:
        onnxruntime = require("onnxruntime", "onnxruntime")
    finally:
        if not chosen_by_user:
            del os.environ[_TELEMETRY_SWITCH]
    onnxruntime.disable_telemetry_events()  # for a copy that was loaded before us
    return onnxruntime


def open_session(path: Path, threads: int = 1) -> Any:
    """A CPU session whose threads sleep when idle, because spinning ones slow the detector. 0 threads means all."""
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would keep a plan for every input length that it meets
    options.log_severity_level = 3  # some exports would warn about their declared shapes on every frame
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(Path(path).read_bytes(), options, providers=["CPUExecutionProvider"])
    except OSError:
        raise
    except Exception as error:  # its errors share no narrower base
        raise ValueError(f"{path} is cut short or is not an ONNX model: {error}") from None


class OnnxNetworks:
    def __init__(self, folder: Path, spec: Spec) -> None:
        self.spec = spec
        self._encoder, self._scorer = open_session(folder / ENCODER_ONNX), open_session(folder / SCORER_ONNX)

    def embed(self, frame: Any, boxes: np.ndarray) -> np.ndarray:
        batches = crop_batches(frame, boxes, self.spec.crop_size)
        return np.concatenate([self._encoder.run(None, {"crops": crops})[0] for crops in batches])

    def score(self, features: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        return self._scorer.run(None, {"features": features, "rivals": rivals.astype(np.int64, copy=False)})[0]
