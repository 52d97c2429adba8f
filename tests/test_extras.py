import sys

import pytest

from lighttrack_plugin.extras import require


@pytest.mark.parametrize(("python", "ending"), [((3, 13), r'\[boxmot\]"$'), ((3, 15), r"use Python 3\.13$")])
def test_a_missing_extra_names_the_python_that_it_needs(monkeypatch, python, ending):
    monkeypatch.setitem(sys.modules, "boxmot", None)
    monkeypatch.setattr(sys, "version_info", python)
    with pytest.raises(ModuleNotFoundError, match=ending):
        require("boxmot", "boxmot")
