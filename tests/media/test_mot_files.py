import numpy as np
import pytest

from lighttrack_plugin.media import tables
from lighttrack_plugin.media.mot_files import read_detections, read_labels, read_tracks, track_lines, write_detections

CLEAN = "1,-1,10.5,20,30,40,0.9\n3,-1,11,21,30,40,0.25\n"
DETECTIONS = [[1, 10.5, 20, 40.5, 60, 0.9, 0], [3, 11, 21, 41, 61, 0.25, 0]]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "boîtes 1.txt"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        CLEAN.replace("\n", ",-1,-1,-1\n"),
        CLEAN.replace("\n", ",4.48,5.5,0\n"),  # MOT15's world coordinates
        "2024 survey, north door\n\nframe,id,bb_left,bb_top,bb_width,bb_height,conf\n" + CLEAN,
        "# made by hand\n3.0,-1.0,1.1e1,21,30,40,0.25\n1.0,-1.0,10.5,20,30,40,0.9",
        '"1","-1","10.5","20","30","40","0.9"\n"3","-1","11","21","30","40","0.25"\n',
        ",Score,Frame,x1,y1,x2,y2\n0,0.9,1,10.5,20,40.5,60\n1,0.25,3,11,21,41,61\n",  # from pandas
        "# frame x1 y1 x2 y2 score\n1 10.5 20 40.5 60 0.9\n3 11 21 41 61 0.25\n",  # from NumPy
        "name,frame,x,y,w,h,conf\n,,px,px,px,px,\ncar #1,1,10.5,20,30,40,0.9\nbus,3,11,21,30,40,0.25\n",
    ],
)
def test_files_as_people_save_them_give_the_clean_result(saved, text):
    np.testing.assert_allclose(read_detections(saved(text)), DETECTIONS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,-1,1,2,3,4,0.9\n", "line 1: frame 0"),
        ("1.5,-1,1,2,3,4,0.9\n", "whole numbers"),
        ("1e12,-1,1,2,3,4,0.9\n", "100,000,000"),
        (CLEAN + "4,-1,1,2", "line 3: 4 columns"),
        (CLEAN + "4,-1,10,5,20,30,40,0,9", "line 3: 9 columns"),
        ("\n\n" + CLEAN + "4,-1,one,2,3,4,0.9", "'one'.* line 5"),
        ("1;-1;1,697;2;3;4;1\n", "'1,697'"),
        ("0 0.5 0.5 0.1 0.2\n", "5 columns"),
        ("t,n,cx,cy,w,h,p\n" + CLEAN, "cannot tell the columns"),
        ("<html>not found</html>", "holds no boxes"),
    ],
)
def test_what_is_ambiguous_or_broken_names_the_cause(saved, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_detections(saved(text))


def test_utf16_and_oversized_files_are_refused(saved, monkeypatch):
    with pytest.raises(ValueError, match="save it as UTF-8"):
        read_detections(saved(CLEAN, "utf-16"))
    monkeypatch.setattr(tables, "MAX_FILE_BYTES", 10)
    with pytest.raises(ValueError, match="limit"):
        read_detections(saved(CLEAN))


@pytest.mark.parametrize("text", ["", "\n\n", "frame,id,x,y,w,h,score\n"])
def test_empty_files_hold_no_rows(saved, text):
    assert [read(saved(text)).shape for read in (read_detections, read_tracks, read_labels)] == [(0, 7), (0, 8), (0, 9)]


@pytest.mark.parametrize(
    ("raw", "scores"), [((-0.5, 1, 3.5), (0, 0.375, 1)), ((10, 80), (0.125, 1)), ((-1, -1), (1, 1))]
)
def test_raw_scores_keep_their_order_within_0_and_1(saved, raw, scores):
    text = "".join(f"1,-1,1,2,3,4,{score},-1,-1,-1\n" for score in raw)
    np.testing.assert_allclose(read_detections(saved(text))[:, 5], scores)


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("", [1, 1, 1]),
        (",0", [0, 1, 1]),
        (",1,3", [1, 3, 1]),
        (",0,7,0.25", [0, 7, 0.25]),
        (",1,-1,-1,-1", [1, 1, 1]),
        (",1,4.48,0.5,0", [1, 1, 1]),
    ],
)
def test_labels_always_have_nine_columns(saved, ending, expected):
    assert read_labels(saved(f"1,0.0,1,2,3,4{ending}")).tolist() == [[1, 0, 1, 2, 4, 6, *expected]]


@pytest.mark.parametrize(
    ("text", "cause"), [(CLEAN, "detections file"), ("1,5,1,2,3,4\n" * 2, "id 5: it appears twice")]
)
def test_tracks_need_real_ids(saved, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_tracks(saved(text))


def test_what_is_written_reads_back(saved, tmp_path):
    detections = np.array([[1, -3.25, 20, 40.5, 60, 0.9, 7]])
    write_detections(tmp_path / "det.txt", detections)
    np.testing.assert_allclose(read_detections(tmp_path / "det.txt"), detections)
    assert track_lines(np.array([[2, 5, 1, 2, 4, 6, 0.5, 7]])) == "2,5,1.00,2.00,3.00,4.00,0.5000,-1,-1,-1\n"
