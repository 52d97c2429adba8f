import itertools
import threading

import cv2
import numpy as np
import pytest

from lighttrack_plugin.media import streams
from lighttrack_plugin.media.sources import label_of, name_sources, open_source


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://admin:hunter2@cam:554/live?channel=1&subtype=0", "rtsp://cam:554/live?channel=1&subtype=0"),
        ("rtsp://admin:hun/t@er#2@cam/live", "rtsp://cam/live"),
        ("http://cam/video?channel=2&pwd=hun&ter2", "http://cam/video?channel=2&pwd=***"),
        ("http://cam/video?pwd=hun@ter2", "http://***"),
        ("rtsp://cam/user=admin_password=hunter2_channel=1", "rtsp://cam/user=***"),
        ("admin:hunter2@cam/live", "cam/live"),
    ],
)
def test_passwords_reach_neither_labels_nor_names(url, shown):
    assert label_of(url) == shown
    (name,) = name_sources([url])
    assert "hun" not in name
    assert "ter2" not in name


def test_every_source_gets_a_name_of_its_own(tmp_path, walkers):
    files = [tmp_path / name for name in ("a/clip.mp4", "b/Clip.mp4", "b/clip.avi", "b/other.mov", "b/notes.md")]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.touch()
    named = name_sources([str(files[0]), str(files[0]), str(tmp_path / "b"), str(tmp_path)])
    assert list(named) == ["a-clip", "b-Clip", "b-clip-2", "other", walkers.name]


def test_a_detections_file_is_a_source_without_pixels(walkers):
    source = open_source(str(walkers / "det" / "det.txt"), range(5, 100, 10), frame_rate=20)
    assert [tuple(frame) for frame in source.frames()] == [(number, None, None) for number in (5, 15, 25)]
    assert source.update_rate == 2


def test_a_camera_is_read_by_its_number(monkeypatch):
    class Camera:
        def __init__(self, index):
            self.isOpened, self.get, self.release = lambda: index == 3, lambda _: 0, lambda: None
            self.frames = iter([(True, np.zeros((4, 4, 3), np.uint8))] * 2)

        def read(self):
            return next(self.frames, (False, None))

    monkeypatch.setattr(cv2, "VideoCapture", Camera)
    frames = list(open_source("3", range(1, 4)).frames())  # the third frame needs a second connection
    assert [frame.number for frame in frames] == [1, 2, 3]
    assert 0 == frames[0].timestamp < frames[1].timestamp < frames[2].timestamp
    with pytest.raises(ConnectionError, match="camera 4"):
        open_source("4")


def test_a_slow_reader_gets_recent_frames_with_the_senders_times():
    sent = threading.Event()

    def connect():
        yield from ((None, 7 + number / 1000) for number in range(100))
        sent.set()

    frames = streams.read_live(connect, "test", 1000, reconnect_seconds=60)
    next(frames)
    assert sent.wait(30)
    number, _, seconds = next(itertools.islice(frames, 1))
    frames.close()
    assert number > 80
    assert number > 100 or seconds == pytest.approx((number - 1) / 1000)
