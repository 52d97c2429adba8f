"""A MOTChallenge folder: its facts, labels, detections and frames."""

import configparser
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lighttrack_plugin.media.images import list_images, read_image
from lighttrack_plugin.media.mot_files import check_length, read_detections, read_labels
from lighttrack_plugin.media.tables import MAX_FRAME, read_text
from lighttrack_plugin.media.video import count_frames, read_video, video_facts

_LIMITS = {"frameRate": 10_000, "imWidth": 100_000, "imHeight": 100_000, "seqLength": MAX_FRAME}


@dataclass(frozen=True)
class Sequence:
    """Frames `first` to `last` of a folder, counted from 1, both included."""

    path: Path
    name: str
    frame_rate: float
    width: int
    height: int
    first: int
    last: int
    length: int  # of the whole sequence
    image_folder: str = "img1"

    @classmethod
    def open(cls, path: Path, frame_rate: float | None = None) -> "Sequence":
        """What seqinfo.ini leaves out is taken from the frames. `frame_rate` overrides both."""
        path = Path(path)
        if not is_sequence(path):
            raise ValueError(f"{path} is not a MOTChallenge folder: it has no seqinfo.ini, img1/, gt/ or det/")
        written = _read_seqinfo(path / "seqinfo.ini")
        image_folder = written.get("imdir") or "img1"
        facts = {key: _fact(path, key, written[key.lower()]) for key in _LIMITS if written.get(key.lower())}
        if frame_rate:
            facts["frameRate"] = frame_rate
        if len(facts) < len(_LIMITS):
            facts = _measure(path, image_folder) | facts
        if missing := [key for key in _LIMITS if key not in facts]:
            raise ValueError(f"{path / 'seqinfo.ini'} must give {', '.join(missing)} under [Sequence]")
        width, height, length = (int(facts[key]) for key in ("imWidth", "imHeight", "seqLength"))
        return cls(path, path.resolve().name, facts["frameRate"], width, height, 1, length, length, image_folder)

    def first_half(self) -> "Sequence":
        """The frames that the MOT benchmarks' usual split trains on."""
        return replace(self, first=1, last=self.length // 2 + 1)

    @property
    def has_frames(self) -> bool:
        return (self.path / "video.mp4").exists() or bool(list_images(self.path / self.image_folder))

    def labels(self) -> np.ndarray:
        """(N, 9) frame, id, x1, y1, x2, y2, counted, class, visibility, sorted by frame."""
        path = self.path / "gt" / "gt.txt"
        return self._within(read_labels(path), path)

    def detections(self, name: str | Path = "det.txt") -> np.ndarray:
        """(N, 7) frame, x1, y1, x2, y2, score, class, sorted by frame. `name` is a file in det/, or absolute."""
        path = self.path / "det" / name
        return self._within(read_detections(path), path)

    def numbers(self, stride: int = 1) -> range:
        return range(self.first, self.last + 1, stride)

    def frames(self, stride: int = 1) -> Iterator[tuple[int, np.ndarray]]:
        """Each frame's number and BGR pixels."""
        numbers = self.numbers(stride)
        found: Iterator[tuple[int, np.ndarray]]
        if images := list_images(self.path / self.image_folder):
            if len(images) < self.length:
                images = _before_first_gap(images)
            found = ((number, read_image(images[number - 1])) for number in numbers if number <= len(images))
        elif (self.path / "video.mp4").exists():
            found = read_video(self.path / "video.mp4", numbers)
        else:
            raise ValueError(f"{self.path} has no frames: expected {self.image_folder}/ or video.mp4")
        for number in numbers:
            if (frame := next(found, None)) is None:
                raise ValueError(f"{self.path}: frame {number} is missing; seqinfo.ini promises {self.length}")
            yield frame

    def _within(self, rows: np.ndarray, origin: Path) -> np.ndarray:
        check_length(rows, origin, self.length, self.name)
        return rows[(rows[:, 0] >= self.first) & (rows[:, 0] <= self.last)]


def is_sequence(path: Path) -> bool:
    return any((path / part).exists() for part in ("seqinfo.ini", "img1", "gt/gt.txt", "det/det.txt"))


def sequence_folders(path: Path) -> list[Path]:
    """The folder itself if it is a sequence, or else the sequences directly inside it."""
    return [path] if is_sequence(path) else sorted(filter(is_sequence, path.glob("*/")))


def stated_length(path: Path) -> int | None:
    """The number of frames in a folder's seqinfo.ini, for callers that need none of its other facts."""
    text = _read_seqinfo(path / "seqinfo.ini").get("seqlength")
    return int(_fact(path, "seqLength", text)) if text else None


def _read_seqinfo(path: Path) -> dict[str, str]:
    """Keys in lower case, whatever section they are in."""
    if not path.exists():
        return {}
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        # Indented lines would be taken for the rest of the value above.
        parser.read_file(map(str.strip, read_text(path).split("\n")), path.name)
    except configparser.Error as error:
        raise ValueError(f"{path}: {error}") from None
    return {key: value.strip("\"'") for section in parser.values() for key, value in section.items()}


def _fact(folder: Path, key: str, text: str) -> float:
    is_rate = key == "frameRate"
    try:
        # A rate may be 29,97 or 30000/1001. A count may be 1050.0, but 1.000 could mean one or a thousand.
        frames, _, seconds = text.replace(",", ".").partition("/")
        value = float(frames) / float(seconds or 1) if is_rate else int(re.sub(r"\.00?$", "", text))
    except (ValueError, ArithmeticError):
        value = 0
    if not 0 < value <= _LIMITS[key]:
        wanted = f"a {'' if is_rate else 'whole '}number above 0 and up to {_LIMITS[key]}"
        raise ValueError(f"{folder / 'seqinfo.ini'}: {key} must be {wanted}, not {text!r}")
    return value


def _measure(path: Path, image_folder: str) -> dict[str, float]:
    if images := list_images(path / image_folder):
        height, width = read_image(images[0]).shape[:2]
        return {"imWidth": width, "imHeight": height, "seqLength": len(images)}
    if (path / "video.mp4").exists():
        facts = video_facts(path / "video.mp4")._replace(length=count_frames(path / "video.mp4"))
        return dict(zip(_LIMITS, facts, strict=True))
    return {}


def _before_first_gap(images: list[Path]) -> list[Path]:
    """Past a missing image, every frame would meet another frame's boxes."""
    numbers = [int(re.sub(r"\D", "", image.stem) or 0) for image in images]
    start = min(numbers[0], 1)
    return [image for place, image in enumerate(images) if numbers[place] == start + place]
