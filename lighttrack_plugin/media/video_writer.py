"""Writing video that browsers play."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np


class VideoWriter:
    """H.264 in fragmented MP4, which plays up to its last whole fragment if the writer is killed or the disk fills."""

    def __init__(self, path: Path, frame_rate: float) -> None:
        fragments = {"movflags": "frag_keyframe+empty_moov+default_base_moof"}
        self._container = av.open(str(path.absolute()), "w", format="mp4", options=fragments)
        self._rate = Fraction(frame_rate).limit_denominator(1001)
        options = {"preset": "veryfast", "g": str(max(1, round(2 * frame_rate))), "bf": "0"}
        self._stream = self._container.add_stream("libx264", rate=self._rate, options=options)
        self._position = -1

    def write(self, pixels: np.ndarray, seconds: float | None = None) -> None:
        """Add a BGR frame: the next one, or the one at `seconds`. The first frame sets the size."""
        codec = self._stream.codec_context
        height, width = (max(2, side // 2 * 2) for side in pixels.shape[:2])  # browsers need even sides
        if self._position < 0:
            codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
        pixels = cv2.resize(pixels[:height, :width], (codec.width, codec.height))
        frame = av.VideoFrame.from_ndarray(pixels.astype(np.uint8, copy=False), format="bgr24")
        self._position = max(self._position + 1, round((seconds or 0) * self._rate))
        frame.pts, frame.time_base = self._position, 1 / self._rate
        self._container.mux(self._stream.encode(frame))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        # After a failure, such as a full disk, a second one here would hide it.
        with suppress(*[av.FFmpegError] if failure else []), self._container:
            if self._position >= 0:
                self._container.mux(self._stream.encode(None))
