"""Reading video files, with an error wherever frames would be lost in silence."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np


class VideoFacts(NamedTuple):
    frame_rate: float
    width: int
    height: int
    length: int  # in frames, as the header has it: 0 if it doesn't say, and too few in some fragmented files


def video_facts(path: Path) -> VideoFacts:
    with _open(path) as container:
        stream = container.streams.video[0]
        try:
            height, width = upright_pixels(next(container.decode(stream))).shape[:2]
        except (av.FFmpegError, StopIteration):
            raise ValueError(f"{path} has no readable frame") from None
        return VideoFacts(frame_rate_of(stream), width, height, stream.frames)


def count_frames(path: Path) -> int:
    """Reads the whole file, but decodes nothing."""
    with _open(path) as container:
        return sum(packet.size > 0 and not packet.is_discard for packet in container.demux(video=0))


def frame_rate_of(stream: av.VideoStream) -> float:
    return float(stream.average_rate or stream.guessed_rate or 30)


def upright_pixels(frame: av.VideoFrame) -> np.ndarray:
    """BGR pixels as a player shows them: phones record sideways and note the turn."""
    return np.ascontiguousarray(np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90)))


def read_video(path: Path, wanted: range) -> Iterator[tuple[int, np.ndarray]]:
    """The number, from 1, and BGR pixels of each wanted frame. Raises at a corrupt frame or an early end."""
    return decode_recording(_open(path), str(path), wanted)


def decode_recording(
    container: av.container.InputContainer, path: str, wanted: range
) -> Iterator[tuple[int, np.ndarray]]:
    """As `read_video`, for an open container, which it closes. `path` is what errors call it."""
    with container:
        stream = container.streams.video[0]
        number, packets, seconds = 0, 0, 0.0
        try:
            for packet in container.demux():
                if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                    seconds = max(seconds, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.stream is not stream:
                    continue
                packets += packet.size > 0
                for frame in stream.decode(packet):
                    if frame.is_corrupt:
                        raise ValueError(f"{path}: frame {number + 1} is corrupt")
                    number += 1
                    if number in wanted:
                        yield number, upright_pixels(frame)
                    if number >= wanted.stop - 1:
                        return
        except av.FFmpegError as error:
            raise ValueError(f"{path} is corrupt or cut off after frame {number}: {error.strerror}") from None
        # Edit lists and dropped frames make a sound file's count differ, so its clock has to fall short too.
        if stream.frames:
            early = packets < stream.frames and seconds < (stream.frames - 0.5) / frame_rate_of(stream)
        else:
            early = seconds < (container.duration or 0) / av.time_base - 0.5
        if early:
            raise ValueError(f"{path} ends early, after frame {number}")


def _open(path: Path) -> av.container.InputContainer:
    try:
        # Absolute, so that a name with a colon is not taken for a protocol.
        container = av.open(str(path.absolute()))
    except av.FFmpegError as error:
        raise ValueError(f"{path} cannot be read as a video: {error.strerror}") from None
    if not container.streams.video:
        container.close()
        raise ValueError(f"{path} holds no video")
    return container
