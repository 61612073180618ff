"""An open document: its latest text, and the last version that was read."""

from __future__ import annotations

from pyopt.lsp.reading import File
from pyopt.lsp.text import Text


class Outdated(BaseException):
    """The text has changed while it was being read. No handler for a fault of the input may catch this."""


class Document:
    """The thread that talks to the editor sets `text`. Only the one that does the work calls `read`."""

    def __init__(self, text: Text, version: int, allow_unregistered: bool) -> None:
        self.text, self.version, self.allow_unregistered = text, version, allow_unregistered
        self._last: tuple[Text, File] | None = None

    def read(self, text: Text, even_if_outdated: bool = False) -> File:
        def give_up_if_outdated() -> None:
            if self.text is not text and not even_if_outdated:
                raise Outdated

        if self._last is None or self._last[0] is not text:
            give_up_if_outdated()
            earlier = self._last[1] if self._last else None
            self._last = text, File(text.readable, self.allow_unregistered, give_up_if_outdated, earlier)
        return self._last[1]
