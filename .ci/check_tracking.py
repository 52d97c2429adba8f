"""The one-word switch on a real video, with nothing of ours imported. Usage: check_tracking.py MODEL VIDEO"""

import subprocess
import sys
from collections import Counter
from pathlib import Path

from ultralytics import YOLO

model, video = sys.argv[1:]


def check(route: str, ids_by_frame: list[list[int]]) -> None:
    lengths = Counter(track_id for ids in ids_by_frame for track_id in ids)
    longest = max(lengths.values(), default=0)
    print(f"{route}: {len(ids_by_frame)} frames, {len(lengths)} ids, the longest in {longest} frames")
    assert longest >= 100, "no track lasts"
    assert all(len(ids) == len(set(ids)) for ids in ids_by_frame), "an id appears twice in a frame"


results = YOLO(model).track(video, tracker="lighttrack", verbose=False)
check("Python", [result.boxes.id.int().tolist() for result in results if result.boxes.is_track])
assert "site-packages" in str(sys.modules["lighttrack_plugin"].__file__), "this is not the installed wheel"
del results  # they hold every frame

output = [f"project={Path.cwd()}", "save_txt=True", "verbose=False"]
subprocess.run(["yolo", "track", f"model={model}", f"source={video}", "tracker=lighttrack", *output], check=True)
labels = [path.read_text().splitlines() for path in Path.cwd().glob("*/labels/*.txt")]
check("yolo", [[int(line.split()[5]) for line in lines] for lines in labels])
