"""Count people who cross the middle of the picture. Usage: python count_line_crossings.py MODEL VIDEO"""

import sys

import supervision as sv
from ultralytics import YOLO

from lighttrack_plugin.hosts.roboflow import SupervisionLightTrack

model, video = YOLO(sys.argv[1]), sys.argv[2]
info = sv.VideoInfo.from_video_path(video)
tracker = SupervisionLightTrack(frame_rate=info.fps)
top, bottom = sv.Point(info.width // 2, 0), sv.Point(info.width // 2, info.height)
line = sv.LineZone(top, bottom, triggering_anchors=[sv.Position.CENTER])

for frame in sv.get_video_frames_generator(video):
    detections = sv.Detections.from_ultralytics(model.predict(frame, conf=0.1, classes=[0], verbose=False)[0])
    line.trigger(tracker.update(detections, frame))
print(f"{line.in_count} to the right, {line.out_count} to the left")
