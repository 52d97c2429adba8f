import pytest
from typer.testing import CliRunner

from lighttrack_plugin.cli import app


@pytest.fixture
def lighttrack(tmp_path, monkeypatch):
    """Runs the command in this process, in a scratch folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
