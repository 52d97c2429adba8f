"""Whatever a user can name as a source, behind one interface."""

import dataclasses
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lighttrack_plugin.core.config import ASSUMED_FRAME_RATE
from lighttrack_plugin.media import streams
from lighttrack_plugin.media.images import list_images, read_image
from lighttrack_plugin.media.mot_files import check_length, read_detections
from lighttrack_plugin.media.results import VIDEO
from lighttrack_plugin.media.sequence import Sequence, is_sequence, sequence_folders
from lighttrack_plugin.media.video import decode_recording, read_video, video_facts

ALL_FRAMES = range(1, sys.maxsize)
_VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".mts", ".wmv", ".flv"}
_TABLE_SUFFIXES = {".txt", ".csv", ".tsv"}


class Frame(NamedTuple):
    number: int  # from 1
    pixels: np.ndarray | None = None  # BGR
    timestamp: float | None = None  # seconds, from live sources only


@dataclass(frozen=True)
class Source:
    label: str  # for messages and records, so without passwords
    frame_rate: float
    numbers: range  # the frames asked for; it stops at the source's end where that is certain
    read: Callable[[], Iterable[tuple]] | None  # gives Frame's fields; None where there are no pixels
    length: int = 0  # of the whole source, where that is certain
    rough_length: int = 0  # otherwise, for progress bars
    live: bool = False
    sequence: Sequence | None = None
    detections: Path | None = None  # the file that comes with it
    timed: bool = True  # whether trackers are told the frame rate; images and detections carry none

    @classmethod
    def of_sequence(cls, sequence: Sequence, stride: int = 1) -> "Source":
        read = partial(sequence.frames, stride) if sequence.has_frames else None
        facts = sequence.frame_rate, sequence.numbers(stride), read, sequence.length
        return cls(str(sequence.path), *facts, sequence=sequence, detections=sequence.path / "det" / "det.txt")

    @property
    def update_rate(self) -> float:
        """The frames per second that a tracker gets."""
        return self.frame_rate / self.numbers.step

    @property
    def expected_frames(self) -> int | None:
        numbers = _up_to(self.numbers, self.rough_length) if self.rough_length else self.numbers
        return None if numbers.stop == ALL_FRAMES.stop else len(numbers)

    def check_covers(self, rows: np.ndarray, origin: Path) -> None:
        """Refuse detections or labels of a longer source."""
        if self.length:
            check_length(rows, origin, self.length, self.label)

    def frames(self, pixels: bool = True) -> Iterator[Frame]:
        """Without `pixels`, nothing is decoded if the frames can be counted in another way."""
        if self.read is None or (self.sequence and not pixels):
            return map(Frame, self.numbers)
        return (Frame(*fields) for fields in self.read())


def open_source(
    text: str, wanted: range = ALL_FRAMES, frame_rate: float | None = None, reconnect_seconds: float = 300
) -> Source:
    """A video, image folder, MOTChallenge folder, detections file, camera number or URL."""
    if is_remote(text):
        return _open_remote(text, wanted, frame_rate, reconnect_seconds)
    path = Path(text)
    if not path.exists():
        raise ValueError(f"{label_of(text)} does not exist")
    if path.is_dir() and is_sequence(path):
        sequence = Sequence.open(path, frame_rate)
        part = dataclasses.replace(sequence, first=wanted.start, last=min(wanted.stop - 1, sequence.last))
        return Source.of_sequence(part, wanted.step)
    rate, timed = frame_rate or ASSUMED_FRAME_RATE, frame_rate is not None or wanted.step > 1
    if path.is_dir():
        if not (images := list_images(path)):
            raise ValueError(f"{path} holds no images, videos or MOTChallenge folders")
        numbers = _up_to(wanted, len(images))
        return Source(
            text, rate, numbers, lambda: ((n, read_image(images[n - 1])) for n in numbers), len(images), timed=timed
        )
    if path.suffix.lower() in _TABLE_SUFFIXES:
        length = int(read_detections(path)[:, 0].max(initial=1))
        return Source(text, rate, _up_to(wanted, length), None, detections=path, timed=timed)
    facts = video_facts(path)
    read = partial(read_video, path, wanted)
    return Source(text, frame_rate or facts.frame_rate, wanted, read, rough_length=facts.length)


def is_remote(text: str) -> bool:
    """A URL or a camera's number, rather than a path."""
    return streams.is_url(text) or (text.isdecimal() and not Path(text).exists())


def label_of(text: str) -> str:
    """The source as it may be shown. A URL that lost its scheme still has its password."""
    is_secret = streams.is_url(text) or (re.search(":.*@", text) and not Path(text).exists())
    return streams.without_secrets(text) if is_secret else text


def name_sources(texts: Iterable[str]) -> dict[str, str]:
    """Each source by a name of its own that is safe for files. A folder of videos or sequences stands for them all."""
    sources = list(dict.fromkeys(source for text in texts for source in _expand(text)))
    names = [_name(source) for source in sources]
    taken = Counter(name.casefold() for name in names)
    named: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for name, source in zip(names, sources, strict=True):
        if taken[name.casefold()] > 1 and label_of(source) == source and not is_remote(source):
            name = f"{Path(source).parent.name}-{name}"
        while seen[name.casefold()]:
            seen[name.casefold()] += 1
            name += f"-{seen[name.casefold()]}"
        seen[name.casefold()] = 1
        named[name] = source
    return named


def _expand(text: str) -> list[str]:
    if is_remote(text) or label_of(text) != text:
        return [text]
    path = Path(text).resolve() if Path(text).name in ("", "..") else Path(text).absolute()
    inside = sequence_folders(path) if path.is_dir() else []
    if path.is_dir() and not inside:
        files = (file for file in path.glob("[!.]*") if not file.name.endswith(VIDEO))  # our own are no sources
        inside = sorted(file for file in files if file.suffix.lower() in _VIDEO_SUFFIXES)
    return [str(source) for source in inside or [path]]


def _name(source: str) -> str:
    if is_remote(source) or label_of(source) != source:
        address = f"camera-{source}" if source.isdecimal() else label_of(source).split("://")[-1]
        # What a camera shows is new on every run, so no earlier result stands for it.
        return "-".join([*re.findall(r"\w+", address[:80]), f"{datetime.now():%Y%m%d-%H%M%S}"])
    path = Path(source)
    return path.name if path.is_dir() else path.stem


def _open_remote(text: str, wanted: range, frame_rate: float | None, reconnect_seconds: float) -> Source:
    if text.isdecimal():
        label, connect = f"camera {text}", partial(streams.camera_connection, int(text))
        own_rate, live = streams.camera_rate(int(text)), True
    else:
        label, connect = label_of(text), partial(streams.url_connection, text)
        own_rate, live = streams.url_facts(text)
    rate = frame_rate or own_rate
    if not live:
        return Source(label, rate, wanted, lambda: decode_recording(streams.open_url(text), label, wanted))

    def read() -> Iterator[tuple]:
        due = wanted.start  # any frame may be dropped, so none can be waited for by number
        for frame in streams.read_live(connect, label, rate, reconnect_seconds):
            if due <= frame[0] < wanted.stop:
                due = frame[0] + wanted.step
                yield frame
            if frame[0] >= wanted.stop - 1:
                return

    return Source(label, rate, wanted, read, live=True)


def _up_to(numbers: range, last: int) -> range:
    return range(numbers.start, min(numbers.stop, last + 1), numbers.step)
