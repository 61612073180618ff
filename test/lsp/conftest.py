import pytest
from lsp.editor_client import Editor


@pytest.fixture(scope="module")
def editor():
    yield (editor := Editor())
    assert editor.shown == [] and editor.quit() == (0, "")
