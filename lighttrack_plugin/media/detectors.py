"""Where a source's boxes come from: a YOLO or YOLOX model, or a detections file."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lighttrack_plugin.media.mot_files import in_frame, read_detections
from lighttrack_plugin.media.offline import require_offline
from lighttrack_plugin.media.sources import ALL_FRAMES, Frame, Source
from lighttrack_plugin.media.yolox import YoloxDetector
from lighttrack_plugin.models.onnx_runtime import open_session

DEFAULT_MIN_SCORE = 0.1  # what ultralytics' `track` uses


@dataclass(frozen=True)
class DetectorSettings:
    model: Path | None = None
    file: Path | None = None  # or a name in a sequence's det/, or a folder with a NAME.txt for each source
    min_score: float = DEFAULT_MIN_SCORE
    classes: tuple[int, ...] = ()  # none means all
    image_size: int | None = None
    yolox_normalise: bool = False
    device: str = "cpu"


@dataclass(frozen=True)
class Detector:
    settings: DetectorSettings
    detect: Callable[[Frame], np.ndarray]
    class_names: dict[int, str] = field(default_factory=dict)
    last_frame: int = 0  # that a file has boxes for

    def over(self, source: Source, pixels: bool = True) -> Iterator[tuple[Frame, np.ndarray]]:
        """Each frame with its (N, 6) x1, y1, x2, y2, score, class."""
        number = 0
        for frame in source.frames(pixels or self.settings.model is not None):
            rows, number = self.detect(frame), frame.number
            kept = (rows[:, 4] >= self.settings.min_score) & (rows[:, 2:4] > rows[:, :2]).all(axis=1)
            if self.settings.classes:
                kept &= np.isin(rows[:, 5], self.settings.classes)
            yield frame, rows[kept]
        if not number:
            raise ValueError(f"{source.label} ends before frame {source.numbers.start}")
        # A video's length is certain only now.
        if source.numbers.stop == ALL_FRAMES.stop and self.last_frame >= number + source.numbers.step:
            raise ValueError(f"{source.label} ends at frame {number}, but its detections go on to {self.last_frame}")


def open_detector(settings: DetectorSettings, source: Source, name: str) -> Detector:
    if settings.model and settings.file:
        raise ValueError("give --detector or --detections, not both")
    if settings.model is None:
        return _file_detector(settings, source, name)
    if source.read is None:
        raise ValueError(f"{source.label} has no frames for the detector to look at")
    if not settings.model.exists():  # ultralytics would download a model by that name
        raise ValueError(f"{settings.model} does not exist; models are never downloaded")
    if settings.model.suffix.lower() == ".onnx":
        session = open_session(settings.model, threads=0)
        if "names" not in session.get_modelmeta().custom_metadata_map:  # which ultralytics writes into its exports
            if settings.image_size:
                raise ValueError("a YOLOX export has its size built in; leave out --image-size")
            yolox = YoloxDetector(session, settings.min_score, settings.yolox_normalise)
            return Detector(settings, lambda frame: yolox(np.asarray(frame.pixels)))
    return _yolo_detector(settings, settings.model)


def detections_path(settings: DetectorSettings, text: str, name: str) -> Path | None:
    """The file that `settings.file` stands for with this source."""
    if settings.file is None:
        return None
    if not settings.file.is_absolute() and (own := Path(text, "det", settings.file)).is_file():
        return own
    return settings.file / f"{name}.txt" if settings.file.is_dir() else settings.file


def _file_detector(settings: DetectorSettings, source: Source, name: str) -> Detector:
    path = detections_path(settings, source.label, name) or source.detections
    if path is None or (settings.file is None and not path.exists()):
        raise ValueError(f"{source.label} comes without detections; give --detector MODEL or --detections FILE")
    rows = read_detections(path)
    source.check_covers(rows, path)
    last = int(rows[:, 0].max(initial=0))
    return Detector(settings, lambda frame: in_frame(rows, frame.number)[:, 1:], last_frame=last)


def _yolo_detector(settings: DetectorSettings, path: Path) -> Detector:
    ultralytics = require_offline("ultralytics", "ultralytics")
    # It rewrites these names, misses the file, and turns to GitHub.
    text = str(path.absolute())
    if "'" in text or ultralytics.utils.checks.check_yolov5u_filename(text, verbose=False) != text:
        raise ValueError(f"ultralytics cannot open {path} under that name; copy it to a plain one such as model.pt")
    options: dict[str, Any] = {"conf": settings.min_score, "device": settings.device, "verbose": False}
    options["classes"] = list(settings.classes) or None
    if settings.image_size:
        options["imgsz"] = settings.image_size
    # Versions of ultralytics that have no safe loading must refuse a pickle rather than run it.
    if path.suffix == ".pt":
        os.environ.setdefault("TORCH_FORCE_WEIGHTS_ONLY_LOAD", "1")
    model = ultralytics.YOLO(text)
    names: dict[int, str] = {}

    def detect(frame: Frame) -> np.ndarray:
        result = model.predict(frame.pixels, **options)[0]
        if result.boxes is None:
            raise ValueError(f"{path} is a model for {model.task}, but this command needs upright boxes")
        names.update(result.names)  # an exported model's names are known only once it has run
        return result.boxes.data.cpu().numpy().astype(float)

    return Detector(settings, detect, names)
