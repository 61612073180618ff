"""The tests named test_torch_* need the `torch` extra, and skip without it."""

import logging

import pytest


@pytest.fixture
def fresh_torch(monkeypatch):
    """PyTorch with nothing compiled yet, seeded, and without gradients."""
    torch = pytest.importorskip("torch")
    # pytest listens to any logger that keeps to itself, and PyTorch then spends long on writing to this one.
    monkeypatch.setattr(logging.getLogger("torch.__trace"), "propagate", True)
    torch.compiler.reset()
    torch.manual_seed(0)
    with torch.no_grad():
        yield
