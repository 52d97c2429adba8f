"""One source, one set of detections, several trackers: their figures, and pictures of the differences."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from lighttrack_plugin.evaluation.metrics import COMBINED, DISTRACTORS, MOT20_DISTRACTORS, score_arrays
from lighttrack_plugin.evaluation.moments import Moment, covering, pick_moments
from lighttrack_plugin.evaluation.race import Race, Run, timing
from lighttrack_plugin.evaluation.trackers import Lineup
from lighttrack_plugin.extras import require
from lighttrack_plugin.media.detectors import DetectorSettings, open_detector
from lighttrack_plugin.media.drawing import Annotator, draw_tag, draw_track
from lighttrack_plugin.media.mot_files import in_frame, read_labels, track_lines, write_detections
from lighttrack_plugin.media.sources import Frame, Source
from lighttrack_plugin.media.video_writer import VideoWriter

_VIDEO_SIDE = 1920
_PICTURE_WIDTH, _PICTURE_HEIGHT = 200, 240

Pictures = dict[tuple[int, str], list[bytes]]  # by a moment's place in the list and tracker: JPEGs before and after


class Comparison:
    """Feed `detected_frames()` to `race`; everything else then describes the frames that were fed."""

    def __init__(
        self,
        name: str,
        source: Source,
        detector: DetectorSettings,
        lineup: Lineup,
        trackers: list[str],
        labels: Path | None = None,
        mot20: bool = False,
    ) -> None:
        if source.live:
            raise ValueError(f"{source.label} is live; record some of it, and compare on the recording")
        if not trackers:
            raise ValueError("name at least one tracker")
        if labels is None and source.sequence and (own := source.sequence.path / "gt" / "gt.txt").exists():
            labels = own
        self._all_labels = read_labels(labels) if labels else None
        if labels and self._all_labels is not None:
            require("trackeval", "trackeval")  # before the long part
            source.check_covers(self._all_labels, labels)
        self._name, self._source, self._distractors = name, source, MOT20_DISTRACTORS if mot20 else DISTRACTORS
        self._detector = open_detector(detector, source, name)
        self.race = Race({tracker: lineup.build(tracker, source) for tracker in trackers})
        self.pictures: Pictures = {}

    def detected_frames(self) -> Iterator[tuple[Frame, np.ndarray]]:
        return self._detector.over(self._source, self.race.needs_pixels)

    @cached_property
    def moments(self) -> list[Moment]:
        return pick_moments({name: run.tracks for name, run in self._runs.items()}, self._labels)

    def summary(self) -> dict[str, Any]:
        return {
            "name": self._name,
            "source": self._source.label,
            "frames": len(self.race.numbers),
            "frame_rate": self._source.update_rate,
            "detections": len(self.race.detections()),
            "labelled": self._labels is not None,
            "trackers": {name: self._figures(run) for name, run in self._runs.items()},
        }

    def write_boxes(self, folder: Path) -> None:
        """The detections, which `--detections` takes back, and each tracker's MOT text."""
        write_detections(folder / "detections.txt", self.race.detections())
        for place, (name, run) in enumerate(self._runs.items(), 1):
            stem = re.sub(r"[^\w.=+]+", "-", name)[:100]
            (folder / f"{place}-{stem}.txt").write_text(track_lines(run.tracks), encoding="utf-8")

    def illustrate(self, frames: Iterable[Frame], video_path: Path | None) -> None:
        """Write the side-by-side video and fill `pictures`. A second pass, so that encoding disturbs no timing."""
        due = defaultdict(list)
        for index, moment in enumerate(self.moments):
            for place in (moment.before, moment.after):
                due[int(place[0])].append((index, place))
        annotators = {name: Annotator() for name in self._runs}
        with VideoWriter(video_path, self._source.update_rate) if video_path else nullcontext() as video:
            for frame in frames:
                pixels = np.asarray(frame.pixels)
                for index, place in due.get(frame.number, ()):
                    for name, run in self._runs.items():
                        picture = _close_up(pixels, place[2:6], covering(run.tracks, place))
                        self.pictures.setdefault((index, name), []).append(picture)
                if video:
                    video.write(self._side_by_side(frame.number, pixels, annotators))

    @cached_property
    def _runs(self) -> dict[str, Run]:
        return self.race.runs()

    @cached_property
    def _labels(self) -> np.ndarray | None:
        labels = self._all_labels
        return None if labels is None else labels[np.isin(labels[:, 0], self.race.numbers)]

    def _figures(self, run: Run) -> dict[str, float]:
        lengths = np.unique(run.tracks[:, 1], return_counts=True)[1]
        counts = {"tracks": len(lengths), "median_length": float(np.median(lengths)) if len(lengths) else 0.0}
        if self._labels is None:
            return counts | {"boxes": len(run.tracks)} | timing(run.seconds)
        accuracy = score_arrays([(self._name, self._labels, run.tracks)], self._distractors)[COMBINED]
        return accuracy | counts | timing(run.seconds)

    def _side_by_side(self, number: int, pixels: np.ndarray, annotators: dict[str, Annotator]) -> np.ndarray:
        columns = math.ceil(math.sqrt(len(annotators)))
        scale = min(1, _VIDEO_SIDE / columns / max(pixels.shape))
        panels = []
        for name, annotator in annotators.items():
            panels.append(annotator.draw(pixels, in_frame(self._runs[name].tracks, number), scale))
            draw_tag(panels[-1], name, (0, 0), (255, 255, 255), 0.7)
        panels += [np.zeros_like(panels[0])] * (-len(panels) % columns)
        return np.vstack([np.hstack(panels[start : start + columns]) for start in range(0, len(panels), columns)])


def _close_up(pixels: np.ndarray, box: np.ndarray, tracks: np.ndarray) -> bytes:
    size = np.array([_PICTURE_WIDTH, _PICTURE_HEIGHT])
    scale = 0.7 * (size / np.maximum(box[2:] - box[:2], 8)).min()
    shift = size / 2 - scale * (box[:2] + box[2:]) / 2
    picture = cv2.warpAffine(pixels, np.column_stack([scale * np.eye(2), shift]), (_PICTURE_WIDTH, _PICTURE_HEIGHT))
    for row in tracks:
        draw_track(picture, row[2:6] * scale + np.tile(shift, 2), row[1], 0.6)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
