"""ultralytics in three lines. Usage: python track_with_ultralytics.py MODEL VIDEO"""

import sys

from ultralytics import YOLO

for result in YOLO(sys.argv[1]).track(sys.argv[2], tracker="lighttrack", stream=True, verbose=False):
    print(result.boxes.id.int().tolist() if result.boxes.is_track else [])
