import json
import re
import runpy
import sys
from pathlib import Path

import pytest

from lighttrack_plugin.media.video import video_facts

TRACKERS = "lighttrack,bytetrack,ul:botsort"


def test_with_labels_it_scores_and_the_report_keeps_names_as_text(lighttrack, walkers):
    source = walkers.rename(walkers.with_name("<b>[red]&"))
    labels = source / "gt/gt.txt"
    labels.write_text(
        re.sub(r"^(2\d|30),([12]),", lambda m: f"{m[1]},{3 - int(m[2])},", labels.read_text(), flags=re.M)
    )
    summary = json.loads(lighttrack("compare", source, "--trackers", TRACKERS, "--json").stdout)
    assert {name: row["IDSW"] for name, row in summary["trackers"].items()} == dict.fromkeys(TRACKERS.split(","), 2)
    folder = Path(summary["folder"])
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;[red]&amp;" in page
    assert "<b>" not in page
    assert page.count("<circle") == 3
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 2 * 3 * 2  # switches, trackers, times
    assert video_facts(folder / "side-by-side.mp4")[1:3] == (320, 240)
    scored = json.loads(lighttrack("eval", source, folder / "1-lighttrack.txt", "--json").stdout)
    assert scored["COMBINED"]["HOTA"] == pytest.approx(summary["trackers"]["lighttrack"]["HOTA"], abs=0.1)


def test_without_labels_it_claims_no_accuracy_and_keeps_earlier_runs(lighttrack, walkers):
    for _ in range(2):
        result = lighttrack("compare", walkers / "video.mp4", "--detections", walkers / "det/det.txt", "--no-video")
    assert "nothing about accuracy" in result.stdout
    assert "HOTA" not in result.stdout + Path("runs/compare/video-2/report.html").read_text(encoding="utf-8")
    assert Path("runs/compare/video/detections.txt").read_text() == (walkers / "det/det.txt").read_text()


def test_a_cut_video_is_reported_as_far_as_it_goes(lighttrack, walkers):
    (walkers / "video.mp4").write_bytes((walkers / "video.mp4").read_bytes()[:-300])
    summary = json.loads(lighttrack("compare", walkers, "--trackers", "botsort", "--json", status=1).stdout)
    assert 0 < summary["frames"] < 30
    assert summary["trackers"]["botsort"]["FN"] == 0
    assert "unfinished" in Path(summary["folder"], "report.html").read_text(encoding="utf-8")


def test_the_example_prints_a_row_for_each_tracker(walkers, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["compare.py", str(walkers)])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "compare.py"))
    rows = re.findall(r"^(\S+) +HOTA +([\d.]+)", capsys.readouterr().out, re.M)
    assert [name for name, hota in rows if float(hota) > 70] == ["lighttrack", "ul:bytetrack", "ul:botsort"]
