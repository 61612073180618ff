import pytest

from pyopt.cli.main import run_command


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Runs `pyopt` in this process and an empty folder. Gives the exit status, the output and the messages."""
    monkeypatch.chdir(tmp_path)

    def run(*words, text=None):
        if text is not None:
            (tmp_path / "in.mlir").write_text(text)
            words = ("in.mlir", *words)
        return run_command(words), *capfd.readouterr()

    return run
