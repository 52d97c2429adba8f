import dataclasses

import cv2
import numpy as np
import pytest

from lighttrack_plugin.media.sequence import Sequence


def with_images(folder, numbers):
    (folder / "video.mp4").unlink()
    (folder / "img1").mkdir()
    for number in numbers:
        cv2.imencode(".png", np.full((120, 160, 3), number, np.uint8))[1].tofile(folder / "img1" / f"{number}.PNG")
    (folder / "img1" / "._1.png").write_text("macOS")
    return Sequence.open(folder)


def test_a_part_keeps_the_sequences_own_frame_numbers(walkers):
    whole = Sequence.open(walkers)
    part = dataclasses.replace(whole, first=11, last=15)
    assert set(part.labels()[:, 0]) == set(part.detections()[:, 0]) == {11, 12, 13, 14, 15}
    frames = dict(part.frames(stride=2))
    assert list(frames) == [11, 13, 15]
    np.testing.assert_array_equal(frames[13], dict(whole.frames())[13])


def test_unpadded_images_come_in_counting_order(walkers):
    assert [pixels[0, 0, 0] for _, pixels in with_images(walkers, range(1, 31)).frames()] == list(range(1, 31))


def test_a_missing_image_stops_the_frames_before_any_is_misnumbered(walkers):
    frames = with_images(walkers, [number for number in range(1, 31) if number != 4]).frames()
    assert [next(frames)[0] for _ in range(3)] == [1, 2, 3]
    with pytest.raises(ValueError, match="frame 4 is missing"):
        next(frames)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff[Sequence]\r\nname=100%\r\nframeRate=12.5\r\nseqLength=30\r\nimWidth=160\r\nimHeight=120\r\n",
        '[sequence]\nFRAMERATE = 12,5 ; slow\n  seqLength = "30"\n  imWidth: 160\nimHeight=120.0',
        "[Sequence]\nframeRate=25/2\n",
    ],
)
def test_seqinfo_as_people_write_it(walkers, text):
    (walkers / "seqinfo.ini").write_bytes(text.encode())
    sequence = Sequence.open(walkers)
    assert (sequence.frame_rate, sequence.last, sequence.width, sequence.height) == (12.5, 30, 160, 120)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[Sequence]\nframeRate=0", "frameRate must be"), ("[Sequence]\nseqLength=1.050", "whole"), ("x=1", "section")],
)
def test_a_wrong_seqinfo_names_the_cause(walkers, text, cause):
    (walkers / "seqinfo.ini").write_text(text)
    with pytest.raises(ValueError, match=cause):
        Sequence.open(walkers)


def test_images_without_seqinfo_need_a_frame_rate(walkers):
    with_images(walkers, range(1, 31))
    (walkers / "seqinfo.ini").unlink()
    with pytest.raises(ValueError, match="frameRate"):
        Sequence.open(walkers)
    assert Sequence.open(walkers, frame_rate=5).last == 30


def test_another_sequences_detections_are_refused(walkers):
    (walkers / "det" / "det.txt").write_text("31,-1,1,2,3,4,0.9")
    with pytest.raises(ValueError, match="goes on to frame 31"):
        Sequence.open(walkers).detections()
