"""The start-up hook, in new interpreters. Stand-in packages play hosts that are broken or too old."""

import tomllib
from pathlib import Path

import pytest

from lighttrack_plugin.hosts.versions import SUPPORTED, require_host

LIST_MODULES = "import sys; print(*sys.modules)"
LIST_TRACKERS = "from trackers.core.base import BaseTracker; print(*BaseTracker._registered_trackers())"


def write_package(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_the_hook_loads_nothing_but_itself(run):
    with_hook = set(run("python", "-c", LIST_MODULES).split())
    without = set(run("python", "-c", LIST_MODULES, LIGHTTRACK_HOOK="0").split())
    assert with_hook - without == {
        "lighttrack_plugin",
        "lighttrack_plugin.hosts",
        "lighttrack_plugin.hosts.registration",
    }


def test_the_switch_turns_the_hook_off_and_register_does_its_work_by_hand(run):
    program = f"{LIST_TRACKERS}; import lighttrack_plugin; lighttrack_plugin.register(); {LIST_TRACKERS}"
    before, after = run("python", "-c", program, LIGHTTRACK_HOOK="0").splitlines()[-2:]
    assert "lighttrack" not in before
    assert "lighttrack" in after


def test_register_may_come_before_the_host_and_more_than_once(run):
    program = f"import sys; from lighttrack_plugin import register; register(); register(); {LIST_TRACKERS}"
    output = run("python", "-c", f"{program}; print(repr(sys.meta_path).count('HostWatcher'))", LIGHTTRACK_HOOK="0")
    assert "lighttrack" in output.split()
    assert output.split()[-1] == "1"


def test_a_failed_registration_is_a_warning_and_the_host_works(run, tmp_path):
    write_package(
        tmp_path / "ultralytics",
        {"__init__.py": "__version__ = '99.0'", "trackers/__init__.py": "", "trackers/track.py": "answer = 42"},
    )
    output = run("python", "-c", "from ultralytics.trackers import track; print(track.answer, track.__loader__)")
    assert "RuntimeWarning: lighttrack could not be added to ultralytics" in output
    assert "42 <_frozen_importlib_external.SourceFileLoader" in output


@pytest.mark.parametrize("version", ["22.0.0", "26.0.0"])
def test_an_unsupported_boxmot_is_told_the_supported_versions(run, tmp_path, version):
    write_package(tmp_path / "boxmot", {"__init__.py": f"__version__ = {version!r}", "trackers/__init__.py": ""})
    assert f"supports boxmot>=25,<26, but {version} is installed" in run("python", "-c", "import boxmot.trackers")


def test_a_missing_host_is_told_with_the_install_command():
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[roboflow\]"'):
        require_host("a_host_that_is_not_installed", extra="roboflow")


def test_the_extras_install_the_supported_versions():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    requirements = [line.split(";")[0] for extra in project["optional-dependencies"].values() for line in extra]
    for host, versions in SUPPORTED.items():
        assert {requirement for requirement in requirements if requirement.startswith(host)} == {host + versions}
