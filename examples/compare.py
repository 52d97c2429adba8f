"""Compare trackers on a MOTChallenge folder's own detections. `lighttrack compare` adds a video and a report.

python examples/compare.py MOT17/train/MOT17-09-SDP
"""

import sys

from lighttrack_plugin.evaluation.comparison import Comparison
from lighttrack_plugin.evaluation.trackers import Lineup
from lighttrack_plugin.media.detectors import DetectorSettings
from lighttrack_plugin.media.sources import open_source

source = open_source(sys.argv[1])
trackers = ["lighttrack", "ul:bytetrack", "ul:botsort"]
comparison = Comparison("example", source, DetectorSettings(), Lineup(), trackers)
comparison.race.feed(comparison.detected_frames())

for name, row in comparison.summary()["trackers"].items():
    print(f"{name:14} HOTA {row['HOTA']:5.1f}  {row['IDSW']:4} switches  {row['mean_ms']:6.2f} ms per update")
