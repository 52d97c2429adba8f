import av
import cv2
import numpy as np
import pytest

from lighttrack_plugin.media.images import read_image
from lighttrack_plugin.media.sources import ALL_FRAMES
from lighttrack_plugin.media.video import read_video, video_facts
from lighttrack_plugin.media.video_writer import VideoWriter

NOISE = np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3), np.uint8)
FORMATS = [("mp4", "libx264"), ("mkv", "libx264"), ("avi", "mpeg4"), ("webm", "libvpx")]


def record(path, codec="libx264", rotation=0, sound_seconds=0):
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as container:
        stream = container.add_stream(codec, rate=10, width=64, height=48)
        sound = container.add_stream("aac", rate=8000, layout="mono") if sound_seconds else None
        if rotation:
            stream.set_display_rotation(rotation)
        for pixels in [*NOISE, None]:
            container.mux(stream.encode(None if pixels is None else av.VideoFrame.from_ndarray(pixels, format="bgr24")))
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound_seconds), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux([*sound.encode(silence), *sound.encode(None)])
    return path


@pytest.mark.parametrize(("suffix", "codec"), FORMATS)
def test_a_whole_video_is_read_and_a_cut_one_says_so(tmp_path, suffix, codec):
    path = record(tmp_path / f"à 12:30.{suffix}", codec)
    assert [number for number, _ in read_video(path, ALL_FRAMES)] == list(range(1, 41))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    frames = []
    with pytest.raises(ValueError, match=r"ends early|corrupt"):
        frames.extend(read_video(path, ALL_FRAMES))
    assert 0 < len(frames) < 40


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_sound_that_outlasts_the_picture_is_no_early_end(tmp_path, suffix):
    assert len(list(read_video(record(tmp_path / f"a.{suffix}", sound_seconds=6), ALL_FRAMES))) == 40


def test_a_corrupt_frame_is_an_error(tmp_path):
    path = record(tmp_path / "a.mp4")
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 3000] = bytes(3000)
    path.write_bytes(data)
    with pytest.raises(ValueError, match="corrupt"):
        list(read_video(path, ALL_FRAMES))


def test_a_phones_turn_is_applied_as_opencv_applies_it(tmp_path):
    path = record(tmp_path / "a.mp4", rotation=-90)
    assert video_facts(path)[:3] == (10, 48, 64)
    np.testing.assert_allclose(next(read_video(path, ALL_FRAMES))[1], cv2.VideoCapture(str(path)).read()[1], atol=3)


@pytest.mark.parametrize("data", [b"", b"hello"])
def test_other_files_are_refused(tmp_path, data):
    (tmp_path / "a.mp4").write_bytes(data)
    with pytest.raises(ValueError, match="cannot be read as a video"):
        video_facts(tmp_path / "a.mp4")


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_cut_image_is_an_error(tmp_path, suffix):
    data = cv2.imencode(suffix, NOISE[0])[1]
    data[: len(data) // 2].tofile(tmp_path / f"1{suffix}")
    with pytest.raises(ValueError, match="corrupt"):
        read_image(tmp_path / f"1{suffix}")


def test_written_video_is_what_browsers_play_whatever_the_frames_sizes(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", 30000 / 1001) as video:
        for size in ((49, 65), (96, 128), (49, 65)):
            video.write(np.full((*size, 3), (200, 100, 20), np.uint8))
    with av.open(str(tmp_path / "a.mp4")) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        frames = list(container.decode())
    assert [(frame.format.name, frame.width, frame.height) for frame in frames] == [("yuv420p", 64, 48)] * 3
    np.testing.assert_allclose(frames[1].to_ndarray(format="bgr24")[9, 9], (200, 100, 20), atol=5)
