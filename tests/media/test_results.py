import csv

import numpy as np

from lighttrack_plugin.media.mot_files import read_tracks
from lighttrack_plugin.media.results import TABLE, TEXT, ResultFiles, TrackWriter, new_folder

TRACKS = np.array([[11, 1, -5, 2, 30, 40, 0.5, 0], [11, 2, 1, 2, 3, 4, 0.5, 1], [11, 3, 1, 2, 3, 4, 0.5, 2]])


def test_class_names_stay_text_and_both_files_read_back(tmp_path):
    files = ResultFiles(tmp_path, "a")
    with TrackWriter(files, 10, {0: ' =HYPERLINK("x")', 1: 'vélo, "red"\nbike'}) as writer:
        writer.write(TRACKS)
    rows = list(csv.DictReader(files[TABLE].read_text(encoding="utf-8-sig").splitlines()))
    assert [row["name"] for row in rows] == ['\'=HYPERLINK("x")', 'vélo, "red" bike', "class 2"]
    assert rows[0]["seconds"] == "1.000"
    np.testing.assert_array_equal(read_tracks(files[TABLE]), TRACKS)
    np.testing.assert_array_equal(read_tracks(files[TEXT])[:, :7], TRACKS[:, :7])


def test_earlier_drafts_and_folders_are_left_alone(tmp_path):
    files = ResultFiles(tmp_path, "a")
    assert [files.new_draft().stem for _ in range(2)] == ["a.partial-1", "a.partial-2"]
    assert [new_folder(tmp_path, "b").name for _ in range(2)] == ["b", "b-2"]
