"""Time the CUDA path beside bm:botsort with OSNet on the same card: 50 objects at 1080p.

python benchmarks/gpu.py
With --device cpu it checks itself on a machine that has no GPU.
"""

from itertools import islice
from typing import Any

import numpy as np
import torch
import typer
from scenes import SIZES, walkers
from suites import OSNET, table

from lighttrack_plugin import LightTrack
from lighttrack_plugin.evaluation.race import Race
from lighttrack_plugin.evaluation.reid import load_osnet
from lighttrack_plugin.evaluation.trackers import Tracker, boxmot_tracker
from lighttrack_plugin.media.sources import Frame

PEER = "bm:botsort+reid"


def main(device: str = "cuda:0", frames: int = 400, objects: int = 50) -> None:
    uploaded = torch.empty((*SIZES["1080p"][::-1], 3), dtype=torch.uint8, device=device)

    def ours(*, on_device: bool = False, **options: Any) -> Tracker:
        tracker = LightTrack(device=device, runtime="torch", **options)
        return Tracker(lambda boxes, frame: tracker.update(boxes, uploaded if on_device else frame.pixels), True)

    def upload(frame: Frame, boxes: np.ndarray) -> tuple[Frame, np.ndarray]:
        uploaded.copy_(torch.from_numpy(frame.pixels))
        return frame, boxes

    race = Race(
        {
            "lighttrack": ours(),
            "lighttrack, camera motion off": ours(use_camera_motion=False),
            "the same, frame already on the device": ours(use_camera_motion=False, on_device=True),
            PEER: boxmot_tracker("botsort", load_osnet(OSNET, device).get_features, has_frames=True),
        }
    )
    race.feed(upload(*pair) for pair in islice(walkers(objects, SIZES["1080p"]), frames))
    times = {name: 1000 * run.seconds[frames // 4 :].mean() for name, run in race.runs().items()}
    print(torch.cuda.get_device_name(device) if device.startswith("cuda") else device)
    rows = [[name, f"{value:.2f}", f"{times[PEER] / value:.1f}"] for name, value in times.items()]
    print(table(["Tracker", "ms", f"Times faster than {PEER}"], rows))


if __name__ == "__main__":
    typer.run(main)
