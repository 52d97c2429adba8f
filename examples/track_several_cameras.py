"""One detector, and a tracker for each camera. Usage: python track_several_cameras.py MODEL SOURCE SOURCE...

A source is a video file or a stream URL. Trackers share their networks, and each counts its ids from 1.
"""

import sys

import cv2
from ultralytics import YOLO

from lighttrack_plugin import LightTrack

model = YOLO(sys.argv[1])
cameras = {}
for number, source in enumerate(sys.argv[2:], 1):
    capture = cv2.VideoCapture(source)
    if not capture.isOpened():
        sys.exit(f"cannot open source {number}")
    cameras[number] = capture, LightTrack(frame_rate=capture.get(cv2.CAP_PROP_FPS) or 30)

while cameras:
    for number, (capture, tracker) in list(cameras.items()):
        running, frame = capture.read()
        if not running:
            del cameras[number]
            continue
        rows = tracker.update(model.predict(frame, conf=0.1, verbose=False)[0].boxes.data, frame)
        print(f"camera {number}:", rows[:, 4].astype(int).tolist())
