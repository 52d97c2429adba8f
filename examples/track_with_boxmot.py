"""LightTrack from boxmot's factory, behind a YOLO detector. Usage: python track_with_boxmot.py MODEL VIDEO"""

import sys

import cv2
from boxmot import create_tracker
from boxmot.trackers import TrackerSpec
from ultralytics import YOLO

model, video = YOLO(sys.argv[1]), sys.argv[2]
frame_rate = cv2.VideoCapture(video).get(cv2.CAP_PROP_FPS)
tracker = create_tracker(TrackerSpec("lighttrack", options=(("frame_rate", frame_rate),)))

for result in model.predict(video, conf=0.1, stream=True, verbose=False):
    rows = tracker.update(result.boxes.data.cpu().numpy(), result.orig_img)  # x1, y1, x2, y2, id, score, class, index
    print(rows[:, 4].astype(int).tolist())
