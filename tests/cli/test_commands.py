import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lighttrack_plugin.media.video import video_facts


def test_the_demo_keeps_every_identity(lighttrack):
    result = json.loads(lighttrack("demo", "--json").stdout)
    assert (result["people"], result["ids"], result["switches"]) == (6, 6, 0)
    assert video_facts(Path(result["video"]))[:3] == (25, 960, 540)


def test_eval_scores_each_sequence_and_all_together(lighttrack, walkers):
    shutil.copytree(walkers, "[b]")
    Path("tracks").mkdir()
    shutil.copy(walkers / "gt/gt.txt", f"tracks/{walkers.name}.txt")
    assert "[b].txt: No such file" in lighttrack("eval", ".", "tracks", status=1).stderr
    Path("tracks/[b].txt").touch()
    scores = json.loads(lighttrack("eval", ".", "tracks", "--frames", "11:", "--json").stdout)
    assert {name: row["FN"] for name, row in scores.items()} == {"[b]": 40, walkers.name: 0, "COMBINED": 40}
    assert "[b]" in lighttrack("eval", ".", "tracks").stdout


@pytest.mark.parametrize("command", ["demo", "track", "compare", "eval"])
def test_help_has_examples(lighttrack, command):
    assert f"\n lighttrack {command}" in lighttrack(command, "--help").stdout


def test_the_command_starts_without_heavy_imports():
    script = "import sys, lighttrack_plugin.cli; print({'torch', 'numpy', 'cv2', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
