"""What the hosts cost: each adapter's time over the core, the start-up hook, and `model.track` end to end.

Run on an idle machine: python benchmarks/hosts.py
"""

import argparse
import os
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np
import torch

from lighttrack_plugin import LightTrack
from lighttrack_plugin.media.mot_files import in_frame
from lighttrack_plugin.media.offline import require_offline
from lighttrack_plugin.media.sequence import Sequence


def adapter_overheads(sequence: Sequence, frames: int) -> dict[str, float]:
    """Median milliseconds of a host's `update` that are spent outside the core's, within the same call."""
    import supervision as sv
    from boxmot import create_tracker, structures
    from boxmot.trackers import TrackerSpec
    from ultralytics.engine.results import Boxes

    from lighttrack_plugin.hosts.roboflow import SupervisionLightTrack
    from lighttrack_plugin.hosts.ultralytics import UltralyticsLightTrack

    def to_ultralytics(dets: np.ndarray, frame: np.ndarray) -> tuple[Any, Any]:
        return Boxes(dets, frame.shape[:2]), frame

    def to_supervision(dets: np.ndarray, frame: np.ndarray) -> tuple[Any, Any]:
        return sv.Detections(dets[:, :4], confidence=dets[:, 4], class_id=dets[:, 5].astype(int)), frame

    def to_structures(dets: np.ndarray, frame: np.ndarray) -> tuple[Any, Any]:
        boxes, scores, classes = torch.tensor(dets[:, :4]), torch.tensor(dets[:, 4]), torch.tensor(dets[:, 5]).long()
        planes = torch.from_numpy(np.stack(cv2.split(frame)[::-1]))
        return structures.Detections(structures.Boxes(boxes), scores, classes, "s"), structures.Frame(planes, "s")

    hosts: dict[str, tuple[Any, Callable[[np.ndarray, np.ndarray], tuple[Any, Any]]]] = {
        "ultralytics": (UltralyticsLightTrack(SimpleNamespace()), to_ultralytics),
        "supervision": (SupervisionLightTrack(), to_supervision),
        "boxmot, arrays": (create_tracker(TrackerSpec("lighttrack")), lambda dets, frame: (dets, frame)),
        "boxmot, its Detections and RGB Frame": (create_tracker(TrackerSpec("lighttrack")), to_structures),
    }
    core_update, core_seconds = LightTrack.update, []

    def timed_update(*args: Any, **kwargs: Any) -> np.ndarray:
        start = perf_counter()
        rows = core_update(*args, **kwargs)
        core_seconds.append(perf_counter() - start)
        return rows

    overheads: dict[str, list[float]] = {name: [] for name in hosts}
    table = sequence.detections()
    with patch.object(LightTrack, "update", timed_update):
        for number, frame in islice(sequence.frames(), frames):
            dets = in_frame(table, number)[:, 1:].astype(np.float32)
            for name, (tracker, convert) in hosts.items():
                inputs = convert(dets, frame)
                start = perf_counter()
                tracker.update(*inputs)
                overheads[name].append(perf_counter() - start - core_seconds.pop())
    return {name: 1000 * median(seconds) for name, seconds in overheads.items()}


def hook_milliseconds(repeats: int = 15) -> float:
    """Median time of the hook's line, in new interpreters that started without it."""
    line = (Path(sysconfig.get_path("purelib")) / "lighttrack_plugin.pth").read_text()
    program = (
        "import os, time; del os.environ['LIGHTTRACK_HOOK']; "
        f"start = time.perf_counter(); exec({line!r}); print(time.perf_counter() - start)"
    )
    command, environment = [sys.executable, "-c", program], os.environ | {"LIGHTTRACK_HOOK": "0"}
    return 1000 * median(float(subprocess.check_output(command, env=environment)) for _ in range(repeats))


def frames_per_second(model: Any, video: Path, tracker: str, frames: int) -> float:
    """Decoding, detection and tracking, after a first frame that loads everything."""
    results = model.track(video, tracker=tracker, stream=True, verbose=False)
    next(results)
    start = perf_counter()
    count = sum(1 for _ in islice(results, frames))
    seconds = perf_counter() - start
    results.close()
    return count / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--sequence", default="MOT17-09")
    parser.add_argument("--frames", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=3, help="of model.track, in which the trackers take turns")
    args = parser.parse_args()
    ultralytics = require_offline("ultralytics", "ultralytics")
    ultralytics.utils.LOGGER.setLevel("ERROR")
    sequence = Sequence.open(args.shared / "data/mot17" / args.sequence)

    print(f"start-up hook: {hook_milliseconds():.2f} ms (target: under 3)")
    for name, milliseconds in adapter_overheads(sequence, args.frames).items():
        print(f"{name}: {milliseconds:.3f} ms over the core (target: at most 0.2)")

    model = ultralytics.YOLO(args.shared / "models/yolo11n_int8_openvino_model", task="detect")
    rates: dict[str, list[float]] = {"lighttrack": [], ultralytics.utils.DEFAULT_CFG.tracker: []}
    for _ in range(args.rounds):
        for tracker, measured in rates.items():
            measured.append(frames_per_second(model, sequence.path / "video.mp4", tracker, args.frames))
    for tracker, measured in rates.items():
        print(f"model.track with YOLO11n and {tracker}: {median(measured):.1f} frames a second")


if __name__ == "__main__":
    main()
