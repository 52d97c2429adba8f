"""A YOLOX ONNX export as the detector, with no AGPL package. Usage: python track_with_yolox.py MODEL.onnx VIDEO

With YOLOX in PyTorch, the detections are `from_yolox(postprocess(outputs, ...)[0], scale=ratio)` instead.
"""

import sys
from pathlib import Path

import cv2

from lighttrack_plugin import LightTrack
from lighttrack_plugin.media.yolox import YoloxDetector
from lighttrack_plugin.models.onnx_runtime import open_session

session = open_session(Path(sys.argv[1]), threads=0)  # 0: every core
detect = YoloxDetector(session, min_score=0.1)  # ByteTrack's checkpoints need normalise=True
video = cv2.VideoCapture(sys.argv[2])
if not video.isOpened():
    sys.exit(f"cannot open {sys.argv[2]}")
tracker = LightTrack(frame_rate=video.get(cv2.CAP_PROP_FPS))

while (frame := video.read()[1]) is not None:
    rows = tracker.update(detect(frame), frame)  # x1, y1, x2, y2, id, score, class, index
    print(rows[:, 4].astype(int).tolist())
