"""Live sources: cameras and stream URLs, which reconnect and drop frames rather than fall behind."""

import queue
import re
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress

import av
import cv2
import numpy as np

from lighttrack_plugin.media.video import frame_rate_of, upright_pixels

_TIMEOUT_SECONDS = 10.0
_RETRY_SECONDS = 0.5
_WAITING_FRAMES = 16

# One connection's frames: BGR pixels, and seconds on the sender's clock if it has one.
Connection = Generator[tuple[np.ndarray, float | None]]


def is_url(text: str) -> bool:
    return re.match(r"[A-Za-z][A-Za-z0-9+]+://", text) is not None


def without_secrets(url: str) -> str:
    """The URL as it may be shown. Cameras take passwords under many names, so only values like `channel=1` stay."""
    scheme, mark, rest = url.partition("://") if is_url(url) else ("", "", url)
    login, _, address = rest.rpartition("@")
    if re.search(r"[/?].*=", login):  # the @ may be part of a password in the query, or the = of one in the login
        return f"{scheme}{mark}***"
    return scheme + mark + re.sub(r"=(?!\d{1,2}(&[\w.]+=|$)).*", "=***", address, count=1)


def open_url(url: str) -> av.container.InputContainer:
    try:
        # RTSP's default, UDP, smears the picture whenever a packet is lost.
        container = av.open(url, timeout=_TIMEOUT_SECONDS, options={"rtsp_transport": "tcp"})
    except av.FFmpegError as error:  # whose own message holds the whole URL
        raise ConnectionError(f"cannot open {without_secrets(url)}: {error.strerror}") from None
    if not container.streams.video:
        container.close()
        raise ConnectionError(f"{without_secrets(url)} holds no video")
    return container


def url_facts(url: str) -> tuple[float, bool]:
    """Its frame rate, and whether it is live: a recording has a duration, or a size that is more than a playlist's."""
    with open_url(url) as container:
        has_end = container.duration or ((container.size or 0) > 0 and container.format.name not in ("hls", "dash"))
        return frame_rate_of(container.streams.video[0]), not has_end


def url_connection(url: str) -> Connection:
    with open_url(url) as container:
        has_clock = "jpeg" not in container.format.name  # FFmpeg stamps MJPEG with a made-up 25 frames a second
        for packet in container.demux(video=0):
            with suppress(av.InvalidDataError):  # a live picture recovers at the next key frame
                for frame in container.streams.video[0].decode(packet):
                    yield upright_pixels(frame), frame.time if has_clock else None


def camera_rate(index: int) -> float:
    camera = cv2.VideoCapture(index)
    try:
        if not camera.isOpened():
            raise ConnectionError(f"cannot open camera {index}")
        return max(camera.get(cv2.CAP_PROP_FPS), 0) or 30.0
    finally:
        camera.release()


def camera_connection(index: int) -> Connection:
    camera = cv2.VideoCapture(index)
    try:
        while (result := camera.read())[0]:
            yield result[1], None
    finally:
        camera.release()


def read_live(
    connect: Callable[[], Connection], label: str, frame_rate: float, reconnect_seconds: float
) -> Iterator[tuple[int, np.ndarray, float]]:
    """Number, pixels and seconds since the first frame. Numbers skip the frames that the caller was too slow for."""
    waiting: queue.Queue[tuple[int, np.ndarray, float] | Exception] = queue.Queue(_WAITING_FRAMES)
    stop = threading.Event()

    def receive() -> None:
        try:
            for frame in _reconnecting(connect, label, frame_rate, reconnect_seconds, stop):
                try:
                    waiting.put(frame, timeout=0.5 / frame_rate)  # the wait spreads out frames that come in bursts
                except queue.Full:
                    with suppress(queue.Empty):
                        waiting.get_nowait()
                    waiting.put(frame)
        except Exception as error:
            waiting.put(error)

    receiver = threading.Thread(target=receive, daemon=True)
    receiver.start()
    try:
        while not isinstance(item := waiting.get(), Exception):
            yield item
        raise item
    finally:
        stop.set()
        receiver.join(timeout=1)


def _reconnecting(
    connect: Callable[[], Connection], label: str, frame_rate: float, reconnect_seconds: float, stop: threading.Event
) -> Iterator[tuple[int, np.ndarray, float]]:
    number, seconds, arrived = 0, 0.0, time.monotonic()
    while not stop.is_set():
        previous = None
        with suppress(av.FFmpegError, ConnectionError), closing(connect()) as connection:
            for pixels, stamp in connection:
                if stop.is_set():
                    return
                waited, arrived = time.monotonic() - arrived, time.monotonic()
                # The sender's clock has no network jitter, but it restarts, wraps and jumps.
                step = 0 if stamp is None or previous is None else stamp - previous
                if number:
                    seconds += step if 0 < step < waited + _TIMEOUT_SECONDS else max(waited, 0.25 / frame_rate)
                number, previous = number + 1, stamp
                yield number, pixels, seconds
        if time.monotonic() - arrived >= reconnect_seconds:
            raise ConnectionError(f"{label} dropped after frame {number} and stayed away for {reconnect_seconds:g} s")
        stop.wait(_RETRY_SECONDS)
