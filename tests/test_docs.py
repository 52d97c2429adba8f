"""The docs agree with the code."""

import re
from pathlib import Path

import pytest

from lighttrack_plugin.core.config import OPTIONS, PAPER_PRESET, Config

REPO = Path(__file__).parents[1]


def test_the_options_page_has_every_default_and_meaning():
    page = (REPO / "docs/options.md").read_text()
    for name, option in OPTIONS.items():
        default = getattr(Config, name)
        assert f"| `{name}` | {'unset' if default is None else f'`{default!r}`'} | {option.meaning} |" in page
    assert all(f"`{name}={value}`" in page for name, value in PAPER_PRESET.items())


@pytest.mark.parametrize("page", [REPO / "README.md", REPO / "weights/README.md", *sorted(REPO.glob("docs/*.md"))])
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
