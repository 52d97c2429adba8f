from pathlib import Path

import pytest
import ultralytics
import yaml

from lighttrack_plugin.core.config import OPTIONS, Config
from lighttrack_plugin.hosts.settings import read_settings

FIRST_FORMAT = Path(__file__).with_name("fixtures") / "settings-v1.yaml"
TEXT = FIRST_FORMAT.read_text()
EXPECTED = {
    "frame_rate": 12.5,
    "preset": "default",
    "weights": None,
    "device": "cpu",
    "start_score": 0.6,
    "lost_seconds": 2.0,
    "use_camera_motion": False,
}


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "my réglages.yaml").write_bytes(text.encode(encoding))
        return read_settings(tmp_path / "my réglages.yaml")

    return read_text


def test_the_first_format_is_read():
    assert read_settings(FIRST_FORMAT) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(read, encoding):
    assert read(("# caméra\n" + TEXT).replace("\n", "\r\n"), encoding) == EXPECTED


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("0.6", "6e-1"),
        ("0.6", ".6  # a comment"),
        ("0.6", '"0.6"'),
        ("12.5", "012.5"),
        ("false", "False"),
        ("false", "off"),
        ("null", "None"),
        (" null", ""),
        (": ", " :   "),
        (": ", ":\t"),
        ("tracker_type: lighttrack", "---"),
        ("device: cpu", "device: cpu\ndevice: cpu"),
    ],
)
def test_values_as_people_type_them(read, clean, typed):
    assert read(TEXT.replace(clean, typed)) == EXPECTED


def test_paths_stay_text_and_leading_zeros_are_decimal(read):
    assert read("weights: 2025\nlost_seconds: 010") == {"weights": "2025", "lost_seconds": 10}
    assert read(r"weights: C:\new runs\tuned") == {"weights": r"C:\new runs\tuned"}


def test_an_empty_file_means_the_defaults(read):
    assert read("# nothing yet\n") == {}


def test_every_option_can_be_set(read):
    defaults = {name: getattr(Config, name) for name in OPTIONS}
    assert read(yaml.safe_dump(defaults)) == defaults


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lost_second: 2", r"lost_second \(did you mean lost_seconds\?\)"),
        ("start_score: 0,6", "start_score must be a number, not '0,6'"),
        ("start_score: 60", "start_score must lie between 0 and 1"),
        ("lost_seconds:", "lost_seconds must be a number"),
        ("use_encoder: maybe", "use_encoder must be true or false"),
        ("lost_seconds: 1\nlost_seconds: 2", "line 2: lost_seconds is set twice"),
        ("lighttrack:\n  lost_seconds: 1", "line 1: expected `option: value`"),
        ("lost_seconds=1", "option: value"),
        ("lost_seconds: 1\n  device: cpu", "line 2"),
        ("tracker_type: bytetrack", "tracker_type must be lighttrack"),
    ],
)
def test_an_error_names_the_file_and_the_cause(read, text, message):
    with pytest.raises(ValueError, match=f"(?s)réglages.yaml.*{message}"):
        read(text)


def test_another_encoding_is_named(read):
    with pytest.raises(ValueError, match="save it as UTF-8"):
        read("weights: caméra", "cp1252")


@pytest.mark.parametrize("peer", ["bytetrack", "botsort"])
def test_a_peers_file_is_told_every_key_to_drop(read, peer):
    text = (Path(ultralytics.__file__).parent / f"cfg/trackers/{peer}.yaml").read_text("utf-8")
    with pytest.raises(ValueError, match=r"drop these keys.*track_buffer \(see lost_seconds\)") as error:
        read(text.replace(f"tracker_type: {peer}", "tracker_type: lighttrack"))
    assert all(key in str(error.value) for key in yaml.safe_load(text) if key != "tracker_type")
